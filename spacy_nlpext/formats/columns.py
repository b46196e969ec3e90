"""Files with a token and its tag on each line: CoNLL-2003, WNUT, Universal NER, xSID and others."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ..core.errors import DataError
from ..core.paths import PathLike
from .bio import TAG, are_characters, are_tags, spans_from_tags
from .files import name_of, naming, read_lines, suffix_of, without_fence
from .spans import Record, make_span
from .tables import Header, find_header, fit_cells, guess_header, plain_name, split_cells

_TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "char", "character", "text")
_TAG_NAMES = (
    *("ner", "ner_tag", "ner_tags", "entity", "bio", "iob", "slot"),
    *("tag", "tags", "label", "labels"),
)
_COMMENT = re.compile(r"#\s*(\w[\w-]*)\s*[=:]\s*(.*)")
#: The phrase types of CoNLL-2000's chunks, and those of CoNLL-2003's German.
_CHUNK = re.compile(r"[BIESLU]-(?:[NVP][PC]|AD[JV]P|SBAR|PRT|CONJP|INTJ|LST|UCP)")


class _Line(NamedTuple):
    number: int
    text: str
    fields: list[str]


class _Sentence(NamedTuple):
    #: The ``# name = value`` comments above the tokens, by lower-case name.
    notes: dict[str, str]
    lines: list[_Line]


def read_columns(
    path: PathLike, encoding: str = "utf-8", *, intents: bool = False
) -> Iterator[Record]:
    """Yield each sentence, with its comments as fields.

    A header row may name the columns; otherwise their content does. With `intents`, a sentence's
    ``intent`` may also stand alone on its last line, or in the third of four numbered columns.
    """
    name, lines = name_of(path), without_fence(list(read_lines(path, encoding)))
    with naming(path):
        if header := find_header(path, [_TOKEN_NAMES, _TAG_NAMES], encoding):
            sentences = _named_sentences(lines, header, path)
        else:
            separator = guess_header(lines).separator if suffix_of(path) == ".csv" else None
            sentences = _unnamed_sentences(list(_blocks(lines, separator)), intents)
    pairs = [line.fields for sentence in sentences for line in sentence.lines]
    by_character = are_characters([token for token, _ in pairs])
    template = _tag_template([tag for _, tag in pairs])
    for notes, own in sentences:
        tags = []
        for line in own:
            token, tag = line.fields
            tags.append(tag if tag in ("O", "") else template.format(tag))
            if not token or not TAG.fullmatch(tags[-1]):
                raise _malformed(line, name)
        tokens = [line.fields[0] for line in own]
        text, spans = spans_from_tags(tokens, tags, notes.get("text"), by_character)
        found = [make_span(text, *span) for span in spans]
        yield Record(text, found, notes, "tags", None, name, own[0].number)


def _malformed(line: _Line, path: str | None = None) -> DataError:
    cause = f"expected a token and its tag (O, B-name or I-name), got {line.text!r:.200}"
    return DataError(cause, path, line.number)


def _tag_template(tags: list[str]) -> str:
    """Return what completes the tags of a file that has only positions, or only labels."""
    marked = set(tags) - {"O", ""}
    if "B" in marked and marked <= set("BIESLUM"):
        return "{}-ENTITY"
    # In Stanford's files, a run of one label is one entity.
    whole = [match for tag in marked if (match := TAG.fullmatch(tag))]
    is_bare = 2 * len(whole) < len(marked) and not any(m.start("at") == 0 for m in whole)
    return "I-{}" if "O" in tags and is_bare else "{}"


def _split(text: str, separator: str | None) -> list[str]:
    """Split a line at the separator, or else its tabs, or else its spaces. A space is a token."""
    if separator is not None:
        cells = split_cells(text, separator)
    else:
        cells = list(filter(None, text.rstrip().split("\t" if "\t" in text.strip() else None)))
    return [cell.strip() or cell for cell in cells] if any(map(str.strip, cells)) else []


def _blocks(lines: list[str], separator: str | None) -> Iterator[_Sentence]:
    split = partial(_split, separator=separator)
    numbered = (_Line(number, text, split(text)) for number, text in enumerate(lines, 1))
    for is_filled, group in groupby(numbered, lambda line: bool(line.fields)):
        block = _Sentence({}, [])
        for line in group if is_filled else ():
            if block.lines or not _is_comment(line.text.strip(), line.fields):
                if line.fields[0] != "-DOCSTART-":
                    block.lines.append(line)
            elif comment := _COMMENT.fullmatch(line.text.strip()):
                block.notes[comment[1].lower()] = comment[2]
        if block.lines:
            yield block


def _is_comment(text: str, fields: list[str]) -> bool:
    """Tell a comment from a token that starts with ``#``."""
    if not text.startswith("#"):
        return False
    if "\t" in text and not text.startswith("# "):
        return bool(_COMMENT.fullmatch(text)) and not any(map(are_tags, fields[1:]))
    return bool(_COMMENT.fullmatch(text)) or not are_tags(fields[-1])


