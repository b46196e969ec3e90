"""The encoder and the pair scorers as one thinc model, which ``spacy train`` updates and saves."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from thinc.api import Model

from ..core.errors import NlpextError
from ..layers.shim import ModuleShim
from .network import PairNetwork
from .shape import POOLINGS


class NetworkShim(ModuleShim):
    """Holds a `PairNetwork`, whose shape is known only once it has seen the data."""

    def to_bytes(self) -> bytes:
        return b"" if self.module is None else self.module.to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        self.module = PairNetwork.from_bytes(data) if data else None
        return self


def build_model(tok2vec: Model, width: int, pooling: Sequence[str]) -> Model:
    """Return a model whose output is the encoder's. The pipe calls its scorers on that."""
    if not pooling or not set(pooling) <= set(POOLINGS):
        raise NlpextError(f"pooling must list some of {', '.join(POOLINGS)}, got {pooling!r}")
    if width < 4:
        raise NlpextError(f"the pair scorer's width must be at least 4, got {width}")
    return Model(
        "pair_scorer",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[NetworkShim()],
        attrs={"width": width, "pooling": list(pooling)},
    )


def _forward(model: Model, docs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
    return model.layers[0](docs, is_train)
