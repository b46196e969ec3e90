"""The ``nlpext_pcfg`` pipe."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.errors import NlpextError
from ..formats.files import suffix_of
from ..pipeline.base import EnginePipe
from ..pipeline.results import Result
from ..pipeline.sentences import sentence_bounds
from .extensions import RESULTS, Data, pack
from .grammar import GRAMMAR_SUFFIXES, Grammar
from .parseval import Analysis, score
from .settings import Settings


class ConstituencyParser(EnginePipe[Grammar]):
    """Gives each sentence a tree, read through benepar's extensions and ``doc.spans``."""

    engine_class = Grammar
    task = "pcfg"
    bundled_lang = "en"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, spans_key: str | None, set_tags: bool) -> None:
        super().__init__(nlp, name, spans_key)
        self.set_tags = set_tags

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
        grammar = self.engine
        layouts, sentences = [], []
        for doc in docs:
            texts = [token.text for token in doc]
            bounds = sentence_bounds(doc).tolist()
            positions = [
                [i for i in range(start, end) if not texts[i].isspace()]
                for start, end in pairwise(bounds)
            ]
            layouts.append((bounds, positions))
            sentences += [[texts[i] for i in places] for places in positions]
        trees = iter(grammar.parse_many(sentences))
        for doc, (bounds, positions) in zip(docs, layouts, strict=True):
            self._write(doc, pack(bounds, positions, list(islice(trees, len(positions)))))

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

    def _brackets(self, doc: Doc) -> list[tuple[str, int, int]]:
        return [(span.label_, span.start, span.end) for span in doc.spans.get(self.spans_key, ())]

    def _write(self, doc: Doc, data: Data) -> None:
        RESULTS.store(doc, self.name, data)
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
