"""The ``nlpext_pcfg`` pipe."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.errors import NlpextError
from ..formats.files import suffix_of
from ..pipeline.base import EnginePipe
from ..pipeline.results import Result
from ..pipeline.sentences import sentence_bounds
from .chunks import NounChunks
from .extensions import RESULTS, Data, pack
from .grammar import GRAMMAR_SUFFIXES, Grammar
from .parseval import Analysis, score
from .settings import Settings
from .tree import Tree
from .universal import universal_tags


class ConstituencyParser(EnginePipe[Grammar]):
    """Gives each sentence a tree, read through benepar's extensions and ``doc.spans``."""

    engine_class = Grammar
    task = "pcfg"
    bundled_lang = "en"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, spans_key: str | None, set_tags: bool) -> None:
        super().__init__(nlp, name, spans_key)
        self.set_tags = set_tags
        # On the Vocab too, for the Docs that are loaded or come back from another process.
        self.vocab.get_noun_chunks = _with_trees(self.vocab.get_noun_chunks)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        settings: dict[str, Any] | None = None,
    ) -> None:
        """Train on a treebank, or load a grammar's file. With no `data`, keep the one in use."""
        known = [field.name for field in fields(Settings)]
        if unknown := set(settings or ()) - set(known):
            raise NlpextError(f"there is no setting {min(unknown)!r}; use {', '.join(known)}")
        if data is not None and suffix_of(data) in GRAMMAR_SUFFIXES:
            self.engine = Grammar.from_file(data, encoding)
        elif data is not None:
            self.engine = Grammar.train_file(data, encoding, **settings or {})

    def annotate(self, docs: Sequence[Doc]) -> None:
        layouts = []
        sentences: list[list[str]] = []
        # The text of each sentence that is Chinese in single characters, by its number.
        unsegmented: dict[int, str] = {}
        for doc in docs:
            texts = [token.text for token in doc]
            bounds = sentence_bounds(doc).tolist()
            positions = [
                [i for i in range(start, end) if not texts[i].isspace()]
                for start, end in pairwise(bounds)
            ]
            layouts.append((bounds, positions))
            if self.engine.lang == "zh" and all(len(t) == 1 or t.isspace() for t in texts):
                spans = (doc[start:end].text for start, end in pairwise(bounds))
                unsegmented.update(enumerate(spans, len(sentences)))
            sentences += [[texts[i] for i in places] for places in positions]
        trees = iter(self._parse(sentences, unsegmented))
        for doc, (bounds, positions) in zip(docs, layouts, strict=True):
            own = list(islice(trees, len(positions)))
            self._write(doc, pack(bounds, positions, own))
            if self.set_tags:
                self._set_pos(doc, positions, own)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return each sentence's ``parse_string``."""
        bounds = pairwise(sentence_bounds(doc).tolist())
        return {"parses": [Result(doc[a:b], self.name).parse_string for a, b in bounds]}

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """PARSEVAL, over the examples whose reference has constituents and the same tokens."""
        pairs = [
            (
                Analysis([token.tag_ for token in eg.reference], self._brackets(eg.reference)),
                Analysis([token.tag_ for token in eg.predicted], self._brackets(eg.predicted)),
            )
            for eg in examples
            if self.spans_key in eg.reference.spans
            and [token.text for token in eg.reference] == [token.text for token in eg.predicted]
        ]
        found = score(pairs) if pairs else {}
        return {f"brackets_{name[0]}": found.get(name) for name in ("f1", "precision", "recall")}

    def _parse(self, sentences: list[list[str]], unsegmented: dict[int, str]) -> list[Tree | None]:
        if not unsegmented:
            return self.engine.parse_many(sentences)
        from .characters import split_into_characters, words_of

        words = dict(zip(unsegmented, words_of(list(unsegmented.values())), strict=True))
        trees = self.engine.parse_many(words.get(i, own) for i, own in enumerate(sentences))
        return [split_into_characters(t) if t and i in words else t for i, t in enumerate(trees)]

    def _brackets(self, doc: Doc) -> list[tuple[str, int, int]]:
        return [(span.label_, span.start, span.end) for span in doc.spans.get(self.spans_key, ())]

    def _write(self, doc: Doc, data: Data) -> None:
        RESULTS.store(doc, self.name, data)
        doc.noun_chunks_iterator = _with_trees(doc.noun_chunks_iterator)  # type: ignore[attr-defined]
        if self.spans_key is not None:
            doc.spans[self.spans_key] = [
                Span(doc, start, end, label)
                for (start, end, _, _), chain in zip(
                    data["nodes"].tolist(), data["labels"], strict=True
                )
                for label in chain
            ]
        if self.set_tags:
            for token, tag in zip(doc, data["tags"], strict=True):
                if not token.tag:
                    token.tag_ = tag

    def _set_pos(self, doc: Doc, positions: list[list[int]], trees: list[Tree | None]) -> None:
        for places, tree in zip(positions, trees, strict=True):
            if tree is not None:
                for i, name in zip(places, universal_tags(tree, self.vocab.lang), strict=True):
                    if name and not (token := doc[i]).pos:
                        token.pos = POS_IDS[name]


def _with_trees(iterator: Any) -> NounChunks:
    return iterator if isinstance(iterator, NounChunks) else NounChunks(iterator)