def _unnamed_sentences(blocks: list[_Sentence], intents: bool) -> list[_Sentence]:
    """Reduce each line to its token and tag, which the content of the columns identifies."""
    for notes, lines in blocks if intents else ():
        last, *others = lines[-1].fields
        if "intent" not in notes and len(lines) > 1 and not others and not are_tags(last):
            notes["intent"] = lines.pop().fields[0]
    every = [line for block in blocks for line in block.lines]
    whole = [line for line in every if len(line.fields) > 1 and not line.text[0].isspace()]
    whole = whole or [line for line in every if len(line.fields) > 1]
    widths = Counter(len(line.fields) for line in whole) or Counter([2])
    # Between spaces, a name of several words makes a line longer than the others.
    width = min(widths) if all(map(_is_spaced, whole)) else max(widths, key=widths.__getitem__)
    regular = [line for line in whole if len(line.fields) == width]
    token, tag = _find_columns([line.fields for line in regular], width)
    if spaced := _ambiguous_line(whole, regular, token, tag):
        cause = (
            f"cannot tell which words of {spaced.text!r:.200} are the token: put tabs between "
            "the columns, and give every line the same number of them"
        )
        raise DataError(cause, None, spaced.number)
    for notes, lines in blocks:
        thirds = {line.fields[2] for line in lines if len(line.fields) == 4}
        if intents and (token, tag, len(thirds)) == (1, 3, 1):
            notes.setdefault("intent", min(thirds))
        lines[:] = [line._replace(fields=_pair(line, width, token, tag)) for line in lines]
    return blocks


def _find_columns(rows: list[list[str]], width: int) -> tuple[int, int]:
    """Return where the token and the tag are. A column of syntactic chunks is a last resort.

    After a column of numbers, the first column of tags counts: later ones hold nested entities.
    Otherwise the last does.
    """
    token = int(width > 2 and 2 * sum(row[0].isdigit() for row in rows) > len(rows))
    tagged, named = [], []
    for column in range(token + 1, width):
        tags = [row[column] for row in rows if TAG.fullmatch(row[column])]
        if 2 * len(tags) > len(rows):
            tagged.append(column)
            if 2 * sum(map(bool, map(_CHUNK.fullmatch, tags))) <= len(tags) - tags.count("O"):
                named.append(column)
    return token, (named or tagged or [width - 1])[0 if token else -1]


def _is_spaced(line: _Line) -> bool:
    return "\t" not in line.text.strip() and line.fields == line.text.split()


def _ambiguous_line(whole: list[_Line], regular: list[_Line], token: int, tag: int) -> _Line | None:
    """Find a line whose spaces may part either columns or the words of a name."""
    spaced = [line for line in whole if _is_spaced(line)]
    if 2 * len(regular) < len(spaced):
        return regular[0]
    if tag > token + 1 and all(line.fields[tag].startswith("B-") for line in regular):
        return next((line for line in spaced if not line.fields[token + 1].isupper()), None)
    return None


def _pair(line: _Line, width: int, token: int, tag: int) -> list[str]:
    fields, extra = line.fields, len(line.fields) - width
    if extra == -1 and line.text[0].isspace() and not token:
        return [line.text[0].replace("\t", " "), fields[tag - 1]]
    if extra == -1 and token and line.text.split("\t")[1:2] == [""]:
        return [" ", fields[tag - 1]]
    if extra < 0:
        raise _malformed(line)
    if extra and _is_spaced(line):
        words = fields[token : token + extra + 1]
        if any(len(word) > 1 and TAG.fullmatch(word) and word.isupper() for word in words[1:]):
            raise _malformed(line)
        return [" ".join(words), fields[tag + extra]]
    return [fields[token], fields[tag if token or not fields[-1] else tag + extra]]


def _named_sentences(lines: list[str], header: Header, path: PathLike) -> list[_Sentence]:
    """Read the rows under a header. A blank row or a new sentence ID starts a sentence."""
    names = header.names
    wanted = [
        next(names.index(name) for name in choices if name in names)
        for choices in (_TOKEN_NAMES, _TAG_NAMES)
    ]
    ids = [i for i, name in enumerate(names) if name.startswith(("sent", "doc"))]
    sentences, last_ids = [_Sentence({}, [])], [""] * len(ids)
    for number, text in enumerate(lines[header.line :], header.line + 1):
        cells = fit_cells(_split(text, header.separator), header, path, number)
        own_ids = [cells[i].strip() or last for i, last in zip(ids, last_ids, strict=True)]
        if not any(cells) or own_ids != last_ids:
            sentences.append(_Sentence({}, []))
        if any(cells) and list(map(plain_name, cells)) != names:
            sentences[-1].lines.append(_Line(number, text, [cells[i] for i in wanted]))
        last_ids = own_ids
    return [sentence for sentence in sentences if sentence.lines]
