"""Faults in training data that are worth a warning."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from unicodedata import normalize

from ..text.terms import fold
from .data import Utterance, warn_of


def text_key(text: str) -> str:
    """Return what two texts share if they differ only in case, width and spacing."""
    return " ".join(fold(text).split())


def without_accents(text: str) -> str:
    """Return a text of the same length whose Latin and Greek letters have no accents."""
    return text if text.isascii() else text.translate(_plain_letters())


@cache
def _plain_letters() -> dict[int, str]:
    letters = map(chr, (*range(0xC0, 0x3D0), *range(0x1E00, 0x2000)))
    bases = {letter: normalize("NFD", letter)[0] for letter in letters if letter.isalpha()}
    # These have no decomposition.
    return str.maketrans(bases | dict(zip("øØłŁđĐ\u0131", "oOlLdDi", strict=True)))


def warn_of_repeats(utterances: Sequence[Utterance]) -> None:
    """Warn of a text that appears again, with the same labels or others, and of lone examples."""
    firsts: dict[str, Utterance] = {}
    repeats, intent_clashes, entity_clashes = [], [], []
    for utterance in utterances:
        key, text = text_key(utterance.text), repr(utterance.text)
        if (first := firsts.get(key)) is None:
            firsts[key] = utterance
        elif utterance.intent != first.intent:
            cause = f"{text} is {utterance.intent}, but {first.intent} in {_place(first)}"
            intent_clashes.append(utterance.error(cause))
        elif _marked(utterance) != _marked(first):
            entity_clashes.append(utterance.error(f"{text} is marked otherwise in {_place(first)}"))
        else:
            repeats.append(utterance.error(f"{text} repeats {_place(first)}"))
    warn_of("duplicate examples", repeats)
    warn_of("examples with contradictory intents", intent_clashes)
    warn_of("examples with contradictory entities", entity_clashes)
    counts = Counter(utterance.intent for utterance in utterances)
    lone = [u for u in utterances if u.intent is not None and counts[u.intent] == 1]
    warn_of("intents with only one example", [u.error(str(u.intent)) for u in lone])


def warn_of_near_names(utterances: Sequence[Utterance]) -> None:
    """Warn of two intents, domains or entities whose names differ only in case or punctuation."""
    spellings: dict[tuple[str, str], dict[str, Utterance]] = {}
    for utterance in utterances:
        names = [("intent", utterance.intent), ("domain", utterance.domain)]
        names += [("entity", entity.name) for entity in utterance.entities]
        for kind, name in names:
            if name is not None:
                spellings.setdefault((kind, _bare(name)), {}).setdefault(name, utterance)
    faults = [
        list(own.values())[1].error(f"the {kind} {' and '.join(map(repr, own))}")
        for (kind, bare), own in spellings.items()
        if bare and len(own) > 1
    ]
    warn_of("names that are nearly the same, learned as different", faults)


@lru_cache(4096)
def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))


def _marked(utterance: Utterance) -> list[tuple[str, str, str | None]]:
    return [(text_key(utterance.text[e.start : e.end]), e.name, e.role) for e in utterance.entities]


def _place(utterance: Utterance) -> str:
    if utterance.path is None:
        return "an earlier example"
    return utterance.path if utterance.line is None else f"{utterance.path}:{utterance.line}"
