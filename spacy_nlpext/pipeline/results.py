"""How results are kept on a Doc and read through extensions.

``doc.user_data["nlpext"]`` maps a component's name to ``(kind, tokens, data)``. `data` holds
arrays and msgpack types, so it survives `DocBin` and ``n_process``; lists come back from those
as tuples, and arrays read-only. `tokens` is each token's hash and offset when the result was
stored. A getter compares the Doc's length and the tokens it was asked about, so it costs no
more than its own span.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from struct import Struct
from typing import Any, TypeAlias

from spacy.attrs import IDX, ORTH
from spacy.tokens import Doc, Span, Token

from ..core.errors import NlpextWarning, ResultError

KEY = "nlpext"
Owner: TypeAlias = Doc | Span | Token
#: Takes a result's data and the Doc, Span or Token that it is read on.
Getter: TypeAlias = Callable[[Any, Any], Any]

STAMPED = [ORTH, IDX]
_STAMP = Struct("=QQ")
_KINDS: dict[str, "ResultKind"] = {}


@dataclass(frozen=True)
class ResultKind:
    """The extensions that one kind of component writes, each with its getter."""

    name: str
    doc: Mapping[str, Getter] = field(default_factory=dict)
    span: Mapping[str, Getter] = field(default_factory=dict)
    token: Mapping[str, Getter] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _KINDS[self.name] = self

    def getters(self, cls: type) -> Mapping[str, Getter]:
        """Return the getters for `Doc`, `Span` or `Token`."""
        return self.token if cls is Token else self.span if cls is Span else self.doc

    def register(self) -> None:
        """Register the extensions. A name that another library owns stays with it."""
        for cls in (Doc, Span, Token):
            _set_extension(cls, KEY, partial(Results))
            for attribute in self.getters(cls):
                _set_extension(cls, attribute, partial(_read_latest, self.name, attribute))

    def store(self, doc: Doc, name: str, data: Any, tokens: bytes | None = None) -> None:
        """Keep a component's result on a Doc, as the latest of its kind.

        A caller that already has the bytes of ``doc.to_array(STAMPED)`` gives them as `tokens`.
        """
        # A new dict: Docs that were given the same user_data must not share later results.
        results = dict(doc.user_data.get(KEY, ()))
        results.pop(name, None)
        results[name] = (self.name, tokens or doc.to_array(STAMPED).tobytes(), data)
        doc.user_data[KEY] = results

    def is_on(self, owner: Owner) -> bool:
        """Say whether a component of this kind has run on a Doc."""
        return any(kind == self.name for kind, _, _ in _stored(owner).values())

    def latest(self, owner: Owner) -> Any:
        """Return the data of the last component of this kind that ran."""
        for name, (kind, tokens, data) in reversed(_stored(owner).items()):
            if kind == self.name:
                _check_tokens(owner, name, tokens)
                return data
        raise _absent(f"an nlpext_{self.name} component")


class Result(Mapping[str, Any]):
    """One component's extensions on a Doc, Span or Token, as attributes and as keys."""

    def __init__(self, owner: Owner, name: str) -> None:
        self._owner, self._name = owner, name
        kind, self._tokens, self._data = _stored(owner)[name]
        if kind not in _KINDS:
            raise ResultError(f"to read {name!r}, first load a pipeline with nlpext_{kind}")
        self._getters = _KINDS[kind].getters(_class_of(owner))

    def __getitem__(self, attribute: str) -> Any:
        getter = self._getters[attribute]
        _check_tokens(self._owner, self._name, self._tokens)
        return getter(self._data, self._owner)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_") or attribute not in self._getters:
            raise AttributeError(attribute)
        return self[attribute]

    def __contains__(self, attribute: object) -> bool:
        return attribute in self._getters

    def __iter__(self) -> Iterator[str]:
        return iter(self._getters)

    def __len__(self) -> int:
        return len(self._getters)

    def __repr__(self) -> str:
        return f"<result of {self._name!r}: {', '.join(self)}>"


class _AbsentResultError(ResultError, KeyError):
    __str__ = ResultError.__str__


class Results(Mapping[str, Result]):
    """``._.nlpext``: each component's result by its name, in the order they ran."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner

    def __getitem__(self, name: str) -> Result:
        if name not in _stored(self._owner):
            raise _AbsentResultError(*_absent(f"the component {name!r}").args)
        return Result(self._owner, name)

    def __iter__(self) -> Iterator[str]:
        return iter(_stored(self._owner))

    def __len__(self) -> int:
        return len(_stored(self._owner))

    def __repr__(self) -> str:
        return f"<results of {list(self)}>"


def _read_latest(kind_name: str, attribute: str, owner: Owner) -> Any:
    kind = _KINDS[kind_name]
    return kind.getters(_class_of(owner))[attribute](kind.latest(owner), owner)


def _class_of(owner: Owner) -> type:
    return Token if isinstance(owner, Token) else Span if isinstance(owner, Span) else Doc


def _stored(owner: Owner) -> dict[str, Any]:
    return owner.doc.user_data.get(KEY, {})


def _absent(source: str) -> ResultError:
    return ResultError(
        f"this Doc holds no result from {source}: run the pipeline on it, and if it came "
        "from a DocBin, save that with store_user_data=True"
    )


def _check_tokens(owner: Owner, name: str, tokens: bytes) -> None:
    size = _STAMP.size
    if len(tokens) != size * len(owner.doc):
        same = False
    elif isinstance(owner, Token):
        same = _STAMP.unpack_from(tokens, size * owner.i) == (owner.orth, owner.idx)
    else:
        start = size * owner.start if isinstance(owner, Span) else 0
        stamps = owner.to_array(STAMPED)  # type: ignore[union-attr]
        same = tokens.startswith(stamps.tobytes(), start)
    if not same:
        raise ResultError(
            f"the tokens have changed since {name!r} ran: run it again, or put it after the "
            "component that merges or splits tokens"
        )


def _set_extension(cls: Any, attribute: str, getter: "partial[Any]") -> None:
    if not cls.has_extension(attribute):
        cls.set_extension(attribute, getter=getter)
    elif getattr(cls.get_extension(attribute)[2], "func", None) is not getter.func:
        warnings.warn(
            f"another library owns {cls.__name__}._.{attribute} and keeps it; read ours as "
            f"{cls.__name__.lower()}._.nlpext[component name].{attribute}",
            NlpextWarning,
            stacklevel=2,
        )
