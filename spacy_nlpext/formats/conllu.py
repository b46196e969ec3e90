"""Reading CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import list_files, name_of, read_lines

SUFFIXES = (".conllu", ".conll")

_N_COLUMNS = 10
_HEAD = 6
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_BLANKS = {"_": None, "": None}


class Word(NamedTuple):
    """A syntactic word or an empty node. A column that is absent or ``_`` is None."""

    #: As written: ``"3"``, or ``"3.1"`` for an empty node.
    id: str
    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    #: The head's number, from 1; 0 for the root.
    head: int | None
    deprel: str | None
    deps: str | None
    misc: str | None
    #: The columns after the tenth, as written.
    extra: tuple[str, ...]
    line: int

    def note(self, key: str) -> str | None:
        """Return a value of the MISC column, such as that of ``Entity``."""
        for item in (self.misc or "").split("|"):
            name, _, value = item.partition("=")
            if name.strip().lower() == key.lower():
                return value.strip()
        return None


class Contraction(NamedTuple):
    """A multiword token: what is written for ``words[start:end]``."""

    start: int
    end: int
    token: Word


@dataclass
class Sentence:
    """A sentence whose words are numbered from 1 and whose heads, if any, form no cycle."""

    path: str
    #: The line of the first row.
    line: int
    #: The ``# key = value`` comments; ``newdoc`` and ``newpar`` may have no value.
    comments: dict[str, str | None]
    words: list[Word] = field(default_factory=list)
    contractions: list[Contraction] = field(default_factory=list)
    empty_nodes: list[Word] = field(default_factory=list)

    def starts(self, unit: str) -> bool:
        """Say whether a comment marks this as the first of a ``"doc"`` or a ``"par"``."""
        return f"new{unit}" in self.comments or f"new{unit} id" in self.comments

    def spaces(self) -> list[bool]:
        """Say of each word whether a space follows it. None does inside a multiword token."""
        spaces = [_has_space(word) for word in self.words]
        for start, end, token in self.contractions:
            spaces[start:end] = [False] * (end - start - 1) + [
                _has_space(token) and spaces[end - 1]
            ]
        return spaces

    def surface_tokens(self) -> list[str]:
        """Return the tokens as written, and ``" "`` for each space between two of them.

        A multiword token stands for its parts.
        """
        forms = [word.form for word in self.words]
        for start, end, token in self.contractions:
            forms[start:end] = [token.form] + [""] * (end - start - 1)
        spaces = [" " * space for space in self.spaces()[:-1]] + [""]
        return [token for pair in zip(forms, spaces, strict=True) for token in pair if token]

    def error(self, cause: str, word: Word | None = None) -> DataError:
        """Return an error that names this sentence's line, or one of its words'."""
        return DataError(cause, self.path, self.line if word is None else word.line)


def read_sentences(
    path: PathLike, encoding: str = "utf-8", *, trees: bool = True
) -> Iterator[Sentence]:
    """Yield the sentences of a file, or of a folder's files. Trailing columns may be left out.

    Without `trees`, heads are neither read nor checked, and the words may be numbered from 0.
    """
    for file in list_files(path, SUFFIXES):
        sentence = None
        for comments, rows in _blocks(file, encoding):
            sentence = Sentence(name_of(file), rows[0][0], comments)
            _add_rows(sentence, rows, trees)
            _check_heads(sentence)
            yield sentence
        if sentence is None:
            raise DataError("the file holds no CoNLL-U sentence", name_of(file))


def read_documents(path: PathLike, encoding: str = "utf-8") -> Iterator[list[Sentence]]:
    """Yield the sentences of each document. One starts with each file and each ``# newdoc``."""
    document: list[Sentence] = []
    for sentence in read_sentences(path, encoding):
        if document and (sentence.starts("doc") or sentence.path != document[0].path):
            yield document
            document = []
        document.append(sentence)
    yield document


