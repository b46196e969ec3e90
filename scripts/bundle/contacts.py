"""Finding contact details, to keep them out of the bundled models.

They are e-mail addresses, telephone numbers, street addresses, web addresses and handles. The
patterns ignore case and allow spaces between an address's parts, so they find the same details
in running text, in a treebank's tokens and in a model's n-grams. They err towards finding too
much: a sentence more or less does a model no harm.
"""

import re
from collections.abc import Iterable, Iterator

import regex

_GAP = r"[ .\-–]{1,3}"
_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|parkway|pkwy|highway|hwy|"
    "terrace|crescent|plaza|square|place|court|way"
)
#: Words after which a number counts something else, as in "1 of the roads".
_NOT_A_NAME = "a|an|the|of|in|on|at|to|by|for|from|and|or|is|was|this|that|his|her|its|their"
_CHINESE_NUMBER = r"[\d一二三四五六七八九十百零〇-]+"

#: Where a detail can be. The full patterns are tried only there, which is many times quicker.
_ANCHOR = re.compile(r"\d+|[@号號]|dot\b|at ?[)\]]|://|www\.")
_ADDRESSES = [
    r"(?<=[a-z\d.] ?)@ ?[\w-]+ ?\. ?[a-z]{2}",
    r"(?<=[a-z\d.]{2}|(?<!\S))@[a-z][\w.]",  # within a company, cut short, or a handle
    r"(?<=[(\[] ?)at ?[)\]] ?[\w-]+ ?(?:\.|[(\[]? ?dot\b)",
    r"(?<=\bat [\w-]+ |\b(?:g ?mail|hotmail|yahoo|outlook) )dot (?:com|org|net|edu|gov|co)\b",
    r"://\w|www\.\w",
]
_TELEPHONES = [
    rf"\d{{3}}(?: ?[)/] ?|{_GAP})\d{{3}}{_GAP}\d{{4}}(?!\d)",
    r"(?:\d{3} ?- ?|\d-|[2-9]\d\d\.)\d{4}(?!\d)",  # a local number, or an extension
    r"(?<=\+ ?)(?:\d{1,3}(?:[ .\-()]{1,3}\d{1,5}){3}|\d{7})",
    rf"0\d{{1,4}}(?: ?\) ?|{_GAP})\d{{3,4}}(?:{_GAP})?\d{{3,4}}(?!\d)",
    rf"0\d(?:{_GAP}\d\d){{4}}",
    r"(?<![.,])(?!\d*0000)\d{7,13}(?!\d)",
    r"1[3-9]\d[ -]\d{4}[ -]\d{4}",
    rf"1{_GAP}8(?:00|88|77|66){_GAP}\w",
    r"(?<=(?<![a-z\d])(?:x-?|ext ?\.? ?))\d-?\d{3,4}(?![a-z\d])",
    r"(?<=(?:\b(?:tel|telephone|phone|fax)|[电電][话話]|手[机機]|[传傳]真)[ .:：]{0,4})[\d -]{7}",
]
_STREET_ADDRESSES = [
    rf"(?<![\w.,])\d{{1,5}}[a-z]? (?:(?!(?:{_NOT_A_NAME}) )\w[\w.'’]* ){{1,3}}(?:{_STREETS})\b",
    r"(?<=\bp ?\.? ?o ?\.? ?box ?)\d",
    r"\d{5} ?- ?\d{4}(?!\d)",  # ZIP+4
    rf"(?<=[路街道巷弄] ?(?:{_CHINESE_NUMBER} ?段 ?)?{_CHINESE_NUMBER} ?)[号號]",
]
_CONTACT = regex.compile("|".join([*_ADDRESSES, *_TELEPHONES, *_STREET_ADDRESSES]))


def has_contact(text: str) -> bool:
    """Say whether a text holds contact details."""
    text = text.lower()
    return any(_CONTACT.match(text, anchor.start()) for anchor in _ANCHOR.finditer(text))


def without_contacts(texts: Iterable[str]) -> Iterator[str]:
    """Yield the sentences or words that hold no contact details."""
    return (text for text in texts if not has_contact(text))
