"""Lists of phrases, and text whose multiwords are marked."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ..core.conllu import Sentence, Word, read_sentences
from ..core.documents import read_documents
from ..core.files import PathLike, list_files, read_lines, suffix_of
from ..core.rows import TABLE_SUFFIXES, read_rows
from ..core.texts import read_texts

_PHRASE_COLUMN = {"phrase": ("multiword", "term", "pattern", "name", "text")}
_COMMENT = re.compile(r"#( |$)")
_JOINED = re.compile(r"[^\W_]++(?:(?:\.?_|[-'\u2019]|(?<=\d)[.,](?=\d))[^\W_]++)*+")
_RELATIONS = ("fixed", "flat", "flat:name", "flat:foreign", "compound", "compound:nn")


class Marked(NamedTuple):
    """A text, and the start and end in it of each multiword."""

    text: str
    spans: list[tuple[int, int]]


def read_phrases(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """Read a phrase a line (``# `` starts a comment), or a table's ``phrase`` column."""
    if suffix_of(path) in TABLE_SUFFIXES:
        return [row.text("phrase") for row in read_rows(path, _PHRASE_COLUMN, encoding=encoding)]
    lines = map(str.strip, read_lines(path, encoding))
    return [line for line in lines if line and not _COMMENT.match(line)]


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
