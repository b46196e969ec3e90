"""Digit groups (``10 000``) and e-mail addresses, as spans of characters.

An ordinary space between digits may as well part two numbers, so the words around it decide.
A no-break or thin space always groups.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

SEPARATORS = " \u00a0\u2009\u202f"
# A number does not start inside a word, but Chinese and Japanese put no space before one.
_RUN = re.compile(
    rf"[0-9](?<![^\W\u2e80-\u9fff].)[0-9]*+(?:[{SEPARATORS}][0-9]++)++(?:[.,][0-9]++)?"
)
_MINUS = re.compile(r"(?<![^\s(])[-\u2212]")
_GROUPED = re.compile(rf"[1-9][0-9]{{0,2}}(?:[{SEPARATORS}][0-9]{{3}})+(?:[.,][0-9]+)?")
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9]{2} ")
_PART_OF_NUMBER = re.compile(r"[0-9][.,:/]\Z|[^\W\d_][-/]\Z|[+#]\Z|[0-9]\) ?\Z")
_WORD_BEFORE = re.compile(r"([^\W\d_]+)\.? \Z")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?:\n\"“(])\s*\Z")
# A hyphen ties the last group to a word or a model's number, unless it makes a range.
_MODIFIER = re.compile(rf"-(?![0-9]+[{SEPARATORS}][0-9])\w")
_CONTEXT = 40

#: The number after one of these is a name or a date, and not a count.
_LABELS = frozenset(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec day week year round season episode
    page p chapter ch section sec article paragraph verse volume vol issue part line row column
    table figure fig step phase stage level grade class group type model version size item
    room floor gate platform route highway flight bus channel number no nr age aged top
    first last next""".split()  # noqa: SIM905
)
#: The numbers after one of these are a list, or a telephone number.
_LISTS = frozenset(
    """pages pp chapters sections lines rows columns rooms routes flights buses numbers nos
    sizes scores values ids tel phone telephone fax call dial ext""".split()  # noqa: SIM905
)
_DOMAIN = re.compile(r"@(?<=\w@)(?:[\w-]{1,63}+\.){1,8}(?:[a-z]{2,24}|[A-Z]{2,24})\b", re.ASCII)
_MAILBOX = re.compile(r"\w[\w.+'-]*\Z", re.ASCII)
_MAX_MAILBOX_LENGTH = 64


def find_numbers(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each number that is written in groups of three digits.

    One with a minus sign comes with it and without, since tokenizers differ.
    """
    found: list[tuple[int, int]] = []
    if first := _RUN.search(text):
        for start, end in _unsigned_numbers(text, first.start()):
            found.append((start, end))
            if start and _MINUS.match(text, start - 1):
                found.append((start - 1, end))
    return found


def _unsigned_numbers(text: str, position: int) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text, position):
        start, end = run.span()
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + 8]
        first, _, rest = run[0].partition(" ")
        if not rest:
            if _GROUPED.fullmatch(first):
                yield start, end
            continue
        if _GROUPED.fullmatch(run[0]) and _is_one_number(run[0], before, after):
            yield start, end
        elif _GROUPED.fullmatch(rest) and _is_one_number(rest, "", after):
            is_phone = before.endswith("+") or _word_before(before).lower() in _LISTS
            if not is_phone and (_YEAR.match(run[0]) or _stands_alone(before)):
                yield end - len(rest), end


def find_emails(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each e-mail address."""
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        if mailbox := _MAILBOX.search(text, max(at - _MAX_MAILBOX_LENGTH, 0), at):
            yield mailbox.start(), domain.end()


def _is_one_number(digits: str, before: str, after: str) -> bool:
    groups = re.split("[.,]", digits)[0].split()
    if _PART_OF_NUMBER.search(before) or _word_before(before).lower() in _LISTS:
        return False
    # No number of its own starts with a zero, and a currency sign has one amount.
    if groups[1].startswith("0") or _is_currency(before.rstrip()[-1:]):
        return True
    steps = {int(second) - int(first) for first, second in pairwise(groups)}
    is_series = len(steps) == 1 and (len(groups) > 2 or steps <= {0, 1})
    return not (is_series or _MODIFIER.match(after) or _stands_alone(before))


def _stands_alone(before: str) -> bool:
    """Say whether a number belongs to what precedes it: ``page 12``, ``Boeing 747``, ``10:30``."""
    word = _word_before(before)
    if _PART_OF_NUMBER.search(before) or word.lower() in _LABELS:
        return True
    # A word in capitals is as often a currency: USD 12 500.
    is_name = word.istitle() and before.endswith(f"{word} ")
    return is_name and not _OPENS_SENTENCE.search(before[: -len(word) - 1])


def _word_before(before: str) -> str:
    match = _WORD_BEFORE.search(before.replace(": ", " "))
    return match[1] if match else ""


def _is_currency(character: str) -> bool:
    return bool(character) and unicodedata.category(character) == "Sc"
