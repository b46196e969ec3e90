"""What a model stores: JSON values and named arrays, read back with checks.

Numba checks no bounds, so a model reads every array through these methods, and states the
range of any that a kernel uses as an index.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .arrays import Array, offsets_of, utf8


class Notice(NamedTuple):
    """The credit and licence of weights that came from elsewhere, which go wherever they do."""

    name: str
    #: An SPDX identifier, such as ``Apache-2.0``, or ``unknown``.
    license: str
    url: str = ""
    #: The model card, or other text that must stay with the weights.
    text: str = ""


@dataclass
class Record:
    """JSON values (`meta`) and arrays. A failed check raises `ValueError` or `KeyError`."""

    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    #: Called now and then while the arrays are written, to give mapped pages back to the system.
    release: Callable[[], None] = field(default=lambda: None, compare=False)
    #: The extras of this package that loading the model needs, such as ``torch``.
    extras: set[str] = field(default_factory=set)
    notices: set[Notice] = field(default_factory=set)
    #: Whether this very file has passed its checks before, so that no array need be scanned.
    verified: bool = field(default=False, compare=False)

    def array(
        self,
        name: str,
        dtype: npt.DTypeLike,
        shape: Sequence[int | None] = (None,),
        *,
        within: tuple[float, float] | None = None,
        finite: bool = False,
    ) -> Array:
        """Return an array of this type and shape (None: any length).

        With ``within=(low, high)``, every value satisfies ``low <= value < high``.
        """
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits:
            raise ValueError(f"array {name!r} has the wrong type or shape")
        if self.verified:
            return array
        if within and array.size and not within[0] <= array.min() <= array.max() < within[1]:
            raise ValueError(f"array {name!r} holds a value out of range")
        if finite and not np.isfinite(array).all():
            raise ValueError(f"array {name!r} holds a value that is not finite")
        return array

    def offsets(
        self, name: str, total: int, n_rows: int | None = None, dtype: npt.DTypeLike = np.int64
    ) -> Array:
        """Return row offsets: they start at 0, never fall, and end at `total`."""
        offsets = self.array(name, dtype, (None if n_rows is None else n_rows + 1,))
        ends_right = len(offsets) and offsets[0] == 0 and offsets[-1] == total
        if not ends_right or (not self.verified and (offsets[1:] < offsets[:-1]).any()):
            raise ValueError(f"array {name!r} does not hold offsets")
        return offsets

    def add_strings(self, name: str, strings: Sequence[str]) -> None:
        """Store many strings, more compactly than `meta` would."""
        self.arrays[f"{name}.text"] = utf8("".join(strings))
        self.arrays[f"{name}.lengths"] = np.diff(offsets_of(strings)).astype(np.int32)

    def strings(self, name: str) -> list[str]:
        """Return what `add_strings` stored."""
        text = str(self.array(f"{name}.text", np.uint8).data, "utf-8", "surrogatepass")
        lengths = self.array(f"{name}.lengths", np.int32, within=(0, len(text) + 1))
        ends = np.cumsum(lengths, dtype=np.int64).tolist()
        if (ends[-1] if ends else 0) != len(text):
            raise ValueError(f"the strings {name!r} do not fit their lengths")
        return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def add_part(self, name: str, part: "Record") -> None:
        """Store another record inside this one."""
        self.meta[name] = part.meta
        self.arrays.update({f"{name}/{key}": array for key, array in part.arrays.items()})
        self.extras |= part.extras
        self.notices |= part.notices

    def part(self, name: str) -> "Record":
        """Return what `add_part` stored."""
        prefix = f"{name}/"
        arrays = {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}
        return Record(self.meta[name], arrays, verified=self.verified)
