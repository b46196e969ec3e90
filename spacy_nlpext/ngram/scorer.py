"""Scoring text with a model: the ``kenlm`` module's calls, and their batch forms."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, batches, utf8_many
from ..core.errors import DataError
from ..core.threads import map_batches
from .backends import Backend
from .kenlm_state import read_state, write_state
from .scoring import WORD_SCORE, sum_sentences
from .sentence import MAX_BYTES, MAX_WORDS, SentenceScorer
from .state import FullScoreReturn, State
from .tokenizers import Tokenizer, Tokens, as_text
from .vocabulary import UNK, ids_to_score

_BATCH = 1 << 16
_MAX_UNBATCHED = 3  # so few sentences are quicker one by one
_MARKER = re.compile(r"(?<!\S)</?s>(?!\S)", re.ASCII)


class Scored(NamedTuple):
    """A batch of sentences, word by word. Sentence ``i`` is ``starts[i]:ends[i]`` of the rest.

    Those ranges hold the words and ``</s>``, and leave out ``<s>``.
    """

    starts: Array
    ends: Array
    log10_probs: Array  #: float32
    ngram_lengths: Array  #: uint8
    ids: Array  #: int32, as `scoring` has them
    sums_in_float32: bool

    @property
    def unknown(self) -> Array:
        """Whether each word is unknown (bool)."""
        return (self.ids == UNK) | (self.ids == ~UNK)

    def totals(self) -> Array:
        """Return each sentence's log10 probability (float64)."""
        totals = np.empty(len(self.starts))
        sum_sentences(self.log10_probs, self.starts, self.ends, self.sums_in_float32, totals)
        return totals

    def perplexities(self) -> Array:
        """Return each sentence's perplexity (float64)."""
        return perplexity_of(self.totals(), self.ends - self.starts)

    def records(self) -> Array:
        """Return the three facts of each word as one array of `WORD_SCORE`."""
        records = np.empty(len(self.ids), WORD_SCORE)
        records["log_prob"], records["ngram_length"] = self.log10_probs, self.ngram_lengths
        records["oov"] = self.unknown
        return records


