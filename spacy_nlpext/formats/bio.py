"""From tokens with a tag each (BIO, IOB1, BIOES, BILOU or BMES) to a text with spans.

Tokens are joined with single spaces. There is none beside a Chinese or Japanese character, and
none in text that has a character for each token.
"""

from collections.abc import Sequence
from itertools import pairwise

import regex

from ..core.errors import DataError
from ..text.chinese import HAN

#: ``O``, ``B-PER``, or with the position last, ``PER-B``.
TAG = regex.compile(
    r"[Oo]|(?P<at>[BIESLUMbieslum])[-_](?P<name>.+)|(?P<name>.+)[-_](?P<at>[BIESLUM])"
)
_UNSPACED = regex.compile(
    rf"[\s\x1c-\x1f{HAN}\p{{Hiragana}}\p{{Katakana}}\u3000-\u303f\uff00-\uff20]"
)
_CHARACTER = regex.compile(r"\X")
_MIN_CHARACTER_SHARE = 0.95


def are_tags(field: str) -> bool:
    """Say whether a field holds tags and nothing else."""
    return bool(field.strip()) and all(map(TAG.fullmatch, field.split()))


def are_characters(tokens: Sequence[str]) -> bool:
    """Say whether a text was cut into characters rather than words."""
    single = [token for token in tokens if _is_character(token)]
    # "I" and "a" are words, too.
    return len(single) >= _MIN_CHARACTER_SHARE * len(tokens) and any(
        token.isspace() or (token.isalpha() and not token.isascii()) for token in single
    )


def place_tokens(
    tokens: Sequence[str], text: str | None = None, by_character: bool = False
) -> tuple[str, list[tuple[int, int]]]:
    """Return the text, and each token's start and end. A given `text` serves if they spell it."""
    if not all(tokens):
        raise DataError(f"token {list(tokens).index('')} is empty")
    if text is None or "".join(text.split()) != "".join("".join(tokens).split()):
        by_character = by_character or are_characters(tokens)
        text = "".join(tokens[:1]) + "".join(
            token if _are_joined(before, token, by_character) else f" {token}"
            for before, token in pairwise(tokens)
        )
    bounds, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return place_tokens(tokens, None, by_character)
        end = start + len(token)
        bounds.append((start, end))
    return text, bounds


def spans_from_tags(
    tokens: Sequence[str], tags: Sequence[str], text: str | None = None, by_character: bool = False
) -> tuple[str, list[tuple[int, int, str]]]:
    """Return the text, and each span's start, end (in characters) and label.

    Tags are read as conlleval does: an ``I-`` after another label starts a span.
    """
    if len(tokens) != len(tags):
        raise DataError(f"{len(tokens)} tokens have {len(tags)} tags")
    text, bounds = place_tokens(tokens, text, by_character)
    spans: list[tuple[int, int, str]] = []
    open_label = None
    for tag, (start, end) in zip(tags, bounds, strict=True):
        if not (match := TAG.fullmatch(tag)):
            raise DataError(f"{tag!r} is not O, B-name or I-name")
        position, label = (match["at"] or "O").upper(), match["name"]
        if position in "IMEL" and label == open_label:
            spans[-1] = (spans[-1][0], end, label)
        elif position != "O":
            spans.append((start, end, label))
        open_label = label if position in "BIM" else None
    return text, [span for span in spans if text[span[0] : span[1]].strip()]


def _is_character(token: str) -> bool:
    return len(token) == 1 or (not token.isascii() and bool(_CHARACTER.fullmatch(token)))


def _are_joined(before: str, token: str, by_character: bool) -> bool:
    if by_character and _is_character(before) and _is_character(token):
        return True
    return bool(_UNSPACED.search(before[-1] + token[0]))
