"""More training text for the slot model, made from what there is."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...text.chinese import FIRST_CJK
from ..data import Entity, Utterance
from ..negatives import made_up
from .chinese_names import ChineseNames, are_chinese_names

#: An intent is filled up to this many examples, with at most `_MAX_COPIES` of each.
_MIN_INTENT_SIZE = 200
_MAX_COPIES = 8
_LISTED_COPIES = 0.1
_ENDINGS = ".?!。？！"
#: The most that values are made up, and the share of those that get one more word.
_MADE_UP, _LONGER = 0.4, 0.3
#: Chinese names take this many times the copies, of which this share gets other new words too.
_FOR_CHINESE, _PADDED = 3, 0.3
#: From this novelty up, Chinese names are made up at the full rate.
_OPEN_SET = 0.2


def with_typing_noise(utterance: Utterance, rng: random.Random) -> Utterance:
    """Now and then drop the capitals, or add or drop the final mark, as users do."""
    text = utterance.text
    if rng.random() < 0.3 and len(text.lower()) == len(text):
        text = text.lower()
    if rng.random() < 0.15:
        end = max(len(text.rstrip(_ENDINGS)), 1, *(entity.end for entity in utterance.entities))
        endings = _ENDINGS[:3] if text[-1] < FIRST_CJK else _ENDINGS[3:]
        text = text[:end] if end < len(text) else text + rng.choice(endings)
    return replace(utterance, text=text)


def substitute_values(
    utterances: Sequence[Utterance], listed: Mapping[str, Sequence[str]], rng: random.Random
) -> Iterator[Utterance]:
    """Yield copies with other values in their slots, most of them for the smallest intents.

    A value is another of the same entity, a `listed` one, or a made-up one. The last stands for
    a name never seen, and is as likely as the entity's values are to hold new words.
    """
    seen: dict[str, list[str]] = defaultdict(list)
    for utterance in utterances:
        for entity in utterance.entities:
            seen[entity.name].append(utterance.text[entity.start : entity.end])
    novelty = {name: _novelty(values) for name, values in seen.items()}
    chinese = {name for name, values in seen.items() if novelty[name] and are_chinese_names(values)}
    chinese_intents = {u.intent for u in utterances for e in u.entities if e.name in chinese}
    names = ChineseNames(utterances, rng)

    def value_for(entity: Entity) -> str:
        from_list = listed.get(entity.name) and rng.random() < 0.5
        value = rng.choice((listed if from_list else seen)[entity.name])
        openness = min(novelty[entity.name] / _OPEN_SET, 1)
        if entity.name in chinese and rng.random() < _MADE_UP * openness:
            return names.like(value)
        if rng.random() >= _MADE_UP * novelty[entity.name]:
            return value
        if rng.random() < _LONGER:
            value += " " * (value[-1] < FIRST_CJK) + rng.choice(seen[entity.name]).split()[-1]
        return made_up(value, rng)

    sizes = Counter(utterance.intent for utterance in utterances)
    for utterance in utterances:
        times = _FOR_CHINESE if any(e.name in chinese for e in utterance.entities) else 1
        copies = min(times * _MIN_INTENT_SIZE / sizes[utterance.intent] - 1, times * _MAX_COPIES)
        pads = utterance.intent in chinese_intents
        if any(entity.name in listed for entity in utterance.entities):
            copies = max(copies, _LISTED_COPIES)
        for _ in range(int(copies + rng.random()) if utterance.entities or pads else 0):
            text, entities, end = "", [], 0
            for entity in utterance.entities:
                if entity.start >= end:
                    text += utterance.text[end : entity.start]
                    start, end = len(text), entity.end
                    text += value_for(entity)
                entities.append(entity._replace(start=start, end=len(text)))
            copy = replace(utterance, text=text + utterance.text[end:], entities=tuple(entities))
            yield names.padded(copy) if pads and (not entities or rng.random() < _PADDED) else copy


def _novelty(values: Sequence[str]) -> float:
    """Return the share of values seen once: the Good–Turing chance that the next is new."""
    return sum(count == 1 for count in Counter(map(str.lower, values)).values()) / len(values)
