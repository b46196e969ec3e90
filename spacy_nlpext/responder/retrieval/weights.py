"""What was learned beforehand, and is saved with every store.

The three parts were fitted to each other, and a store's offset, its passages' vectors and its
owner's threshold to them. So a saved store keeps its own, whatever a later release bundles.
"""

from functools import cache
from typing import NamedTuple, Self

from ...core.record import Record
from ...subwords.vectors import StaticVectors
from ..confidence import ConfidenceModel
from .search import feature_names


class Weights(NamedTuple):
    """The static vectors, and the models that judge words and candidates."""

    static: StaticVectors
    #: Gives `WordTable.specificity`.
    specificity: ConfidenceModel
    #: Gives a candidate's logit.
    ranker: ConfidenceModel

    @classmethod
    def bundled(cls, has_encoder: bool) -> Self:
        """Return this release's."""
        ranker = ConfidenceModel.bundled("faq-encoder" if has_encoder else "faq-static")
        ranker = ranker.for_features(feature_names(has_encoder))
        return cls(static_vectors(), ConfidenceModel.bundled("words"), ranker)

    def to_record(self) -> Record:
        """Return the three parts."""
        record = Record()
        for name in self._fields:
            record.add_part(name, getattr(self, name).to_record())
        return record

    @classmethod
    def from_record(cls, record: Record, has_encoder: bool) -> Self:
        """Undo `to_record`."""
        static = StaticVectors.from_record(record.part("static"))
        specificity, ranker = (ConfidenceModel.from_record(record.part(n)) for n in cls._fields[1:])
        if not static.width or len(specificity.features) != static.width + 2:
            raise ValueError("the weights of words do not fit the static vectors")
        return cls(static, specificity, ranker.for_features(feature_names(has_encoder)))


@cache
def static_vectors() -> StaticVectors:
    """Load the bundled vectors, once."""
    return StaticVectors.default()
