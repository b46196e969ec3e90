"""The generator's training pairs: each template as it is, and with other values and fewer words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from .database import Column, Schema
from .notation import FILLERS, Notation
from .templates import Template
from .values import Mention, ValueIndex, Words

_SWAPPED_SHARE, _DROPPED_SHARE = 0.6, 0.15


class _Pair(NamedTuple):
    question: Words
    stems: list[str]
    mentions: list[Mention]
    #: The columns that each value, by its first word, is compared with.
    compared: dict[int, list[Column]]
    target: str


class Variations:
    """Writes templates as (source, target) pairs."""

    def __init__(
        self, templates: Sequence[Template], notation: Notation, index: ValueIndex, schema: Schema
    ) -> None:
        self._notation = notation
        self._pairs = [
            _Pair(
                template.question,
                notation.stems(template.question),
                _as_found(template, index),
                {mention.start: columns for mention, columns in template.comparisons(schema)},
                notation.target(template),
            )
            for template in templates
        ]
        #: For each column, how many of its texts each set of columns has.
        self._owners: dict[Column, Counter[frozenset[Column]]] = {}
        for owners, size in Counter(map(frozenset, index.columns_by_value())).items():
            for column in owners:
                self._owners.setdefault(column, Counter())[owners] = size

    def __len__(self) -> int:
        return len(self._pairs)

    def originals(self) -> list[tuple[str, str]]:
        """Return the distinct pairs as they are."""
        write = self._notation.source
        pairs = ((write(pair.stems, pair.mentions), pair.target) for pair in self._pairs)
        return list(dict.fromkeys(pairs))

    def draw(self, random: Random) -> Iterator[tuple[str, str]]:
        """Yield each pair, changed a little."""
        for question, stems, mentions, compared, target in self._pairs:
            swapped = [self._swapped(one, compared[one.start], random) for one in mentions]
            kept = [
                "" if word in FILLERS and random.random() < _DROPPED_SHARE else stem
                for word, stem in zip(question.words, stems, strict=True)
            ]
            yield self._notation.source(kept if any(kept) else stems, swapped), target

    def _swapped(self, mention: Mention, columns: list[Column], random: Random) -> Mention:
        """Return a value as if it were another of its column.

        Some states are rivers too, and the network must learn to tell which in any question.
        """
        choices = next((self._owners[c] for c in columns if c in self._owners), None)
        if not choices or random.random() >= _SWAPPED_SHARE:
            return mention
        [owners] = random.choices(list(choices), list(choices.values()))
        return mention._replace(stored=dict.fromkeys(owners, ""))


def _as_found(template: Template, index: ValueIndex) -> list[Mention]:
    """Return a template's values with the columns that have them."""
    stored = {one[:2]: one.stored for one in index.mentions(template.question)}
    return [one._replace(stored=stored.get(one[:2], {})) for one in template.mentions]
