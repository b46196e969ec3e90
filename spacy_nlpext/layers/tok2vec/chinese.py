"""What the bundled lexicon adds to the static vectors of Chinese words.

A word's characters say little of its part of speech, and spaCy's three-letter suffix is most of a
Chinese word. So a word also shows its own vector, its first and last character and its classes
in a dictionary. The embeddings of those are the parameter ``E`` of the layer of static vectors.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Model

from ...bundled import bundled_path
from ...core.arrays import Array
from ...pipeline.stored_attr import StoredAttr
from .. import lexicon as columns
from ..lexicon import Lexicon

#: Rarer characters than these share one embedding.
_N_CHARACTERS = 3000
_VECTOR_SIZE, _INITIAL_SPREAD = 0.2, 0.02


def start_lexicon(layer: Model, width: int) -> None:
    """Give the layer the bundled lexicon, and new embeddings."""
    layer.attrs["lexicon"] = StoredAttr(Lexicon, Lexicon.from_disk(bundled_path("lexicon-zh")))
    shape = 2 * _N_CHARACTERS + columns.N_CLASSES * columns.CLASS_SIZE, width
    weights: Any = np.random.normal(0, _INITIAL_SPREAD, shape).astype(np.float32)
    layer.set_param("E", layer.ops.asarray2f(weights))


def with_lexicon(layer: Model, words: list[str], vectors: Array) -> tuple[Any, Callable]:
    """Return the words' vectors with what the lexicon knows, and a function for their gradient.

    The lexicon's vector takes the place of the last columns, which are the least telling.
    """
    ops: Any = layer.ops
    lexicon, table = layer.attrs["lexicon"].model, layer.get_param("E")
    features = lexicon.features(words)
    own = lexicon.vectors_of(features[:, columns.WORD])
    vectors[:, -own.shape[1] :] = own * _VECTOR_SIZE
    ends = features[:, [columns.FIRST, columns.LAST]]
    ends = ends * (ends < _N_CHARACTERS) + [0, _N_CHARACTERS]
    ids = ops.asarray2i(np.hstack([ends, features[:, columns.CLASSES :] + 2 * _N_CHARACTERS]))

    def backprop(d_words: Any) -> None:
        d_table = ops.alloc2f(*table.shape)
        for column in ids.T:
            ops.scatter_add(d_table, ops.as_contig(column), d_words)
        layer.inc_grad("E", d_table)

    return ops.asarray2f(vectors) + table[ids].sum(1), backprop
