"""Lists of phrases, and text whose multiwords are marked."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.conllu import Sentence, Word, read_sentences
from ...formats.documents import read_documents
from ...formats.files import list_files, read_json, read_lines, read_text, suffix_of
from ...formats.rows import TABLE_SUFFIXES, MissingColumnError, read_rows
from ...formats.texts import read_texts

_PHRASE_COLUMN = {"phrase": ("multiword", "term", "pattern", "name", "text")}
_COMMENT = re.compile(r"#( |$)")
_STRINGS, _IN_A_TABLE = re.compile(r'\s*\[\s*"'), re.compile('[,;\t"]')
_COUNT = re.compile(r"\t[-\d.]+$")
_JOINED = re.compile(r"[^\W_]++(?:(?:\.?_|[-'\u2019]|(?<=\d)[.,](?=\d))[^\W_]++)*+")
_RELATIONS = ("fixed", "flat", "flat:name", "flat:foreign", "compound", "compound:nn")


class Marked(NamedTuple):
    """A text, and the start and end in it of each multiword."""

    text: str
    spans: list[tuple[int, int]]


def read_phrases(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """Read a phrase a line (``# `` starts a comment), a JSON list, or a ``phrase`` column."""
    suffix = suffix_of(path)
    if suffix == ".json" and _STRINGS.match(read_text(path, encoding)):
        phrases = read_json(path, encoding)
        if not all(isinstance(one, str) for one in phrases):
            raise DataError("each item of the list must be a phrase", path)
        return phrases
    lines = [line for line in map(str.strip, read_lines(path, encoding)) if line]
    if suffix in TABLE_SUFFIXES:
        try:
            rows = read_rows(path, _PHRASE_COLUMN, encoding=encoding)
            return [row.text("phrase") for row in rows]
        except MissingColumnError:
            if any(map(_IN_A_TABLE.search, lines)):  # else it is one column with no header
                raise
    phrases = [_COUNT.sub("", line) for line in lines if not _COMMENT.match(line)]
    return [phrase if " " in phrase else phrase.replace("_", " ") for phrase in phrases]


def read_corpus(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of plain text, the texts of a table or the sentences of CoNLL-U."""
    return (document.text for document in read_documents(path, encoding, "line"))


def read_marked(path: PathLike, encoding: str = "utf-8") -> Iterator[Marked]:
    """Read text with ``Las_Vegas`` so joined, or the fixed, flat and compound words of CoNLL-U."""
    for file in list_files(path, (".txt", ".jsonl", ".ndjson", ".conllu")):
        if suffix_of(file) == ".conllu":
            yield from map(_from_tree, read_sentences(file, encoding))
            continue
        yield from map(_from_joints, filter(str.strip, read_texts(file, encoding)))


def _from_joints(line: str) -> Marked:
    spans = [match.span() for match in _JOINED.finditer(line) if "_" in match[0]]
    characters = list(line)
    for start, end in spans:
        characters[start:end] = line[start:end].replace("_", " ")
    return Marked("".join(characters), spans)


def _from_tree(sentence: Sentence) -> Marked:
    """A multiword is an unbroken run of words that are bound to each other."""
    words = sentence.words
    pieces = [word.form + " " * space for word, space in zip(words, sentence.spaces(), strict=True)]
    starts = [0, *accumulate(map(len, pieces))]
    members: dict[int, list[int]] = {}
    for i in range(len(words)):
        top = i
        while (head := words[top].head) and _is_bound(words[top], words[head - 1]):
            top = head - 1
        members.setdefault(top, []).append(i)
    runs = [own for own in members.values() if 1 < len(own) == own[-1] - own[0] + 1]
    spans = [(starts[run[0]], starts[run[-1]] + len(words[run[-1]].form)) for run in runs]
    return Marked("".join(pieces).rstrip(), sorted(spans))


def _is_bound(word: Word, head: Word) -> bool:
    """The adjective of a name (``New York``) is an ordinary modifier in a treebank."""
    in_name = word.deprel == "amod" and head.upos == "PROPN" and word.form.istitle()
    return in_name or word.deprel in _RELATIONS
