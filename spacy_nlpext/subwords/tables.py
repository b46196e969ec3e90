"""Laying a `Spec` out as the arrays that `kernels.encode` reads."""

import numpy as np

from ..core.arrays import Array, code_points, code_points_many
from ..core.errors import LimitError
from ..core.trie import NONE, Trie
from . import chunking
from .kernels import words
from .kernels.calls import ALGORITHM, address_of
from .kernels.cells import BOUNDARY, END_OF_WORD
from .kernels.encode import ALWAYS_WHOLE
from .kernels.wholes import add_wholes
from .program import Program
from .spec import BYTE_ALPHABET, BYTE_PIECES, MAX_VOCABULARY, Spec, unsupported

_UNKNOWN_PENALTY = 10.0
_UNLIMITED = 1 << 62
_ALGORITHMS = {"BPE": words.bpe, "WordPiece": words.wordpiece, "Unigram": words.unigram}


def program_of(spec: Spec) -> Program:
    """Return a model's normalizers and pre-tokenizers."""
    return Program(
        spec.normalizers,
        spec.splitters,
        [spec.pieces[i] for i in spec.symbols],
        isolate_symbols=spec.cutter == "BPE",
        mark_ends=bool(spec.suffix),
    )


class Tables:
    """A model's trie, merge table, scores and settings. Threads share one."""

    def __init__(self, spec: Spec, program: Program) -> None:
        self._program = program  # its steps may call objects that it owns
        symbols, offsets, ids = _keys(spec)
        self.trie = Trie.build(symbols, offsets, ids)
        self.scores = _scores(spec, ids)
        self.settings = settings = np.zeros(words.BYTE_IDS + 256, np.int64)
        settings[words.ALGORITHM] = address_of(_ALGORITHMS[spec.cutter], ALGORITHM)
        settings[words.UNK_ID] = -1 if spec.unk_id is None else spec.unk_id
        settings[words.FUSE] = spec.fuse_unknown
        settings[words.END_ALONE] = spec.suffix_alone
        settings[words.MAX_WORD] = min(spec.max_word_length + bool(spec.suffix), _UNLIMITED)
        settings[words.FLOAT32_SUMS] = spec.sentencepiece and spec.cutter == "Unigram"
        settings[words.FALLBACK] = spec.byte_fallback
        if spec.prefix:
            prefix = code_points(spec.prefix)
            settings[words.CONTINUING] = self.trie.find_nodes(prefix, np.array([0, len(prefix)]))[0]
        if spec.byte_fallback:
            settings[words.BYTE_IDS :] = byte_ids(spec)
        if program.local and self._parts_at_spaces(spec, program, symbols, offsets):
            # A longer text could reach the score at which SentencePiece starts afresh.
            longest = 100_000 // np.abs(self.scores).max() if settings[words.FLOAT32_SUMS] else None
            settings[words.MAX_CHUNKED] = _UNLIMITED if longest is None else longest
            settings[words.AT_PUNCTUATION] = chunking.cuts_at_punctuation(program)
        self._merges = _merge_table(spec.merges)
        shortcuts, cuts = (
            np.ones(len(spec.pieces) * (spec.cutter == "BPE"), np.uint8),
            np.empty(0, np.uint8),
        )
        if spec.cutter == "BPE":
            if not spec.ignore_merges:
                paths, bounds = self.encode_words(symbols, offsets)
                shortcuts[ids] = (np.diff(bounds) == 1) & (paths[bounds[:-1]] >> 32 == ids)
            shortcuts[spec.symbols] = ALWAYS_WHOLE
            if spec.byte_level and settings[words.MAX_CHUNKED]:
                has_bytes = np.isin(
                    np.arange(256), symbols[offsets[:-1][np.diff(offsets) == 1]]
                ).all()
                inside_words = has_bytes and not spec.ignore_merges and not spec.prefix
                cuts = chunking.character_cuts(program, symbols, offsets, bool(inside_words))
        wholes = np.zeros(
            (2 * len(ids) + 1 if spec.byte_level and len(shortcuts) else 0, 2), np.uint64
        )
        if len(wholes):
            whole_ids = np.where(shortcuts[ids], ids, NONE)
            add_wholes(symbols.astype(np.int64), offsets, whole_ids, wholes)
        one_word = chunking.one_word_automaton(program)
        vocabulary = self.trie.codes, self.trie.nodes, self._merges, self.scores, shortcuts, wholes
        #: The arguments of `encode_segments` from ``classes`` to ``settings``.
        self.arrays = (*program.arrays, *vocabulary, cuts, one_word, settings)

    def encode_words(self, symbols: Array, offsets: Array) -> tuple[Array, Array]:
        """Return the paths (see `kernels.words`) of words end to end, and their bounds."""
        room = 8 * np.diff(offsets).max(initial=0) + 8
        paths, bounds = np.zeros(len(symbols) + 1, np.int64), np.zeros(len(offsets), np.int64)
        words.encode_words(
            *(symbols.astype(np.int64), offsets, self.trie.codes, self.trie.nodes, self._merges),
            *(self.scores, self.settings, np.empty(room, np.int64), np.empty(room)),
            *(np.zeros(1, np.uint64), paths, bounds),
        )
        return paths, bounds

    def _parts_at_spaces(self, spec: Spec, program: Program, keys: Array, offsets: Array) -> bool:
        """Say whether no piece can run on from a word into the space after it."""
        space = chunking.symbol_after_word(program)
        if space is None or space == BOUNDARY:
            return space == BOUNDARY
        if spec.cutter == "WordPiece" or spec.prefix or spec.suffix or spec.ignore_merges:
            return False
        inside = np.append(False, (keys[1:] == space) & (keys[:-1] != space))
        inside[offsets[:-1]] = False
        is_piece = self.trie.lookup(np.array([space]), np.array([0, 1]))[0] != NONE
        spaced_symbol = any(" " in spec.pieces[i] for i in spec.symbols)
        return bool(is_piece and not inside.any() and not spaced_symbol)