def perplexity_of(log10_prob: Any, n_words: Any) -> Any:
    """Return the perplexity of words with this total score: infinite if one cannot occur."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        return 10 ** (-np.float64(log10_prob) / n_words)


class Scorer:
    """The part of `NgramModel` that scores. Threads can share it."""

    def __init__(self, backend: Backend, tokenizer: Tokenizer) -> None:
        self._backend, self.tokenizer = backend, tokenizer
        self._splits_at_spaces = tokenizer.name == "whitespace"
        self._idle: list[SentenceScorer] = []
        self._ids: dict[str, int] = {}  # the known words that have been asked for one at a time

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self._backend.sizes)

    def __contains__(self, word: str) -> bool:
        return self._id_of(word) != UNK

    def score(self, sentence: str, bos: bool = True, eos: bool = True) -> float:
        """Return a sentence's log10 probability, after ``<s>`` and followed by ``</s>``.

        Args:
            sentence: The text of one sentence.
            bos: Score it after ``<s>``.
            eos: Score ``</s>`` after it.
        """
        return self._score(sentence, bos, eos)[0]

    def perplexity(self, sentence: str) -> float:
        """Return a sentence's perplexity, per word and with ``</s>`` counted as one.

        Args:
            sentence: The text of one sentence.
        """
        total, n_words = self._score(sentence, True, True)
        return 10 ** (-total / n_words) if total > -300 * n_words else float("inf")

    def full_scores(
        self, sentence: str, bos: bool = True, eos: bool = True
    ) -> list[tuple[float, int, bool]]:
        """Return each word's log10 probability, its n-gram's length, and whether it is unknown.

        Args:
            sentence: The text of one sentence.
            bos: Score it after ``<s>``.
            eos: Score ``</s>`` after it.
        """
        words = self._score(sentence, bos, eos, SentenceScorer.words)
        return words if type(words) is list else words.tolist()

    def score_many(
        self, sentences: Iterable[str], bos: bool = True, eos: bool = True, *, threads: int = 1
    ) -> list[float]:
        """Return `score` of each sentence.

        Args:
            sentences: The text of each sentence.
            bos: Score it after ``<s>``.
            eos: Score ``</s>`` after it.
            threads: How many threads to score on.
        """
        if _are_few(sentences, threads):
            return [self._score(sentence, bos, eos)[0] for sentence in sentences]
        return self._many(lambda scored: scored.totals().tolist(), sentences, bos, eos, threads)

    def perplexity_many(self, sentences: Iterable[str], *, threads: int = 1) -> list[float]:
        """Return `perplexity` of each sentence.

        Args:
            sentences: The text of each sentence.
            threads: How many threads to score on.
        """
        if _are_few(sentences, threads):
            return list(map(self.perplexity, sentences))
        return self._many(lambda s: s.perplexities().tolist(), sentences, True, True, threads)

    def full_scores_many(
        self, sentences: Iterable[str], bos: bool = True, eos: bool = True, *, threads: int = 1
    ) -> list[Array]:
        """Return `full_scores` of each sentence, as an array with a record for each word.

        The fields are ``log_prob``, ``ngram_length`` and ``oov``; ``tolist()`` gives tuples.

        Args:
            sentences: The text of each sentence.
            bos: Score it after ``<s>``.
            eos: Score ``</s>`` after it.
            threads: How many threads to score on.
        """
        if _are_few(sentences, threads):
            return [self._score(text, bos, eos, SentenceScorer.records) for text in sentences]

        def cut(scored: Scored) -> list[Array]:
            records = scored.records()
            bounds = zip(scored.starts.tolist(), scored.ends.tolist(), strict=True)
            return [records[start:end] for start, end in bounds]

        return self._many(cut, sentences, bos, eos, threads)

    def score_batch(self, sentences: Sequence[str], bos: bool = True, eos: bool = True) -> Scored:
        """Score a list of sentences into flat arrays.

        :meta private:
        """
        return self.score_tokens(self.tokenizer.split(sentences), bool(bos), bool(eos))

    def score_tokens(self, tokens: Tokens, bos: bool = True, eos: bool = True) -> Scored:
        """Score what `tokenizer` has split.

        :meta private:
        """
        backend = self._backend
        words = backend.find(tokens.data, tokens.starts, tokens.ends)
        ids, bounds = ids_to_score(words, tokens.firsts, bos, eos, (backend.bos, backend.eos))
        scores, lengths = backend.score_ids(ids)
        return Scored(bounds[:-1] + bos, bounds[1:], scores, lengths, ids, backend.sums_in_float32)

    def marked_scores(self, tokens: Tokens) -> Array:
        """Return the `log10_probs` of `score_tokens`, with less overhead for one sentence.

        :meta private:
        """
        if len(tokens.firsts) != 2 or len(tokens.starts) > MAX_WORDS:
            return self.score_tokens(tokens).log10_probs
        scorer = self._borrow()
        n_scores = scorer.score_words(tokens.data, tokens.starts, tokens.ends, True, True)[1]
        scores = scorer.marked_scores(n_scores)
        self._idle.append(scorer)
        return scores

    def unigram_scores(self, scored: Scored) -> Array:
        """Return the log10 probability (float32) that each scored word has with no context.

        :meta private:
        """
        return self._unigrams[np.maximum(scored.ids, ~scored.ids)]

    @cached_property
    def _unigrams(self) -> Array:
        return self._backend.next_scores(State())

    def rank(
        self,
        candidates: Iterable[str],
        *,
        per_word: bool = False,
        bos: bool = True,
        eos: bool = True,
    ) -> list[tuple[str, float]]:
        """Return the candidates with their scores, best first.

        Args:
            candidates: The sentences to compare.
            per_word: Divide each score by the sentence's length.
            bos: Score it after ``<s>``.
            eos: Score ``</s>`` after it.
        """

        def measure(scored: Scored) -> list[float]:
            lengths = np.maximum(scored.ends - scored.starts, 1) if per_word else 1
            return (scored.totals() / lengths).tolist()

        texts = list(chain.from_iterable(batches(candidates, _BATCH)))
        pairs = zip(texts, self._many(measure, texts, bos, eos, 1), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])

    def evaluate(self, lines: Iterable[str], *, keep_blank: bool = False) -> dict[str, float]:
        """Return a corpus's perplexity with and without unknown words, and the counts behind it.

        Args:
            lines: The sentences. As in training, a literal ``<s>`` or ``</s>`` is skipped.
            keep_blank: Count a blank line as an empty sentence, as KenLM does.
        """
        n_sentences = n_known = n_unknown = 0
        known = unknown = 0.0
        for texts in batches(lines, _BATCH):
            if self._splits_at_spaces:
                texts = [_MARKER.sub("", text) if ">" in text else text for text in texts]
            scored = self.score_batch(texts)
            is_unknown, counted = scored.unknown, np.ones(len(scored.ids), np.bool_)
            counted[scored.starts - 1] = False
            skipped = (scored.ends - scored.starts == 1) & (not keep_blank)
            counted[scored.starts[skipped]] = False
            known += float(scored.log10_probs[counted & ~is_unknown].sum(dtype=float))
            unknown += float(scored.log10_probs[is_unknown].sum(dtype=float))
            n_sentences += len(texts) - int(skipped.sum())
            n_known += int((counted & ~is_unknown).sum())
            n_unknown += int(is_unknown.sum())
        if not n_sentences:
            raise DataError("there is no text to evaluate on: every line is blank")
        return {
            "perplexity": float(perplexity_of(known + unknown, n_known + n_unknown)),
            "perplexity_without_unknown": float(perplexity_of(known, n_known)),
            "log10_prob": known + unknown,
            "sentences": n_sentences,
            "tokens": n_known + n_unknown,
            "unknown": n_unknown,
        }

    def BeginSentenceWrite(self, state: State) -> None:
        """Set a state to the start of a sentence.

        Args:
            state: The state to set: ours or the ``kenlm`` module's.
        """
        self._advance(State(), self._backend.bos, state)

    def NullContextWrite(self, state: State) -> None:
        """Set a state to no context.

        Args:
            state: The state to set: ours or the ``kenlm`` module's.
        """
        if isinstance(state, State):
            state.nodes[:] = -1
        else:
            write_state(state, State())

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """Return the log10 probability of one token in a context.

        Args:
            in_state: The context.
            word: One token.
            out_state: Is set to the context that ends in `word`.
        """
        found = self._ids.get(word) or self._id_of(word)
        if type(in_state) is type(out_state) is State:
            return self._backend.advance(in_state.nodes, found, out_state.nodes)[0]
        return self._advance(in_state, found, out_state)[0]

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        """Return `BaseScore` with the n-gram's length and whether the word is unknown.

        Args:
            in_state: The context.
            word: One token.
            out_state: Is set to the context that ends in `word`.
        """
        found = self._ids.get(word) or self._id_of(word)
        return FullScoreReturn(*self._advance(in_state, found, out_state), found == UNK)

    def _advance(self, in_state: Any, word: int, out_state: Any) -> tuple[float, int]:
        before = in_state if isinstance(in_state, State) else read_state(in_state)
        after = out_state if isinstance(out_state, State) else State()
        result = self._backend.advance(before.nodes, word, after.nodes)
        if after is not out_state:
            write_state(out_state, after)
        return result

    def _id_of(self, word: str) -> int:
        if not (found := self._ids.get(word, UNK)):
            chars, offsets = utf8_many([self.tokenizer.normalize_word(as_text(word))])
            found = max(UNK, self._backend.find(chars, offsets[:1], offsets[1:]).item())
            if found != UNK:
                self._ids[word] = found
        return found

    def _score(
        self, sentence: str, bos: bool, eos: bool, read: Callable[..., Any] | None = None
    ) -> Any:
        """Return a sentence's total and number of words, or what a `SentenceScorer` method reads.

        For a sentence too long for one, the latter is `Scored.records`.
        """
        if type(sentence) is not str:
            sentence = as_text(sentence)
        scorer = self._borrow()
        try:
            if self._splits_at_spaces:
                line = self.tokenizer.normalize(sentence).encode("utf-8", "surrogatepass")
                if (size := len(line)) <= MAX_BYTES:
                    scorer.text[:size] = line
                    result = scorer.score_line(size, bos, eos)
                    return read(scorer, result[1]) if read else result
            tokens = self.tokenizer.split_one(sentence)
            if len(tokens.starts) <= MAX_WORDS:
                result = scorer.score_words(tokens.data, tokens.starts, tokens.ends, bos, eos)
                return read(scorer, result[1]) if read else result
        finally:
            self._idle.append(scorer)
        scored = self.score_tokens(tokens, bool(bos), bool(eos))
        start, end = scored.starts.item(), scored.ends.item()
        return scored.records()[start:end] if read else (scored.totals().item(), end - start)

    def _borrow(self) -> SentenceScorer:
        try:
            return self._idle.pop()
        except IndexError:
            return SentenceScorer(self._backend.arrays)

    def _many(
        self,
        read: Callable[[Scored], list[Any]],
        sentences: Iterable[str],
        bos: bool,
        eos: bool,
        threads: int,
    ) -> list[Any]:
        def work(texts: list[str]) -> list[Any]:
            return read(self.score_batch(texts, bos, eos))

        return list(chain.from_iterable(map_batches(work, batches(sentences, _BATCH), threads)))


def _are_few(sentences: Iterable[str], threads: int) -> bool:
    return type(sentences) is list and len(sentences) <= _MAX_UNBATCHED and threads == 1
