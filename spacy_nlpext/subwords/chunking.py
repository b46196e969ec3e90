"""Where a text may be cut into chunks that are encoded, and cached, each by itself.

For patterns, the answer is read off their automata. The other steps look at a character or two,
and are tried on samples.
"""

from collections.abc import Iterable
from itertools import groupby, pairwise, product
from string import ascii_letters

import numpy as np

from ..core.arrays import Array, utf8_many
from . import characters as ch
from .kernels.cache import CHUNK_MARKS
from .kernels.cells import BOUNDARY, SYMBOL
from .kernels.steps import ACCEPTS, FIRST, LAST, OPENING, WHOLE_TEXT
from .patterns import sets
from .patterns.automaton import BETWEEN_WORDS, INSIDE_WORD, MAX_CLASSES, UNSAFE
from .program import Program, word_characters


def symbol_after_word(program: Program) -> int | None:
    """Return the symbol that a space leaves after a word, which may be `BOUNDARY`.

    None means that the space is lost, or that it depends on the words around it.
    """
    safeties = (split.safety_between(word_characters(), split.spaces) for split in program.splits)
    return _try_cuts(program, safeties, "a1.+©\u0483中", [" b", " 2", " ,", " ©", "  b", " \nb"])


def cuts_at_punctuation(program: Program) -> bool:
    """Say whether punctuation after a letter starts a word, and is taken as at a text's start."""
    if program.contextual:
        return False
    letters, marks = sets.of(ascii_letters), sets.of(CHUNK_MARKS + " ")
    safeties = (split.safety_between(letters, marks) for split in program.splits)
    return _try_cuts(program, safeties, "a", [mark + "s" for mark in CHUNK_MARKS]) == BOUNDARY


def character_cuts(program: Program, keys: Array, offsets: Array, inside_words: bool) -> Array:
    """Return the `cuts` of `kernels.cache` for byte-level BPE, whose pieces are `keys`.

    With `inside_words`, a word may also be cut between two bytes that are neighbours in no piece,
    as no merge can join them. Most of GPT-2's Chinese is then cached a character at a time.
    """
    if not program.only_patterns or not program.splits:
        return np.empty(0, np.uint8)
    members = [members for split in program.splits for members in split.automaton.class_sets()]
    starts, classes, examples = sets.partition([*members, word_characters()])
    if len(examples) > MAX_CLASSES:
        return np.empty(0, np.uint8)
    safety = np.zeros((256, 256), np.uint8)
    known = safety[: len(examples), : len(examples)]
    known[sets.contains(word_characters(), examples)] = INSIDE_WORD
    for split in program.splits:
        own = split.automaton.classes_of(examples)
        np.copyto(known, split.safety[np.ix_(own, own)], where=known == INSIDE_WORD)

    table = sets.class_table(starts, classes)
    if program.normalized_classes:  # no cut touches what a normalizer may change
        table[np.flatnonzero(ch.characters().classes & program.normalized_classes)] = MAX_CLASSES
        pairs = ch.characters().tables["compose"]
        table[pairs[1 : 1 + pairs[0]] >> ch.PAIR_SHIFT] = MAX_CLASSES
    thresholds = np.full(1 << 16, UNSAFE if inside_words else INSIDE_WORD, np.uint8)
    neighbours = np.delete(keys[:-1] << 8 | keys[1:], offsets[1:-1] - 1)
    thresholds[neighbours & 0xFFFF] = INSIDE_WORD
    return np.concatenate([table, safety.ravel(), thresholds])


def one_word_automaton(program: Program) -> Array:
    """Return the DFA of `kernels.steps.is_one_word`, which accepts words of ASCII."""
    if not (program.only_patterns and len(program.splits) == 1 and program.splits[0].keeps_matches):
        return np.empty((0, 256), np.uint8)
    dfa, points = program.splits[0].automaton, np.arange(0x80)
    if 2 * len(dfa.targets) > 256:
        return np.empty((0, 256), np.uint8)
    classes = ch.characters().classes[points]
    # State s becomes 2s, or 2s + 1 after a space, where a chunk may not end. State 1 is the start.
    targets = dfa.targets[:, dfa.classes_of(points)] * (classes & program.normalized_classes == 0)
    table = np.zeros((2 * len(targets), 256), np.uint8)
    table[:, :0x80] = np.repeat(2 * targets + (classes & ch.SPACE != 0) * (targets != 0), 2, axis=0)
    table[1], table[::2, ACCEPTS] = table[2 * dfa.start], dfa.accepts_at_end[:, 0]
    return table


def _try_cuts(
    program: Program, safeties: Iterable[int], lefts: Iterable[str], rights: Iterable[str]
) -> int | None:
    """Try whether a left and a right chunk, taken apart, give the words that they do as one.

    Returns `BOUNDARY` if each pair does, the right one's first symbol if each pair's words
    also join at that symbol, and otherwise None. `safeties` are the cut's, under each pattern.
    """
    safety = next((found for found in safeties if found != INSIDE_WORD), INSIDE_WORD)
    if safety == UNSAFE:
        return None
    if safety == BETWEEN_WORDS and program.only_patterns:
        return BOUNDARY
    if safety != BETWEEN_WORDS:  # the patterns part some pairs only, and the samples may be those
        program = program.without_splits()
    texts = [text for a, b in product(lefts, rights) for text in (a + b, a, b)]
    data, offsets = utf8_many(texts)
    places = np.resize([WHOLE_TEXT, FIRST | OPENING, LAST], len(texts))
    cells, bounds = program.cells(data, offsets[:-1], offsets[1:], places)
    symbols = (cells & SYMBOL).tolist()
    words = (
        [[*word] for inside, word in groupby(symbols[a:b], BOUNDARY.__ne__) if inside]
        for a, b in pairwise(bounds.tolist())
    )
    found: set[int | None] = set()
    for whole, left, right in zip(words, words, words, strict=True):
        if not left:  # normalisation removed it, and such a chunk is never taken apart
            continue
        if whole == left + right:
            found.add(BOUNDARY)
        elif right and whole == [*left[:-1], left[-1] + right[0], *right[1:]]:
            found.add(right[0][0])
        else:
            return None
    return found.pop() if len(found) == 1 else None
