"""Collections of documents: lines, paragraphs, files, the rows of a table, or CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..core.errors import NlpextError, warn_of
from ..core.paths import PathLike
from . import conllu
from .files import list_files, read_lines, suffix_of
from .rows import TABLE_SUFFIXES, TableRow, read_rows

UNITS = ("line", "paragraph", "file")
#: What a column of text may be called. Of several, the first listed counts.
TEXT_NAMES = (
    *("text", "sentence", "review", "content", "body", "document", "abstract", "comment"),
    *("comment_text", "message", "tweet", "utterance", "query", "description"),
    *("文本", "内容", "评论", "句子"),
)
_COLUMNS = {
    "text": TEXT_NAMES,
    "id": ("name", "title", "url"),
    "keywords": ("keyword", "keyphrase", "tag"),
}
_BETWEEN_KEYWORDS = re.compile("[;,|\n\uff1b\uff0c\u3001]")


class Document(NamedTuple):
    """A text, what it is called, and the keywords that were given to it."""

    id: str
    text: str
    keywords: tuple[str, ...] = ()


def read_documents(
    path: PathLike, encoding: str = "utf-8", unit: str | None = None
) -> Iterator[Document]:
    """Yield the documents that are not blank.

    In plain text, `unit` says what one is: by default a line, or a file if there are several.
    In CoNLL-U it is what ``# newdoc`` marks, or else a sentence, which stands for a line.
    One with no name of its own is called by its line, and in a folder by its file too.
    """
    if unit not in (None, *UNITS):
        raise NlpextError(f"unit must be one of {', '.join(UNITS)}, got {unit!r}")
    # A .json file in a folder is more often a note on the corpus than a part of it.
    files = list_files(path, {".txt", ".md", ".conllu", *TABLE_SUFFIXES} - {".json"})
    for file in files:
        name = file.relative_to(path).as_posix() if Path(path).is_dir() else file.name
        prefix = f"{name}:" if len(files) > 1 else ""
        if suffix_of(file) in TABLE_SUFFIXES:
            yield from _table(file, encoding, prefix)
        elif suffix_of(file) == ".conllu":
            yield from _treebank(file, encoding, prefix, unit == "line")
        elif unit == "file" or (unit is None and len(files) > 1):
            if text := "\n".join(read_lines(file, encoding)).strip():
                yield Document(name, text)
        else:
            for line, text in _passages(file, encoding, unit == "paragraph"):
                yield Document(f"{prefix}{line}", text)


def _table(path: Path, encoding: str, prefix: str) -> Iterator[Document]:
    blank = []
    for row in read_rows(path, _COLUMNS, optional=("id", "keywords"), encoding=encoding):
        if not str(row.values.get("text") or "").strip():
            blank.append(row.error("no text"))
            continue
        name = f"{prefix}{row.line}" if row.values.get("id") is None else row.text("id")
        yield Document(name, row.text("text"), _keywords(row))
    warn_of("rows with no text, left out", blank)


def _treebank(path: Path, encoding: str, prefix: str, by_sentence: bool) -> Iterator[Document]:
    for sentences in conllu.read_documents(path, encoding):
        is_whole = sentences[0].starts("doc") and not by_sentence
        for group in [sentences] if is_whole else ([sentence] for sentence in sentences):
            pairs = (pair for own in group for pair in zip(own.words, own.spaces(), strict=True))
            text = "".join(word.form + " " * space for word, space in pairs)
            name = group[0].comments.get("newdoc id" if is_whole else "sent_id")
            yield Document(name or f"{prefix}{group[0].line}", text.strip())


def _passages(path: Path, encoding: str, by_paragraph: bool) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_lines(path, encoding)), 1)
    for has_text, group in groupby(lines, lambda line: bool(line[1])):
        if has_text and by_paragraph:
            numbers, texts = zip(*group, strict=True)
            yield numbers[0], "\n".join(texts)
        elif has_text:
            yield from group


def _keywords(row: TableRow) -> tuple[str, ...]:
    value = row.values.get("keywords") or []
    listed = value if isinstance(value, list) else _BETWEEN_KEYWORDS.split(str(value))
    return tuple(filter(None, (str(item).strip("[]'\" ") for item in listed)))
