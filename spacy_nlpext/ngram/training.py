"""Training: words are counted, then n-grams, and the counts become a model.

Both counts go by shards, which run on Dask inside `core.cluster.cluster`. Word counts merge in the
shards' order and runs of n-grams in any, so the model never depends on how the corpus was cut.
"""

import math
import os
import string
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import IO, Any

import numpy as np

from ..core.arrays import Array, batches
from ..core.cluster import map_shards, on_cluster
from ..core.errors import DataError, LimitError, NlpextError
from ..core.paths import PathLike
from ..core.progress import track
from ..core.strings import StringTable
from . import smoothing
from .counts import CountLevel, build_levels, link_suffixes
from .estimation import Pruning, estimate
from .runs import count_run, merge_runs
from .tokenizers import Tokenizer
from .trie import MAX_ORDER, Trie
from .tuning import choose_k
from .vocabulary import EOS, Vocabulary, WordCounts
from .workspace import Workspace, parse_size

MAX_TOKENS = 4_000_000_000  # counts and nodes are uint32
SMOOTHINGS = ("kneser_ney", "mle", "add_one", "add_k")
_BATCH = 1 << 18
_SHARD_CHARACTERS = 1 << 20
_SHARD_TOKENS = 1 << 20  # for a worker


@dataclass
class Settings:
    """The options of `NgramModel.train`, checked."""

    order: int = 3
    smoothing: str = "kneser_ney"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    k: float | None = None
    dev: Iterable[str] | None = None
    prune: int | str | Sequence[int] = 0
    vocab_size: int | None = None
    vocabulary: Iterable[str] | None = None
    keep_blank: bool = False
    memory: int | str = "4GB"
    temp_dir: PathLike | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.order, Integral) or not 1 <= self.order <= MAX_ORDER:
            raise NlpextError(f"n-gram order must be from 1 to {MAX_ORDER}, got {self.order!r}")
        if self.smoothing not in SMOOTHINGS:
            names = ", ".join(SMOOTHINGS)
            raise NlpextError(f"smoothing must be one of {names}; got {self.smoothing!r}")
        if self.k is not None and (self.smoothing != "add_k" or not 0 < self.k < math.inf):
            raise NlpextError(f"k must be above 0 and needs add_k smoothing, got {self.k!r}")
        if self.smoothing == "add_k" and self.k is None and self.dev is None:
            raise NlpextError("add_k smoothing needs k, or dev text to choose it on")
        if self.vocab_size is not None and self.vocab_size < 1:
            raise NlpextError(f"vocab_size must be at least 1, got {self.vocab_size}")
        if isinstance(self.vocabulary, str):
            raise TypeError("vocabulary must be an iterable of words, got a single string")
        if self.temp_dir is not None and not os.path.isdir(self.temp_dir):
            raise NlpextError(f"temp_dir must be a folder that exists, got {self.temp_dir}")
        self.thresholds: list[int] = _thresholds(self.prune, self.order)
        #: Bytes for arrays. The other half is left for Python, Numba and the vocabulary.
        self.budget: int = parse_size(self.memory) // 2

    def workspace(self, vocabulary: Vocabulary) -> Workspace:
        """Return a workspace in memory if even n-grams that never repeat would fit."""
        return Workspace(self.budget, vocabulary.n_tokens * 32 * self.order, self.temp_dir)


