"""The format of SemEval-2010 Task 8: a sentence with two tagged spans, then its label."""

import re
from collections.abc import Iterator

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import name_of, read_lines
from .samples import Link, Mention, Sample

_TAG = re.compile(r"<(/?e[12])>", re.IGNORECASE)
_NUMBERED = re.compile(r'\d+[\s,;]+"(.*)"|(?:\d+\t)?(.*)', re.DOTALL)
_LABEL = re.compile(r"([^()]+?)\s*(?:\(\s*(?:e1\s*,\s*e2|(e2)\s*,\s*e1)\s*\))?", re.IGNORECASE)


def read_semeval(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield the samples. One line above the first may be a title."""
    name = name_of(path)
    stripped = enumerate(map(str.strip, read_lines(path, encoding)), 1)
    lines = (line for line in stripped if line[1] and not line[1].lower().startswith("comment:"))
    title = None
    for index, (number, sentence) in enumerate(lines):
        if _TAG.search(sentence):
            title = None
            yield _sample(sentence, next(lines, (0, ""))[1], name, number)
        elif index:
            raise _untagged(name, number)
        else:
            title = number
    if title:
        raise _untagged(name, title)


def _untagged(path: str, line: int) -> DataError:
    cause = "expected a sentence with <e1>…</e1> and <e2>…</e2>, or JSON Lines in a .jsonl file"
    return DataError(cause, path, line)


def _sample(sentence: str, label_line: str, path: str, line: int) -> Sample:
    quoted, bare = _NUMBERED.fullmatch(sentence).groups()  # type: ignore[union-attr]
    parts = _TAG.split(quoted or bare)
    tags = [tag.lower() for tag in parts[1::2]]
    if sorted(tags) != ["/e1", "/e2", "e1", "e2"]:
        raise DataError("the sentence needs <e1>, </e1>, <e2> and </e2>, once each", path, line)
    text, places = parts[0], {}
    for tag, following in zip(tags, parts[2::2], strict=True):
        places[tag] = len(text)
        text += following
    found = None if _TAG.search(label_line) else _LABEL.fullmatch(label_line)
    if found is None:
        cause = "the sentence must be followed by its label, such as Cause-Effect(e2,e1) or Other"
        raise DataError(cause, path, line)
    head = int(bool(found[2]))
    link = Link(head, 1 - head, found[1])
    spans = [Mention(places[tag], places[f"/{tag}"]) for tag in ("e1", "e2")]
    return Sample(text, spans, [link], None, [0], path, line)
