"""A token's vector from its pieces, for the ``embed`` slot of any tok2vec."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..bundled import bundled_languages
from ..core.arrays import ranges
from ..core.errors import NotTrainedError
from ..pipeline.stored_attr import StoredAttr
from .model import SubwordModel

_INITIAL_SPREAD = 0.1


def build_embedding(width: int, vocabulary: Path | None) -> Model[list[Doc], list[Floats2d]]:
    """Return the layer. `vocabulary` is read once, when the pipeline is initialised."""
    return Model(
        "subword_embed",
        _forward,
        init=_init,
        dims={"nO": width, "nV": None},
        params={"E": None},
        attrs={"path": vocabulary and str(vocabulary), "vocabulary": StoredAttr(SubwordModel)},
    )


def _init(layer: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    if layer.attrs["vocabulary"].model is None:
        path, lang = layer.attrs["path"], X[0].vocab.lang if X else None
        if not path and lang not in (*bundled_languages("subwords"), "", None):
            known = " or ".join(map(repr, bundled_languages("subwords")))
            raise NotTrainedError(
                f"the bundled vocabulary is for {known}, not {lang!r}: train one with "
                f"'nlpext train subwords DATA --lang {lang} --output DIR', and set the layer's "
                "vocabulary to DIR"
            )
        model = SubwordModel.from_file(path) if path else SubwordModel.default(lang or "en")
        layer.attrs["vocabulary"] = StoredAttr(SubwordModel, model)
        layer.attrs["path"] = None  # attrs are saved with the pipeline
        layer.set_dim("nV", len(model))
    shape = layer.get_dim("nV"), layer.get_dim("nO")
    weights: Any = np.random.uniform(-_INITIAL_SPREAD, _INITIAL_SPREAD, shape)
    layer.set_param("E", layer.ops.asarray2f(weights.astype(np.float32)))


def _forward(layer: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    """Average each distinct word's pieces once. A word is cut as it would be after a space."""
    ops: Any = layer.ops
    table: Any = layer.get_param("E")
    model = layer.attrs["vocabulary"].model
    n_tokens = ops.asarray1i([len(doc) for doc in docs])
    if not n_tokens.sum():
        return [ops.alloc2f(0, table.shape[1]) for _ in docs], lambda _: []
    hashes = np.concatenate([doc.to_array(ORTH) for doc in docs])
    distinct, words = np.unique(hashes, return_inverse=True)
    strings, space = docs[0].vocab.strings, " " * model.spec.byte_level
    encoded = model.encode_flat([space + strings[key] for key in distinct.tolist()])
    counts = np.diff(encoded.bounds)
    lengths, ids = ops.asarray1i(counts.astype(np.int32)), ops.asarray1i(encoded.ids)
    # A word that normalisation removes has no pieces, and a vector of zeros.
    vectors = (
        ops.reduce_mean(table[ids], lengths)
        if len(ids)
        else ops.alloc2f(len(counts), table.shape[1])
    )

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        d_tokens = ops.flatten(d_docs) / ops.asarray2f(np.maximum(counts, 1)[words, None])
        owners = ops.asarray1i(np.repeat(np.arange(len(words)), counts[words]))
        pieces = ops.asarray1i(encoded.ids[ranges(encoded.bounds[words], counts[words])])
        d_table = ops.alloc2f(*table.shape)
        ops.scatter_add(d_table, pieces, d_tokens[owners])
        layer.inc_grad("E", d_table)
        return []

    return ops.unflatten(vectors[ops.asarray1i(words)], n_tokens), backprop
