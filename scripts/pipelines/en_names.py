"""Names in the style of Universal NER, derived by rule from GUM's mentions, tags and trees."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from spacy_nlpext.formats.corefud import EntityMention

_LABELS = {"person": "PER", "place": "LOC", "organization": "ORG"}
_NAME_PARTS = ("flat", "compound", "amod", "nummod", "dep")
_TITLES = """president secretary minister justice judge general governor senator mayor chairman
chair director professor fellow king queen prince princess emperor earl duke count lord lady pope
bishop captain chief honor honour speaker ambassador counsel attorney petitioner respondent"""


def names_of(doc: Doc, mentions: Iterable[EntityMention]) -> list[Span]:
    """Return the proper name at the head of each mention of a person, place or organization."""
    names = []
    for start, end, _, fields in mentions:
        mention, label = doc[start:end], _LABELS.get(fields["etype"])
        head = mention.root
        if not label or not _is_proper(head):
            continue
        words = [i for i in _name_words(head, label) if start <= i < end]
        is_title = len(words) == 1 and head.lower_ in _TITLES.split()
        if label != "PER" or not (is_title or head.tag_ == "NNPS"):
            names.append(Span(doc, min(words), max(words) + 1, label))
    return filter_spans(names)


def _is_proper(token: Token) -> bool:
    return token.tag_.startswith("NNP")


def _name_words(head: Token, label: str) -> list[int]:
    """A person's name has no title. That of a place or body may go on: "Bank of Ghana"."""
    words = [head.i]
    for child in head.children:
        markers = [word.lower_ for word in child.children if word.dep_ in ("case", "cc")]
        if label == "PER":
            is_part = child.dep_ == "flat"
        elif child.dep_ == "nmod":
            is_part = markers in (["of"], ["for"]) and _is_proper(child)
        elif child.dep_ == "conj":
            is_part = label == "ORG" and markers in (["and"], ["&"]) and _is_proper(child)
        else:
            is_part = child.dep_ in _NAME_PARTS and (_is_proper(child) or child.dep_ == "flat")
        if is_part:
            words += _name_words(child, label)
    return words
