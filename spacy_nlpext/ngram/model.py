"""`NgramModel`: n-gram language models, with KenLM's numbers."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..bundled import bundled_model
from ..core.arrays import batches
from ..core.container import MAGIC
from ..core.errors import ModelError, NlpextError
from ..core.mapping import map_file
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..formats.files import naming, suffix_of
from . import kenlm_format, state
from .backends import Backend, KenlmBackend, TrieBackend
from .foreign import refuse_foreign
from .prediction import best_next, sample_ids
from .scorer import Scorer
from .tokenizers import Tokenizer, TokenizerChoice
from .vocabulary import ids_to_score, rename_words

_ARPA_SPACE = "<sp>"  # a character model's space, which an ARPA file cannot hold


class NgramModel(Scorer, Stored):
    """A back-off n-gram model, with the tokenizer of its training text. Scores are in log10.

    >>> model = NgramModel.train(["owls hunt mice", "cats hunt birds"], order=2)
    >>> round(model.score("owls hunt birds"), 4)
    -1.4443
    """

    kind = "ngram"
    format_version = 2
    State = state.State

    def __init__(self, backend: Backend, facts: dict[str, Any], tokenizer: Tokenizer) -> None:
        """Use `train`, `default`, `from_file` or `from_disk` instead."""
        super().__init__(backend, tokenizer)
        #: How it was made, as far as is known: smoothing, discounts or k, pruning, weights.
        self.facts = facts

    @classmethod
    def default(cls, lang: str = "en") -> Self:
        """Return a bundled model.

        Args:
            lang: ``en`` or ``zh``.
        """
        return cls.from_disk(bundled_model("ngram", lang))

    @classmethod
    def train(
        cls,
        lines: Iterable[str],
        order: int = 3,
        smoothing: str = "kneser_ney",
        *,
        tokenizer: TokenizerChoice = "whitespace",
        lowercase: bool = False,
        normalize: str | None = None,
        k: float | None = None,
        dev: Iterable[str] | None = None,
        prune: int | str | Sequence[int] = 0,
        vocab_size: int | None = None,
        vocabulary: Iterable[str] | None = None,
        keep_blank: bool = False,
        memory: int | str = "4GB",
        temp_dir: PathLike | None = None,
    ) -> Self:
        """Return a model estimated from sentences.

        Args:
            lines: The sentences, which are read once.
            order: The length of the longest n-grams, from 1 to 10.
            smoothing: ``kneser_ney``, ``mle``, ``add_one`` or ``add_k``.
            tokenizer: ``whitespace``, ``words``, ``characters``, ``subwords``, ``segmenter``, a
                `Segmenter`, or a `SubwordModel` or its path.
            lowercase: Lower-case all text.
            normalize: ``ccnet`` or ``datatrove``, to treat text first as they do.
            k: What ``add_k`` adds to each count.
            dev: In place of `k`, sentences to choose it on.
            prune: Drop n-grams seen this often or less: one count for all but the unigrams, or one
                for each order, as in ``lmplz --prune``.
            vocab_size: Keep only this many words. The rest become ``<unk>``.
            vocabulary: Keep only these words.
            keep_blank: Count a blank line as an empty sentence, as KenLM does.
            memory: Past this budget, counts go to files. The model is the same.
            temp_dir: The folder for those files.
        """
        from .training import Settings, train

        splitter = Tokenizer(tokenizer, lowercase, normalize)
        settings = Settings(
            order=order,
            smoothing=smoothing,
            tokenizer=splitter,
            k=k,
            dev=dev,
            prune=prune,
            vocab_size=vocab_size,
            vocabulary=vocabulary,
            keep_blank=keep_blank,
            memory=memory,
            temp_dir=temp_dir,
        )
        table, trie, facts = train(lines, settings)
        return cls(TrieBackend(table, trie), facts, splitter)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        *,
        tokenizer: "TokenizerChoice | None" = None,
        lowercase: bool = False,
        normalize: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Return the model in a KenLM binary file, an ARPA file, or a file of our own.

        With no tokenizer named, ``NAME.arpa.bin`` takes a ``NAME.sp.model`` beside it, and
        `normalize` is then ``ccnet`` unless it is given as ``datatrove``.

        Args:
            path: The file.
            tokenizer: How the text of another toolkit's model was split, if not at whitespace. It
                takes the same values as in `train`.
            lowercase: Lower-case all text.
            normalize: ``ccnet`` or ``datatrove``, to treat text first as they do.
            encoding: An ARPA file's encoding.
        """
        if holds_tokenizer(path):
            if tokenizer is not None or lowercase or normalize:
                raise NlpextError(
                    f"{path} stores its own tokenizer: name one only for ARPA and KenLM files"
                )
            return cls.from_disk(path)
        if _start_of(Path(path)) == kenlm_format.MAGIC:
            pieces = Path(path).with_name(f"{Path(path).stem.removesuffix('.arpa')}.sp.model")
            if tokenizer is None and pieces.is_file():
                tokenizer, normalize = str(pieces), normalize or "ccnet"
            return cls(
                _map_kenlm(path), {}, Tokenizer(tokenizer or "whitespace", lowercase, normalize)
            )
        from .arpa_reader import read_arpa

        table, trie, described = read_arpa(path, encoding)
        if tokenizer is not None or lowercase or normalize:
            splitter = Tokenizer(tokenizer or "whitespace", lowercase, normalize)
        else:
            with naming(path):
                splitter = Tokenizer.from_description(described)
        renamed = {_ARPA_SPACE: " "} if splitter.name == "characters" else {}
        return cls(TrieBackend(rename_words(table, renamed), trie), {}, splitter)

    @classmethod
    def from_disk(cls, path: PathLike) -> Self:
        """Return a saved model. A large one is memory-mapped, not read.

        Args:
            path: What `to_disk` saved, or a pipeline's folder.
        """
        refuse_foreign(_start_of(Path(path)), path)
        return super().from_disk(path)

    @classmethod
    def mix(
        cls,
        models: Iterable["NgramModel"],
        weights: Sequence[float] | None = None,
        *,
        dev: Iterable[str] | None = None,
    ) -> Self:
        """Return the linear interpolation of several models.

        Args:
            models: Models with the same tokenizer.
            weights: Each model's weight.
            dev: In place of `weights`, sentences to tune them on.
        """
        from .mixing import Mixer, check_weights, tune_weights

        models = list(models)
        if not models or any(model.tokenizer != models[0].tokenizer for model in models):
            raise NlpextError("a mixture needs one or more models, all with the same tokenizer")
        if (weights is None) == (dev is None):
            raise NlpextError("a mixture needs either weights, or dev text to tune them on")
        tokenizer = models[0].tokenizer
        parts = [model._own_backend("mixed") for model in models]
        mixer = Mixer([part.table for part in parts], [part.trie for part in parts])
        if weights is not None:
            shares = check_weights(weights, len(models))
        else:
            probs = []
            for texts in batches(() if dev is None else dev, 1 << 18):
                tokens = tokenizer.split([text for text in texts if text.strip()])
                ids, _ = ids_to_score(mixer.table.find(*tokens[:3]), tokens.firsts, True, True)
                probs.append(mixer.probabilities(ids)[:, ids >= 0])
            shares = tune_weights(np.hstack([np.empty((len(models), 0)), *probs]))
        backend = TrieBackend(mixer.table, mixer.mix(shares))
        mixture = cls(backend, {"weights": shares.tolist()}, tokenizer)
        mixture.notices = tuple(sorted({notice for model in models for notice in model.notices}))
        return mixture

    def quantize(self, bits: int = 8, backoff_bits: int | None = None) -> "NgramModel":
        """Return a smaller model, with rounded weights.

        Args:
            bits: Bits for each probability, from 2 to 16.
            backoff_bits: Bits for each back-off weight, if not the same.
        """
        from .quantizing import quantize

        own = self._own_backend("quantised")
        trie = quantize(own.trie, bits, bits if backoff_bits is None else backoff_bits)
        smaller = NgramModel(TrieBackend(own.table, trie), self.facts, self.tokenizer)
        smaller.notices = self.notices
        return smaller

    def to_arpa(self, path: PathLike) -> None:
        """Write an ARPA file.

        Args:
            path: The file, which is compressed if its name ends in .gz, .xz or .bz2.
        """
        from .arpa_writer import write_arpa

        renamed = {" ": _ARPA_SPACE} if self.tokenizer.name == "characters" else {}
        own = self._own_backend("written as ARPA")
        write_arpa(path, rename_words(own.table, renamed), own.trie, self.tokenizer.describe())

    @property
    def ngram_counts(self) -> tuple[int, ...]:
        """How many n-grams there are of each length, from the unigrams up."""
        return self._backend.sizes

    @cached_property
    def vocab(self) -> tuple[str, ...]:
        """The model's words. ``<unk>`` is first and, but in KenLM's files, the markers next."""
        return tuple(self._backend.words(range(self._backend.n_words)))

    def tokenize(self, sentence: str) -> list[str]:
        """Return the tokens that the model scores, in the order of `full_scores`.

        Args:
            sentence: The text of one sentence.
        """
        return self.tokenizer.split([sentence]).strings()

    def next_words(
        self, context: str = "", n: int | None = 10, *, bos: bool = True
    ) -> list[tuple[str, float]]:
        """Return the likeliest next tokens with their log10 probabilities.

        Args:
            context: The start of a sentence.
            n: How many; None for all. With ``</s>`` and ``<unk>``, all together sum to one.
            bos: The context comes after ``<s>``.
        """
        if n is not None and n < 0:
            raise NlpextError(f"n must not be negative, got {n}")
        ids, scores = best_next(self._backend, self._state_after(context, bos), n)
        return list(zip(self._backend.words(ids.tolist()), scores.tolist(), strict=True))

    def sample(
        self,
        context: str = "",
        *,
        seed: int | np.random.Generator | None = None,
        temperature: float = 1.0,
        max_words: int = 100,
    ) -> str:
        """Return a sentence drawn from the model. It never draws ``<unk>``.

        Args:
            context: The start of a sentence.
            seed: Makes the draw repeatable.
            temperature: Below 1, likely words are drawn more often.
            max_words: The most words to draw.
        """
        if not 0 < temperature < math.inf or max_words < 0:
            raise NlpextError(
                f"temperature must be above 0 and max_words not below, got {temperature} and "
                f"{max_words}"
            )
        start, rng = self._state_after(context, True), np.random.default_rng(seed)
        ids = islice(sample_ids(self._backend, start, temperature, rng), max_words)
        return self.tokenizer.join(
            [*self.tokenizer.split_start(context).strings(), *self._backend.words(ids)]
        )

    def filter(
        self,
        texts: Iterable[str],
        *,
        like: Iterable[str] | None = None,
        percentile: float | None = None,
        max_perplexity: float = math.inf,
        keep_repetitive: bool = False,
    ) -> list[str]:
        """Return the texts that are worth keeping, in order. Empty ones are always dropped.

        Args:
            texts: The texts. Each line of one is a sentence.
            like: A sample of good texts. Keep those that are as fluent as nearly all of these.
            percentile: Of what is left, keep this share (0 to 100) with the lowest perplexity.
            max_perplexity: Drop the texts above this.
            keep_repetitive: Keep texts that repeat themselves or an earlier one.
        """
        from .quality import Selector

        selector = Selector(
            self,
            like=like,
            percentile=percentile,
            max_perplexity=max_perplexity,
            keep_repetitive=keep_repetitive,
        )
        return selector.select(texts)

    def to_record(self) -> Record:
        """Return the words, the n-grams, the tokenizer and the facts."""
        record = self._backend.to_record()
        record.meta["facts"] = self.facts
        record.add_part("tokenizer", self.tokenizer.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the model that `to_record` stored."""
        backend: Backend
        if "kenlm" in record.arrays:
            backend = KenlmBackend(record.array("kenlm", np.uint8))
        else:
            backend = TrieBackend.from_record(record)
        tokenizer = Tokenizer.from_record(record.part("tokenizer"))
        return cls(backend, dict(record.meta["facts"]), tokenizer)

    @classmethod
    def migrate(cls, record: Record, version: int) -> Record:
        """Version 2 only added to version 1: KenLM's files, the segmenter and `normalize`."""
        return record if version == 1 else super().migrate(record, version)

    def __repr__(self) -> str:
        return (
            f"<NgramModel of order {self.order}: {self._backend.n_words:,} words, "
            f"{sum(self.ngram_counts):,} n-grams, tokenizer {self.tokenizer.name}>"
        )

    def _own_backend(self, done: str) -> TrieBackend:
        if not isinstance(self._backend, TrieBackend):
            raise NlpextError(
                f"a KenLM binary model cannot be {done}: load the ARPA file that it was built from"
            )
        return self._backend

    def _state_after(self, context: str, bos: bool) -> state.State:
        backend, after = self._backend, state.State()
        ids = np.maximum(backend.find(*self.tokenizer.split_start(context)[:3]), 0).tolist()
        for word in ([backend.bos] * bool(bos) + ids)[-self.order :]:
            backend.advance(after.nodes, word, after.nodes)
        return after


def holds_tokenizer(path: PathLike) -> bool:
    """Say whether a path is that of a stored model or a pipeline, not of another toolkit's file."""
    return os.path.isdir(path) or suffix_of(path) == ".nlpext" or _start_of(Path(path)) == MAGIC


def is_model_file(path: PathLike) -> bool:
    """Say whether a file holds a finished model, rather than text to train on."""
    named = suffix_of(path) in (".arpa", ".lm", ".nlpext")
    return named or _start_of(Path(path)) in (MAGIC, kenlm_format.MAGIC)


def _map_kenlm(path: PathLike) -> KenlmBackend:
    try:
        return KenlmBackend(np.frombuffer(map_file(path), np.uint8))
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: cannot read this KenLM binary model: {error}") from error


def _start_of(path: Path) -> bytes:
    """Return the first bytes of a regular file. Those of a pipe could not be read again."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(len(MAGIC))
