"""Telling which kind of vocabulary a file or folder holds."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ...core.container import MAGIC
from ...core.errors import DataError, NlpextError
from ...formats.files import open_bytes, read_json, read_lines, suffix_of
from ..spec import Spec
from .lists import read_bert_vocabulary, read_codes, read_gpt2_vocabulary
from .sentencepiece import spec_from_sentencepiece
from .tokenizer_json import spec_from_json

# What to look for in a folder, the most complete description first.
_IN_FOLDER = ("tokenizer.json", "*.model", "vocab.json", "vocab.txt")
_PARTNERS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}


def find_vocabulary(path: Path) -> Path | None:
    """Return the file in another library's format, or None if the path is for our own."""
    if not path.is_dir():
        with open_bytes(path) as file:
            return None if file.read(len(MAGIC)) == MAGIC else path
    if any(path.glob("subwords.nlpext")) or any(path.glob("*/subwords.nlpext")):
        return None
    for pattern in _IN_FOLDER:
        found = sorted(path.glob(pattern))
        if len(found) > 1:
            raise DataError(f"name one of {', '.join(file.name for file in found)}", path)
        if found:
            return found[0]
    raise DataError(f"the folder holds no vocabulary ({', '.join(_IN_FOLDER)})", path)


def read_spec(path: Path, merges: Path | None, lowercase: bool | None, encoding: str) -> Spec:
    """Read a vocabulary in any format that we know."""
    is_bert = is_pair = False
    if suffix_of(path) in (".model", ".spm"):
        with open_bytes(path) as file:
            spec = spec_from_sentencepiece(file.read())
    elif suffix_of(path) == ".json":
        document = read_json(path, encoding)
        if not isinstance(document, dict) or isinstance(document.get("model"), dict):
            spec = spec_from_json(document)
        else:
            is_pair, spec = True, read_gpt2_vocabulary(document, merges or _partner(path), encoding)
    elif not _holds_merges(path, encoding):
        is_bert, spec = True, read_bert_vocabulary(path, encoding, lowercase)
    else:
        beside = [path.with_name(name) for name, partner in _PARTNERS.items()]
        beside = [file for file in beside if file.is_file() and _partner(file) == path]
        if beside:
            spec = read_gpt2_vocabulary(read_json(beside[0], encoding), path, encoding)
        else:
            spec = read_codes(path, encoding)
    if lowercase is not None and not is_bert:
        raise ValueError("lowercase is a setting for BERT's vocab.txt: other files state their own")
    if merges is not None and not is_pair:
        raise ValueError("a file of merges goes only with a vocab.json, which is named first")
    return spec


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


def _holds_merges(path: Path, encoding: str) -> bool:
    lines = list(islice(filter(str.strip, read_lines(path, encoding)), 100))
    return 2 * sum(len(line.split()) > 1 for line in lines) > len(lines)
