"""The sentences of a Doc, for components that work a sentence at a time.

Most Docs are short, and a NumPy call costs as much as ten tokens do, so this works on lists.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc
from spacy.util import get_lang_class

from ..core.arrays import Array
from ..text.sentences import Abbreviations, sentence_starts

_MARKED: Any = [SENT_START]
_NO_START = np.array([-1]).view(np.uint64)
#: The marks of a Doc that is one sentence, by its length.
_ONE_SENTENCE = np.array([[1]] + [[-1]] * 127).view(np.uint64)
_ONE_SENTENCE_OF = [_ONE_SENTENCE[:length] for length in range(len(_ONE_SENTENCE))]
#: These write an ordinal with a full stop: am 3. April.
_ORDINAL_STOPS = ("cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "sk", "sl", "tr")


@cache
def abbreviations_of(lang: str) -> Abbreviations:
    """Return the abbreviations that spaCy's tokenizer has for a language that the rules lack."""
    try:
        exceptions = () if lang in ("en", "zh", "xx") else _exceptions_of(lang)
    except ImportError:  # a Vocab of no language
        exceptions = ()
    ordinals = map(str, range(1, 32) if lang in _ORDINAL_STOPS else ())
    return Abbreviations([*(word for word in exceptions if word.endswith(".")), *ordinals])


def _exceptions_of(lang: str) -> Iterable[str]:
    return get_lang_class(lang).Defaults.tokenizer_exceptions if lang else ()


def sentence_bounds(doc: Doc, text: str | None = None) -> Array:
    """Return the token at which each sentence starts, then the Doc's length (int64).

    If the Doc has no sentences, they are found and set, so that ``doc.sents`` agrees. A caller
    that has ``doc.text``, which is slow to build, gives it as `text`.
    """
    return np.array([*first_tokens(doc, text), len(doc)], np.int64)


def first_tokens(doc: Doc, text: str | None = None) -> list[int]:
    """Return `sentence_bounds` without its last item, as a list."""
    if not doc.has_annotation("SENT_START"):
        return set_sentences(doc, text)
    starts = doc.to_array(SENT_START) == 1
    starts[:1] = True
    return starts.nonzero()[0].tolist()


def set_sentences(doc: Doc, text: str | None = None) -> list[int]:
    """Split a Doc's text into sentences. Mark the token at which each starts, and return those."""
    text = text or doc.text
    firsts = tokens_at(doc, text, sentence_starts(text, abbreviations_of(doc.lang_)))
    mark_sentences(doc, firsts)
    return firsts


def tokens_at(doc: Doc, text: str, starts: list[int]) -> list[int]:
    """Return the token at which each sentence starts, given the characters at which they do."""
    if len(starts) == 1:
        return [0] if text else []
    firsts, array = [0], doc.to_array(IDX).view(np.int64)
    offsets, later = array.data, starts[1:]
    for start, first in zip(later, array.searchsorted(later).tolist(), strict=True):
        if first == len(offsets) or (offsets[first] != start and text[start].isalnum()):
            continue  # the next token would be the sentence's second word
        while first < len(offsets) and text[offsets[first]].isspace():
            first += 1
        if firsts[-1] < first < len(offsets):
            firsts.append(first)
    return firsts


def mark_sentences(doc: Doc, firsts: list[int]) -> None:
    """Set ``is_sent_start`` on every token."""
    if firsts == [0] and (length := len(doc)) < len(_ONE_SENTENCE_OF):
        marks = _ONE_SENTENCE_OF[length]
    else:
        marks = _NO_START.repeat(len(doc))
        for first in firsts:
            marks[first] = 1
    doc.from_array(_MARKED, marks)  # type: ignore[arg-type]
