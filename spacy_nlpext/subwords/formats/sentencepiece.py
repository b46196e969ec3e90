"""SentencePiece's ``.model``: a protocol buffer, of which we need a dozen fields."""

import base64
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.arrays import Array
from ..kernels.cells import MARKER
from ..spec import Settings, Spec, added_token, unsupported

# The numbers of fields and the values of enumerations in sentencepiece_model.proto.
_PIECES, _TRAINER, _NORMALIZER, _DENORMALIZER = 1, 2, 3, 5
_PIECE, _SCORE, _KIND = 1, 2, 3
_MODEL_TYPE, _SPACE_AS_SUFFIX, _BYTE_FALLBACK, _BOS, _EOS, _PAD = 3, 24, 35, 46, 47, 48
_RULES, _DUMMY_PREFIX, _REMOVE_SPACES, _ESCAPE_SPACES = 2, 3, 4, 5
_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED, _UNUSED, _BYTE = range(1, 7)
_CUTTERS = {1: "Unigram", 2: "BPE"}
_VARINT, _DELIMITED, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}


def is_sentencepiece(head: bytes) -> bool:
    """Say whether a file starts as a model does: with a piece's text, then its score or kind."""
    if len(head) < 4 or head[0] != _PIECES << 3 | _DELIMITED or head[2] != _PIECE << 3 | _DELIMITED:
        return False
    return head[4 + head[3] : 5 + head[3]] in (bytes([_SCORE << 3 | 5]), bytes([_KIND << 3]))


def spec_from_sentencepiece(data: bytes) -> Spec:
    """Read a model. Raises `ValueError`, naming any setting that we do not implement."""
    pieces, scores, kinds = [], [], []
    parts: dict[int, dict[int, Any]] = {_TRAINER: {}, _NORMALIZER: {}, _DENORMALIZER: {}}
    for number, value in _fields(data):
        if number == _PIECES:
            piece = dict(_fields(value))
            pieces.append(piece[_PIECE].decode())
            scores.append(struct.unpack("<f", piece[_SCORE])[0] if _SCORE in piece else 0.0)
            kinds.append(piece.get(_KIND, _NORMAL))
        elif number in parts:
            parts[number].update(_fields(value))
    trainer, normalizer = parts[_TRAINER], parts[_NORMALIZER]
    if kinds.count(_UNKNOWN) != 1 or not normalizer:
        raise ValueError("it is cut short, or not a SentencePiece model")
    cutter = _CUTTERS.get(trainer.get(_MODEL_TYPE, 1))
    if cutter is None:
        raise unsupported("a model_type other than unigram and bpe")
    if trainer.get(_SPACE_AS_SUFFIX):
        raise unsupported("treat_whitespace_as_suffix")
    if parts[_DENORMALIZER].get(_RULES):
        raise unsupported("denormalization_rule_tsv")
    if cutter == "BPE" and _UNUSED in kinds:
        raise unsupported("a BPE model with unused pieces (set_vocabulary)")

    def having(*wanted: int) -> list[int]:
        return [i for i, kind in enumerate(kinds) if kind in wanted]

    controls = {pieces[i]: i for i in having(_CONTROL)}
    bos, eos, pad = (
        controls.get(trainer.get(field, usual).decode())
        for field, usual in [(_BOS, b"<s>"), (_EOS, b"</s>"), (_PAD, b"<pad>")]
    )
    single, second = (
        [[item, type_id] for item in (bos, name, eos) if item is not None]
        for type_id, name in enumerate("AB")
    )
    cut_by = {"scores": np.array(scores)}
    if cutter == "BPE":
        cut_by = {"merges": _merges({pieces[i]: i for i in having(_NORMAL)}, np.array(scores))}
    return Spec(
        cutter,
        pieces,
        **cut_by,  # type: ignore[arg-type]
        normalizers=_normalizers(normalizer),
        decoders=marker_decoders(
            normalizer.get(_DUMMY_PREFIX, 1) or normalizer.get(_REMOVE_SPACES, 1),
            trainer.get(_BYTE_FALLBACK, 0),
        ),
        added=[added_token(i, pieces[i]) for i in having(_UNKNOWN, _CONTROL)],
        unused=having(_UNKNOWN, _CONTROL, _UNUSED, _BYTE),
        symbols=having(_USER_DEFINED),
        single=single,
        pair=single + second,
        unk_id=kinds.index(_UNKNOWN),
        pad_id=pad,
        fuse_unknown=True,
        show_unknown=True,
        byte_fallback=bool(trainer.get(_BYTE_FALLBACK)),
        sentencepiece=True,
    )


def marker_decoders(drop_first_space: bool, byte_fallback: bool) -> list[Settings]:
    """Return the decoders for pieces that write a space as ``▁``."""
    return [
        {"type": "Replace", "pattern": {"String": chr(MARKER)}, "content": " "},
        *[{"type": "ByteFallback"}] * bool(byte_fallback),
        {"type": "Fuse"},
        {"type": "Strip", "content": " ", "start": int(bool(drop_first_space)), "stop": 0},
    ]


def _normalizers(settings: dict[int, Any]) -> list[Settings]:
    """Spell SentencePiece's normaliser as steps. ``longest`` and ``only`` are our additions."""
    space = chr(MARKER) if settings.get(_ESCAPE_SPACES, 1) else " "
    encoded = base64.b64encode(settings.get(_RULES, b"")).decode()
    rules = {"type": "Precompiled", "precompiled_charsmap": encoded, "longest": True}
    prefix = [{"type": "Prepend", "prepend": space}] * bool(settings.get(_DUMMY_PREFIX, 1))
    if not settings.get(_REMOVE_SPACES, 1):
        return [*prefix, rules, {"type": "Replace", "pattern": {"String": " "}, "content": space}]
    return [
        rules,
        {"type": "Strip", "strip_left": True, "strip_right": False, "only": " "},
        {"type": "Replace", "pattern": {"Regex": " +"}, "content": space},
        *prefix,
        {"type": "Strip", "strip_left": False, "strip_right": True, "only": space},
    ]


def _merges(ids: dict[str, int], scores: Array) -> Array:
    """List every way to join two pieces into a third, ranked by the third one's score."""
    if stray := {char for piece in ids for char in piece} - ids.keys():
        raise unsupported(f"a BPE piece whose character {min(stray)!r} is not a piece")
    ranks = np.unique(-scores, return_inverse=True)[1].tolist()
    rows = [
        (ids[piece[:cut]], ids[piece[cut:]], piece_id, ranks[piece_id])
        for piece, piece_id in ids.items()
        for cut in range(1, len(piece))
        if piece[:cut] in ids and piece[cut:] in ids
    ]
    return np.array(rows, np.int32).reshape(-1, 4)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Yield each field's number, and its value: a number, or bytes."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        if tag & 7 in (_VARINT, _DELIMITED):
            size, at = _varint(message, at)
        else:
            size = _FIXED_SIZES.get(tag & 7, len(message) + 1)
        if tag & 7 == _VARINT:
            yield tag >> 3, size
        elif at + size > len(message):
            raise ValueError("it is cut short, or not a SentencePiece model")
        else:
            yield tag >> 3, message[at : at + size]
            at += size


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for i, byte in enumerate(message[at : at + 10]):
        value |= (byte & 0x7F) << 7 * i
        if byte < 0x80:
            return value, at + i + 1
    raise ValueError("it is cut short, or not a SentencePiece model")
