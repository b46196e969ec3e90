"""Extending a vocabulary with a new domain's pieces, by continued BPE training.

The domain's words are encoded with the vocabulary as it is, and the commonest neighbouring pieces
are merged, again and again. So every new piece can be reached, and text in which none occurs keeps
its ids. Characters that the vocabulary cannot spell come first, and get up to half of the new ids.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...core.arrays import Array, batches
from ...core.errors import NlpextError
from ...core.progress import track
from ...core.strings import StringTable
from ..kernels.cells import BOUNDARY, END_OF_WORD, MARKER, SYMBOL
from ..program import Program
from ..spec import Spec
from ..tables import Tables
from .merges import learn_merges

_BATCH_CHARACTERS = 1 << 20
_SYMBOL_BYTES = 4
# Under Unigram, a new piece beats its two parts by this much, and so takes their place.
_SCORE_MARGIN = 2.0**-3


def extend(
    spec: Spec, program: Program, texts: Iterable[str], n_pieces: int, min_frequency: int
) -> Spec:
    """Return a vocabulary with at most `n_pieces` more. `program` is the vocabulary's own."""
    symbols, offsets, counts = _count_words(program, texts)
    if not len(counts):
        raise NlpextError("there is no text to learn new pieces from")
    size = len(spec.pieces) + n_pieces
    if not spec.byte_level:
        weights = np.repeat(counts, np.diff(offsets))
        missing = _missing_characters(spec, symbols, offsets, weights, min_frequency)
        missing = missing[: (n_pieces + 1) // 2]
        spec = _with_pieces(spec, missing, [spec.scores.min(initial=0)] * len(missing))
    paths, bounds = Tables(spec, program).encode_words(symbols, offsets)
    ids = (paths[: bounds[-1]] >> 32).astype(np.int32)
    ids[np.isin(ids, [*spec.symbols, *(token["id"] for token in spec.added)])] = -1
    spelt = np.diff(bounds) > 0
    bounds = np.append(bounds[:-1][spelt], bounds[-1])
    # Some merges spell a piece that exists, and take no new id.
    pairs = learn_merges(
        ids, bounds, counts[spelt], len(spec.pieces), 2 * n_pieces + 64, min_frequency
    )
    return _with_merges(spec, pairs, size)


def _count_words(program: Program, texts: Iterable[str]) -> tuple[Array, Array, Array]:
    """Return the symbols, offsets and counts of the distinct words. A marker starts a word."""
    words, counts = StringTable(), np.zeros(0, np.int64)
    for batch in track(batches(texts, _BATCH_CHARACTERS), "Counting words"):
        symbols = (program.cells_of(batch)[0] & SYMBOL).astype(np.uint32)
        first_markers = np.flatnonzero((symbols[1:] == MARKER) & (symbols[:-1] != MARKER)) + 1
        symbols = np.insert(symbols, first_markers, BOUNDARY)
        edges = np.flatnonzero(np.diff(symbols != BOUNDARY, prepend=False)) * _SYMBOL_BYTES
        found = words.add(symbols.view(np.uint8), edges[::2], edges[1::2])
        counts = np.pad(counts, (0, len(words) - len(counts))) + np.bincount(
            found, minlength=len(words)
        )
    data, offsets = words.packed()
    return data.view(np.uint32), offsets // _SYMBOL_BYTES, counts


def _missing_characters(
    spec: Spec, symbols: Array, offsets: Array, weights: Array, min_frequency: int
) -> list[str]:
    """Return the pieces of one character that the words need, commonest first."""
    continues = np.full(len(symbols), bool(spec.prefix))
    continues[offsets[:-1]] = False
    ends = np.append(symbols[1:] == END_OF_WORD, False) & (not spec.suffix_alone)
    forms, form_of = np.unique(symbols << 2 | continues << 1 | ends, return_inverse=True)
    frequencies = np.bincount(form_of, weights)
    order = np.argsort(-frequencies, kind="stable")[
        : np.count_nonzero(frequencies >= min_frequency)
    ]
    pieces = (
        spec.prefix * (form >> 1 & 1) + chr(form >> 2) + spec.suffix * (form & 1)
        for form in forms[order].tolist()
        if form >> 2 != END_OF_WORD
    )
    known = set(spec.pieces)
    return [piece for piece in pieces if piece not in known]


def _with_pieces(spec: Spec, pieces: list[str], scores: list[float]) -> Spec:
    if spec.cutter != "Unigram":
        return replace(spec, pieces=spec.pieces + pieces)
    added_tokens = np.zeros(len(spec.pieces) - len(spec.scores))
    return replace(
        spec,
        pieces=spec.pieces + pieces,
        scores=np.concatenate([spec.scores, added_tokens, scores]),
    )


def _with_merges(spec: Spec, pairs: Array, size: int) -> Spec:
    """Add the pieces that merges make, and for BPE the merges, until there are `size` pieces."""
    pieces, scores = list(spec.pieces), np.resize(spec.scores, len(spec.pieces)).tolist()
    ids = {piece: i for i, piece in enumerate(pieces)}
    reserved = {*spec.unused, *spec.symbols, *(token["id"] for token in spec.added)}
    lowest, rank = spec.scores.min(initial=0), int(spec.merges[:, 3].max(initial=-1)) + 1
    # What each symbol of `learn_merges` stands for: an id, or -1 if its merge was left out.
    meanings = list(range(len(pieces)))
    merges: list[tuple[int, int, int, int]] = []
    for pair in pairs.tolist():
        left, right = meanings[pair[0]], meanings[pair[1]]
        piece = pieces[left] + pieces[right][len(spec.prefix) :]
        if min(left, right) < 0 or ids.get(piece) in reserved:
            meanings.append(-1)
            continue
        if len(pieces) == size:
            break
        if ids.setdefault(piece, len(pieces)) == len(pieces):
            pieces.append(piece)
            scores.append(max(scores[left] + scores[right] + _SCORE_MARGIN, lowest))
        meanings.append(ids[piece])
        merges.append((left, right, ids[piece], rank + len(merges)))
    extended = _with_pieces(spec, pieces[len(spec.pieces) :], scores[len(spec.pieces) :])
    if spec.cutter != "BPE":
        return extended
    return replace(
        extended, merges=np.vstack([spec.merges, np.array(merges, np.int32).reshape(-1, 4)])
    )
