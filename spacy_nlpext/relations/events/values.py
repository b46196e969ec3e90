"""An event's date and amount."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ...text.dates.reader import Mention
from ..roles.tree import ROOT
from . import words
from .scene import BY_PARSE, Scene, either

_DATES = ("date", "date_range", "time", "time_range")
_NOT_WHEN = words.ASIDES | {"by", "for", "over", "to"}
_PER = ("a", "an", "per")
_MODIFIERS = ("obl", "nmod", "advmod", "obj", "compound", "nummod", "amod")


class Value(NamedTuple):
    """A date or an amount, and its words."""

    mention: Mention
    start: int
    end: int
    #: ``date``, ``money`` or ``measure``.
    kind: str
    confidence: float = BY_PARSE


def values_of(doc: Doc, mentions: Sequence[Mention]) -> dict[int, Value]:
    """Return the dates and amounts under each of their words. An age is neither, nor is "now"."""
    values: dict[int, Value] = {}
    for mention in mentions:
        span = doc.char_span(mention.start, mention.end, alignment_mode="expand")
        is_amount = mention.kind.startswith("amount") and mention.unit
        if (
            span is None
            or mention.text.lower() == "now"
            or not (is_amount or mention.kind in _DATES)
        ):
            continue
        ending = [token.lower_ for token in doc[span.end - 1 : span.end + 2] if token.text != "-"]
        if mention.unit == "pound" and span.start and doc[span.start - 1].lower_ in words.PAYING:
            mention = mention._replace(unit="GBP")
        unit = mention.unit or ""
        is_money = len(unit) == 3 and unit.isupper()
        if is_amount and not is_money and words.RELATIVE.intersection(ending[:2]):
            continue
        kind = "money" if is_money else "measure" if is_amount else "date"
        values |= dict.fromkeys(
            range(span.start, span.end), Value(mention, span.start, span.end, kind)
        )
    # In "for $5 a share, or $300 million", the first sum stands for the second.
    for total in [value for word, value in values.items() if word == value.start]:
        before = [
            token for token in doc[max(total.start - 5, 0) : total.start] if token.text != ","
        ]
        is_after_rate = len(before) >= 4 and before[-1].lower_ == "or" and before[-3].lower_ in _PER
        if is_after_rate and (rate := values.get(before[-4].i)) and rate.kind == total.kind:
            values |= dict.fromkeys(range(rate.start, rate.end), total)
    return values


def date_of(scene: Scene, chain: Sequence[int], values: Mapping[int, Value]) -> Value | None:
    """Return the date of the chain's first word that has one, or the one that opens its clause."""
    tree = scene.tree
    found = [
        max(dates, key=lambda date: date.confidence)
        for word in chain
        if (dates := list(_dates(scene, word, values)))
    ]
    if found:
        return next((date for date in found if date.confidence >= BY_PARSE), found[0])
    # "In 2019 it bought A and sold B"
    first = tree.heads[chain[-1]]
    if tree.kind(chain[-1]) != "conj" or first == ROOT or tree.children(chain[-1], "nsubj"):
        return None
    between = range(first, max(tree.below([chain[-1]])) + 1)
    if any(word in values or tree.words[word] in words.RELATIVE for word in between):
        return None
    dates = [date for date in _dates(scene, first, values) if date.start < first]
    return dates[0]._replace(confidence=min(dates[0].confidence, BY_PARSE)) if dates else None


def _dates(scene: Scene, predicate: int, values: Mapping[int, Value]) -> Iterator[Value]:
    """Yield the dates that the labeller or the parse gives to a word."""
    tree = scene.tree
    times = {w: p for w, (role, p) in scene.roles.get(predicate, {}).items() if role == "ARGM-TMP"}
    attached = tree.children(predicate, *_MODIFIERS)
    # Parsers often hang the date of "bought shares in May" on the object.
    below = [
        w for obj in tree.children(predicate, "obj") for w in tree.children(obj, "obl", "nmod")
    ]
    below = [word for word in below if tree.marker(word) in ("in", "on")]
    for word in dict.fromkeys([*attached, *times, *below]):
        date = values.get(word)
        if not date or date.kind != "date" or tree.marker(word) in _NOT_WHEN:
            continue
        # In "sold well since its launch in 2000", the year may be the launch's.
        if not words.ASIDES.isdisjoint(tree.words[predicate:word]):
            continue
        # And in "said that it had closed on Monday", the day may be either verb's.
        if any(predicate < clause < word for clause in tree.children(predicate, "ccomp")):
            continue
        # In "said on Monday it had sold", Monday is the day of the saying.
        before = range(max(date.start - 2, 0), date.start)
        if predicate > word and any(tree.words[w] in words.REPORTING for w in before):
            continue
        if word in attached:
            yield date._replace(confidence=either(times.get(word, 0.0), BY_PARSE))
        else:
            yield date._replace(confidence=max(times.get(word, 0.0), BY_PARSE * (word in below)))


def amount_of(scene: Scene, chain: Sequence[int], values: Mapping[int, Value]) -> Value | None:
    """Return the nearest sum of money, or else a measure that modifies the trigger itself."""
    tree = scene.tree
    for predicate in chain:
        near = tree.children(predicate, *_MODIFIERS)
        near += [w for w, (_, p) in scene.roles.get(predicate, {}).items() if p >= BY_PARSE]
        # "signed a $5 million contract", "sold its stake for $5 million"
        for thing in tree.children(predicate, "obj"):
            near += [w for w in tree.children(thing, *_MODIFIERS) if tree.marker(w) in ("", "for")]
        # "in a deal valued at $35 billion"
        for phrase in tree.children(predicate, "obl", "nmod"):
            prices = [w for w in tree.children(phrase) if tree.words[w] in words.PRICING]
            near += [w for price in prices for w in tree.children(price)]
        for word in near:
            value = values.get(word)
            if value and value.kind == "money" and tree.marker(word) not in words.ASIDES - {"than"}:
                _, probability = scene.roles.get(predicate, {}).get(word, ("", 0.0))
                return value._replace(confidence=either(probability, BY_PARSE))
    measures = (
        values.get(word)
        for word in tree.children(chain[0], "obj", "obl")
        if tree.marker(word) in ("", "by")
    )
    return next((value for value in measures if value and value.kind == "measure"), None)
