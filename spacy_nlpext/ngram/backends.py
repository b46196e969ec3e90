"""The two forms in which a model holds its words and n-grams: our trie, and KenLM's files."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, Protocol, Self

import numpy as np

from ..core.arrays import Array, utf8_many
from ..core.errors import ModelError, NlpextError
from ..core.kernel import bind
from ..core.record import Record
from ..core.strings import StringTable
from . import kenlm_scoring, scoring
from .kenlm_format import BOS_ID, EOS_ID, N_WORDS, read_layout
from .state import State
from .trie import BACKOFF, CHILDREN, PROB, WORD, Trie
from .vocabulary import BOS, EOS, MARKERS, are_utf8

_MAX_COMPACT_BYTES = 10**7  # of n-grams. A larger model stores its words' hash table too


class Backend(Protocol):
    """Words and n-grams. The id of ``<unk>`` is 0, and ids are laid out as `scoring` says."""

    #: How many n-grams there are of each length.
    sizes: tuple[int, ...]
    #: The ids of ``<s>`` and ``</s>``.
    bos: int
    eos: int
    #: Whether a sentence's scores are added up in float32, as KenLM does.
    sums_in_float32: bool
    #: The arguments `trie` and `kenlm` of the kernels in `sentence`. One of them is None.
    arrays: tuple[Any, Any]

    @property
    def n_words(self) -> int:
        """How many ids there are."""

    @property
    def advance(self) -> Callable[[Array, int, Array], tuple[float, int]]:
        """`scoring.advance`, bound to the model."""

    def find(self, data: Array, starts: Array, ends: Array) -> Array:
        """Return the id (int32) of each slice of UTF-8: 0 or less if it is unknown."""

    def words(self, ids: Iterable[int]) -> list[str]:
        """Return the words with these ids."""

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        """Return each id's log10 probability (float32) and the length of its n-gram (uint8)."""

    def next_scores(self, state: State) -> Array:
        """Return each id's log10 probability (float32) of coming after a state."""

    def to_record(self) -> Record:
        """Return the stored form."""


class TrieBackend:
    """A table of words and a `Trie`: what training, ARPA files and mixing give."""

    bos, eos, sums_in_float32 = BOS, EOS, False

    def __init__(self, table: StringTable, trie: Trie) -> None:
        self.table, self.trie, self.sizes = table, trie, trie.sizes
        self.arrays: tuple[Any, Any] = (*table.arrays, trie.data, trie.layout), None
        self.find = table.find

    @property
    def n_words(self) -> int:
        return len(self.table)

    @cached_property
    def advance(self) -> Callable[[Array, int, Array], tuple[float, int]]:
        nodes = State().nodes
        return bind(scoring.advance, self.trie.data, self.trie.layout, then=(nodes, 0, nodes))

    def words(self, ids: Iterable[int]) -> list[str]:
        text, offsets = self.table.packed()
        return [str(text[offsets[i] : offsets[i + 1]].data, "utf-8", "surrogatepass") for i in ids]

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        return scoring.score_ids(self.trie.data, self.trie.layout, ids)

    def next_scores(self, state: State) -> Array:
        trie, scores = self.trie, self._unigrams.copy()
        for level, node in enumerate(state.nodes[: trie.order - 1].tolist()):
            if node >= 0:
                first, last = trie.get(level, CHILDREN, node, node + 2).tolist()
                scores += trie.get(level, BACKOFF, node, node + 1)
                words = trie.get(level + 1, WORD, first, last)
                scores[words] = trie.get(level + 1, PROB, first, last)
        return scores

    def to_record(self) -> Record:
        record = Record()
        record.release = self.trie.release
        record.add_part(
            "words", self.table.to_record(ready=self.trie.data.nbytes > _MAX_COMPACT_BYTES)
        )
        record.add_part("ngrams", self.trie.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return what `to_record` stored."""
        table = StringTable.from_record(record.part("words"))
        trie = Trie.from_record(record.part("ngrams"))
        if trie.sizes[0] != len(table) or table.find_strings(MARKERS).tolist() != [0, 1, 2]:
            raise ValueError("its words do not fit its unigrams")
        if not record.verified and not are_utf8(table):
            raise ValueError("its words are not UTF-8")
        return cls(table, trie)

    @cached_property
    def _unigrams(self) -> Array:
        return self.trie.get(0, PROB)


class KenlmBackend:
    """The bytes (uint8) of a file that KenLM's ``build_binary`` wrote, used in place."""

    sums_in_float32 = True

    def __init__(self, data: Array) -> None:
        """Raise `ValueError` with the cause if the bytes are not such a file."""
        self._data = data
        self.sizes, levels, vocabulary, self._words_start = read_layout(data)
        self._model = data, levels, vocabulary
        self.arrays: tuple[Any, Any] = None, self._model
        chars, offsets = utf8_many(MARKERS[BOS:])
        self.bos, self.eos = self.find(chars, offsets[:-1], offsets[1:]).tolist()
        vocabulary[BOS_ID], vocabulary[EOS_ID] = self.bos, self.eos

    @property
    def n_words(self) -> int:
        return int(self._model[2][N_WORDS])

    @cached_property
    def advance(self) -> Callable[[Array, int, Array], tuple[float, int]]:
        nodes = State().nodes
        return bind(kenlm_scoring.advance, self._model, then=(nodes, 0, nodes))

    def find(self, data: Array, starts: Array, ends: Array) -> Array:
        ids, work = np.empty(len(starts), np.int32), np.empty(len(starts), np.int64)
        kenlm_scoring.find_words(self._model, data, starts, ends, ids, work)
        return ids

    def words(self, ids: Iterable[int]) -> list[str]:
        return list(map(self._words.__getitem__, ids))

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        return scoring.in_blocks(partial(kenlm_scoring.score_blocks, self._model), ids)

    def next_scores(self, state: State) -> Array:
        context = state.nodes[state.nodes >= 0][::-1]
        ids = np.empty((self.n_words, len(context) + 1), np.int32)
        ids[:, :-1], ids[:, -1] = context, np.arange(self.n_words)
        ids[:, 0] = ~ids[:, 0]
        return self.score_ids(ids.reshape(-1))[0][len(context) :: len(context) + 1].copy()

    def to_record(self) -> Record:
        return Record(arrays={"kenlm": self._data})

    @cached_property
    def _words(self) -> list[str]:
        if self._words_start is None:
            raise NlpextError("this KenLM file does not list its words: it was built with -v")
        *words, _ = str(self._data[self._words_start :].data, "utf-8", "replace").split("\0")
        if len(words) != self.n_words:
            raise ModelError("the KenLM file is damaged: its list of words is cut short")
        return words
