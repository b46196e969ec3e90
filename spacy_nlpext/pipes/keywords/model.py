"""TF-IDF over tokens that are given as hashes, with an index of the corpus that it counted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...core.arrays import Array
from ...core.errors import DataError, NlpextError
from ...core.kernel import kernel
from ...core.keytable import KeyTable, probe
from ...core.record import Record
from ...core.storage import Stored
from ...text.index import TfidfIndex, top_k
from ...text.terms import TermCounts, count_token_terms
from ...text.tfidf import MAX_NGRAM, TfidfSettings

ATTRIBUTES = ("lower", "orth", "norm", "lemma")


@dataclass(frozen=True)
class Settings:
    """Which terms are counted, and how they are weighted."""

    #: ``raw`` (the count), ``log`` (1 + ln count) or ``augmented`` (0.5 + 0.5 count / highest).
    tf: str = "raw"
    #: A term has from one token to this many.
    ngrams: int = 1
    #: The form of a token that counts.
    attr: str = "lower"
    drop_stop_words: bool = False
    #: A term in fewer documents is as one never seen.
    min_df: int = 1
    #: Whether unseen terms count in a vector's norm, and so lower its cosines. With None they
    #: count in `similarity` and `search`, and vectors leave them out, as scikit-learn's do.
    count_unseen: bool | None = None

    def __post_init__(self) -> None:
        if self.attr not in ATTRIBUTES:
            raise NlpextError(f"attr must be one of {', '.join(ATTRIBUTES)}, got {self.attr!r}")
        if not isinstance(self.ngrams, int) or not 1 <= self.ngrams <= MAX_NGRAM:
            raise NlpextError(f"ngrams must be from 1 to {MAX_NGRAM}, got {self.ngrams!r}")
        if not isinstance(self.min_df, int) or self.min_df < 1:
            raise NlpextError(f"min_df must be a whole number from 1, got {self.min_df!r}")
        TfidfSettings(**self.weighting)

    @property
    def weighting(self) -> dict[str, Any]:
        """The settings of the index."""
        terms = {"word_ngrams": (1, self.ngrams), "char_ngrams": None}
        return {**terms, "tf": self.tf, "count_unseen": self.count_unseen}


class Tokens(NamedTuple):
    """A batch of documents."""

    #: Each token's hash (uint64), or 0 for one that is no term.
    words: Array
    #: Where each document starts, then the number of tokens (int64).
    offsets: Array

    def terms(self, settings: Settings) -> tuple[TermCounts, Array]:
        """Return the terms and their places, as `count_token_terms` does."""
        return count_token_terms(self.words, self.offsets, (1, settings.ngrams))


class Keywords(Stored):
    """The terms of a corpus with their weights, and its documents to search."""

    kind = "keywords"

    def __init__(
        self, settings: Settings, index: TfidfIndex, terms: list[str], ids: Sequence[str] | None
    ) -> None:
        self.settings, self.index, self.tfidf = settings, index, index.vocabulary()
        if len(terms) != len(self.tfidf) or (ids is not None and len(ids) != len(index)):
            raise NlpextError("there must be an id for each document, and a name for each term")
        #: The term of each column.
        self.terms = terms
        #: What each document is called. With None it goes by its position, from 0.
        self.ids = ids

    @classmethod
    def train(
        cls,
        batches: Iterable[Tokens],
        spell: Callable[[int], str],
        settings: Settings,
        ids: Sequence[str] | None = None,
    ) -> Self:
        """Count a corpus. `spell` gives the word of a hash."""
        table, counted, terms = KeyTable(), [], []
        for tokens in batches:
            counts, places = tokens.terms(settings)
            n_known, columns = len(table), table.add(counts.keys)
            # Columns are given out in order, so a new one is higher than all before it.
            highest = np.maximum.accumulate(np.append(n_known - 1, columns))
            new = np.flatnonzero(np.diff(highest))
            starts = tokens.offsets[counts.offsets.searchsorted(new, "right") - 1]
            terms += spell_terms(tokens.words, places[new] + starts[:, None], spell)
            counted.append((counts, columns))
        df = np.bincount(np.concatenate([np.empty(0, np.int32), *(own for _, own in counted)]))
        is_kept = df >= settings.min_df
        if not len(df):
            raise DataError("there are no words to count")
        if not is_kept.any():
            raise DataError(f"no term is in {settings.min_df} or more documents")
        index = TfidfIndex(**settings.weighting)
        if is_kept.all():
            index.add_counts(counts for counts, _ in counted)
        else:
            index.add_counts(_only(counts, is_kept[columns]) for counts, columns in counted)
            terms = [terms[column] for column in np.flatnonzero(is_kept).tolist()]
        # In the order in which they were first seen, the terms would spell the first documents.
        order = sorted(range(len(terms)), key=terms.__getitem__)
        return cls(settings, _reordered(index, np.array(order)), [terms[i] for i in order], ids)

    def fold(self, tokens: Tokens, spell: Callable[[int], str]) -> Tokens:
        """Return tokens in which all spellings of a term have one hash. Here each has its own."""
        return tokens

    def keyness(self, terms: TermCounts, weights: Array) -> Array:
        """Return the weights by which keywords are ranked, given those of TF-IDF."""
        return weights

    def similarity(self, tokens: Tokens) -> float:
        """Return the cosine of two documents."""
        counts, _ = tokens.terms(self.settings)
        seen, every = self.tfidf.weigh_each(counts)
        weights, middle = every if self.settings.count_unseen is None else seen, counts.offsets[1]
        _, left, right = np.intersect1d(counts.keys[:middle], counts.keys[middle:], True, True)
        return min(float(weights[left] @ weights[middle + right]), 1.0)

    def search(self, tokens: Tokens, k: int) -> list[tuple[str | int, float]]:
        """Return the id and cosine of one document's `k` nearest, of those that share a term."""
        counts, _ = tokens.terms(self.settings)
        [scores] = self.index.scores_of_counts([counts])
        if self.settings.count_unseen is None:
            seen, every = self.tfidf.weigh_each(counts)
            scores *= seen @ every  # the length of the seen terms' part of the whole vector
        best = [i for i in top_k(scores, k).tolist() if scores[i] > 0]
        return [(i if self.ids is None else self.ids[i], float(scores[i])) for i in best]

    def to_record(self) -> Record:
        record = Record({"settings": asdict(self.settings), "has_ids": self.ids is not None})
        record.add_part("index", _with_sorted_rows(self.index.to_record()))
        record.add_strings("terms", self.terms)
        record.add_strings("ids", self.ids or ())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        ids = record.strings("ids") if record.meta["has_ids"] else None
        index = TfidfIndex.from_record(record.part("index"))
        return cls(Settings(**record.meta["settings"]), index, record.strings("terms"), ids)


