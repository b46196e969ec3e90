"""Splitting a document into passages that can be read alone.

A passage never crosses a heading. A list, table or code block stays with the paragraph that leads
into it, and a paragraph that goes on from the one before stays with that.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...formats.blocks import (
    HTML_SUFFIXES,
    MARKDOWN_SUFFIXES,
    Block,
    html_blocks,
    markdown_blocks,
    text_blocks,
)
from ...formats.files import naming, read_text, suffix_of
from ..entries import Entry

MARKUP_SUFFIXES = (*MARKDOWN_SUFFIXES, *HTML_SUFFIXES)
#: Stands between the headings of ``meta["section"]``.
SECTION_SEPARATOR = " > "

# In characters: the most that is joined, the most that is joined only for being small, and the
# length under which a paragraph beside a list or code is a caption or a remark on it.
_MAX_LENGTH, _MAX_SMALL_LENGTH, _MAX_CAPTION_LENGTH = 1200, 700, 80
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]?\s*$""")
_LEAD_IN = re.compile(r"(?:[:：]|\.\.\.|…)$")
_CONTINUATION = re.compile(
    r"(?:For (?:example|instance)|E\.g|Examples?|Or|And|But|However|Alternatively|Otherwise|Then"
    r"|This|These|That|Note|Default|See)\b|[a-z]+ |\.\.\.|例如|比如|或者|然后|但是"
)
_CONTENTS = re.compile(r"(?i)(?:table of )?contents|on this page|目录")


def read_passages(path: Path, name: str, encoding: str) -> list[Entry]:
    """Read a Markdown, HTML or text file. `name` is how its passages cite it."""
    text, suffix = read_text(path, encoding), suffix_of(path)
    if suffix in MARKUP_SUFFIXES or re.search(r"\n\s*\n", text.strip()) or _is_wrapped(text):
        parse = markdown_blocks if suffix in MARKDOWN_SUFFIXES else text_blocks
        with naming(path):
            blocks = html_blocks(text) if suffix in HTML_SUFFIXES else parse(text)
        found = [
            (headings, passage)
            for headings, section in _sections(blocks)
            for passage in _passages(section, has_heading=bool(headings))
        ]
    else:
        lines = enumerate(map(str.strip, text.split("\n")), 1)
        found = [([], [Block("paragraph", [line], number)]) for number, line in lines if line]
    entries = []
    taken: dict[int, int] = {}
    for headings, passage in found:
        line = passage[0].line
        meta: dict[str, object] = {"file": name, "line": line}
        if headings:
            meta |= {"heading": headings[-1], "section": SECTION_SEPARATOR.join(headings)}
        taken[line] = number = taken.get(line, 0) + 1  # a page may be all on one line
        identity = f"{name}:{line}" + f".{number}" * (number > 1)
        entries.append(Entry(None, "\n\n".join(block.text for block in passage), identity, meta))
    return entries


def _is_wrapped(text: str) -> bool:
    """Say whether a text ends with a sentence, though at most half its other lines do."""
    *others, last = (bool(_SENTENCE_END.search(line)) for line in text.strip().split("\n"))
    return last and 2 * sum(others) <= len(others)


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """Yield each run of blocks between headings, with the headings that it is under."""
    headings: list[Block] = []
    section: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            yield [heading.text for heading in headings], section
            # The heading of a page's contents is not over the lesser headings that follow it.
            above = (one for one in headings if not _CONTENTS.fullmatch(one.text))
            headings, section = [*(one for one in above if one.level < block.level), block], []
        else:
            section.append(block)
    yield [heading.text for heading in headings], section


def _passages(section: Sequence[Block], has_heading: bool) -> list[list[Block]]:
    passages: list[list[Block]] = []
    for unit in _units(section):
        if passages and _belong_together(passages[-1], unit, has_heading):
            passages[-1] += unit
        else:
            passages.append(unit)
    return passages


def _units(section: Sequence[Block]) -> Iterator[list[Block]]:
    """Yield each paragraph with what it leads into. A long list comes in parts, each led in."""
    unit: list[Block] = []
    for block in section:
        if unit and block.kind == "paragraph" and not _LEAD_IN.search(unit[-1].text):
            yield unit
            unit = []
        for number, part in enumerate(_parts(block)):
            if number:
                yield unit
                unit = [one for one in unit[-2:-1] if one.kind == "paragraph"]
            unit.append(part)
    if unit:
        yield unit


def _parts(block: Block) -> Iterator[Block]:
    """Cut a long list or table between its items. Each part of a table has its header."""
    header = block.items[: block.kind == "table"]
    max_length = _MAX_SMALL_LENGTH if header else _MAX_LENGTH  # rows stand alone, steps do not
    items: list[str] = []
    for item in block.items[len(header) :]:
        if items and sum(map(len, items)) + len(item) > max_length:
            yield block._replace(items=header + items)
            items = []
        items.append(item)
    yield block._replace(items=header + items)


def _belong_together(passage: list[Block], unit: list[Block], has_heading: bool) -> bool:
    lengths = [sum(len(block.text) for block in side) for side in (passage, unit)]
    is_prose = all(block.kind == "paragraph" for block in (*passage, *unit))
    if sum(lengths) > _MAX_LENGTH or (is_prose and not has_heading):
        return False
    last, first = passage[-1], next((one for one in unit if one.kind != "paragraph"), None)
    if first and (first.kind, first.line) == (last.kind, last.line):  # parts of one list or table
        return False
    if _CONTINUATION.match(unit[0].text):
        return True
    is_caption = min(len(unit[0].text), lengths[0]) <= _MAX_CAPTION_LENGTH
    return not is_prose and (is_caption or sum(lengths) <= _MAX_SMALL_LENGTH)
