"""A pretrained transformer as a tok2vec layer, fine-tuned with the rest of the model."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from spacy.tokens import Doc
from thinc.api import Dropout, Linear, Model, Optimizer
from thinc.types import Floats2d

from ..core.errors import NlpextError, NotTrainedError
from ..layers import pretrained
from ..layers.dropout import use_cheap_dropout
from ..layers.encoder import Encoder
from ..layers.shim import ModuleShim
from ..layers.torch_utils import autocast, current_device, torch

# The usual rates for fine-tuning, 2e-4 for MiniLM and 6e-5 for a base model, as shares of 0.001.
_NARROW, _NARROW_SHARE, _WIDE_SHARE = 384, 0.2, 0.06


class Tuning(NamedTuple):
    """Which transformer to use, and how. ``docs/encoders.md`` describes the settings."""

    name: str
    n_layers: int | None
    frozen_layers: int
    rate_share: float | None
    window: int
    bfloat16: bool


class _EncoderShim(ModuleShim):
    """Holds the `Encoder`, from the time that it is downloaded or read from a saved pipeline."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self.tuning = tuning

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if self.module is not None:  # a copy of an encoder has only its weights
            self._adopt(self.module)

    def fetch(self) -> None:
        parts = pretrained.fetch(self.tuning.name, self.tuning.n_layers)
        window = min(self.tuning.window, pretrained.longest_window(parts.network))
        self._adopt(Encoder(parts._replace(window=window)).to(current_device()))

    def run(self, *arguments: Any) -> torch.Tensor:
        encoder = self.module
        pieces = [encoder.tokenize_words([token.text for token in doc]) for doc in arguments[0]]
        # In training, the encoder itself turns to bfloat16.
        with autocast(encoder.device, self.tuning.bfloat16 or encoder.training):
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
        encoder.freeze_layers(self.tuning.frozen_layers)
        usual = _NARROW_SHARE if encoder.width <= _NARROW else _WIDE_SHARE
        self.rate_share = usual if self.tuning.rate_share is None else self.tuning.rate_share
        self.module = encoder


def build_transformer(tuning: Tuning, width: int | None) -> Model[list[Doc], list[Floats2d]]:
    """Return the layer. With a `width`, the transformer's vectors are projected to it."""
    if (tuning.rate_share or 0) < 0:
        raise NlpextError(f"rate_share must not be negative, got {tuning.rate_share}")
    return Model(
        "nlpext_transformer",
        _forward,
        init=_init,
        dims={"nO": width},
        layers=[Dropout(0.0), Linear(width)] if width else [],
        shims=[_EncoderShim(tuning)],
    )


def _init(layer: Model, X: Any = None, Y: Any = None) -> None:
    shim: Any = layer.shims[0]
    if shim.module is None:  # a model may initialise its tok2vec more than once
        shim.fetch()
    if layer.layers:
        layer.layers[-1].initialize(X=layer.ops.alloc2f(1, shim.module.width))
    else:
        layer.set_dim("nO", shim.module.width)


def _forward(layer: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim: Any = layer.shims[0]
    if shim.module is None:
        raise NotTrainedError("the encoder has no weights yet: call nlp.initialize() first")
    rows, callbacks = docs, []
    for step in [shim, *layer.layers]:
        rows, callback = step(rows, is_train)
        callbacks.append(callback)

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        gradient = layer.ops.flatten(d_docs)
        for callback in reversed(callbacks):
            gradient = callback(gradient)
        return []

    ops: Any = layer.ops
    return ops.unflatten(rows, ops.asarray1i([len(doc) for doc in docs])), backprop
