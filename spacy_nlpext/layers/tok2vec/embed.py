"""What the CNN and the BiLSTM know of a token before they read its context."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.ml.featureextractor import FeatureExtractor
from spacy.ml.staticvectors import StaticVectors as PipelineVectors
from spacy.tokens import Doc
from thinc.api import (
    HashEmbed,
    Maxout,
    Model,
    chain,
    concatenate,
    list2ragged,
    with_array,
)
from thinc.types import Ragged

from ...core.errors import ModelError
from ...pipeline.stored_attr import StoredAttr
from ...subwords.embed import build_embedding as build_pieces
from ...subwords.vectors import StaticVectors
from ..lexicon import Lexicon
from .chinese import start_lexicon, with_lexicon

#: The rows and the width of the hashed table of each attribute.
_TABLES = {"NORM": (5000, 64), "PREFIX": (1000, 16), "SUFFIX": (2500, 32), "SHAPE": (1000, 32)}
_PIECES_WIDTH = 48
_VECTORS_WIDTH = 128
_INPUT_WIDTH = sum(width for _, width in _TABLES.values()) + _PIECES_WIDTH + _VECTORS_WIDTH


def build_embedding(width: int, vocabulary: Path | None) -> Model[list[Doc], Ragged]:
    """Mix a token's pieces, its hashed form, affixes and shape, and its static vectors."""
    tables: list[Model] = [
        HashEmbed(size, n_rows, column=column, seed=column + 8, dropout=0.0)
        for column, (n_rows, size) in enumerate(_TABLES.values())
    ]
    ragged: Any = list2ragged
    forget: Model = Model("word_dropout", _forget_words, attrs={"dropout_rate": 0.0})
    lookup: Any = with_array(chain(forget, concatenate(*tables)))
    hashed: Model = chain(FeatureExtractor(list(_TABLES)), ragged(), lookup)
    pieces: Model = Model(
        "pieces", _read_pieces, init=_init_pieces, layers=[build_pieces(_PIECES_WIDTH, vocabulary)]
    )
    vectors: Model = Model(
        "vectors",
        _read_vectors,
        init=_init_vectors,
        layers=[PipelineVectors(_VECTORS_WIDTH, dropout=0.0)],
        dims={"nM": None},
        params={"E": None},
        attrs={
            "bundled": StoredAttr(StaticVectors),
            "lexicon": StoredAttr(Lexicon),
            "dropout_rate": 0.0,
        },
    )
    mix: Any = with_array(Maxout(width, _INPUT_WIDTH, nP=3, dropout=0.0, normalize=True))
    return chain(concatenate(hashed, pieces, vectors), mix)


def _forget_words(layer: Model, hashes: Any, is_train: bool) -> tuple[Any, Callable]:
    """In training, give some words a random form, as an unknown word's hash will be."""
    if is_train and (rate := layer.attrs["dropout_rate"]):
        chosen = np.flatnonzero(np.random.random(len(hashes)) < rate)
        forms: Any = np.random.randint(1 << 62, size=len(chosen), dtype=np.uint64)
        hashes = hashes.copy()
        hashes[chosen, 0] = layer.ops.asarray(forms)
    return hashes, lambda d_hashes: d_hashes


def _init_pieces(layer: Model, X: Any = None, Y: Any = None) -> None:
    """Hide the language: beside the other features, byte-level pieces serve any."""
    layer.layers[0].initialize()


def _read_pieces(layer: Model, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    rows, backprop = layer.layers[0](docs, is_train)
    lengths = layer.ops.asarray1i([len(doc) for doc in docs])
    return Ragged(layer.ops.flatten(rows), lengths), lambda d_rows: backprop([d_rows.data])


def _init_vectors(layer: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    """Set ``nM`` to the width of the pipeline's vectors, which is 0 if it has none."""
    # Saved with the weights, so that a later release's vectors cannot replace them.
    layer.attrs["bundled"] = StoredAttr(StaticVectors, StaticVectors.default())
    if X and X[0].vocab.lang == "zh":
        start_lexicon(layer, _VECTORS_WIDTH)
    if X is None and layer.has_dim("nM"):
        return
    layer.set_dim("nM", X[0].vocab.vectors_length if X else 0, force=True)
    if layer.get_dim("nM"):
        layer.layers[0].initialize(X=X)


def _read_vectors(layer: Model, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    """Look each distinct word up in the bundled vectors, and add the pipeline's own."""
    ops: Any = layer.ops
    vocab = docs[0].vocab
    hashes = np.concatenate([doc.to_array(ORTH) for doc in docs])
    distinct, words = np.unique(hashes, return_inverse=True)
    texts = [vocab.strings[key] for key in distinct.tolist()]
    vectors, backprop_words = layer.attrs["bundled"].model.embed_many(texts), None
    if layer.attrs["lexicon"].model is not None:
        vectors, backprop_words = with_lexicon(layer, texts, vectors)
    words = ops.asarray1i(words)
    rows = ops.asarray2f(vectors)[words]
    if is_train:
        mask = ops.get_dropout_mask(rows.shape, layer.attrs["dropout_rate"])
        rows *= mask
    backprop_own = None
    if width := layer.get_dim("nM"):
        if vocab.vectors_length != width:
            raise ModelError(
                f"the encoder was trained with vectors of width {width}, and the pipeline's have "
                f"{vocab.vectors_length}: keep the vectors that it was trained with"
            )
        own, backprop_own = layer.layers[0](docs, is_train)
        rows += own.data

    def backprop(d_rows: Ragged) -> list[Any]:
        if backprop_words:
            d_words = ops.alloc2f(*vectors.shape)
            ops.scatter_add(d_words, words, d_rows.data * mask)
            backprop_words(d_words)
        return backprop_own(d_rows) if backprop_own else []

    return Ragged(rows, ops.asarray1i([len(doc) for doc in docs])), backprop