def spell_terms(words: Array, places: Array, spell: Callable[[int], str]) -> list[str]:
    """Return the terms that stand at `places` among `words`, with a space between their words."""
    if (places[:, 1] - places[:, 0] == 1).all():
        return list(map(spell, words[places[:, 0]].tolist()))
    hashes = words.tolist()
    return [" ".join(map(spell, filter(None, hashes[a:b]))) for a, b in places.tolist()]


def _reordered(index: TfidfIndex, order: Array) -> TfidfIndex:
    """Return an index whose column ``i`` is this one's column ``order[i]``."""
    record = index.to_record()
    arrays = record.arrays
    arrays["indices"] = np.argsort(order).astype(np.int32)[arrays["indices"]]
    arrays.update({name: arrays[name][order] for name in ("tfidf/keys", "tfidf/df")})
    return TfidfIndex.from_record(record)


def _with_sorted_rows(record: Record) -> Record:
    """Sort each document's terms by column, so that nothing tells their order in its text."""
    arrays = record.arrays
    rows = np.repeat(np.arange(len(arrays["indptr"]) - 1), np.diff(arrays["indptr"]))
    order = np.argsort((rows << 32) | arrays["indices"])
    arrays.update({name: arrays[name][order] for name in ("data", "indices")})
    return record


def _only(terms: TermCounts, is_kept: Array) -> TermCounts:
    offsets = np.append(0, np.cumsum(is_kept))[terms.offsets]
    return TermCounts(terms.keys[is_kept], terms.counts[is_kept], offsets)


@kernel
def token_weights(
    words: Array, offsets: Array, starts: Array, places: Array, weights: Array
) -> Array:
    """Return each token's weight (float32), given its document's terms from `starts` on."""
    out = np.zeros(len(words), np.float32)
    for i in range(len(offsets) - 1):
        text, own = words[offsets[i] : offsets[i + 1]], out[offsets[i] : offsets[i + 1]]
        n_slots = 1
        while n_slots < 2 * len(text):
            n_slots *= 2
        slots = np.full(n_slots, -1, np.int32)
        for term in range(starts[i], starts[i + 1]):
            first = places[term, 0]
            if places[term, 1] == first + 1:
                slots[probe(text[first], text, slots, n_slots - 1)] = first
                own[first] = weights[term, 0]
        for token in range(len(text)):
            if text[token]:
                own[token] = own[slots[probe(text[token], text, slots, n_slots - 1)]]
    return out
