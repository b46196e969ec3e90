"""The ``nlpext_biaffine`` pipe."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import regex
from spacy.attrs import DEP, HEAD, IS_SPACE, LEMMA, MORPH, ORTH, POS, TAG
from spacy.parts_of_speech import IDS
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...core.arrays import Array
from ...core.errors import NotTrainedError
from ...pipeline import conllu
from ...pipeline.base import EnginePipe
from ...pipeline.sentences import first_tokens
from ..whitespace import annotate_whitespace
from .labels import ROOT, Analysis
from .model import MAX_WORDS, BiaffineModel

_CLAUSE_ENDS = frozenset("，；：。！？,;:")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_COLUMNS: list[Any] = [POS, TAG, MORPH, DEP, HEAD, LEMMA]


class BiaffinePipe(EnginePipe[BiaffineModel]):
    """Sets each token's tags, features, lemma, head and relation, and adds names to ``doc.ents``.

    It keeps the sentences and entities that the Doc has. A sentence of more than 128 words is
    parsed in parts, whose roots depend on the first as ``parataxis``.

    Args:
        nlp: The pipeline.
        name: The pipe's name in it.

    Example:
        >>> import spacy
        >>> doc = spacy.load("zh_nlpext_sm")("王芳住在上海。")
        >>> [(entity.text, entity.label_) for entity in doc.ents]
        [('王芳', 'PER'), ('上海', 'LOC')]
    """

    engine_class = BiaffineModel
    _keys: tuple[BiaffineModel, Array, Array] | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of the names that the pipe finds."""
        names = self.engine.labels.names if self.has_engine else ()
        return tuple(sorted({name[2:] for name in names} - {""}))

    def default_engine(self) -> BiaffineModel:
        raise NotTrainedError(
            f"{self.name} has no model: take it from the ready pipeline, with "
            'nlp.add_pipe("nlpext_biaffine", source=spacy.load("zh_nlpext_sm"))'
        )

    def annotate(self, docs: Sequence[Doc]) -> None:
        strings, sentences, layouts = self.vocab.strings, list[list[str]](), []
        for doc in docs:
            tokens = np.flatnonzero(doc.to_array(IS_SPACE) == 0)
            words = [strings[key] for key in doc.to_array(ORTH)[tokens].tolist()]
            # The treebank has no emoji. The network reads each as a comma, which heads no word.
            emoji = [i for i, word in enumerate(words) if _EMOJI.match(word)]
            for i in emoji:
                words[i] = "，"
            bounds = sorted({*tokens.searchsorted(first_tokens(doc)).tolist(), len(words)})
            parts = [_parts(words, start, end) for start, end in pairwise(bounds)]
            sentences += [words[start:end] for own in parts for start, end in pairwise(own)]
            layouts.append((tokens, parts, tokens[emoji].tolist()))
        found, start = self.engine.analyze(sentences), 0
        for doc, (tokens, parts, emoji) in zip(docs, layouts, strict=True):
            own = Analysis(*(column[start : start + len(tokens)] for column in found))
            start += len(tokens)
            if len(doc):
                self._set_tree(doc, tokens, parts, own)
                for i in emoji:
                    _label_emoji(doc[i])
                doc.set_ents(list(self._names(doc, tokens, own.names)), default="unmodified")
                doc.set_ents(list(doc.ents), default="outside")

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Return spaCy's usual scores of tags, dependencies and entities."""
        examples = list(examples)
        return {
            **Scorer.score_token_attr(examples, "pos"),
            **Scorer.score_token_attr(examples, "tag"),
            **Scorer.score_deps(examples, "dep", getter=_relation, ignore_labels=("punct",)),
            **get_ner_prf(examples),
        }

    def _set_tree(self, doc: Doc, tokens: Array, parts: list[list[int]], found: Analysis) -> None:
        tags, relations = self._label_keys()
        heads, deps = found.heads, relations[found.relations]
        for own in parts:
            for start, end in pairwise(own):
                heads[start:end] += start
            if len(own) > 2:
                words = np.arange(own[0], own[-1])
                root, *others = words[heads[words] == words]
                heads[others], deps[others] = root, self.vocab.strings.add("parataxis")
        # A whitespace token is first a root with any tag, for `annotate_whitespace` to replace.
        table: Any = np.zeros((len(doc), len(_COLUMNS)), np.uint64)
        table[:, :3], table[:, 3] = tags[0], self.vocab.strings.add(conllu.ROOT)
        table[tokens, :3], table[tokens, 3] = tags[found.tags], deps
        table[tokens, 4], table[:, 5] = (tokens[heads] - tokens).view(np.uint64), doc.to_array(ORTH)
        doc.from_array(_COLUMNS, table)
        if len(tokens) < len(doc):
            annotate_whitespace(doc)

    def _names(self, doc: Doc, tokens: Array, numbers: Array) -> Iterator[Span]:
        """Yield the names that overlap no entity of the Doc."""
        names, start = self.engine.labels.names, 0
        at = np.flatnonzero(numbers != names.index("O"))
        for token, number in zip(tokens[at].tolist(), numbers[at].tolist(), strict=True):
            place, label = names[number].split("-", 1)
            start = token if place in "BU" else start
            if place in "LU" and not any(doc[i].ent_type for i in range(start, token + 1)):
                yield Span(doc, start, token + 1, label)

    def _label_keys(self) -> tuple[Array, Array]:
        """Return the vocabulary's keys of each tag's three parts, and of each relation."""
        if self._keys is None or self._keys[0] is not self.engine:
            labels = self.engine.labels
            add = partial(self.vocab.strings.add, allow_transient=False)  # for memory zones
            tags = [(IDS[u], add(x), self.vocab.morphology.add(f)) for u, x, f in labels.tags]
            relations = [add(conllu.ROOT if name == ROOT else name) for name in labels.relations]
            self._keys = self.engine, np.array(tags, np.uint64), np.array(relations, np.uint64)
        return self._keys[1:]


def _parts(words: list[str], start: int, end: int) -> list[int]:
    """Return the bounds of a sentence's parts. A long one is cut after a clause, if it has any."""
    bounds = [start]
    while end - bounds[-1] > MAX_WORDS:
        cuts = range(bounds[-1] + MAX_WORDS, bounds[-1] + MAX_WORDS // 4, -1)
        bounds.append(next((cut for cut in cuts if words[cut - 1] in _CLAUSE_ENDS), cuts[0]))
    return [*bounds, end]


def _label_emoji(token: Any) -> None:
    token.pos_ = token.tag_ = "SYM"
    if token.head != token:
        token.dep_ = "discourse"


def _relation(token: Any, attribute: str) -> str:
    return str(token.dep_).lower()
