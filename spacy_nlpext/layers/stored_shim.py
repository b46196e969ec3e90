"""A model inside a thinc layer that predicts without torch, and needs it only to train."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from thinc.api import Optimizer, Shim

from ..core.storage import Stored

if TYPE_CHECKING:
    from .shim import ModuleShim


class StoredShim(Shim):
    """Holds a `Stored` model. The first training step makes a torch module of it."""

    stored_class: ClassVar[type[Stored]]

    _is_stale: bool

    def __init__(self) -> None:
        super().__init__(None)
        self.stored = None

    @property
    def stored(self) -> Any:
        """The model with the latest weights, or None before it is initialized or loaded."""
        if self._is_stale:
            self._model, self._is_stale = self.from_module(self.trainer.module), False
        return self._model

    @stored.setter
    def stored(self, model: Any) -> None:
        self._model, self._is_stale = model, False
        self._trainer: ModuleShim | None = None

    @property
    def initial(self) -> Any:
        """The model, perhaps with the weights of an earlier step. This never converts any."""
        return self._model

    @property
    def trainer(self) -> "ModuleShim":
        """What runs and updates the torch module."""
        if self._trainer is None:
            self._trainer = self.make_trainer(self._model)
        return self._trainer

    def make_trainer(self, model: Any) -> "ModuleShim":
        """Return a trainer of a module with the model's weights."""
        raise NotImplementedError

    def from_module(self, module: Any) -> Stored:
        """Return a model with a module's weights."""
        raise NotImplementedError

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._trainer is not None:
            self._trainer.finish_update(optimizer)
            self._is_stale = True

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._trainer is not None:
            self._trainer.to_device(device_type, device_id)

    def to_bytes(self) -> bytes:
        return b"" if self.stored is None else self.stored.to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        self.stored = self.stored_class.from_bytes(data) if data else None
        return self

    def __getstate__(self) -> dict[str, Any]:
        latest = self.stored
        return self.__dict__ | {"_model": latest, "_trainer": None}
