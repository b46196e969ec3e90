"""The encoder and the pair scorers as one thinc model, which ``spacy train`` updates and saves."""

from collections.abc import Callable, Sequence
from typing import Any

from thinc.api import Model

from ..core.errors import NlpextError
from ..layers.stored_shim import StoredShim
from .network import PairNetwork
from .shape import POOLINGS


class NetworkShim(StoredShim):
    """Holds a `PairNetwork`, whose shape is known only once it has seen the data."""

    stored_class = PairNetwork

    def make_trainer(self, model: PairNetwork) -> Any:
        from ..layers.shim import ModuleShim
        from .training import TrainableScorers

        return ModuleShim(TrainableScorers(model))

    def from_module(self, module: Any) -> PairNetwork:
        return module.to_network()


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
