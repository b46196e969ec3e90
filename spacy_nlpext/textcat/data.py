"""Labelled texts, as the classifier learns from them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.errors import DataError, LimitError
from ..learn.folds import assign_folds
from ..nlu.checks import text_key

MAX_LABELS = 10_000
#: Training keeps five bytes for each pair of a text and a label.
MAX_PAIRS = 500_000_000
_FEW_TEXTS = 20


@dataclass(frozen=True)
class Labelled:
    """Texts, each with its labels."""

    texts: Sequence[str]
    labels: Sequence[tuple[str, ...]]
    #: Whether a text may have any number of labels, and not just one.
    multi_label: bool
    #: What to call the data in a message.
    source: str | None = None

    @classmethod
    def of(cls, texts: Iterable[str], labels: Iterable[object]) -> Self:
        """Pair each text with a label, or for multi-label data with a list of them."""
        if isinstance(texts, str):
            raise TypeError("expected an iterable of texts, got a single string: put it in a list")
        texts, given = list(texts), list(labels)
        if len(texts) != len(given):
            raise DataError(f"there are {len(texts)} texts and {len(given)} labels")
        lists = [own if isinstance(own, (list, tuple, set)) else None for own in given]
        names = [
            tuple(map(str, [one] if many is None else many))
            for one, many in zip(given, lists, strict=True)
        ]
        return cls(texts, names, any(many is not None for many in lists))

    def take(self, rows: Array) -> Self:
        """Return the texts at these positions."""
        texts, labels = [self.texts[i] for i in rows], [self.labels[i] for i in rows]
        return type(self)(texts, labels, self.multi_label, self.source)

    def learnable_labels(self) -> list[str]:
        """Return the distinct labels, sorted, if there is something to learn."""
        counts = Counter(label for own in self.labels for label in own)
        if len(counts) < 2 - self.multi_label:
            found = f"all texts are {next(iter(counts))!r}" if counts else "there is none"
            raise DataError(f"a classifier needs two labels or more, and {found}", self.source)
        if len(self.texts) > _FEW_TEXTS and max(counts.values()) == 1:
            cause = "no two texts have the same label: name the right column with --label-column"
            raise DataError(cause, self.source)
        if len(counts) > MAX_LABELS or len(counts) * len(self.texts) > MAX_PAIRS:
            raise LimitError(
                f"there may be {MAX_LABELS:,} labels, and {MAX_PAIRS:,} texts times labels; "
                f"got {len(counts):,} labels and {len(self.texts):,} texts"
            )
        return sorted(counts)

    def targets(self, names: Sequence[str]) -> Array:
        """Mark each text's labels among `names`: bool ``[texts, names]``."""
        columns = {name: column for column, name in enumerate(names)}
        marks = np.zeros((len(self.texts), len(names)), bool)
        for row, own in enumerate(self.labels):
            for label in own:
                marks[row, columns[label]] = True
        return marks

    def folds(self, n_folds: int, seed: int) -> Array:
        """Deal each label's texts out to the folds, with all copies of a text in one."""
        labels = [tuple(sorted(own)) for own in self.labels]
        return assign_folds(list(map(text_key, self.texts)), labels, n_folds, seed)
