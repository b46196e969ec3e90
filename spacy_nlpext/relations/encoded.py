"""Running the encoder over a batch of Docs for every layer, in training and in use."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..core.arrays import Array, batches, offsets_of
from .batch import Batch, Part
from .layer import Instance, Layer
from .network import Scorer
from .passages import marked, place, sentences_of
from .results import Arcs

_MARKED_TOKENS = 1 << 14


class EncodedDocs:
    """A batch of Docs, which the encoder reads once for all layers that mark nothing."""

    def __init__(self, tok2vec: Model, docs: Sequence[Doc], context: str) -> None:
        self.tok2vec, self.docs, self.context = tok2vec, docs, context
        self._offsets = dict(zip(map(id, docs), offsets_of(docs).tolist(), strict=False))

    def predict(self, layer: Layer, scorer: Scorer, instances: Sequence[Instance]) -> list[Arcs]:
        """Return the arcs of each instance."""
        paired = [one for one in instances if len(one.pairs) and scorer.shape.classes]
        found: Iterator[Arcs] = iter(())
        if paired:
            batch = Batch(layer, scorer, paired)
            if layer.mark == "none":
                batch.add(self._tokens, self.parts(batch, []))
            else:
                for some in batches(_marked(batch), _MARKED_TOKENS, lambda x: len(x[0])):
                    passages: list[Doc] = []
                    parts = _append(passages, some)
                    batch.add(self._encode(passages), parts)
            found = iter(batch.predict())
        return [next(found) if paired and len(one.pairs) else Arcs.of([]) for one in instances]

    def passages(self) -> list[Doc]:
        """Return what the encoder reads for the layers that mark nothing."""
        if self.context == "doc":
            return list(self.docs)
        return [sentence for doc in self.docs for sentence in sentences_of(doc)]

    def parts(self, batch: Batch, passages: list[Doc]) -> list[Part]:
        """Locate a batch's pairs in `passages`, to which any marked ones are added."""
        if batch.layer.mark != "none":
            return _append(passages, list(_marked(batch)))
        numbered = enumerate(batch.instances)
        return [Part(i, place(one), self._offsets[id(one.doc)]) for i, one in numbered]

    @cached_property
    def _tokens(self) -> Array:
        return self._encode(self.passages())

    def _encode(self, passages: list[Doc]) -> Array:
        rows = map(self.tok2vec.ops.to_numpy, self.tok2vec.predict(passages))
        return np.concatenate(list(rows), dtype=np.float32)


def _marked(batch: Batch) -> Iterator[tuple[Doc, Part]]:
    for number, instance in enumerate(batch.instances):
        for passage, placed in marked(instance, batch.layer.mark):
            yield passage, Part(number, placed, 0)


def _append(passages: list[Doc], more: Sequence[tuple[Doc, Part]]) -> list[Part]:
    """Add marked passages to a list, and return their parts with their places in it."""
    first = len(passages)
    passages.extend(passage for passage, _ in more)
    offsets = offsets_of(passages)[first:]
    return [part._replace(offset=at) for (_, part), at in zip(more, offsets, strict=False)]
