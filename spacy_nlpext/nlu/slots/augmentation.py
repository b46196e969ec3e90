"""Data augmentation: copies of the examples with other values, typed as users type."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...text.chinese import FIRST_CJK
from ..checks import without_accents
from ..data import Entity, Utterance
from ..negatives import made_up
from .chinese_names import ChineseNames, are_chinese_names

#: An intent is filled up to this many examples, with at most `_MAX_COPIES` of each.
_MIN_INTENT_SIZE = 200
_MAX_COPIES = 8
_LISTED_COPIES = 0.1
_ENDINGS = ".?!。？！"
#: The most that values are made up, and the share of those that get another word, and another.
_MADE_UP, _LONGER = 0.4, 0.3
#: Chinese names take this many times the copies, of which this share gets other new words too.
_FOR_CHINESE, _PADDED = 3, 0.3
#: From this novelty up, Chinese names are made up at the full rate.
_OPEN_SET = 0.2
#: The share of numbers that are drawn at random, and their numbers of digits.
_RANDOM_NUMBERS, _NUMBER_LENGTHS = 0.3, (1, 2, 2, 3, 4)


class Augmented(NamedTuple):
    """The training text of the slot model. It is made once, so that all folds share its vectors."""

    examples: Sequence[Utterance]
    #: Each example with typing noise.
    originals: Sequence[Utterance]
    #: Each copy, after the index of its example.
    copies: Sequence[tuple[int, Utterance]]

    def subset(self, kept: Sequence[int]) -> tuple[list[Utterance], list[Utterance]]:
        """Return the originals and the copies that show nothing of the other examples."""
        own = set(kept)
        hidden = _values(u for i, u in enumerate(self.examples) if i not in own)
        hidden -= _values(self.examples[i] for i in kept)
        copies = [u for i, u in self.copies if i in own and hidden.isdisjoint(_values([u]))]
        return [self.originals[i] for i in kept], copies


def augment(
    examples: Sequence[Utterance],
    listed: Mapping[str, Sequence[str]],
    kinds: Mapping[str, str],
    max_copies: int | None,
    seed: int,
) -> Augmented:
    """Make noisy originals and at most `max_copies` copies, given each entity's slot kind."""
    rng = random.Random(seed)
    copies = list(substitute_values(examples, listed, kinds, rng))
    rng.shuffle(copies)
    originals = [with_typing_noise(example, rng) for example in examples]
    noisy = [(i, with_typing_noise(copy, rng)) for i, copy in copies[:max_copies]]
    return Augmented(examples, originals, noisy)


def with_typing_noise(utterance: Utterance, rng: random.Random) -> Utterance:
    """Now and then drop the capitals or accents, or add or drop the final mark, as users do."""
    text = utterance.text
    if rng.random() < 0.3 and len(text.lower()) == len(text):
        text = text.lower()
    if not text.isascii() and (plain := without_accents(text)) != text and rng.random() < 0.2:
        text = plain
    if rng.random() < 0.15:
        end = max(len(text.rstrip(_ENDINGS)), 1, *(entity.end for entity in utterance.entities))
        endings = _ENDINGS[:3] if text[-1] < FIRST_CJK else _ENDINGS[3:]
        text = text[:end] if end < len(text) else text + rng.choice(endings)
    return replace(utterance, text=text)


def substitute_values(
    utterances: Sequence[Utterance],
    listed: Mapping[str, Sequence[str]],
    kinds: Mapping[str, str],
    rng: random.Random,
) -> Iterator[tuple[int, Utterance]]:
    """Yield an example's index and a copy with other values, most often for small intents.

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
        if kinds.get(entity.name) == "number" and rng.random() < _RANDOM_NUMBERS:
            return str(rng.randrange(1, 10 ** rng.choice(_NUMBER_LENGTHS)))
        openness = min(novelty[entity.name] / _OPEN_SET, 1)
        if entity.name in chinese and rng.random() < _MADE_UP * openness:
            return names.like(value)
        if rng.random() >= _MADE_UP * novelty[entity.name]:
            return value
        while rng.random() < _LONGER:
            value += " " * (value[-1] < FIRST_CJK) + rng.choice(seen[entity.name]).split()[-1]
        return made_up(value, rng)

    sizes = Counter(utterance.intent for utterance in utterances)
    for index, utterance in enumerate(utterances):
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
            is_padded = pads and (not entities or rng.random() < _PADDED)
            yield index, names.padded(copy) if is_padded else copy


def _values(utterances: Iterable[Utterance]) -> set[str]:
    return {
        without_accents(u.text[e.start : e.end].lower()) for u in utterances for e in u.entities
    }


def _novelty(values: Sequence[str]) -> float:
    """Return the share of values seen once: the Good–Turing chance that the next is new."""
    return sum(count == 1 for count in Counter(map(str.lower, values)).values()) / len(values)
