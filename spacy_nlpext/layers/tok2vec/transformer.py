"""A pretrained transformer as a tok2vec layer, fine-tuned with the rest of the model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from spacy.attrs import SHAPE
from spacy.tokens import Doc
from thinc.api import Dropout, Linear, Model, Optimizer
from thinc.types import Floats2d

from ...core.errors import NlpextError, NotTrainedError
from ..encoder import Encoder
from ..shim import ModuleShim
from .settings import Settings

# The usual rates for fine-tuning MiniLM, and a base model.
_NARROW, _NARROW_RATE, _WIDE_RATE = 384, 2e-4, 6e-5
_SHAPE_ROWS = 509


class _EncoderShim(ModuleShim):
    """Predicts with an `Encoder`. The first training step makes a torch module of it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self._encoder: Encoder | None = None
        self._is_behind = False

    @property
    def encoder(self) -> Encoder | None:
        """The encoder with the latest weights; None until it is downloaded or loaded."""
        if self._is_behind:
            self._encoder, self._is_behind = self.module.to_encoder(), False
        return self._encoder

    def __getstate__(self) -> dict[str, Any]:
        return {"_encoder": self.encoder} | super().__getstate__() | {"_model": None}

    def fetch(self) -> Encoder:
        """Return the encoder, loading the pretrained one if there is none yet."""
        if self._encoder is None:
            encoder = Encoder.load(self.settings.name, self.settings.n_layers)
            if not 0 <= (frozen := self.settings.frozen_layers) <= encoder.n_layers:
                raise NlpextError(
                    f"the encoder has {encoder.n_layers} layers: cannot freeze {frozen}"
                )
            window = min(self.settings.window, encoder.network.max_window)
            self._encoder = replace(encoder, window=window)
        return self._encoder

    def __call__(self, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
        encoder = self._encoder if is_train else self.encoder
        if encoder is None:
            raise NotTrainedError("the encoder has no weights yet: call nlp.initialize() first")
        pieces = [encoder.tokenize_words([token.text for token in doc]) for doc in inputs]
        if not is_train:
            return encoder.embed_pieces(pieces)[1], lambda _: None
        if self.module is None:
            self._start_training(encoder)
        return super().__call__(pieces, True)

    def run(self, *arguments: Any) -> Any:
        return self.module(*arguments).spans

    def finish_update(self, optimizer: Optimizer) -> None:
        if self.module is not None:
            super().finish_update(optimizer)
            self._is_behind = True

    def to_bytes(self) -> bytes:
        return b"" if self.encoder is None else self.encoder.to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        if data:
            self._encoder, self.module, self._is_behind = Encoder.from_bytes(data), None, False
        return self

    def _start_training(self, encoder: Encoder) -> None:
        from ..trainable import TrainableEncoder

        self.module = TrainableEncoder(encoder)
        self.module.freeze_layers(self.settings.frozen_layers)
        usual = (_NARROW_RATE if encoder.width <= _NARROW else _WIDE_RATE) / self.settings.peak_rate
        self.rate_share = usual if self.settings.rate_share is None else self.settings.rate_share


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
