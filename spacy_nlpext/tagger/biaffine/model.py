"""Tags, names and a dependency tree for each sentence, from one pass of a small network."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Self

import numpy as np

from ...core.arrays import offsets_of
from ...core.errors import NlpextError
from ...core.record import Record
from ...core.storage import Stored
from ...layers.lexicon import Lexicon
from ...layers.runtime.quantization import Weights
from ...learn.batching import by_length
from .eisner import best_trees
from .labels import ROOT, Analysis, Labels
from .network import Network

#: Finding a tree takes time in the cube of a sentence's length.
MAX_WORDS = 128
_BATCH_WORDS = 768


class BiaffineModel(Stored):
    """A tagger, a name finder and a biaffine parser (Dozat and Manning 2017) on shared BiLSTMs.

    Args:
        lexicon: The words and characters that the network knows.
        labels: The labels, in the order of the network's scores.
        weights: The arrays that `network.shapes_of` names, in float32 or 8 bits.

    Example:
        >>> import spacy
        >>> model = spacy.load("zh_nlpext_sm").get_pipe("nlpext_biaffine").engine
        >>> model.analyze([["猫", "喜欢", "鱼", "。"]]).heads.tolist()
        [1, 1, 1, 1]
    """

    kind = "biaffine"

    def __init__(self, lexicon: Lexicon, labels: Labels, weights: Weights) -> None:
        self.lexicon, self.labels, self.weights = lexicon, labels, weights
        self.network = Network(lexicon, labels, weights)

    def analyze(self, sentences: Sequence[Sequence[str]]) -> Analysis:
        """Tag and parse sentences.

        Args:
            sentences: The words of each: from 1 to `MAX_WORDS`, none of them empty.

        Returns:
            The labels and heads of all the words, end to end.
        """
        offsets, words = offsets_of(sentences), list(chain.from_iterable(sentences))
        lengths = np.diff(offsets)
        if not (all(words) and all(lengths) and lengths.max(initial=0) <= MAX_WORDS):
            raise NlpextError(f"a sentence must have from 1 to {MAX_WORDS} words, none empty")
        features = self.lexicon.features(words)
        found = Analysis(*np.empty((len(Analysis._fields), len(words)), np.int64))
        for batch in by_length(lengths.tolist(), _BATCH_WORDS):
            own_lengths = lengths[batch]
            places = np.arange(own_lengths[-1])
            is_word = places < own_lengths[:, None]
            positions = (offsets[batch, None] + places) * is_word
            scores = self.network.scores(features[positions], own_lengths)
            rows, dependents = is_word.nonzero()
            heads = best_trees(np.ascontiguousarray(scores.arcs), own_lengths)[is_word]
            relations = self.network.relations(
                scores.dependents[is_word], scores.heads[rows, heads]
            )
            bounds, at = np.append(0, own_lengths.cumsum()), positions[is_word]
            found.tags[at], found.heads[at] = scores.tags.argmax(2)[is_word], heads
            found.names[at] = self.labels.best_names(scores.names[is_word], bounds)
            found.relations[at] = self.labels.best_relations(relations, heads == dependents)
        return found

    def to_record(self) -> Record:
        record = Record(asdict(self.labels))
        record.add_part("lexicon", self.lexicon.to_record())
        record.add_part("network", Record(arrays=self.weights))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        tags = [(upos, xpos, features) for upos, xpos, features in record.meta["tags"]]
        labels = Labels(tags, record.meta["names"], record.meta["relations"])
        if ROOT not in labels.relations:
            raise ValueError(f"it has no relation {ROOT!r}")
        lexicon = Lexicon.from_record(record.part("lexicon"))
        return cls(lexicon, labels, record.part("network").arrays)
