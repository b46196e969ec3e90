"""What is wrong with a project, gathered so that one run names all of it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from warnings import warn

from ...core.errors import DataError, NlpextWarning
from ...formats.yaml import YamlList, YamlMap


@dataclass
class Diagnostics:
    """Errors stop the training. The rest are given as warnings."""

    errors: list[DataError] = field(default_factory=list)
    warnings: list[DataError] = field(default_factory=list)
    unsupported: list[DataError] = field(default_factory=list)
    #: Warnings that large projects have by the dozen, by kind. Each kind is given as a count.
    routine: dict[str, list[DataError]] = field(default_factory=dict)
    #: Each use of a name that the domain must define: its kind, the name, the file and the line.
    uses: list[tuple[str, str, str, int]] = field(default_factory=list)

    @contextmanager
    def item(self) -> Iterator[None]:
        """Note the error in one item, and go on to the next."""
        try:
            yield
        except DataError as error:
            self.errors.append(error)

    def note(self, kind: str, cause: str, path: str | None, line: int | None) -> None:
        """Note a routine warning. `kind` names several of them, such as "unused slots"."""
        self.routine.setdefault(kind, []).append(DataError(cause, path, line))

    def use(self, kind: str, name: str, owner: YamlMap | YamlList, key: Any = None) -> str:
        """Note that an item names an intent, a slot, an action or a form, and return the name."""
        self.uses.append((kind, name, owner.path, owner.line_of(key)))
        return name

    def name(self, kind: str, owner: YamlMap | YamlList, key: Any) -> str:
        """Read an item that is such a name."""
        return self.use(kind, owner.text(key).strip(), owner, key)

    def names(self, kind: str, owner: YamlMap, key: str) -> list[str]:
        """Read an item that is absent, one such name or a list of them."""
        if owner.get(key) is None:
            return []
        if not isinstance(owner[key], list):
            return [self.name(kind, owner, key)]
        return [self.name(kind, owner[key], index) for index in range(len(owner[key]))]

    def only(self, item: YamlMap, known: Collection[str], where: str) -> None:
        """Note each key that nothing reads."""
        for key in item:
            if key not in known:
                self.unsupported.append(item.error(f"the key {key!r} {where}", key))

    def report(self) -> None:
        """Give the warnings, then raise one error that lists all the others."""
        counts = [_counted(kind, found) for kind, found in self.routine.items()]
        for title, lines in (
            ("not supported, and so without effect", _lines(self.unsupported)),
            ("worth a look", _lines(self.warnings) + counts),
        ):
            if lines:
                warn(_listed(title, lines), NlpextWarning, stacklevel=2)
        if len(self.errors) == 1:
            raise self.errors[0]
        if self.errors:
            raise DataError(_listed("the project has faults", _lines(self.errors)))


def _lines(found: list[DataError]) -> list[str]:
    ordered = sorted(found, key=lambda one: (str(one.path), one.line or 0))
    return list(dict.fromkeys(map(str, ordered)))


def _counted(kind: str, found: list[DataError]) -> str:
    first, *others = _lines(found)
    return f"{len(others) + 1} {kind}, such as {first}" if others else first


def _listed(title: str, lines: list[str]) -> str:
    return "\n  ".join([f"{title} ({len(lines)}):", *lines])


def plain(value: Any) -> Any:
    """Return a YAML value as JSON would hold it."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def named_items(items: YamlList) -> Iterator[tuple[str, int, YamlMap | None]]:
    """Yield the name, index and map of each item that is ``- name`` or ``- name: value``."""
    for index, item in enumerate(items):
        if isinstance(item, YamlMap):
            yield from ((name.strip(), index, item) for name in item)
        else:
            yield items.text(index).strip(), index, None


def flag(item: YamlMap, key: str, default: bool) -> bool:
    """Read an item that must be true or false."""
    if item.get(key) is None:
        return default
    if not isinstance(item[key], bool):
        raise item.error(f"{key!r} must be true or false, got {item[key]!r}", key)
    return item[key]


def number(item: YamlMap, key: str) -> float | None:
    """Read an item that must be a number, if it is there."""
    if not isinstance(item.get(key), (int, float, type(None))):
        raise item.error(f"{key!r} must be a number, got {item[key]!r}", key)
    return item.get(key)
