"""The interface that `Grammar` needs of each kind of parser."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

from ..core.record import Record
from .rules import RuleSet
from .tree import Tree

#: A batch of sentences. Only a parser without a `max_piece_length` is given an empty one.
Sentences: TypeAlias = Sequence[Sequence[str]]


class Candidate(NamedTuple):
    """A tree, and the score by which its parser ranks it."""

    score: float
    tree: Tree


class Parser(ABC):
    """A grammar together with its way of parsing."""

    #: A longer sentence is parsed in pieces; None if it never is.
    max_piece_length: int | None = None
    #: The label that joins such pieces: the commonest at the top of the training trees.
    top_label: str = ""
    #: What a log probability of `Dependencies` counts for, beside a candidate's score.
    dependency_weight: float = 1.0

    @abstractmethod
    def best_trees(self, sentences: Sentences, k: int) -> list[list[Candidate]]:
        """Return up to `k` trees for each sentence, best first."""

    @abstractmethod
    def log_probs(self, sentences: Sentences) -> list[float]:
        """Return the natural log of each sentence's probability."""

    @abstractmethod
    def rule_set(self) -> RuleSet:
        """Return the grammar as rules."""

    @abstractmethod
    def to_record(self) -> Record:
        """Return the stored form."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
