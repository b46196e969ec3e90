"""Text as arrays: what kernels read and write.

A batch of texts is one flat array and ``offsets`` (int64, one more than there are texts).
Every array made here is writable, since a read-only one is another type to Numba and would
be compiled for again. Lone surrogates pass through.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
T = TypeVar("T")


def offsets_of(items: Sequence[Sized]) -> Array:
    """Return where each item starts once all are joined, then the total length."""
    offsets = np.zeros(len(items) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, items), np.int64, len(items)), out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """Join ``range(start, start + length)`` for each pair."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def unit_length(vectors: Array) -> Array:
    """Return each row at length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))


def code_points(text: str) -> Array:
    """Return a text's code points (uint32), indexed as the string is."""
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


def utf8(text: str) -> Array:
    """Return a text's UTF-8 bytes (uint8)."""
    return np.frombuffer(bytearray(text, "utf-8", "surrogatepass"), np.uint8)


def code_points_many(texts: Sequence[str]) -> tuple[Array, Array]:
    """Return the code points of all texts, and their offsets."""
    return code_points("".join(texts)), offsets_of(texts)


def utf8_many(texts: Sequence[str]) -> tuple[Array, Array]:
    """Return the UTF-8 bytes of all texts, and their offsets in bytes."""
    try:
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        try:
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        except AttributeError as error:
            raise TypeError(f"each text must be a string, got {error.obj!r:.60}") from None
    return np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(encoded)


def texts_of(points: Array, offsets: Array) -> list[str]:
    """Undo `code_points_many`."""
    joined = str(points.data, "utf-32-le", "surrogatepass")
    return [joined[start:end] for start, end in pairwise(offsets.tolist())]


def batches(
    items: Iterable[T], size: int, measure: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """Group a stream into lists of about `size` characters (or what `measure` counts).

    A lone string is refused: taken as an iterable it would give a result per character.
    """
    if isinstance(items, (str, bytes)):
        raise TypeError("expected an iterable of texts, got a single string: put it in a list")
    batch: list[T] = []
    filled = 0
    for item in items:
        batch.append(item)
        filled += measure(item) + 1
        if filled >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
