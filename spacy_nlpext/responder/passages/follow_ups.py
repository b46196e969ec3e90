"""Rewriting an English follow-up as a question that stands alone.

After "how do plants store energy", "and in animals?" becomes "how do animals store energy". After
"what is helium", "who found it" becomes "who found helium".
"""

from collections.abc import Callable

import numpy as np
import regex

from ...subwords.vectors import StaticVectors
from .terms import FUNCTION_WORDS

_WORD = regex.compile(r"[\w'’-]+")
_ELLIPSIS = regex.compile(r"(?i)\W*(?:(?:and|but|so|ok)\W+)?(?:(?:what|how) about|and)\s+(.*?)\W*")
_PRONOUN = regex.compile(
    r"(?i)\b(?:its?|they|them|their|s?he|him|his|her|(?:that|this|these|those)(?=\W*$))\b"
)
# What is asked of a subject: "the melting point of" iron, "what causes" measles.
_ATTRIBUTE = regex.compile(
    r"(?i).*?\bthe (?:[\w-]+ ){1,2}(?:of|for) (?=\w)|wh(?:at|o) \w{3,}(?:es|ed) (?=\w)"
)
# A thing that is asked for by its rank: "the largest planet".
_SUPERLATIVE = regex.compile(r"(?i)\bthe (?:\w{3,}est|most \w+) \w+")
_QUESTION_START = regex.compile(
    r"(?i)(?:wh(?:at|o|y|en|ere|ich)|how|is|are|do|does|did|can|could|will|should)\b"
)
_DO_QUESTION = regex.compile(r"(?i)(?:\w+ ){0,2}(?:do|does|did|can) (?!(?:I|we|you|it|they)\b)")
_PLURAL = regex.compile(r"[^s]s$")
_PREPOSITIONS = ("in", "on", "of", "for", "at", "with", "from", "to")
_LEADING_OF = regex.compile(r"(?i)^(?:of|for)\s+")
_ARTICLE = regex.compile(r"(?i)\b(?:the|an?) ")
_ARTICLES = ("a", "an", "the")
_PREPOSITION_BONUS, _MIN_LIKENESS = 0.3, 0.2
MAX_FOLLOW_UP_LENGTH = 500


def is_elliptical(text: str) -> bool:
    """Say whether a text is only a phrase after "and" or "what about"."""
    match = _ELLIPSIS.fullmatch(text)
    return bool(match and not _QUESTION_START.match(match[1]))


def rewrite(text: str, earlier: str, topic: Callable[[str], str], static: StaticVectors) -> str:
    """Return `text` with what it leaves out, taken from the `earlier` question.

    topic: gives the words of a question that say what it is about.
    """
    if max(len(text), len(earlier)) > MAX_FOLLOW_UP_LENGTH:
        return text
    attribute = match[0] if (match := _ATTRIBUTE.match(earlier)) else ""
    rest = earlier.removeprefix(attribute)
    if is_elliptical(text) and (ellipsis := _ELLIPSIS.fullmatch(text)):
        phrase = ellipsis[1]
        if (
            _ARTICLE.search(attribute)
            and phrase.lower().startswith("the ")
            and not _ARTICLE.match(rest)
        ):
            # After "the melting point of iron", "the density" is another attribute of iron.
            return f"{_ARTICLE.split(attribute)[0]}{phrase} {attribute.split()[-1]} {rest}"
        if attribute:  # it ends with its own preposition
            phrase = _LEADING_OF.sub("", phrase)
        return attribute + _substitute(phrase, rest, topic(rest), static)
    if _PRONOUN.search(text):
        ranked = _SUPERLATIVE.search(rest)
        if subject := ranked[0] if ranked else topic(rest):
            return _PRONOUN.sub(lambda _: subject, text, count=1)
    return text


def _substitute(phrase: str, earlier: str, topic: str, static: StaticVectors) -> str:
    """Put a phrase in place of the earlier question's words that are most like it."""
    words, new = _WORD.findall(earlier), _WORD.findall(phrase)
    content = [i for i, word in enumerate(words) if word.lower() not in FUNCTION_WORDS]
    preposition = new.pop(0).lower() if new and new[0].lower() in _PREPOSITIONS else None
    new = new[1:] if len(new) > 1 and new[0].lower() in _ARTICLES else new
    # In "a lunar one", the earlier noun stays.
    keeps_noun = len(new) > 1 and new[-1].lower() in ("one", "ones")
    new = new[:-1] if keeps_noun else new
    if not content or not new:
        return f"{earlier} {phrase}"
    # In "how do fish breathe", a noun can only stand for the subject.
    is_noun = len(new) < len(_WORD.findall(phrase)) or _PLURAL.search(new[-1])
    if is_noun and len(content) == 2 and _DO_QUESTION.match(earlier):
        content = content[:1]
    vectors = static.embed_many([" ".join(new), *(words[i] for i in content)])
    follows = [preposition in [w.lower() for w in words[max(i - 2, 0) : i]] for i in content]
    cosines = vectors[1:] @ vectors[0]
    if preposition and len(content) == 1 and not any(follows) and cosines[0] < _MIN_LIKENESS:
        return " ".join([*words, phrase])  # it narrows the question
    first = last = content[np.argmax(cosines + _PREPOSITION_BONUS * np.array(follows))]
    subject = [] if keeps_noun else topic.split()
    for start in range(max(first - len(subject) + 1, 0), first + 1):
        if words[start : start + len(subject)] == subject:  # a name of several words goes whole
            first, last = start, start + len(subject) - 1
    return " ".join([*words[:first], *new, *words[last + 1 :]])
