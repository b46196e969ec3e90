"""Keeping data-to-text faithful, for sources such as ``name[Zizzi], food[Italian]``.

A checker learns from the training pairs to read a text's facts back. It takes out of a training
source the facts that its target leaves out (Dušek et al. 2019), and ranks a search's outputs by how
many facts they get wrong (Dušek and Jurčíček 2016).
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import regex

from ...core.arrays import Array
from ...core.record import Record
from ...text.tfidf import Tfidf
from ...text.word_patterns import word_pattern

FACT = regex.compile(r"(?<=^|[,;\]]) *+([^\[\],;\n]{1,60}+)\[([^\[\]\n]++)\]")
_WORD = word_pattern(symbols=r"\S")
_MIN_PAIRS, _MAX_PAIRS, _MAX_VALUES = 200, 15_000, 30
_COPIED_SHARE = 0.93
_MIN_CUE, _DOUBT = 0.6, 10


class FactChecker:
    """A `copied` slot's value must stand in the text. For each of the `listed` slots, a text states
    the value for which it has the strongest cue, a word n-gram; the first value, "", is none.
    """

    def __init__(
        self, copied: list[str], listed: dict[str, list[str]], terms: Tfidf, cues: Array
    ) -> None:
        self.copied, self.listed, self.terms, self.cues = copied, listed, terms, cues
        self._starts = np.cumsum([0, *map(len, listed.values())])

    @classmethod
    def train(cls, pairs: Sequence[tuple[str, str]]) -> Self | None:
        """Learn from (source, target) texts, if the sources are records of facts."""
        pairs = pairs[:: len(pairs) // _MAX_PAIRS + 1]
        records = [dict(FACT.findall(source)) for source, _ in pairs]
        if len(pairs) < _MIN_PAIRS or np.mean([bool(record) for record in records]) < 0.95:
            return None
        values: dict[str, Counter[str]] = defaultdict(Counter)
        n_verbatim: Counter[str] = Counter()
        for record, (_, target) in zip(records, pairs, strict=True):
            for slot, value in record.items():
                values[slot][value] += 1
                n_verbatim[slot] += value.casefold() in target.casefold()
        copied = [s for s in values if n_verbatim[s] >= _COPIED_SHARE * values[s].total()]
        listed = {
            slot: ["", *sorted(seen)]
            for slot, seen in values.items()
            if slot not in copied and len(seen) <= _MAX_VALUES
        }
        texts = [_masked(pair[1], one, copied) for pair, one in zip(pairs, records, strict=True)]
        terms = Tfidf.train(texts, min_df=5, word_ngrams=(1, 3), char_ngrams=None)
        checker = cls(copied, listed, terms, np.zeros((len(terms), 0), np.float32))
        if listed:
            checker._fit(texts, records)
        return checker

    def clean(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """Make sources say what their targets say. A pair that lacks a copied value is left out."""
        cleaned = []
        for (source, target), (record, read) in zip(pairs, self._read(pairs), strict=True):
            if all(record.get(slot, "").casefold() in target.casefold() for slot in self.copied):
                omitted = {slot for slot in record if read.get(slot) == ""}
                if omitted and len(omitted) < len(record):
                    facts = FACT.findall(source)
                    source = ", ".join(f"{s}[{value}]" for s, value in facts if s not in omitted)
                cleaned.append((source, target))
        return cleaned or list(pairs)

    def count_errors(self, pairs: Sequence[tuple[str, str]]) -> list[int]:
        """Return how many facts each text leaves out, changes or adds."""
        counts = []
        for (_, text), (record, read) in zip(pairs, self._read(pairs), strict=True):
            wrong = 0
            for slot in {*self.copied, *self.listed}:
                value = record.get(slot, "")
                if value in self.listed.get(slot, ()):
                    wrong += read[slot] != value
                else:  # to be copied, or never seen
                    wrong += 2 * (value.casefold() not in text.casefold())
            counts.append(wrong)
        return counts

    def rank(self, source: str, texts: Sequence[str]) -> list[int]:
        """Order candidates by their errors, then by how like the others they are.

        The most typical text is a safer choice than the likeliest (Eikema and Aziz 2020).
        """
        errors = self.count_errors([(source, text) for text in texts])
        ngrams = [_ngrams(text) for text in texts]
        counts = Counter(ngram for own in ngrams for ngram in own)
        mean_size = counts.total() / len(texts) or 1
        typical = [sum(map(counts.__getitem__, own)) / (len(own) + mean_size) for own in ngrams]
        return sorted(range(len(texts)), key=lambda index: (errors[index], -typical[index]))

    def to_record(self) -> Record:
        """Return the checker as a part of a model's record."""
        meta = {"copied": self.copied, "listed": list(self.listed.items())}
        record = Record(meta, {"cues": self.cues})
        record.add_part("terms", self.terms.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        terms, listed = Tfidf.from_record(record.part("terms")), dict(record.meta["listed"])
        shape = (len(terms), sum(map(len, listed.values())))
        cues = record.array("cues", np.float32, shape, finite=True)
        return cls(record.meta["copied"], listed, terms, cues)

    def _read(
        self, pairs: Sequence[tuple[str, str]]
    ) -> list[tuple[dict[str, str], dict[str, str]]]:
        """Return each source's facts, and the values of the listed slots in its text."""
        records = [dict(FACT.findall(source)) for source, _ in pairs]
        texts = [_masked(p[1], one, self.copied) for p, one in zip(pairs, records, strict=True)]
        _, terms, bounds = self.terms.transform_many(texts)
        scores = np.array([self.cues[terms[a:b]].max(0, initial=0) for a, b in pairwise(bounds)])
        read: list[dict[str, str]] = [{} for _ in pairs]
        for (slot, values), start in zip(self.listed.items(), self._starts, strict=False):
            for found, best in zip(read, scores[:, start : start + len(values)].argmax(1)):  # noqa: B905
                found[slot] = values[best]
        return list(zip(records, read, strict=True))

    def _fit(self, texts: Sequence[str], records: Sequence[dict[str, str]]) -> None:
        columns = [(slot, value) for slot, values in self.listed.items() for value in values]
        gold = np.array([[one.get(s) == value for s, value in columns] for one in records], "f4")
        features = self.terms.transform_many(texts).to_scipy(len(self.terms))
        features.data[:] = 1
        usual = gold.mean(0)
        # How far an n-gram takes a value from its usual share to certainty; a rare one, less far.
        share = (features.T @ gold + _DOUBT * usual) / (features.sum(0)[:, None] + _DOUBT)
        self.cues = ((share - usual) / np.maximum(1 - usual, 0.05)).astype(np.float32)
        self.cues[:, self._starts[:-1]] = _MIN_CUE


def _ngrams(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return {tuple(words[i : i + n]) for n in range(1, 5) for i in range(len(words) - n + 1)}


def _masked(text: str, record: dict[str, str], copied: Sequence[str]) -> str:
    """Hide names, which go with certain facts in training but state none."""
    for slot in copied:
        if slot in record:
            text = text.replace(record[slot], "X")
    return text
