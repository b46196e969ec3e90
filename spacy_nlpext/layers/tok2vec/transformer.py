"""A pretrained transformer as a tok2vec layer, fine-tuned with the rest of the model."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from spacy.attrs import SHAPE
from spacy.tokens import Doc
from thinc.api import Dropout, Linear, Model, Optimizer
from thinc.types import Floats2d

from ...core.errors import NotTrainedError
from .. import pretrained
from ..dropout import use_cheap_dropout
from ..encoder import Encoder
from ..shim import ModuleShim
from ..torch_utils import autocast, current_device, torch
from .settings import Settings

# The usual rates for fine-tuning MiniLM, and a base model.
_NARROW, _NARROW_RATE, _WIDE_RATE = 384, 2e-4, 6e-5
_SHAPE_ROWS = 509


class _EncoderShim(ModuleShim):
    """Holds the `Encoder`, from the time that it is downloaded or read from a saved pipeline."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if self.module is not None:  # a copy of an encoder has only its weights
            self._adopt(self.module)

    def fetch(self) -> None:
        parts = pretrained.fetch(self.settings.name, self.settings.n_layers)
        window = min(self.settings.window, pretrained.longest_window(parts.network))
        self._adopt(Encoder(parts._replace(window=window)).to(current_device()))

    def run(self, *arguments: Any) -> torch.Tensor:
        encoder = self.module
        pieces = [encoder.tokenize_words([token.text for token in doc]) for doc in arguments[0]]
        # In training, the encoder itself turns to bfloat16.
        with autocast(encoder.device, self.settings.bfloat16 or encoder.training):
            return encoder(pieces).spans

    def finish_update(self, optimizer: Optimizer) -> None:
        if self.module is not None:
            super().finish_update(optimizer)

    def to_bytes(self) -> bytes:
        return b"" if self.module is None else self.module.to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        if data:
            self._adopt(Encoder.from_bytes(data))
        return self

    def _adopt(self, encoder: Encoder) -> None:
        use_cheap_dropout(encoder.network)
        encoder.freeze_embeddings()
        encoder.freeze_layers(self.settings.frozen_layers)
        usual = (_NARROW_RATE if encoder.width <= _NARROW else _WIDE_RATE) / self.settings.peak_rate
        self.rate_share = usual if self.settings.rate_share is None else self.settings.rate_share
        self.module = encoder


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
    if shim.module is None:  # a model may initialise its tok2vec more than once
        shim.fetch()
    if layer.layers:
        layer.layers[-1].initialize(X=layer.ops.alloc2f(1, shim.module.width))
    else:
        layer.set_dim("nO", shim.module.width)
    if shim.settings.shapes:
        layer.set_param("shapes", layer.ops.alloc2f(_SHAPE_ROWS, layer.get_dim("nO")))


def _forward(layer: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim: Any = layer.shims[0]
    if shim.module is None:
        raise NotTrainedError("the encoder has no weights yet: call nlp.initialize() first")
    ops: Any = layer.ops
    rows: Any = docs
    callbacks = []
    for step in [shim, *layer.layers]:
        rows, callback = step(rows, is_train)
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
