"""A stored model as an attribute of a thinc layer, saved with the layer's weights."""

from typing import Any

from thinc.api import Model, deserialize_attr, serialize_attr

from ..core.storage import Stored


class StoredAttr:
    """Holds a model of one class, or None until the layer is initialised."""

    def __init__(self, kind: type[Stored], model: Any = None) -> None:
        self.kind, self.model = kind, model


@serialize_attr.register(StoredAttr)
def _serialize(_: Any, value: StoredAttr, name: str, layer: Model) -> bytes:
    return b"" if value.model is None else value.model.to_bytes()


@deserialize_attr.register(StoredAttr)
def _deserialize(attr: StoredAttr, value: bytes, name: str, layer: Model) -> StoredAttr:
    return StoredAttr(attr.kind, attr.kind.from_bytes(value) if value else None)
