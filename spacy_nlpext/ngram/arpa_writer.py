"""Writing ARPA files."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..core.atomic import atomic_file
from ..core.errors import NlpextError
from ..core.paths import PathLike
from ..core.progress import track
from ..core.strings import StringTable
from .arpa_lines import LINE_OVERHEAD, TOKENIZER_COMMENT, format_lines
from .trie import BACKOFF, PROB, Trie

_SEPARATORS = frozenset(b" \t\n\r")
_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".xz": partial(lzma.open, mode="wb"),
    ".bz2": partial(bz2.open, mode="wb"),
}


def write_arpa(path: PathLike, table: StringTable, trie: Trie, tokenizer: str) -> None:
    """Write a model, compressed if the path ends in .gz, .xz or .bz2.

    Unless it is ``whitespace``, the description of the `tokenizer` goes first, as a comment.
    """
    text, offsets = table.packed()
    if np.isin(text, list(_SEPARATORS)).any():
        word = next(word for word in table.byte_strings() if set(word) & _SEPARATORS)
        raise NlpextError(f"a word in an ARPA file cannot hold whitespace, as {word!r} does")
    lengths = np.diff(offsets)
    compress = _COMPRESSORS.get(Path(path).suffix.lower(), nullcontext)
    with atomic_file(path) as raw, compress(raw) as file:
        counts = "".join(f"ngram {n}={size}\n" for n, size in enumerate(trie.sizes, 1))
        if tokenizer != "whitespace":
            file.write(f"{TOKENIZER_COMMENT}{tokenizer}\n".encode())
        file.write(f"\\data\\\n{counts}".encode())
        for level in track(range(trie.order), "Writing the ARPA file", trie.order):
            file.write(f"\n\\{level + 1}-grams:\n".encode())
            for start, rows in trie.ngrams(level):
                stop = start + len(rows)
                probs = trie.get(level, PROB, start, stop)
                backoffs = trie.get(
                    level, BACKOFF, start, stop if level + 1 < trie.order else start
                )
                out = np.empty(lengths[rows].sum() + LINE_OVERHEAD * len(rows), np.uint8)
                file.write(out[: format_lines(rows, probs, backoffs, text, offsets, out)].data)
        file.write(b"\n\\end\\\n")
