"""`NgramModel`: n-gram language models, with KenLM's numbers."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..bundled import bundled_path
from ..core.arrays import batches
from ..core.container import MAGIC
from ..core.errors import NlpextError
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.strings import StringTable
from ..formats.files import suffix_of
from . import state
from .foreign import refuse_foreign
from .prediction import Predictor, best_first
from .scorer import Scorer
from .tokenizers import Tokenizer
from .trie import Trie
from .vocabulary import MARKERS, are_utf8, ids_to_score, rename_words

if TYPE_CHECKING:
    from ..subwords.model import SubwordModel

_ARPA_SPACE = "<sp>"  # a character model's space, which an ARPA file cannot hold
_LARGE = 10**7  # bytes of n-grams, past which the time to load matters more than the size


class NgramModel(Scorer, Stored):
    """A back-off n-gram model, with the tokenizer of its training text. Scores are in log10.

    >>> model = NgramModel.train(["owls hunt mice", "cats hunt birds"], order=2)
    >>> round(model.score("owls hunt birds"), 4)
    -1.4443
    """

    kind = "ngram"
    State = state.State

    def __init__(
        self, table: StringTable, trie: Trie, facts: dict[str, Any], tokenizer: Tokenizer
    ) -> None:
        """Use `train`, `default`, `from_file` or `from_disk` instead."""
        super().__init__(table, trie, tokenizer)
        #: How it was made, as far as is known: smoothing, discounts or k, pruning, weights.
        self.facts = facts

    @classmethod
    def default(cls) -> Self:
        """Return the bundled English model."""
        return cls.from_disk(bundled_path("ngram-en"))

    @classmethod
    def train(
        cls,
        lines: Iterable[str],
        order: int = 3,
        smoothing: str = "kneser_ney",
        *,
        tokenizer: "str | SubwordModel" = "whitespace",
        lowercase: bool = False,
        k: float | None = None,
        dev: Iterable[str] | None = None,
        prune: int | str | Sequence[int] = 0,
        vocab_size: int | None = None,
        vocabulary: Iterable[str] | None = None,
        keep_blank: bool = False,
        memory: int | str = "4GB",
        temp_dir: PathLike | None = None,
    ) -> Self:
        """Estimate a model from sentences, which are read once.

        smoothing: ``kneser_ney``, ``mle``, ``add_one``, or ``add_k`` with `k` or else `dev`.
        tokenizer: ``whitespace``, ``words``, ``characters``, ``subwords``, or a `SubwordModel` or
            its path.
        prune: drop n-grams seen this often or less: one count for all but the unigrams, or one
            for each order, as in ``lmplz --prune``.
        vocab_size, vocabulary: keep only this many words, or these; the rest become ``<unk>``.
        keep_blank: count a blank line as an empty sentence, as KenLM does.
        memory: past this, counts go to files in `temp_dir`. The model is the same.
        """
        from .training import Settings, train

        splitter = Tokenizer(tokenizer, lowercase)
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
        return cls(*train(lines, settings), splitter)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        *,
        tokenizer: "str | SubwordModel | None" = None,
        lowercase: bool = False,
        encoding: str = "utf-8",
    ) -> Self:
        """Load an ARPA file, or anything that `from_disk` loads.

        An ARPA file does not say how its text was split: name the `tokenizer` unless it was
        at whitespace.
        """
        if os.path.isdir(path) or suffix_of(path) == ".nlpext" or _start_of(Path(path)) == MAGIC:
            if tokenizer is not None or lowercase:
                raise NlpextError(f"{path} stores its own tokenizer: name one only for ARPA files")
            return cls.from_disk(path)
        from .arpa_reader import read_arpa

        splitter = Tokenizer(tokenizer or "whitespace", lowercase)
        renamed = {_ARPA_SPACE: " "} if splitter.name == "characters" else {}
        return cls(*read_arpa(path, encoding, renamed), {}, splitter)

    @classmethod
    def from_disk(cls, path: PathLike) -> Self:
        """Load what `to_disk` saved, or a pipeline's model. A large one is mapped, not read."""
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
        """Interpolate models into one, with `weights` or with those that best predict `dev`."""
        from .mixing import Mixer, check_weights, tune_weights

        models = list(models)
        if not models or any(model.tokenizer != models[0].tokenizer for model in models):
            raise NlpextError("a mixture needs one or more models, all with the same tokenizer")
        if (weights is None) == (dev is None):
            raise NlpextError("a mixture needs either weights, or dev text to tune them on")
        tokenizer = models[0].tokenizer
        mixer = Mixer([model._table for model in models], [model._trie for model in models])
        if weights is not None:
            shares = check_weights(weights, len(models))
        else:
            probs = []
            for texts in batches(() if dev is None else dev, 1 << 18):
                tokens = tokenizer.split([text for text in texts if text.strip()])
                ids, _ = ids_to_score(mixer.table, tokens, True, True)
                probs.append(mixer.probabilities(ids)[:, ids >= 0])
            shares = tune_weights(np.hstack([np.empty((len(models), 0)), *probs]))
        return cls(mixer.table, mixer.mix(shares), {"weights": shares.tolist()}, tokenizer)

    def quantize(self, bits: int = 8, backoff_bits: int | None = None) -> "NgramModel":
        """Return a smaller model, whose probabilities and back-off weights have this many bits."""
        from .quantizing import quantize

        trie = quantize(self._trie, bits, bits if backoff_bits is None else backoff_bits)
        return NgramModel(self._table, trie, self.facts, self.tokenizer)

    def to_arpa(self, path: PathLike) -> None:
        """Write an ARPA file, compressed if its name ends in .gz, .xz or .bz2."""
        from .arpa_writer import write_arpa

        renamed = {" ": _ARPA_SPACE} if self.tokenizer.name == "characters" else {}
        write_arpa(path, rename_words(self._table, renamed), self._trie)

    @property
    def ngram_counts(self) -> tuple[int, ...]:
        """How many n-grams there are of each length, from the unigrams up."""
        return self._trie.sizes

    @cached_property
    def vocab(self) -> tuple[str, ...]:
        """The model's words, starting with ``<unk>``, ``<s>`` and ``</s>``."""
        return tuple(self._table.strings())

    def tokenize(self, sentence: str) -> list[str]:
        """Return the tokens that the model scores, in the order of `full_scores`."""
        return self.tokenizer.split([sentence]).strings()

    def next_words(
        self, context: str = "", n: int | None = 10, *, bos: bool = True
    ) -> list[tuple[str, float]]:
        """Return the `n` likeliest next tokens with their log10 probabilities; all if None.

        They include ``</s>`` and ``<unk>``, so that all together sum to one.
        """
        if n is not None and n < 0:
            raise NlpextError(f"n must not be negative, got {n}")
        scores = self._predictor.scores(self._state_after(context, bos))
        ids = best_first(scores, n)
        return list(zip(self._words(ids.tolist()), scores[ids].tolist(), strict=True))

    def sample(
        self,
        context: str = "",
        *,
        seed: int | np.random.Generator | None = None,
        temperature: float = 1.0,
        max_words: int = 100,
    ) -> str:
        """Draw the rest of a sentence, and return the whole. It never draws ``<unk>``."""
        if not 0 < temperature < math.inf or max_words < 0:
            raise NlpextError(
                f"temperature must be above 0 and max_words not below, got {temperature} and "
                f"{max_words}"
            )
        start, rng = self._state_after(context, True), np.random.default_rng(seed)
        ids = islice(self._predictor.sample(start, temperature, rng), max_words)
        return self.tokenizer.join(
            [*self.tokenizer.split_start(context).strings(), *self._words(ids)]
        )

    def to_record(self) -> Record:
        """Return the words, the n-grams, the tokenizer and the facts."""
        record = Record({"facts": self.facts})
        record.release = self._trie.release
        record.add_part("words", self._table.to_record(ready=self._trie.data.nbytes > _LARGE))
        record.add_part("ngrams", self._trie.to_record())
        record.add_part("tokenizer", self.tokenizer.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the model that `to_record` stored."""
        table = StringTable.from_record(record.part("words"))
        trie = Trie.from_record(record.part("ngrams"))
        if trie.sizes[0] != len(table) or table.find_strings(MARKERS).tolist() != [0, 1, 2]:
            raise ValueError("its words do not fit its unigrams")
        if not are_utf8(table):
            raise ValueError("its words are not UTF-8")
        tokenizer = Tokenizer.from_record(record.part("tokenizer"))
        return cls(table, trie, dict(record.meta["facts"]), tokenizer)

    def __repr__(self) -> str:
        return (
            f"<NgramModel of order {self.order}: {len(self._table):,} words, "
            f"{sum(self.ngram_counts):,} n-grams, tokenizer {self.tokenizer.name}>"
        )

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self._trie)

    def _words(self, ids: Iterable[int]) -> list[str]:
        text, offsets = self._table.packed()
        return [str(text[offsets[i] : offsets[i + 1]].data, "utf-8", "surrogatepass") for i in ids]

    def _state_after(self, context: str, bos: bool) -> state.State:
        ids, _ = ids_to_score(self._table, self.tokenizer.split_start(context), bool(bos), False)
        return self._predictor.state_after(np.maximum(ids, ~ids)[-self.order :].tolist())


def _start_of(path: Path) -> bytes:
    """Return the first bytes of a regular file. Those of a pipe could not be read again."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(len(MAGIC))
