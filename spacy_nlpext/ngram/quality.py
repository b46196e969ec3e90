"""Choosing the texts of a corpus that are worth keeping."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, batches, offsets_of
from ..core.errors import DataError, NlpextError
from .repetition import MAX_REPEATED_SHARE, SeenTexts, repeated_shares
from .scorer import Scored, Scorer, perplexity_of
from .tokenizers import Tokens, as_text

MIN_SAMPLE, MAX_SAMPLE = 30, 100_000
#: Why a text is dropped. A text's verdict is an index into this, and the first that applies.
VERDICTS = (
    "kept",
    "empty",
    "repetitive",
    "outside the perplexity range",
    "unlike the sample",
    "repeated",
)
KEPT, EMPTY, REPETITIVE, OUT_OF_RANGE, UNLIKE, REPEATED = range(len(VERDICTS))

_BATCH = 1 << 17
# The bar drops between these shares of the sample. Within them it lies at a multiple of the lower
# quartile's deviation, so that the junk in a noisy sample does not set it.
_SHARES_DROPPED, _FENCE = (0.03, 0.045), 2.75
_UNKNOWN_PENALTY = 0.4  # in log10, for a word that the model does not know
_WORD_BYTES = 10  # a longer unknown word, such as a hash or Base64, counts as several
_STEADY_LENGTH = 50  # words, past which texts differ more by subject than by chance
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class ScoredTexts(NamedTuple):
    """A batch of texts, scored. The sentences of text ``i`` are ``bounds[i]:bounds[i + 1]``."""

    tokens: Tokens
    sentences: Scored
    bounds: Array
    log10_probs: Array
    #: Each text's number of words, with each ``</s>`` counted as one.
    sizes: Array
    perplexities: Array


def score_texts(model: Scorer, texts: Sequence[str]) -> ScoredTexts:
    """Score texts. Each line is a sentence, unless the model normalises text as CCNet does."""
    lines, bounds = texts, np.arange(len(texts) + 1)
    if not model.tokenizer.normalization and any("\n" in text for text in texts):
        split = [[line for line in text.split("\n") if line.strip()] or [""] for text in texts]
        lines, bounds = [line for text in split for line in text], offsets_of(split)
    tokens = model.tokenizer.split(lines)
    scored = model.score_tokens(tokens)
    totals = np.add.reduceat(scored.totals(), bounds[:-1])
    sizes = np.add.reduceat(scored.ends - scored.starts, bounds[:-1])
    return ScoredTexts(tokens, scored, bounds, totals, sizes, perplexity_of(totals, sizes))


class FluencyTest:
    """Tells whether texts are as fluent as nearly all of a sample.

    Perplexity alone confuses rare words with bad text. The measure here is how much likelier
    the words are in their context than without it: the syntactic log-odds ratio (SLOR) of Pauls
    and Klein (2012). It is scaled by how much it varies at the text's length.
    """

    def __init__(self, model: Scorer, sample: Iterable[str]) -> None:
        self._model = model
        texts = (text for batch in batches(sample, _BATCH) for text in map(as_text, batch))
        chosen = list(islice(filter(_LETTER_OR_DIGIT.search, texts), MAX_SAMPLE))
        if len(chosen) < MIN_SAMPLE:
            raise DataError(
                f"a sample of good text needs {MIN_SAMPLE} texts or more, got {len(chosen)}"
            )
        scored = (score_texts(model, batch) for batch in batches(chosen, _BATCH))
        odds, sizes = np.hstack([self._log_odds(batch) for batch in scored])
        self._typical = np.median(odds)
        deviations = np.sort(self._deviations(odds, sizes))
        low, high = (deviations[max(int(s * (len(odds) + 1)) - 1, 0)] for s in _SHARES_DROPPED)
        self._lowest = np.clip(_FENCE * deviations[len(odds) // 4], low, high)

    def __call__(self, batch: ScoredTexts) -> Array:
        """Say (bool) which texts pass."""
        return self._deviations(*self._log_odds(batch)) >= self._lowest

    def _log_odds(self, batch: ScoredTexts) -> tuple[Array, Array]:
        """Return each text's mean for a word, and its number of words."""
        scored, tokens = batch.sentences, batch.tokens
        # A model that is not smoothed finds some words impossible, with or without context.
        with np.errstate(invalid="ignore"):
            odds = scored.log10_probs - self._model.unigram_scores(scored)
        is_unknown = scored.unknown
        odds = np.nan_to_num(odds, nan=0, neginf=-10) - np.float32(_UNKNOWN_PENALTY) * is_unknown
        totals = scored._replace(log10_probs=odds, sums_in_float32=False).totals()
        lengths = tokens.ends - tokens.starts
        long = np.flatnonzero(lengths > _WORD_BYTES)
        sentences = tokens.firsts.searchsorted(long, "right") - 1
        places = scored.starts[sentences] + long - tokens.firsts[sentences]
        more = (lengths[long] / _WORD_BYTES - 1) * is_unknown[places]
        n_more = np.add.reduceat(np.bincount(sentences, more, len(totals)), batch.bounds[:-1])
        totals = np.add.reduceat(totals, batch.bounds[:-1]) - _UNKNOWN_PENALTY * n_more
        return totals / (batch.sizes + n_more), batch.sizes + n_more

    def _deviations(self, odds: Array, sizes: Array) -> Array:
        return (odds - self._typical) / np.sqrt(1 / sizes + 1 / _STEADY_LENGTH)