def _blocks(
    path: PathLike, encoding: str
) -> Iterator[tuple[dict[str, str | None], list[tuple[int, str]]]]:
    """Yield each sentence's comments and numbered rows.

    A row numbered 1 starts a sentence even with no blank line before it.
    """
    comments: dict[str, str | None] = {}
    pending: dict[str, str | None] = {}
    rows: list[tuple[int, str]] = []
    last_id, after_blank = "", False
    for number, line in enumerate(read_lines(path, encoding), 1):
        # Files that were joined keep their byte-order marks.
        line = line.lstrip("\ufeff").strip()
        if line.startswith("#"):
            key, _, value = map(str.strip, line[1:].partition("="))
            if value or key in ("newdoc", "newpar"):
                pending[key] = value or None
        elif line:
            row_id = line.split(None, 1)[0]
            if rows and (after_blank or _starts_sentence(row_id, "" if pending else last_id)):
                yield comments, rows
                comments, rows = {}, []
            if pending:
                comments, pending = comments | pending, {}
            rows.append((number, line))
            last_id, after_blank = row_id, False
        else:
            after_blank = True
    if rows:
        yield comments, rows


def _starts_sentence(row_id: str, last_id: str) -> bool:
    if last_id in ("0", "1") or last_id.startswith(("0.", "1-")):
        return False
    return row_id in ("1", "0.1") or row_id.startswith("1-")


def _has_space(word: Word) -> bool:
    return word.misc is None or (word.note("SpaceAfter") or "").lower() != "no"


def _add_rows(sentence: Sentence, rows: list[tuple[int, str]], trees: bool) -> None:
    n_columns = None
    shift = int(not trees and rows[0][1].split()[0] == "0")
    for number, line in rows:
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        parts = _ID.fullmatch(cells[0])
        if parts is None or len(cells) < 2 or not cells[1]:
            cause = f"not CoNLL-U: expected an ID, a tab and a FORM, but found {line[:60]!r}"
            raise DataError(cause, sentence.path, number)
        if not trees and len(cells) > _HEAD:
            cells[_HEAD] = "_"
        word = _word(cells, sentence.path, number)
        first, mark, last = int(parts[1]) + shift, parts[2], parts[3]
        expected = len(sentence.words) + (mark != ".")
        if first != expected:
            raise sentence.error(f"expected word {expected}, but the ID is {word.id}", word)
        if mark == ".":
            sentence.empty_nodes.append(word)
        elif mark == "-":
            sentence.contractions.append(Contraction(first - 1, int(last) + shift, word))
        else:
            # An empty MISC is lost with the line's trailing tabs.
            found = min(len(cells), _N_COLUMNS - 1)
            if found != (n_columns := n_columns or found):
                cause = f"the row has {len(cells)} columns, unlike those above it"
                raise sentence.error(cause, word)
            sentence.words.append(word)
    if not sentence.words:
        raise sentence.error("the sentence has no words")
    covered_to = 0
    for start, end, token in sentence.contractions:
        if not covered_to <= start < end <= len(sentence.words):
            raise sentence.error(f"{token.id} is not a range of this sentence's words", token)
        covered_to = end


def _word(cells: list[str], path: str, line: int) -> Word:
    padded = cells[2:_N_COLUMNS] + [""] * (_N_COLUMNS - len(cells))
    lemma, upos, xpos, feats, head, deprel, deps, misc = (_BLANKS.get(c, c) for c in padded)
    if head is not None and not (head.isascii() and head.isdigit() and len(head) < 10):
        raise DataError(f"the HEAD must be a word's number or 0, not {head[:60]!r}", path, line)
    number = None if head is None else int(head)
    extra = tuple(cells[_N_COLUMNS:])
    return Word(
        cells[0], cells[1], lemma, upos, xpos, feats, number, deprel, deps, misc, extra, line
    )


def _check_heads(sentence: Sentence) -> None:
    words = sentence.words
    for word in words:
        if (word.head or 0) > len(words):
            cause = f"the HEAD is {word.head}, but the sentence has {len(words)} words"
            raise sentence.error(cause, word)
    reached_from = [0] * (len(words) + 1)
    for start in range(1, len(words) + 1):
        at = start
        while at and not reached_from[at]:
            reached_from[at] = start
            at = words[at - 1].head or 0
        if reached_from[at] == start:
            raise sentence.error(f"the heads form a cycle through word {at}", words[at - 1])
