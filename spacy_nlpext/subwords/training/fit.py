"""From word counts to a vocabulary."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.errors import NlpextError
from ..kernels.cells import MARKER
from ..spec import BYTE_ALPHABET, BYTE_PIECES, Spec
from .counts import WordCounts
from .merges import learn_merges
from .recipes import LITERAL_MARKER, with_specials
from .unigram import fit_unigram

# A few more pieces are learned than are needed, in case some spell a piece that exists.
_SPARE_MERGES = 64


def fit(
    words: WordCounts,
    vocab_size: int,
    special_tokens: Sequence[str] | None,
    min_frequency: int,
    max_alphabet: int | None,
) -> Spec:
    """Return a vocabulary of at most `vocab_size` pieces, special tokens included."""
    spec = with_specials(words.spec, special_tokens)
    if not len(words):
        raise NlpextError("there is no text to learn a vocabulary from")
    if spec.byte_level and max_alphabet is not None:
        raise NlpextError("max_alphabet does not apply to bpe, whose alphabet is the 256 bytes")
    symbols, offsets, counts = words.arrays()
    frequencies = np.bincount(symbols, np.repeat(counts, np.diff(offsets)))
    if spec.cutter == "Unigram":  # spelt in bytes, the marker would not decode to a space
        frequencies[MARKER] = frequencies.max() + min_frequency
    commonest = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
    alphabet = commonest[:max_alphabet]
    if spec.cutter == "Unigram":
        alphabet = alphabet[frequencies[alphabet] >= min_frequency]
        return _fit_scores(spec, symbols, offsets, counts, alphabet, vocab_size, min_frequency)
    if spec.byte_level:
        first_pieces, numbers = list(BYTE_ALPHABET), symbols.astype(np.int32)
    else:
        first_pieces, numbers = _spell_characters(spec, symbols, offsets, alphabet, vocab_size)
    ids = {piece: i for i, piece in enumerate(spec.pieces)}
    spelt: list[str | None] = list(first_pieces)
    _check_room(vocab_size, ids, first_pieces, not spec.byte_level)
    ids |= {piece: len(ids) + i for i, piece in enumerate(first_pieces)}
    n_merges = vocab_size - len(ids) + _SPARE_MERGES
    merges: list[tuple[int, int, int, int]] = []
    specials = set(spec.pieces)
    for pair in learn_merges(
        numbers, offsets, counts, len(spelt), n_merges, min_frequency
    ).tolist():
        left, right = spelt[pair[0]], spelt[pair[1]]
        piece = left + right[len(spec.prefix) :] if left and right else None
        spelt.append(None if piece in specials else piece)
        if left and right and spelt[-1] and piece and len(ids) < vocab_size:
            merges.append((ids[left], ids[right], ids.setdefault(piece, len(ids)), len(merges)))
    kept = np.array(merges if spec.cutter == "BPE" else [], np.int32).reshape(-1, 4)
    return replace(spec, pieces=list(ids), merges=kept)


def _spell_characters(
    spec: Spec, symbols: Array, offsets: Array, alphabet: Array, vocab_size: int
) -> tuple[list[str], Array]:
    """Return the pieces of one character, plain and then affixed, and each symbol's piece."""
    affixed = np.full(len(symbols), bool(spec.prefix))
    affixed[offsets[:-1] if spec.prefix else offsets[1:] - 1] = not spec.prefix
    n_points = int(symbols.max()) + 1
    forms = affixed * n_points + symbols
    wanted = np.zeros((2, n_points), np.bool_)
    wanted[:, alphabet] = True
    # With room to spare, a character is known in both forms even if it was seen in one.
    if 4 * len(alphabet) > vocab_size:
        wanted &= np.bincount(forms, minlength=2 * n_points).reshape(2, -1) > 0
    plain, marked = (map(chr, np.flatnonzero(row)) for row in wanted)
    pieces = [*plain, *(spec.prefix + char + spec.suffix for char in marked)]
    return pieces, np.where(wanted.ravel(), np.cumsum(wanted) - 1, -1)[forms].astype(np.int32)


def _fit_scores(
    spec: Spec,
    symbols: Array,
    offsets: Array,
    counts: Array,
    alphabet: Array,
    vocab_size: int,
    min_frequency: int,
) -> Spec:
    reserved = [*spec.pieces, *BYTE_PIECES, LITERAL_MARKER]
    _check_room(
        vocab_size, dict.fromkeys(spec.pieces, 0), [*BYTE_PIECES, LITERAL_MARKER, "▁"], False
    )
    room = vocab_size - len(reserved)
    # Rare characters fall back on bytes, so they need not crowd out every longer piece.
    alphabet = np.sort(alphabet[: max(3 * room // 4, min(room, 128))])
    numbers = np.full(int(symbols.max()) + 1, -1, np.int32)
    numbers[alphabet] = np.arange(len(alphabet))
    starts, ends, scores = fit_unigram(numbers[symbols], offsets, counts, room, min_frequency)
    text, taken = str(symbols.data, "utf-32-le", "surrogatepass"), set(reserved)
    learned = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    fresh = np.array([piece not in taken for piece in learned])
    # Short binary fractions pass through any JSON parser, and add up, without rounding.
    scores = np.round(scores[fresh] * 2**10) / 2**10
    return replace(
        spec,
        pieces=reserved + [piece for piece in learned if piece not in taken],
        scores=np.concatenate([np.zeros(len(reserved) - 1), [scores.min()], scores]),
        unused=list(range(len(spec.pieces), len(reserved) - 1)),
    )


def _check_room(
    vocab_size: int, specials: dict[str, int], first: list[str], optional: bool
) -> None:
    if clash := specials.keys() & set(first):
        raise NlpextError(f"the special token {min(clash)!r} is also an ordinary piece")
    if vocab_size < len(specials) + len(first):
        raise NlpextError(
            f"vocab_size must be at least {len(specials) + len(first)}, to hold the special tokens "
            f"and the alphabet, got {vocab_size}{' (or lower max_alphabet)' * optional}"
        )