class Selector:
    """The tests of `NgramModel.filter`, in three steps: `judge`, `keep` and `in_percentile`."""

    def __init__(
        self,
        model: Scorer,
        *,
        like: Iterable[str] | None = None,
        percentile: float | None = None,
        min_perplexity: float = 0,
        max_perplexity: float = math.inf,
        keep_repetitive: bool = False,
    ) -> None:
        if percentile is not None and not 0 < percentile <= 100:
            raise NlpextError(f"percentile must be above 0 and at most 100, got {percentile}")
        self.model, self.percentile = model, percentile
        self._range = min_perplexity, max_perplexity
        self._is_fluent = None if like is None else FluencyTest(model, like)
        self._seen = None if keep_repetitive else SeenTexts()
        #: How many texts have had each of `VERDICTS`.
        self.counts: Counter[str] = Counter()

    def judge(self, texts: Sequence[str], batch: ScoredTexts) -> Array:
        """Return each text's verdict (uint8) by itself. Threads may call this side by side."""
        verdicts = np.zeros(len(texts), np.uint8)
        if self._is_fluent is not None:
            verdicts[~self._is_fluent(batch)] = UNLIKE
        low, high = self._range
        verdicts[~((low <= batch.perplexities) & (batch.perplexities <= high))] = OUT_OF_RANGE
        if self._seen is not None:
            verdicts[repeated_shares(texts) > MAX_REPEATED_SHARE] = REPETITIVE
        verdicts[[not _LETTER_OR_DIGIT.search(text) for text in texts]] = EMPTY
        return verdicts

    def keep(self, texts: Sequence[str], verdicts: Array) -> Array:
        """Say (bool) which texts stay, given the batches in order: a repeat of one does not."""
        if self._seen is not None:
            passed = np.flatnonzero(verdicts == KEPT)
            verdicts[passed[self._seen.add([texts[i] for i in passed.tolist()])]] = REPEATED
        self.counts.update(dict(zip(VERDICTS, np.bincount(verdicts).tolist(), strict=False)))
        return verdicts == KEPT

    def in_percentile(self, perplexities: Array) -> Array:
        """Say (bool) which of all the texts that stayed are in the percentile. Ties go in order."""
        n_kept = math.ceil(round(len(perplexities) * (self.percentile or 100) / 100, 6))
        kept = np.zeros(len(perplexities), np.bool_)
        kept[np.argsort(perplexities, kind="stable")[:n_kept]] = True
        self.counts[VERDICTS[KEPT]] = n_kept
        self.counts[VERDICTS[OUT_OF_RANGE]] += len(kept) - n_kept
        return kept

    def select(self, texts: Iterable[str]) -> list[str]:
        """Return the texts that pass every test."""
        kept: list[str] = []
        perplexities = [np.empty(0)]
        for given in batches(texts, _BATCH):
            batch = list(map(as_text, given))
            scored = score_texts(self.model, batch)
            stays = self.keep(batch, self.judge(batch, scored))
            kept += compress(given, stays)
            perplexities.append(scored.perplexities[stays])
        return list(compress(kept, self.in_percentile(np.concatenate(perplexities))))
