"""A stored model as an attribute of a thinc layer, saved with the layer's weights."""

from typing import Any

from thinc.api import Model, deserialize_attr, serialize_attr

from ..core.storage import Stored


class Held:
    """Holds a model of one class, or None until the layer is initialised."""

    def __init__(self, kind: type[Stored], model: Any = None) -> None:
        self.kind, self.model = kind, model


@serialize_attr.register(Held)
def _serialize(_: Any, value: Held, name: str, layer: Model) -> bytes:
    return b"" if value.model is None else value.model.to_bytes()


@deserialize_attr.register(Held)
def _deserialize(held: Held, value: bytes, name: str, layer: Model) -> Held:
    return Held(held.kind, held.kind.from_bytes(value) if value else None)
