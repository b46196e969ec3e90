"""The bytes of a stored model. Nothing in them is code, and arrays can be mapped in place.

    "NLPEXT01" | header length (uint64) | JSON header | arrays | XXH3-64 of all before it

Each array starts at a multiple of 64 bytes. The header holds the model's kind, its format
version, its JSON values, and each array's name, type, shape, stored size and compression.
It starts with the extras that the model needs and its notices, if it has any.
"""

import json
import mmap
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import xxhash

from .paths import PathLike
from .record import Notice, Record

MAGIC = b"NLPEXT01"
_ALIGNMENT = 64
_WORD = 8
_SLICE = 1 << 25
_NUMBER_TYPE = re.compile(r"[<>|][biuf]\d+")
_DECLARING_HEADER = re.compile(MAGIC + rb'(.{8})\{"extras": ', re.DOTALL)


def write_container(
    file: BinaryIO, kind: str, version: int, record: Record, compress: bool = False
) -> None:
    """Write a record. The same record always gives the same bytes."""
    blobs: list[Any] = []
    entries = []
    for name, array in record.arrays.items():
        if array.dtype.kind not in "biuf":
            raise TypeError(f"only arrays of numbers can be stored, and {name!r} is {array.dtype}")
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        # Like bytes of the numbers side by side (all the high ones, say) compress far better.
        blob = zlib.compress(raw.reshape(-1, array.itemsize).T.tobytes(), 9) if compress else raw
        blobs.append(blob)
        entries.append([name, array.dtype.str, array.shape, len(blob), compress])
    declared = {"extras": sorted(record.extras), "notices": sorted(record.notices)}
    header = json.dumps(
        (declared if any(declared.values()) else {})
        | {"kind": kind, "version": version, "meta": record.meta, "arrays": entries}
    ).encode()
    checksum = xxhash.xxh3_64()
    for blob in [MAGIC + len(header).to_bytes(_WORD, "little") + header, *blobs]:
        slices: list[Any] = [memoryview(blob)[i : i + _SLICE] for i in range(0, len(blob), _SLICE)]
        for piece in (*slices, bytes(-len(blob) % _ALIGNMENT)):
            file.write(piece)
            checksum.update(piece)
            record.release()
    file.write(checksum.digest())


def read_container(
    buffer: bytearray | mmap.mmap, verified: bool = False
) -> tuple[str, int, Record]:
    """Return the kind, format version and record. Uncompressed arrays are views of `buffer`.

    With `verified`, the bytes have passed the checksum before.
    """
    view = memoryview(buffer)
    if view[:_WORD] != MAGIC:
        raise ValueError("it does not start as a spacy-nlpext model does")
    if not verified and xxhash.xxh3_64_digest(view[:-_WORD]) != view[-_WORD:]:
        raise ValueError("its checksum does not match, so it was cut short or changed")
    end = 2 * _WORD + int.from_bytes(view[_WORD : 2 * _WORD], "little")
    header = json.loads(bytes(view[2 * _WORD : end]))
    record = declared_by(header)
    record.meta, record.verified = header["meta"], verified
    for name, dtype, shape, size, compressed in header["arrays"]:
        if not _NUMBER_TYPE.fullmatch(dtype):
            raise ValueError(f"array {name!r} is not of numbers")
        start = end + -end % _ALIGNMENT
        end = start + size
        raw = np.frombuffer(view[start:end], np.uint8)
        if compressed:
            planes = np.frombuffer(zlib.decompress(raw.data), np.uint8)
            raw = planes.reshape(np.dtype(dtype).itemsize, -1).T.copy().reshape(-1)
        record.arrays[name] = raw.view(dtype).reshape(shape)
    return header["kind"], header["version"], record


def read_header(path: PathLike) -> dict[str, Any]:
    """Return the header of a model's file, unchecked; it is empty if the file has none."""
    with open(path, "rb") as file:
        magic, length = file.read(_WORD), int.from_bytes(file.read(_WORD), "little")
        if magic == MAGIC and length < os.fstat(file.fileno()).st_size:
            with suppress(ValueError):
                return json.loads(file.read(length))
    return {}


def find_declarations(data: bytes | bytearray | mmap.mmap) -> Iterator[Record]:
    """Yield the extras and notices of each model within some bytes, such as a thinc layer's."""
    for found in _DECLARING_HEADER.finditer(data):
        start = found.start() + 2 * _WORD
        end = start + int.from_bytes(found[1], "little")
        yield declared_by(json.loads(data[start:end]))


def declared_by(header: dict[str, Any]) -> Record:
    """Return a record of just the extras and notices in a header."""
    notices = {Notice(*map(str, notice)) for notice in header.get("notices", ())}
    return Record(extras=set(map(str, header.get("extras", ()))), notices=notices)
