"""The ``nlpext_senses`` pipe: the pair labeller, with each known word paired with itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ...pipeline.results import Result, ResultKind
from ..component import RelationLabeller
from ..results import GOLD, Arcs, arcs_of
from ..samples import MAIN
from ..scoring import triples
from .readers import word_of


def _senses(data: dict[str, Any], doc: Doc) -> list[Span]:
    return [Span(doc, r.head.start, r.head.end, r.label or "") for r in _arcs(data).relations(doc)]


def _sense(data: dict[str, Any], token: Token) -> str | None:
    row = data["of_tokens"][token.i]
    return _arcs(data).labels[row] if row >= 0 else None


def _arcs(data: dict[str, Any]) -> Arcs:
    return Arcs(*data["layers"][MAIN])


def _forms(span: Span) -> list[str]:
    word = word_of(span.text)
    forms = [word, word_of(span.lemma_)]
    if span.vocab.lang == "en" and len(word) > 3:
        forms += [word.removesuffix("s"), re.sub("(?<=[sxzh])es$", "", word)]
    return forms


class SenseLabeller(RelationLabeller):
    """Gives each word that was in the training data one of the senses that it had there."""

    results = ResultKind("senses", doc={"senses": _senses}, token={"sense": _sense})
    #: The words of the training data, until the network that lists them is built.
    _new_words: frozenset[str] = frozenset()

    def group(self, doc: Doc) -> Iterable[Span]:
        """Return the spans given on the Doc, or else its known words, labelled with the word."""
        if self.group_key == "ents" or self.group_key in doc.spans:
            return [
                Span(doc, span.start, span.end, self._word(span) or word_of(span.text))
                for span in super().group(doc)
            ]
        return list(self._find(doc))

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        arcs, of_tokens = layers[MAIN], np.full(len(doc), -1, np.int32)
        for row, (start, end) in enumerate(arcs.spans[arcs.pairs[:, 0]].tolist()):
            of_tokens[start:end] = row
        self.results.store(doc, self.name, {"layers": {MAIN: tuple(arcs)}, "of_tokens": of_tokens})

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return each word with its sense, and its offsets in characters."""
        return {
            "senses": [
                {"start": s.start_char, "end": s.end_char, "text": s.text, "sense": s.label_}
                for s in Result(doc, self.name)["senses"]
            ]
        }

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Take the words and senses from the examples, and note each word's commonest sense."""
        gold = [arcs_of(e.reference, GOLD).relations(e.reference) for e in get_examples()]
        forms = {word_of(link.head.text): _forms(link.head) for links in gold for link in links}
        # "banks" shares the senses of "bank", where the data has both.
        self._new_words = frozenset(w for w in forms if not forms.keys() & (set(forms[w]) - {w}))
        counts = Counter(pair for e in get_examples() for pair in self._gold(e.reference).values())
        super().initialize(get_examples, nlp=nlp)
        if counts:
            self.cfg["commonest"] = dict(pair for pair, _ in reversed(counts.most_common()))

    def answers(self, example: Example) -> Iterator[tuple[str, str, str | None]]:
        """Yield each gold word, its sense, and the sense predicted at its place."""
        found = {place: sense for place, _, sense in triples(example.predicted, self.name)}
        for place, (word, sense) in self._gold(example.reference).items():
            yield word, sense, found.get(place)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the share of the gold words that got their sense."""
        right = [gold == found for e in examples for _, gold, found in self.answers(e)]
        return {"senses_acc": fmean(right) if right else None}

    def _gold(self, doc: Doc) -> dict[tuple[int, int], tuple[str, str]]:
        return {
            (span.start_char, span.end_char): (self._word(span) or word_of(span.text), sense)
            for span, _, sense, _ in arcs_of(doc, GOLD).relations(doc)
            if sense is not None
        }

    def _word(self, span: Span) -> str | None:
        """Return the known word that a span is, as written, as a lemma or as an English plural."""
        network = self.model.shims[0].initial
        known = self._new_words if network is None else network.scorers[MAIN].shape.type_ids
        return next(filter(known.__contains__, _forms(span)), None)

    def _find(self, doc: Doc) -> Iterator[Span]:
        """Yield the longest known word or phrase at each place."""
        widest, done = self.network.scorers[MAIN].shape.widest, 0
        for start in range(len(doc)):
            for end in range(min(start + widest, len(doc)), start, -1) if start >= done else ():
                if not (doc[start].is_space or doc[end - 1].is_space) and (
                    word := self._word(doc[start:end])
                ):
                    yield Span(doc, start, done := end, word)
                    break
