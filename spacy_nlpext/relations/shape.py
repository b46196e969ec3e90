"""What a pair scorer takes from its training data before it learns any weight."""

from dataclasses import dataclass
from functools import cached_property

POOLINGS = ("first", "last", "mean", "sentence")


@dataclass(frozen=True)
class Shape:
    """The classes and inputs of one layer's scorer."""

    #: Each label, and whether it runs from a candidate's child to its head.
    classes: list[tuple[str, bool]]
    #: The span labels. Each is embedded under its index plus one; 0 stands for any other.
    types: list[str]
    #: Each (head's type, child's type, class) that was seen.
    allowed: list[tuple[int, int, int]]
    pooling: list[str]
    n_features: int
    #: The log odds that a candidate is kept.
    prior: float
    #: The most tokens that a gold pair covered.
    widest: int
    #: The mean number of candidates in a sentence.
    density: float = 1.0

    @cached_property
    def class_ids(self) -> dict[tuple[str, bool], int]:
        """The index of each class."""
        return {(label, backward): i for i, (label, backward) in enumerate(self.classes)}

    @cached_property
    def type_ids(self) -> dict[str, int]:
        """The number of each span label."""
        return {label: i for i, label in enumerate(self.types, 1)}

    @cached_property
    def classes_by_types(self) -> dict[tuple[int, int], list[int]]:
        """The classes that were seen with each (head's type, child's type)."""
        found: dict[tuple[int, int], list[int]] = {}
        for head, child, number in self.allowed:
            found.setdefault((head, child), []).append(number)
        return found
