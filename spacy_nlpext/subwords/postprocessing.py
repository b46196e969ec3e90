"""Post-processing: templates of special tokens, truncation, padding and trimmed offsets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, ranges
from ..core.errors import NlpextError
from .encoder import Encoded
from .spec import Spec

_SIDES = ("left", "right")


class Batch(NamedTuple):
    """Texts as rows of one length (int64), named as Hugging Face's models take them."""

    input_ids: Array
    attention_mask: Array
    token_type_ids: Array


def concatenate(parts: Sequence[Encoded]) -> Encoded:
    """Join the results of several batches."""
    if len(parts) == 1:
        return parts[0]
    ids, starts, ends = (
        None if parts[0][i] is None else np.concatenate([part[i] for part in parts])
        for i in (0, 2, 3)
    )
    lengths = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
    return Encoded(ids, np.cumsum(lengths), starts, ends)  # type: ignore[arg-type]


def apply_template(template: list[list[Any]], sides: dict[str, Encoded]) -> tuple[Encoded, Array]:
    """Lay texts ("A", "B") out with special tokens, whose offsets are 0. Also give type ids."""
    first = sides["A"]
    one_each = np.ones(len(first.bounds) - 1, np.int64)
    lengths = [np.diff(sides[item].bounds) if item in sides else one_each for item, _ in template]
    bounds = np.append(0, np.cumsum(np.sum(lengths, axis=0)))
    ids, types, starts, ends = np.zeros((4, bounds[-1]), np.int32)
    at = bounds[:-1].copy()
    for (item, type_id), length in zip(template, lengths, strict=True):
        places = ranges(at, length)
        ids[places], types[places] = sides[item].ids if item in sides else item, type_id
        if item in sides and first.starts is not None:
            starts[places], ends[places] = sides[item].starts, sides[item].ends
        at += length
    spans = () if first.starts is None else (starts, ends)
    return Encoded(ids, bounds, *spans), types


def make_batch(
    template: list[list[Any]],
    sides: dict[str, Encoded],
    pad_id: int,
    max_length: int | None = None,
    truncation_side: str = "right",
    pad_to: int | None = None,
    pad_to_multiple_of: int | None = None,
    padding_side: str = "right",
) -> Batch:
    """Truncate, add special tokens and pad. A pair loses pieces from its longer text first."""
    if truncation_side not in _SIDES or padding_side not in _SIDES:
        raise NlpextError(f"a side is left or right, got {truncation_side!r}, {padding_side!r}")
    if pad_to_multiple_of is not None and pad_to_multiple_of < 0:
        raise NlpextError(f"pad_to_multiple_of cannot be negative, got {pad_to_multiple_of}")
    if max_length is not None:
        n_special = sum(item not in sides for item, _ in template)
        if max_length < n_special:
            raise NlpextError(f"max_length must hold {n_special} special tokens, got {max_length}")
        sides = _truncate(sides, max_length - n_special, truncation_side)
    encoded, types = apply_template(template, sides)
    lengths = np.diff(encoded.bounds)
    width = max(int(lengths.max(initial=0)), pad_to or 0)
    width += -width % (pad_to_multiple_of or 1)
    columns = np.arange(width) if padding_side == "right" else np.arange(width)[::-1]
    mask = columns < lengths[:, None]
    batch = Batch(
        np.full(mask.shape, pad_id), mask.astype(np.int64), np.zeros(mask.shape, np.int64)
    )
    batch.input_ids[mask], batch.token_type_ids[mask] = encoded.ids, types
    return batch


def _truncate(sides: dict[str, Encoded], room: int, side: str) -> dict[str, Encoded]:
    first = np.diff(sides["A"].bounds)
    second = np.diff(sides["B"].bounds) if "B" in sides else np.zeros_like(first)
    shorter = np.minimum(np.minimum(first, second), room // 2)
    longer = np.minimum(np.maximum(first, second), room - shorter)
    kept = {"A": np.where(first > second, longer, shorter)}
    kept["B"] = np.where(first > second, shorter, longer)
    cut = {}
    for name, encoded in sides.items():
        starts = encoded.bounds[:-1] if side == "right" else encoded.bounds[1:] - kept[name]
        bounds = np.append(0, np.cumsum(kept[name]))
        cut[name] = Encoded(encoded.ids[ranges(starts, kept[name])], bounds)
    return cut


class OffsetTrimmer:
    """Takes the spaces around a byte-level piece out of its offsets, as RoBERTa's file asks."""

    def __init__(self, spec: Spec) -> None:
        self._keep_first = spec.keep_first_space
        self._leading = np.array([len(p) - len(p.lstrip("Ġ ")) for p in spec.pieces], np.int32)
        self._trailing = np.array([len(p) - len(p.rstrip("Ġ ")) for p in spec.pieces], np.int32)

    def __call__(self, encoded: Encoded) -> Encoded:
        ids, bounds, starts, ends = encoded
        leading, trailing = self._leading[ids], self._trailing[ids]
        if self._keep_first:
            leading[(starts == 0) & (leading == 1)] = 0
        starts = np.minimum(starts + leading, ends)
        return Encoded(ids, bounds, starts, np.maximum(ends - trailing, starts))
