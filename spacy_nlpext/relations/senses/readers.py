"""Sense files: CoarseWSD-20's folders, and the shared JSON Lines format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import list_files, name_of, read_json, read_lines, suffix_of
from ...formats.texts import JSON_LINES
from ..jsonl import read_jsonl_samples
from ..samples import Link, Mention, Sample


def word_of(text: str) -> str:
    """Return the word whose senses a span may have."""
    return " ".join(text.casefold().split())


def read_senses(path: PathLike, encoding: str = "utf-8", split: str = "train") -> Iterator[Sample]:
    """Yield samples whose spans are labelled with their word, and self links with their sense.

    In a folder of CoarseWSD's, the files named `split` are read.
    """
    files = list_files(path, (".txt", ".jsonl", ".ndjson"))
    if Path(path).is_dir():
        corpus = [file for file in files if file.name.lower().startswith(f"{split}.data.")]
        files = corpus or [file for file in files if suffix_of(file) in JSON_LINES]
    has_senses = False
    for file in files:
        read = _json_samples if suffix_of(file) in JSON_LINES else _coarse_samples
        for sample in read(file, encoding):
            has_senses = has_senses or bool(sample.links)
            words = [word_of(sample.text[start:end]) for start, end, _ in sample.spans]
            spans = [s._replace(label=w) for s, w in zip(sample.spans, words, strict=True)]
            yield replace(sample, spans=spans)
    if not has_senses:
        cause = f"found no word with a sense: expected {split}.data.txt files, or JSON Lines"
        raise DataError(cause, name_of(path))


def _json_samples(path: Path, encoding: str) -> Iterator[Sample]:
    for sample in read_jsonl_samples(path, encoding, ["sense"], ["senses", "spans"]):
        senses = [span.label for span in sample.spans]
        for link in sample.links:
            if link.head != link.child:
                raise sample.error("a sense belongs to one span, but a relation joins two")
            senses[link.head] = link.label or ""
        if not all(senses):
            raise sample.error(f'span {senses.index("")} has no "label" that names its sense')
        yield replace(sample, links=[Link(i, i, sense) for i, sense in enumerate(senses)])


def _coarse_samples(path: Path, encoding: str) -> Iterator[Sample]:
    split, is_data, _ = path.name.lower().partition(".data.")
    gold_path = _beside(path, f"{split}.gold.") if is_data else None
    if gold_path is None:
        cause = "expected JSON Lines, or a NAME.data.txt with its NAME.gold.txt beside it"
        raise DataError(cause, path)
    names = _sense_names(path, encoding)
    rows, golds = (
        [(n, line.strip()) for n, line in enumerate(read_lines(file, encoding), 1) if line.strip()]
        for file in (path, gold_path)
    )
    if len(rows) != len(golds):
        raise DataError(f"{len(golds)} senses for the {len(rows)} rows of {path.name}", gold_path)
    for (line, row), (gold_line, sense) in zip(rows, golds, strict=True):
        index, *words = row.split()
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(words)):
            cause = "expected the word's index (from 0), a tab, and a sentence that long"
            raise DataError(cause, path, line)
        if names is not None and sense not in names:
            raise DataError(f"the sense {sense[:40]!r} is not in classes_map", gold_path, gold_line)
        span = Mention(int(index), int(index) + 1)
        link = Link(0, 0, sense if names is None else str(names[sense]))
        yield Sample.from_words(words, [span], [link], None, [0], name_of(path), line)


def _sense_names(path: Path, encoding: str) -> dict[str, object] | None:
    if (file := _beside(path, "classes_map.")) is None:
        return None
    names = read_json(file, encoding)
    if not isinstance(names, dict):
        raise DataError("expected a JSON object from each sense's number to its name", file)
    return names


def _beside(path: Path, prefix: str) -> Path | None:
    files = sorted(path.parent.iterdir())
    return next((file for file in files if file.name.lower().startswith(prefix)), None)
