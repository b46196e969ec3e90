"""The exact check of codes: a passage about error E12 does not answer a question about E40."""

import regex

_LABELS = "error|fault|alarm|warning|model|step|section|chapter|form|room"
_CODE = regex.compile(
    rf"(?i)\b(?:(?<kind>{_LABELS})s?(?: code| number)?:? #?|(?<kind>\p{{L}}{{1,4}})[-/]?)"
    r"(?<number>\d{1,9})\b"
)
_NUMBER = regex.compile(r"\d{1,9}")


def names_other_code(question: str, text: str) -> bool:
    """Say whether a text lacks a code of the question, and has another one of the same form."""
    for asked in _CODE.finditer(question):
        alike = [found for found in _CODE.finditer(text) if _form(found) == _form(asked)]
        if _is_label(asked):  # "errors 3 and 4" has both
            is_there = int(asked["number"]) in map(int, _NUMBER.findall(text))
        else:
            is_there = _value(asked) in map(_value, alike)
        if alike and not is_there:
            return True
    return False


def _is_label(code: regex.Match[str]) -> bool:
    return " " in code[0]


def _form(code: regex.Match[str]) -> str | int:
    return code["kind"].lower() if _is_label(code) else len(code["kind"])


def _value(code: regex.Match[str]) -> tuple[str, int]:
    return code["kind"].lower(), int(code["number"])
