"""What earlier turns add: they complete an elliptical question, and choose among equal ones."""

import numpy as np

from ...core.arrays import Array
from ..entries import Entry, Question
from .search import Searcher
from .similarity import SYNONYM, best_matches
from .words import FUNCTION

_N_TURNS, _MAX_TURN_CHARACTERS = 2, 400


def complete(searcher: Searcher, question: Question) -> Entry | None:
    """Return the pair that "and for iron?" asks for after "What is the symbol for gold?".

    It has every content word of the question, and the last turns have all its others.
    """
    turns = (turn[-_MAX_TURN_CHARACTERS:] for turn in question.history[-_N_TURNS:])
    texts = [question.text, " ".join([question.text, *turns])]
    (asked, words, _), ids = searcher.read(texts)
    own, whole = np.split(asked.ids, asked.offsets[1:2])
    own = _content(own, words.flags)
    stored, stored_words, _ = searcher.stored
    for row in searcher.search(texts).rows.ravel() if len(own) else ():
        if row >= 0:
            wanted = stored.ids[stored.offsets[row] : stored.offsets[row + 1]]
            wanted = _content(wanted, stored_words.flags)
            has_own = best_matches(words, own, ids, stored_words, wanted)[0]
            is_given = best_matches(words, whole, ids, stored_words, wanted)[1]
            # Unless the turns add a word, the question was whole, and has been judged as it is.
            if len(wanted) > len(own) and min(*has_own, *is_given) >= SYNONYM:
                return searcher.index.pairs[row]
    return None


def after_like_turn(searcher: Searcher, row: int, last_turn: str) -> Entry:
    """Of the pairs with a row's question, return the one that followed the most similar turn."""
    rows = np.flatnonzero(searcher.keys == searcher.keys[row])[::-1]
    pairs = [searcher.index.pairs[one] for one in rows]
    if len(pairs) == 1:
        return pairs[0]
    turns = [pair.history[-1] if pair.history else "" for pair in pairs]
    vectors = searcher.static.embed_many([last_turn, *turns])
    return pairs[int(np.argmax(vectors[1:] @ vectors[0]))]


def _content(ids: Array, flags: Array) -> Array:
    return ids[flags[ids] & FUNCTION == 0]