def check(spec: Spec) -> None:
    """Raise `ValueError` for a model that the kernels cannot run as its own library would."""
    spec.check()
    if len(spec.pieces) > MAX_VOCABULARY:
        raise LimitError(
            f"a vocabulary holds at most {MAX_VOCABULARY:,} pieces, got {len(spec.pieces):,}"
        )
    stand_ins = [] if spec.unk_id is None or spec.sentencepiece else [spec.unk_id]
    if spec.byte_fallback:
        if spec.prefix or spec.suffix or spec.byte_level or spec.cutter == "WordPiece":
            raise unsupported("byte_fallback with a prefix, a suffix or byte-level pieces")
        stand_ins += byte_ids(spec)
    if stand_ins and np.isin(spec.merges[:, :2], stand_ins).any():
        raise unsupported("a merge of the unknown piece or of a fallback byte")


def byte_ids(spec: Spec) -> list[int]:
    """Return the id of each of `BYTE_PIECES`."""
    ids = {piece: i for i, piece in enumerate(spec.pieces) if piece.startswith("<0x")}
    if missing := [piece for piece in BYTE_PIECES if piece not in ids]:
        raise unsupported(f"byte_fallback without the piece {missing[0]}")
    return [ids[piece] for piece in BYTE_PIECES]


def _keys(spec: Spec) -> tuple[Array, Array, Array]:
    """Return the symbols, offsets and ids of the pieces that the algorithm may pick."""
    pieces = list(spec.pieces)
    # Text that merely spells a special token must not become one.
    specials = [t["id"] for t in spec.added if t["special"] and len(pieces[t["id"]]) > 1]
    for piece_id in specials + spec.unused:
        pieces[piece_id] = ""
    if spec.cutter == "Unigram":
        del pieces[len(spec.scores) :]
    ends_word = [piece.endswith(spec.suffix) for piece in pieces] if spec.suffix else []
    for piece_id in np.flatnonzero(ends_word):
        pieces[piece_id] = pieces[piece_id].removesuffix(spec.suffix) + "!"
    symbols, offsets = code_points_many(pieces)
    if spec.byte_level:
        # A character outside the alphabet becomes a symbol that no word holds.
        as_bytes = np.full(ord(max(BYTE_ALPHABET)) + 2, 256, np.uint32)
        as_bytes[code_points(BYTE_ALPHABET)] = np.arange(256)
        symbols = as_bytes.take(symbols, mode="clip")
    symbols[offsets[1:][np.flatnonzero(ends_word)] - 1] = END_OF_WORD
    ids = np.flatnonzero(np.diff(offsets))
    return symbols, np.append(offsets[ids], len(symbols)), ids


def _scores(spec: Spec, usable: Array) -> Array:
    """Return each piece's score, then an unknown character's."""
    scores = np.zeros(len(spec.pieces) + 1)
    scores[: len(spec.scores)] = spec.scores
    if spec.sentencepiece:
        lowest = scores[np.setdiff1d(usable, spec.symbols)].min(initial=0)
        scores[spec.symbols] = [0.1 * (len(spec.pieces[i].encode()) - 1) for i in spec.symbols]
        scores[-1] = lowest - _UNKNOWN_PENALTY
        return scores.astype(np.float32).astype(np.float64)
    scores[-1] = (spec.scores.min() if len(spec.scores) else 0) - _UNKNOWN_PENALTY
    return scores


def _merge_table(merges: Array) -> Array:
    """Hash the merges into the first half of a table; the second takes overflow and the filter."""
    left, right, result, rank = merges.astype(np.int64).T
    keys, latest = np.unique((left << 32 | right)[::-1], return_index=True)
    bits = max(2 * len(keys) + 1, words.FILTER_SHARE).bit_length()
    hashes = keys.astype(np.uint64) * words.MERGE_HASH
    homes = (hashes >> np.uint64(64 - bits)).astype(np.int64)
    order, counting = np.argsort(homes << 32 | len(merges) - latest), np.arange(len(keys))
    slots = np.maximum.accumulate(homes[order] - counting) + counting  # linear probing
    table = np.full((2 << bits, 2), words.EMPTY, np.int64)
    table[slots, 0], table[slots, 1] = keys[order], (rank << 32 | result)[::-1][latest][order]
    table[homes[order][slots > homes[order] + 1], 0] |= words.CROWDED
    is_set = np.zeros(128 * len(table) // words.FILTER_SHARE, np.bool_)
    is_set[hashes >> np.uint64(65 - len(is_set).bit_length())] = True
    table[-len(is_set) // 128 :] = np.packbits(is_set, bitorder="little").view("<i8").reshape(-1, 2)
    return table
