"""Telling by its content which kind of vocabulary a file holds, and reading it."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...core.container import MAGIC
from ...core.errors import DataError, NlpextError
from ...formats.files import open_bytes, read_json, read_lines, suffix_of
from ..spec import Spec
from .byte_level import CLIP_HEADER, read_clip_merges, read_vocabulary_and_merges
from .config import with_padding
from .lists import read_bert_vocabulary, read_codes
from .ranks import RANK_LINE, read_ranks, spec_from_tekken
from .sentencepiece import is_sentencepiece, spec_from_sentencepiece
from .sources import Source
from .tokenizer_json import spec_from_json

_PARTNERS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
_HEAD_BYTES = 512
_NOT_VOCABULARIES = {
    b"version https://git-lfs": "a Git LFS pointer: fetch the file itself with 'git lfs pull'",
    b"<!doctype html": "a web page: download the file itself, by its raw link",
    b"<html": "a web page: download the file itself, by its raw link",
    b"gguf\x03": "a GGUF model: give the name of the model that it was made from",
}


class ReadOptions(NamedTuple):
    """What a file may not say about itself. See `SubwordModel.from_file`."""

    merges: Path | None = None
    lowercase: bool | None = None
    pattern: str | None = None
    special_tokens: Mapping[str, int] | None = None


# The kinds of file that each option is for, and what to say if it comes with another.
_FITTING = {
    "merges": (
        ("vocab.json",),
        "a file of merges goes only with a vocab.json, which is named first",
    ),
    "lowercase": (
        ("vocab.txt",),
        "lowercase is a setting for BERT's vocab.txt: other files state their own",
    ),
    "pattern": (
        ("ranks", "vocab.json", "merges.txt"),
        "a pattern goes only with tiktoken's ranks or a vocab.json",
    ),
    "special_tokens": (("ranks",), "special_tokens go only with tiktoken's ranks"),
}


def is_stored_model(path: Path) -> bool:
    """Say whether a path that `sources.locate` gave is in our own format."""
    return path.is_dir() or _head(path).startswith(MAGIC)


def is_unmistakable(path: Path) -> bool:
    """Say whether a file is a SentencePiece model or tiktoken's ranks, whatever its name."""
    head = _head(path)
    return is_sentencepiece(head) or _are_ranks(
        head.decode("utf-8-sig", "replace").splitlines()[:-1]
    )


def read_spec(source: Source, encoding: str, options: ReadOptions) -> Spec:
    """Read a vocabulary in any other library's format that we know."""
    kind, spec = _read(source, encoding, options)
    for name, (kinds, message) in _FITTING.items():
        if getattr(options, name) is not None and kind not in kinds:
            raise ValueError(message)
    return with_padding(spec, source.path)


def _read(source: Source, encoding: str, options: ReadOptions) -> tuple[str, Spec]:
    path = source.path
    head = _head(path)
    for start, what in _NOT_VOCABULARIES.items():
        if head.lstrip().lower().startswith(start):
            raise ValueError(f"this is {what}")
    if is_sentencepiece(head):
        with open_bytes(path) as file:
            return "sentencepiece", spec_from_sentencepiece(file.read())
    if b"\0" in head and encoding == "utf-8" and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError("it is neither text nor a SentencePiece model")
    if suffix_of(path) == ".json" or (
        head.lstrip(b"\xef\xbb\xbf \r\n")[:1] == b"{" and b'":' in head
    ):
        return _read_json(path, encoding, options)
    lines = list(islice(filter(str.strip, read_lines(path, encoding)), 100))
    if _are_ranks(lines[:5]):
        return "ranks", read_ranks(
            path, encoding, options.pattern, options.special_tokens, source.known
        )
    if suffix_of(path) in (".model", ".spm", ".tiktoken"):
        raise ValueError("it is not a SentencePiece model, nor a file of tiktoken's ranks")
    if lines and CLIP_HEADER in lines[0]:
        return "clip", read_clip_merges(path, encoding)
    if 2 * sum(len(line.split()) > 1 for line in lines) <= len(lines):
        return "vocab.txt", read_bert_vocabulary(path, encoding, options.lowercase)
    for name in _PARTNERS:
        if path.with_name(name).is_file() and _partner(path.with_name(name)) == path:
            ids = read_json(path.with_name(name), encoding)
            return "merges.txt", read_vocabulary_and_merges(ids, path, encoding, options.pattern)
    return "codes", read_codes(path, encoding)


def _read_json(path: Path, encoding: str, options: ReadOptions) -> tuple[str, Spec]:
    document = read_json(path, encoding)
    if not isinstance(document, dict) or isinstance(document.get("model"), dict):
        return "tokenizer.json", spec_from_json(document)
    if isinstance(document.get("config"), dict) and isinstance(document.get("vocab"), list):
        return "tekken.json", spec_from_tekken(document)
    if not all(isinstance(value, int) for value in document.values()):
        raise ValueError(
            "it is not a tokenizer.json, a tekken.json or a vocab.json: name its folder"
        )
    merges = options.merges or _partner(path)
    return "vocab.json", read_vocabulary_and_merges(document, merges, encoding, options.pattern)


def _head(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(_HEAD_BYTES)


def _are_ranks(lines: list[str]) -> bool:
    return bool(lines) and all(map(RANK_LINE.fullmatch, lines))


@contextmanager
def faults_of(path: Path) -> Iterator[None]:
    """Report whatever is wrong with a file's contents as one error that names the file."""
    try:
        yield
    except NlpextError:
        raise
    except ValueError as error:
        raise DataError(str(error), path) from error
    except (LookupError, TypeError, AttributeError, ArithmeticError, struct.error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(f"not a usable vocabulary: {cause}", path) from error


def _partner(path: Path) -> Path:
    """Return the merges for a JSON vocabulary: ``a-merges.txt`` for ``a-vocab.json``."""
    for name, partner in _PARTNERS.items():
        if name in path.name:
            return path.with_name(path.name.replace(name, partner))
    return path.with_name("merges.txt")
