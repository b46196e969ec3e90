"""Labelled texts from tables, JSON, fastText's lines, a DocBin, or a folder for each label.

A text is taken as it is written: nothing in it is markup.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import DataError, warn_of
from ..core.paths import PathLike
from ..core.unicode import without_surrogates
from ..formats.files import list_files, name_of, read_lines, read_text, suffix_of
from ..formats.rows import TABLE_SUFFIXES
from ..nlu.checks import text_key
from .columns import PLURAL_NAMES, Choice, read_sheet
from .data import Labelled

_NOTES = ("readme", "source", "license", "licence", "copying")
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)")
_BETWEEN_LABELS = re.compile("[|;,\uff1b\uff0c\u3001]")
_WHOLE = re.compile(r"-?[0-9]+(?=\.0+$)")


class _Row(NamedTuple):
    path: PathLike
    line: int | None
    text: str
    #: A list of labels, or a cell that may hold several.
    labels: list[str] | str
    #: Whether the column's name says that it holds several.
    is_plural: bool = False


def read_labelled(
    path: PathLike,
    encoding: str = "utf-8",
    *,
    text_column: Choice = None,
    label_column: Choice = None,
    multi_label: bool | None = None,
    known: Sequence[str] = (),
) -> Labelled:
    """Read a file or a folder. Labels that are nearly alike are one, spelled as in `known`.

    With no `multi_label`, the data is so if some text has more than one label.
    """
    rows = list(_rows(path, encoding, text_column, label_column))
    blank = [DataError("no text", row.path, row.line) for row in rows if not row.text]
    warn_of("rows with no text, left out", blank)
    if not (rows := [row for row in rows if row.text]):
        raise DataError("there is no labelled text", path)
    splits = _has_lists(rows) if multi_label is None else multi_label
    labels = [_labels(row.labels, splits) for row in rows]
    if multi_label is None:
        multi_label = any(len(own) > 1 for own in labels)
    for row, own in zip(rows, labels, strict=True):
        if len(own) != 1 and not multi_label:
            cause = f"the text has {len(own) or 'no'} labels: give it one, or set --multi-label"
            raise DataError(cause, row.path, row.line)
    texts = [row.text for row in rows]
    return Labelled(texts, _spelled_alike(rows, labels, known), multi_label, name_of(path))


def _rows(path: PathLike, encoding: str, texts: Choice, labels: Choice) -> Iterator[_Row]:
    folder, suffixes = Path(path), (".txt", ".spacy", *TABLE_SUFFIXES)
    files, by_folder = [folder], False
    if folder.is_dir():
        # In a label's folder every file is a text, whatever its ending.
        found = list_files(path, {*suffixes, *map(suffix_of, folder.glob("*/**/*"))})
        files = [file for file in found if file.parent != folder or _is_data(file, suffixes)]
        by_folder = all(
            file.parent != folder and suffix_of(file) not in suffixes[1:] for file in files
        ) and not all(_holds_labels(file, encoding) for file in files)
        files = [file for file in files if by_folder or _is_data(file, suffixes)]
    for file in files:
        if by_folder:
            yield _Row(file, None, read_text(file, encoding).strip(), [file.parent.name])
        elif suffix_of(file) == ".spacy":
            yield from _docs(file)
        elif _is_fasttext(file, encoding):
            for line, text in enumerate(read_lines(file, encoding), 1):
                if text.strip():
                    yield _Row(file, line, _FASTTEXT.sub("", text).strip(), _FASTTEXT.findall(text))
        else:
            yield from _table(file, encoding, texts, labels)


def _is_data(path: Path, suffixes: Sequence[str]) -> bool:
    return suffix_of(path) in suffixes and path.name.lower().split(".")[0] not in _NOTES


def _holds_labels(path: Path, encoding: str) -> bool:
    """Say whether a file's first lines have labels of their own, so that its folder is none."""
    lines = list(islice(filter(None, map(str.strip, read_lines(path, encoding))), 20))
    return _is_fasttext(path, encoding) or (len(lines) > 1 and all("\t" in one for one in lines))


def _is_fasttext(path: Path, encoding: str) -> bool:
    first = next(filter(str.strip, read_lines(path, encoding)), "")
    return suffix_of(path) not in TABLE_SUFFIXES and bool(_FASTTEXT.search(first))


def _docs(path: Path) -> Iterator[_Row]:
    from ..pipeline.docbin import read_docs

    for doc in read_docs(path):
        yield _Row(path, None, doc.text.strip(), [k for k, v in doc.cats.items() if v >= 0.5])


def _table(path: Path, encoding: str, texts: Choice, labels: Choice) -> Iterator[_Row]:
    sheet = read_sheet(path, encoding, texts, labels)
    is_plural = sheet.names[sheet.labels[0]].lower() in PLURAL_NAMES
    for line, cells in sheet.rows:
        try:
            text = "\n".join(filter(None, (_scalar(cells[i]) for i in sheet.texts)))
            value = cells[sheet.labels[0]]
            if len(sheet.labels) > 1:
                value = {sheet.names[i]: cells[i] for i in sheet.labels}
            if isinstance(value, dict):
                value = [name for name, mark in value.items() if _is_marked(mark)]
            own = list(map(_scalar, value)) if isinstance(value, list) else _scalar(value)
        except ValueError as error:
            raise DataError(str(error), path, line) from None
        yield _Row(path, line, text, own, is_plural)


def _scalar(value: Any) -> str:
    if isinstance(value, (list, dict)):
        raise ValueError(f"expected text or a number, got {value!r:.60}")
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)


def _is_marked(mark: Any) -> bool:
    written = _scalar(mark).lower()
    try:
        return written == "true" or (written not in ("", "false") and float(written) >= 0.5)
    except ValueError:
        raise ValueError(f"a label is marked by 1 or 0, not {written[:60]!r}") from None


def _has_lists(rows: Sequence[_Row]) -> bool:
    """Say whether cells list labels. ``Food, drink`` is one, if neither part is ever alone."""
    cells = {row.labels for row in rows if isinstance(row.labels, str)}
    return any(row.is_plural for row in rows) or any(
        cell.startswith(("['", '["')) or not cells.isdisjoint(set(_labels(cell, True)) - {cell})
        for cell in cells
    )


def _labels(value: list[str] | str, splits: bool) -> list[str]:
    if isinstance(value, str) and not splits:
        value = [value]
    elif isinstance(value, str):
        is_list = value.startswith("[") and value.endswith("]")
        parts = _BETWEEN_LABELS.split(value[1:-1] if is_list else value)
        value = [part.strip("'\" " if is_list else None) for part in parts]
    labels = map(without_surrogates, filter(None, value))
    # Data frames write whole numbers as 1.0.
    return [whole[0] if (whole := _WHOLE.match(label)) else label for label in labels]


def _spelled_alike(
    rows: Sequence[_Row], labels: list[list[str]], known: Sequence[str]
) -> list[tuple[str, ...]]:
    counts = Counter(label for own in labels for label in own)
    keys = {label: text_key(label).rstrip(".") for label in (*counts, *known)}
    usual = {keys[label]: label for label, _ in reversed(counts.most_common())}
    odd = {
        label: DataError(f"{label!r} as {usual[keys[label]]!r}", row.path, row.line)
        for row, own in zip(rows, labels, strict=True)
        for label in own
        if usual[keys[label]] != label
    }
    warn_of("labels that are spelled nearly alike, read as one", list(odd.values()))
    usual |= {keys[label]: label for label in known}
    exact = {label: usual[keys[label]] for label in counts} | {label: label for label in known}
    return [tuple(dict.fromkeys(exact[label] for label in own)) for own in labels]
