"""Vocabularies for tiktoken: files of ranks (OpenAI, Llama 3 and 4, Qwen), and Mistral's Tekken."""

import re
from binascii import a2b_base64
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.arrays import code_points, offsets_of, texts_of
from ...core.errors import DataError, LimitError
from ...core.strings import StringTable
from ...formats.files import read_lines
from ..kernels.ranks import find_merges
from ..patterns.syntax import from_tiktoken
from ..spec import BYTE_ALPHABET, MAX_VOCABULARY, Settings, Spec, added_token
from .config import listed_tokens
from .known import TEKKEN_SPECIALS, VOCABULARIES, KnownVocabulary

#: Finding a piece's merge takes time quadratic in its length.
MAX_PIECE_BYTES = 1 << 12
#: A piece's bytes in base64, and its rank.
RANK_LINE = re.compile(r"\s*(?:[\w+/]{4})*(?:[\w+/]{2}[\w+/=]=|[\w+/]{4})\s+\d+\s*", re.ASCII)

_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def read_ranks(
    path: Path,
    encoding: str,
    pattern: str | None,
    special_tokens: Mapping[str, int] | None,
    known: KnownVocabulary | None = None,
) -> Spec:
    """Read a file of ranks. `pattern` and `special_tokens` replace those of a known vocabulary."""
    ranks: dict[bytes, int] = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        try:
            if parts := line.split():
                piece, rank = parts
                # Whisper's file has an empty piece, written as padding alone.
                ranks[a2b_base64(piece, strict_mode=piece != "=")] = int(rank)
        except ValueError:
            cause = f"expected a piece in base64 and its rank, got {line[:60]!r}"
            raise DataError(cause, path, number) from None
    last = max(ranks.values(), default=0)
    known = known or next(
        (k for k in VOCABULARIES if k.last_id == last == ranks.get(k.last_piece)), None
    )
    if pattern is None and known is None:
        raise ValueError(
            "a file of tiktoken's ranks does not hold its splitting pattern, and this is no "
            "vocabulary that we know: give the maker's pat_str as pattern= (or --pattern)"
        )
    if special_tokens is None:
        listed = {token["content"]: i for i, token in listed_tokens(path).items() if i > last}
        special_tokens = listed or (known.special_tokens() if known else {})
    settings = known or KnownVocabulary(last, b"", "", dict)
    expression = settings.pattern if pattern is None else from_tiktoken(pattern)
    spec = _spec_of(ranks, expression, special_tokens, settings.bos, settings.pad)
    return replace(spec, normalizers=[{"type": "NFC"}] * settings.nfc)


def spec_from_tekken(document: Settings) -> Spec:
    """Read a parsed ``tekken.json``. Its special tokens take the first ids."""
    config = document["config"]
    n_special, size = config["default_num_special_tokens"], config["default_vocab_size"]
    if not 0 <= n_special <= size <= MAX_VOCABULARY:
        raise ValueError(f"it cannot have {n_special} special tokens among {size} pieces")
    names = dict(enumerate(TEKKEN_SPECIALS))
    if document.get("special_tokens") is not None:
        names = {token["rank"]: token["token_str"] for token in document["special_tokens"]}
    specials = {names.get(i, f"<SPECIAL_{i}>"): i for i in range(n_special)}
    ranks = {
        a2b_base64(entry["token_bytes"]): n_special + entry["rank"]
        for entry in document["vocab"][: size - n_special]
    }
    return _spec_of(ranks, from_tiktoken(config["pattern"]), specials, "<s>", "<pad>")


def byte_level_splitters(pattern: str) -> list[Settings]:
    """Return the pre-tokenizers that keep a pattern's matches, as bytes, and drop the rest."""
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}
    return [split, _BYTES]


def _spec_of(
    ranks: dict[bytes, int],
    pattern: str,
    specials: Mapping[str, int],
    bos: str | None,
    pad: str | None,
) -> Spec:
    ordered = sorted(ranks, key=ranks.__getitem__)
    ids, offsets = np.array(sorted(ranks.values()), np.int64), offsets_of(ordered)
    if missing := [byte for byte in range(256) if bytes([byte]) not in ranks]:
        raise ValueError(f"it has no piece for the byte 0x{missing[0]:02X}")
    taken = np.concatenate([ids, sorted(set(specials.values()))]).astype(np.int64)
    if taken.min() < 0 or taken.max() >= MAX_VOCABULARY or np.bincount(taken).max() > 1:
        raise ValueError(f"each piece needs an id of its own, from 0 to {MAX_VOCABULARY - 1}")
    lengths = np.diff(offsets)
    if lengths.max() > MAX_PIECE_BYTES:
        raise LimitError(f"a piece holds at most {MAX_PIECE_BYTES:,} bytes, got {lengths.max():,}")

    data = np.frombuffer(bytearray().join(ordered), np.uint8)
    parts, room = np.full((len(ids), 2), -1), np.empty((2, MAX_PIECE_BYTES + 1), np.int64)
    find_merges(*StringTable.from_packed(data, offsets).arrays, room[0], room[1], parts)
    merged = parts[:, 0] >= 0
    merges = np.column_stack([ids[parts[merged]], ids[merged], np.arange(merged.sum())])
    pieces = np.full(taken.max() + 1, "", object)
    pieces[ids] = texts_of(code_points(BYTE_ALPHABET)[data], offsets)
    for name, piece_id in specials.items():
        pieces[piece_id] = pieces[piece_id] or name
    single, second = (
        [[item, type_id] for item in (specials.get(bos or ""), side) if item is not None]
        for type_id, side in enumerate("AB")
    )
    return Spec(
        "BPE",
        pieces.tolist(),
        merges.astype(np.int32),
        splitters=byte_level_splitters(pattern),
        decoders=[_BYTES],
        added=[added_token(piece_id, name) for name, piece_id in specials.items()],
        single=single,
        pair=single + second,
        pad_id=specials.get(pad or ""),
        # tiktoken takes a word that is a piece as it is, even if no merges lead to it.
        ignore_merges=bool((~merged & (lengths > 1)).any()),
    )
