"""The labels that the network chooses among, and the best consistent choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...learn.chain import allowed_transitions, viterbi

#: A word's UPOS, XPOS and features, as CoNLL-U writes them.
Tag = tuple[str, str, str]
ROOT = "root"


class Analysis(NamedTuple):
    """The choices for the words of some sentences, end to end. Each is an array of integers."""

    #: Positions in `Labels.tags` and in `Labels.names`.
    tags: Array
    names: Array
    #: The position of each word's head in its sentence. The root heads itself.
    heads: Array
    #: Positions in `Labels.relations`.
    relations: Array


@dataclass(frozen=True)
class Labels:
    """A model's labels, in the order of its scores."""

    tags: Sequence[Tag]
    #: ``O``, and BILUO tags such as ``B-PER``.
    names: Sequence[str]
    relations: Sequence[str]

    def best_names(self, scores: Array, offsets: Array) -> Array:
        """Return the best valid sequence of name tags for each sentence."""
        return viterbi(scores, offsets, self._transitions)

    def best_relations(self, scores: Array, is_root: Array) -> Array:
        """Return each word's best relation, given which words are roots."""
        root = self.relations.index(ROOT)
        others = np.where(np.arange(len(self.relations)) == root, -np.inf, scores)
        return np.where(is_root, root, others.argmax(1))

    @cached_property
    def _transitions(self) -> Array:
        def wanted(name: str, places: str) -> str:
            return name[2:] if name[0] in places else ""

        left_open = np.array([wanted(name, "BI") for name in self.names])
        continued = np.array([wanted(name, "IL") for name in self.names])
        return allowed_transitions(
            left_open[:, None] == continued, continued == "", left_open == ""
        )
