"""Document frequencies of a language's words, for weighing a text when there is no corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..bundled import bundled_model
from ..core.arrays import Array
from ..core.record import Record
from ..core.storage import Stored

_STEPS = 255


@dataclass(frozen=True, eq=False, repr=False)
class IdfTable(Stored):
    """Lower-case words, how many passages hold each, and how well each serves as a keyword."""

    kind = "idf"

    terms: list[str]
    #: The number of passages that hold each term (int32).
    df: Array
    n_passages: int
    #: From 0 to 1 (float32): how much a term recurs in a passage that holds it, as topic words do
    #: (Church 2000). Of two equally rare words, "vaccine" has more of it than "narrowly".
    burstiness: Array
    #: For `str.translate`: the character that stands for each Traditional or full-width one.
    variants: Mapping[int, int]

    @classmethod
    def default(cls, lang: str) -> Self:
        """Load the bundled table of a language."""
        return cls.from_disk(bundled_model("idf", lang))

    def fold(self, words: Sequence[str]) -> list[str]:
        """Return words in the form by which they are looked up."""
        return [word.lower().translate(self.variants) for word in words]

    @cached_property
    def folded_terms(self) -> list[str]:
        """The terms as `fold` gives them."""
        return "\n".join(self.terms).translate(self.variants).split("\n")

    @property
    def unseen_weight(self) -> float:
        """The IDF of a word that the table lacks."""
        return float(np.log(1 + self.n_passages) + 1)

    @cached_property
    def keyword_weights(self) -> dict[str, float]:
        """Each folded term's IDF times its burstiness."""
        weights = (self.unseen_weight - np.log(1 + self.df)) * self.burstiness
        return dict(zip(self.folded_terms, weights.tolist(), strict=True))

    def to_record(self) -> Record:
        arrays = {
            "df": self.df,
            "burstiness": np.rint(self.burstiness * _STEPS).astype(np.uint8),
            "variants": np.array(list(self.variants.items()), np.uint32).reshape(-1, 2),
        }
        record = Record({"n_passages": self.n_passages}, arrays)
        record.add_strings("terms", self.terms)
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        terms, n_passages = record.strings("terms"), int(record.meta["n_passages"])
        df = record.array("df", np.int32, (len(terms),), within=(0, n_passages + 1))
        burstiness = record.array("burstiness", np.uint8, df.shape) / np.float32(_STEPS)
        variants = record.array("variants", np.uint32, (None, 2), within=(0, 0x110000))
        return cls(terms, df, n_passages, burstiness, dict(variants.tolist()))