def train(lines: Iterable[str], settings: Settings) -> tuple[StringTable, Trie, dict[str, Any]]:
    """Return a model's words, its n-grams, and facts about its training."""
    folder = None if settings.temp_dir is None else os.fspath(settings.temp_dir)
    with (
        tempfile.SpooledTemporaryFile(settings.budget // 64, dir=folder) as corpus,
        tempfile.SpooledTemporaryFile(1, dir=folder) as spilled,
    ):
        words = count_words(lines, settings, corpus.write)
        vocabulary = choose_vocabulary(words, settings)
        new_ids = vocabulary.ids_of(words.table)
        del words
        workspace = settings.workspace(vocabulary)
        runs = count_ngrams(corpus, new_ids, settings.order, workspace, spilled)
        return fit(vocabulary, runs, settings, workspace)


def count_words(
    lines: Iterable[str], settings: Settings, sink: Callable[[Any], object]
) -> WordCounts:
    """Count words. The text, as ids in the result's table, goes to `sink` a shard at a time."""
    words = WordCounts()
    work = partial(_count_shard, settings.tokenizer, bool(settings.keep_blank))
    for counted, ids in track(map_shards(work, batches(lines, _SHARD_CHARACTERS)), "Reading"):
        sink(words.merge(counted).take(ids))
    return words


def choose_vocabulary(words: WordCounts, settings: Settings) -> Vocabulary:
    """Return the vocabulary of the whole corpus."""
    listed = settings.vocabulary
    if listed is not None:
        # A list may be a file's lines, with their ends, and has no way to name the space.
        stripped = filter(None, (word.strip(string.whitespace) for word in listed))
        space = [" "] * (settings.tokenizer.name == "characters")
        listed = [*map(settings.tokenizer.normalize, stripped), *space]
    vocabulary = words.choose(settings.vocab_size, listed)
    if not vocabulary.n_tokens:
        raise DataError("there is no text to train on: every line is blank")
    if vocabulary.n_tokens > MAX_TOKENS:
        raise LimitError(f"a corpus may have {MAX_TOKENS:,} tokens, not {vocabulary.n_tokens:,}")
    return vocabulary


def count_ngrams(
    corpus: IO[bytes], new_ids: Array, order: int, workspace: Workspace, spilled: IO[bytes]
) -> list[Iterable[Array]]:
    """Return the runs of a file of ids. If the workspace is on disk, they lie in `spilled`."""
    # In this process a run is made as it is read. A worker must send it whole, and several do.
    size = min(workspace.shard // 8, _SHARD_TOKENS) if on_cluster() else workspace.shard
    work = partial(_whole_run if on_cluster() else count_run, order=order)
    n_shards = -(-corpus.tell() // (4 * size))
    shards = _read_shards(corpus, new_ids, size, order)
    runs = track(map_shards(work, shards), "Counting n-grams", n_shards)
    block = max(256, workspace.chunk // (n_shards * order))
    return [_spill(run, spilled, order, block) if workspace.on_disk else run for run in runs]


def fit(
    vocabulary: Vocabulary,
    runs: Sequence[Iterable[Array]],
    settings: Settings,
    workspace: Workspace,
) -> tuple[StringTable, Trie, dict[str, Any]]:
    """Merge the runs of all shards and estimate the model. Return as `train` does."""
    levels = build_levels(merge_runs(runs), settings.order, vocabulary, workspace)
    links, extensions = link_suffixes(levels, workspace)
    pruning = Pruning(levels, settings.thresholds, workspace)
    n_words = pruning.sizes[0]
    facts: dict[str, Any] = {"smoothing": settings.smoothing}
    if settings.smoothing == "kneser_ney":
        smoothed = smoothing.kneser_ney(levels, links, extensions, vocabulary.arrival, workspace)
        facts["discounts"] = [list(level.discounts) for level in smoothed]
    elif settings.smoothing == "mle":
        smoothed = smoothing.maximum_likelihood(levels)
    else:
        facts["k"] = _k(levels, vocabulary, settings)
        smoothed = smoothing.add_k(levels, facts["k"] * (n_words - 1), workspace)
    facts |= {"prune": settings.thresholds, "keep_blank": bool(settings.keep_blank)}
    trie = estimate(levels, links, smoothed, pruning, workspace)
    table = vocabulary.table
    if n_words < len(table):
        data, offsets = table.packed()
        table = StringTable.from_packed(data[: offsets[n_words]], offsets[: n_words + 1])
    return table, trie, facts


def _thresholds(prune: int | str | Sequence[int], order: int) -> list[int]:
    """Return a threshold for each order. One number spares the unigrams; a list's last repeats."""
    given: list[Any]
    if isinstance(prune, str) and prune.strip().isdecimal():
        prune = int(prune)
    if isinstance(prune, str):  # as on a command line: "0 0 1"
        given = [int(n) if n.isdecimal() else n for n in prune.replace(",", " ").split()]
    else:
        given = list(prune) if isinstance(prune, Iterable) else [0, prune][:order]
    whole = all(isinstance(count, Integral) and int(count) >= 0 for count in given)
    if not whole or not 0 < len(given) <= order or given != sorted(given):
        raise NlpextError(
            f"prune must be a count, or up to {order} counts from the unigrams up that never "
            f"fall, such as [0, 0, 1]; got {prune!r}"
        )
    return [int(count) for count in given + given[-1:] * (order - len(given))]


def _k(levels: Sequence[CountLevel], vocabulary: Vocabulary, settings: Settings) -> float:
    if settings.smoothing == "add_one":
        return 1.0
    if settings.k is not None:
        return float(settings.k)
    ids = _encode(() if settings.dev is None else settings.dev, vocabulary, settings)
    if not len(ids):
        raise DataError("there is no dev text to choose k on: every line is blank")
    return choose_k(levels, ids)


def _encode(lines: Iterable[str], vocabulary: Vocabulary, settings: Settings) -> Array:
    parts = [np.empty(0, np.uint32)]
    words = count_words(lines, settings, parts.append)
    return vocabulary.ids_of(words.table)[np.concatenate(parts)]


def _count_shard(
    tokenizer: Tokenizer, keep_blank: bool, lines: list[str]
) -> tuple[WordCounts, Array]:
    words = WordCounts()
    parts = [words.add(tokenizer.split(texts), keep_blank) for texts in batches(lines, _BATCH)]
    return words, np.concatenate(parts)


def _whole_run(ids: Array, order: int) -> Iterable[Array]:
    return list(count_run(ids, order))


def _read_shards(corpus: IO[bytes], new_ids: Array, size: int, order: int) -> Iterator[Array]:
    """Yield the corpus renumbered, in shards that overlap as `count_run` needs. Then close it."""
    n_tokens = corpus.tell() // 4
    for start in range(0, n_tokens, size):
        ids = np.full(min(size, n_tokens - start) + order - 1, EOS, np.uint32)
        corpus.seek(4 * start)
        corpus.readinto(ids)  # type: ignore[attr-defined]
        for first in range(0, len(ids), _BATCH):
            ids[first : first + _BATCH] = new_ids.take(ids[first : first + _BATCH])
        yield ids
    corpus.close()


def _spill(run: Iterable[Array], file: IO[bytes], order: int, block: int) -> Iterator[Array]:
    """Append a run to a file now, and return a stream that reads it back in blocks of rows."""
    start = file.tell()
    n_rows = sum(file.write(rows.data) for rows in run) // (4 * (order + 1))

    def read_back() -> Iterator[Array]:
        for first in range(0, n_rows, block):
            rows = np.empty((min(block, n_rows - first), order + 1), np.uint32)
            file.seek(start + first * rows[0].nbytes)
            file.readinto(rows)  # type: ignore[attr-defined]
            yield rows

    return read_back()
