"""The generator as a thinc model, so that a config chooses it and ``spacy train`` updates it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from thinc.api import Model, Optimizer, Shim

from ..core.errors import NotTrainedError
from .generator.shape import Shape

if TYPE_CHECKING:
    from .training import GeneratorTraining


class TrainingShim(Shim):
    """Steps a `GeneratorTraining` with the optimiser's settings.

    Thinc's own Adam passes over the weights several times, which would add a third to each step.
    The weights are stored with the responder, so the shim itself holds nothing to save.
    """

    training: "GeneratorTraining | None" = None

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gathered gradient."""
        if self.training is not None:
            from .generator.trainer import Adam

            betas, decay, clip = (optimizer.b1, optimizer.b2), optimizer.L2, optimizer.grad_clip
            self.training.step(Adam(optimizer.learn_rate, betas, optimizer.eps, decay, clip))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "training": None}

    def to_device(self, device_type: str, device_id: int) -> None:
        """Do nothing: the generator follows spaCy's device."""

    def to_bytes(self) -> bytes:
        """Return nothing."""
        return b""

    def from_bytes(self, data: bytes) -> "TrainingShim":
        """Undo `to_bytes`."""
        return self


def build_model(shape: Shape, vocab_size: int) -> Model:
    """Return a model from (source, target) texts to their loss per piece."""
    attrs = {"shape": shape, "vocab_size": vocab_size, "dropout_rate": 0.0}
    return Model("attention_rnn", _forward, shims=[TrainingShim(None)], attrs=attrs)


def _forward(
    model: Model, pairs: list[tuple[str, str]], is_train: bool
) -> tuple[float, Callable[[Any], None]]:
    training = model.shims[0].training  # type: ignore[attr-defined]
    if training is None:
        raise NotTrainedError("the generator is not being trained: call initialize first")
    if is_train:  # the loss is the output, so its gradient is gathered at once
        return training.learn(pairs, model.attrs["dropout_rate"]), lambda _: None
    training.publish()
    log_probs, lengths = training.generation.generator.score_many(pairs)
    return float(-log_probs.sum() / lengths.sum()), lambda _: None
