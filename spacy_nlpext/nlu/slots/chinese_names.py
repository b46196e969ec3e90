"""Training text that teaches where an unseen Chinese name starts and ends.

No space or capital shows it, and a name may hold any character: 张家界 has the 张 of 一张票. So
names of any length are made up, and so are words that are new and yet no name.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ...text.chinese import HAN_RUN, is_han
from ..data import Utterance
from ..negatives import chinese_requests
from ..quantities import find_quantities

#: How much longer than a real name a made-up one is.
_EXTRA_CHARACTERS = (0, 0, 1, 1, 2, 3)
#: The share of a made-up name's characters that come from the examples.
_FAMILIAR = 0.25
_MAX_JUDGED = 100


def are_chinese_names(values: Sequence[str]) -> bool:
    """Say whether most values are Chinese words that are neither dates nor numbers."""
    sample = values[:: len(values) // _MAX_JUDGED + 1]
    names = [value for value in sample if is_han(value) and not any(find_quantities(value))]
    return 2 * len(names) > len(sample)


class ChineseNames:
    """Makes up names and other words for some examples."""

    def __init__(self, utterances: Sequence[Utterance], rng: random.Random) -> None:
        self._familiar = "".join(HAN_RUN.findall("".join(u.text for u in utterances)))
        self._phrases = HAN_RUN.findall(" ".join(chinese_requests()))
        self._rng = rng

    def like(self, name: str) -> str:
        """Return a name that is as long as this one, or longer."""
        rng = self._rng
        return "".join(
            rng.choice(self._familiar if rng.random() < _FAMILIAR else _common_characters())
            for _ in range(len(name) + rng.choice(_EXTRA_CHARACTERS))
        )

    def padded(self, utterance: Utterance) -> Utterance:
        """Put two or three characters of an everyday request where they touch no slot."""
        text, entities, rng = utterance.text, utterance.entities, self._rng
        free = [i for i in range(len(text) + 1) if not any(e.start <= i <= e.end for e in entities)]
        if not free:
            return utterance
        at, phrase = rng.choice(free), rng.choice(self._phrases)
        words = phrase[rng.randrange(max(len(phrase) - 1, 1)) :][: rng.randint(2, 3)]
        moved = (
            e._replace(start=e.start + len(words), end=e.end + len(words)) if e.start > at else e
            for e in entities
        )
        return replace(utterance, text=text[:at] + words + text[at:], entities=tuple(moved))


@cache
def _common_characters() -> str:
    """Return the full rows of the first level of GB 2312: some 3,700 everyday characters."""
    pairs = (bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF))
    return b"".join(pairs).decode("gb2312")
