"""YAML 1.2 files as plain values that remember their lines.

Bare ``yes``, ``no``, ``on`` and ``off`` are strings, and so are dates. Keys are always strings,
as they were typed. No tag builds an object.
"""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import name_of, read_text

YAML_SUFFIXES = (".yml", ".yaml")
_TAG = "tag:yaml.org,2002:"
_TYPED = {_TAG + name for name in ("null", "bool", "int", "float")}


class _Located:
    """What a mapping and a list share: their place in the file, and checked access to items."""

    path: str
    line: int
    #: The node of each item, by key or index.
    _nodes: dict[Any, Node]

    def line_of(self, key: Any) -> int:
        """Return the line of an item; for a ``|`` or ``>`` block, the first line of its text."""
        if key not in self._nodes:
            return self.line
        return _line(self._nodes[key]) + (self.style_of(key) in ("|", ">"))

    def style_of(self, key: Any) -> str | None:
        """Return how a scalar was written: ``|``, ``>``, a quotation mark, or None if bare."""
        return getattr(self._nodes.get(key), "style", None)

    def error(self, cause: str, key: Any = None) -> DataError:
        """Return an error that names the line of this value, or of one of its items."""
        return DataError(cause, self.path, self.line_of(key))

    def text(self, key: Any) -> str:
        """Return a scalar item as it was typed, so that ``007`` and ``true`` can be names."""
        node = self._nodes.get(key)
        if not isinstance(node, ScalarNode) or not node.value.strip():
            raise self.error(f"{_called(key)} must be a text", key)
        return node.value

    def mapping(self, key: Any) -> "YamlMap":
        """Return an item that must be a mapping. An absent or null item is an empty one."""
        return self._collection(key, YamlMap, "a mapping of names to values")

    def sequence(self, key: Any) -> "YamlList":
        """Return an item that must be a list. An absent or null item is an empty one."""
        return self._collection(key, YamlList, "a list, with '- ' before each item")

    def _collection(self, key: Any, kind: type, wanted: str) -> Any:
        value = self[key] if key in self._nodes else None  # type: ignore[index]
        if value is None:
            return _locate(kind(), self.path, self.line_of(key))
        if not isinstance(value, kind):
            raise self.error(f"{_called(key)} must be {wanted}", key)
        return value


class YamlMap(_Located, dict[str, Any]):
    """A dict that knows its `path` and `line`, and the line of each value."""


class YamlList(_Located, list[Any]):
    """A list that knows its `path` and `line`, and the line of each item."""


def read_yaml(path: PathLike, encoding: str = "utf-8") -> YamlMap:
    """Return the mapping that a file holds. An empty file holds an empty one."""
    return parse_yaml(read_text(path, encoding), name_of(path))


def parse_yaml(text: str, path: str) -> YamlMap:
    """Return the mapping in a text. `path` is what errors call it."""
    yaml = YAML(typ="safe", pure=True)
    try:
        builder = _Builder(yaml, path)
        roots = [node for node in yaml.compose_all(text) if node.tag != _TAG + "null"]
        if len(roots) > 1:
            raise DataError("a second YAML document starts here: join them", path, _line(roots[1]))
        if roots and not isinstance(roots[0], MappingNode):
            raise DataError("the file must be a mapping of names to values", path, _line(roots[0]))
        return builder.build(roots[0]) if roots else _locate(YamlMap(), path, 1)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise DataError(f"not valid YAML: {cause}", path, line + 1) from None
    except RecursionError:
        raise DataError("the YAML is nested too deeply, or holds itself", path) from None
    except AssertionError as error:  # how the library refuses a %YAML version
        raise DataError(f"not valid YAML: {error}", path) from None


class _Builder:
    """Turns nodes into values. Each node is built once, however many aliases name it."""

    def __init__(self, yaml: YAML, path: str) -> None:
        self.yaml, self.path = yaml, path
        self.built: dict[int, Any] = {}

    def build(self, node: Node) -> Any:
        if isinstance(node, ScalarNode):
            return self.scalar(node)
        if id(node) not in self.built:
            is_map = isinstance(node, MappingNode)
            nodes: dict[Any, Node] = self.items(node) if is_map else dict(enumerate(node.value))
            values = [self.build(item) for item in nodes.values()]
            value = YamlMap(zip(nodes, values, strict=True)) if is_map else YamlList(values)
            self.built[id(node)] = _locate(value, self.path, _line(node), nodes)
        return self.built[id(node)]

    def scalar(self, node: ScalarNode) -> Any:
        if node.tag not in _TYPED:
            return node.value
        try:
            return self.yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            return node.value

    def items(self, node: Node) -> dict[Any, Node]:
        own: dict[Any, Node] = {}
        merged: dict[Any, Node] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                cause = "a key must be a text: put quotes around a text that starts with { or ["
                raise DataError(cause, self.path, _line(key))
            if key.tag == _TAG + "merge":
                for source in value.value if isinstance(self.build(value), list) else [value]:
                    if not isinstance(source, MappingNode):
                        raise DataError("'<<' merges only mappings", self.path, _line(key))
                    merged = self.build(source)._nodes | merged
            elif key.value in own:
                raise DataError(f"the key {key.value!r} appears twice", self.path, _line(key))
            else:
                own[key.value] = value
        return merged | own


def _locate(value: Any, path: str, line: int, nodes: dict[Any, Node] | None = None) -> Any:
    value.path, value.line, value._nodes = path, line, nodes or {}
    return value


def _line(node: Node) -> int:
    return node.start_mark.line + 1


def _called(key: Any) -> str:
    return f"item {key + 1}" if isinstance(key, int) else repr(key)
