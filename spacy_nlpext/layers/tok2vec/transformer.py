"""A pretrained transformer as a tok2vec layer, fine-tuned with the rest of the model."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from spacy.attrs import SHAPE
from spacy.tokens import Doc
from thinc.api import Dropout, Linear, Model
from thinc.types import Floats2d

from ...core.errors import NotTrainedError
from ..cases import segments_of, with_case_segments
from ..encoder import Encoder, Pieces
from ..stored_shim import StoredShim
from .settings import Settings

# The usual rates for fine-tuning MiniLM, and a base model.
_NARROW, _NARROW_RATE, _WIDE_RATE = 384, 2e-4, 6e-5
_SHAPE_ROWS = 509


class _EncoderShim(StoredShim):
    """Holds the `Encoder`, from the time that it is downloaded or read from a saved pipeline."""

    stored_class = Encoder

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def fetch(self) -> Encoder:
        """Return the encoder, loading the pretrained one if there is none yet."""
        if self.initial is None:
            encoder = Encoder.load(self.settings.name, self.settings.n_layers)
            encoder.check_frozen(self.settings.frozen_layers)
            window = min(self.settings.window, encoder.network.max_window)
            network = (
                with_case_segments(encoder.network) if self.settings.cases else encoder.network
            )
            self.stored = replace(encoder, network=network, window=window)
        return self.initial

    def __call__(self, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
        if self.initial is None:
            raise NotTrainedError("the encoder has no weights yet: call nlp.initialize() first")
        pieces = [self._pieces([token.text for token in doc]) for doc in inputs]
        if is_train:
            return self.trainer(pieces, True)
        return self.stored.embed_pieces(pieces)[1], lambda _: None

    def _pieces(self, words: list[str]) -> Pieces:
        ids, spans, _ = self.initial.tokenize_words(words)
        segments = segments_of(words, spans, len(ids)) if self.settings.cases else None
        return Pieces(ids, spans, segments)

    def make_trainer(self, model: Encoder) -> Any:
        from ..shim import ModuleShim
        from ..trainable import TrainableEncoder

        module, share = TrainableEncoder(model), self.settings.rate_share
        module.freeze_layers(self.settings.frozen_layers)
        usual = (_NARROW_RATE if model.width <= _NARROW else _WIDE_RATE) / self.settings.peak_rate
        return ModuleShim(module, usual if share is None else share, attrgetter("spans"))

    def from_module(self, module: Any) -> Encoder:
        return module.to_encoder()


def build_transformer(settings: Settings) -> Model[list[Doc], list[Floats2d]]:
    """Return the layer. With a `width`, the transformer's vectors are projected to it."""
    width = settings.width
    layers: list[Model] = [Dropout(0.0), Linear(width)] if width else []
    return Model(
        "nlpext_transformer",
        _forward,
        init=_init,
        dims={"nO": width},
        params={"shapes": None} if settings.shapes else {},
        layers=layers,
        shims=[_EncoderShim(settings)],
    )


def _init(layer: Model, X: Any = None, Y: Any = None) -> None:
    shim: Any = layer.shims[0]
    width = shim.fetch().width
    if layer.layers:
        layer.layers[-1].initialize(X=layer.ops.alloc2f(1, width))
    else:
        layer.set_dim("nO", width)
    if shim.settings.shapes:
        layer.set_param("shapes", layer.ops.alloc2f(_SHAPE_ROWS, layer.get_dim("nO")))


def _forward(layer: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim: Any = layer.shims[0]
    ops: Any = layer.ops
    rows: Any = docs
    callbacks = []
    for step in [shim, *layer.layers]:
        rows, callback = step(rows, is_train)
        rows = ops.asarray(rows)
        callbacks.append(callback)
    if shim.settings.shapes:
        hashes = np.concatenate([doc.to_array(SHAPE) for doc in docs])
        shapes = ops.asarray1i((hashes % _SHAPE_ROWS).astype(np.int32))
        rows = rows + layer.get_param("shapes")[shapes]

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        gradient = ops.flatten(d_docs)
        if shim.settings.shapes:
            d_table = ops.alloc2f(_SHAPE_ROWS, gradient.shape[1])
            ops.scatter_add(d_table, shapes, gradient)
            layer.inc_grad("shapes", d_table)
        for callback in reversed(callbacks):
            gradient = callback(gradient)
        return []

    return ops.unflatten(rows, ops.asarray1i([len(doc) for doc in docs])), backprop
