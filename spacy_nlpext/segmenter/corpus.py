"""Segmented text: words between spaces, CoNLL-U, or spaCy's ``.spacy`` files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from ..core.arrays import code_points
from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats import conllu
from ..formats.files import list_files, name_of, read_lines, suffix_of
from .characters import DIGIT, EXTEND, LETTER, Characters

_TAGGED = re.compile(r"\[?(.+)/[A-Za-z][A-Za-z0-9]*(\][A-Za-z]*)?")
_CONLLU_ROW = re.compile(r"1(-\d+)?(\t[^\t]+){9}")
_MAX_SAMPLED_LINES = 50
# Words of running text average under 3 characters in Chinese and under 8 in any language.
_MAX_MEAN_WORD_LENGTH = 12
# With more spaces than this between its words, a CoNLL-U file does not record the real ones.
_MAX_SPACES = 0.5


def read_sentences(path: PathLike, encoding: str = "utf-8") -> list[list[str]]:
    """Return the sentences of a file or folder, each as words that join to its text."""
    sentences = []
    for file in list_files(path, [".txt", ".utf8", ".seg", ".spacy", *conllu.SUFFIXES]):
        found = _read_file(file, encoding)
        n_words = sum(map(len, found))
        if not n_words:
            raise DataError("the file holds no words", name_of(file))
        n_characters = sum(map(len, chain.from_iterable(found)))
        if n_words == len(found) or n_characters > _MAX_MEAN_WORD_LENGTH * n_words:
            cause = "the text is not segmented: put a sentence a line, with spaces between words"
            raise DataError(cause, name_of(file))
        sentences += found
    return sentences


def _read_file(path: Path, encoding: str) -> list[list[str]]:
    if suffix_of(path) == ".spacy":
        return _respaced(list(_read_docs(path)))
    lines = (line.strip() for line in read_lines(path, encoding))
    head = list(islice(filter(None, lines), _MAX_SAMPLED_LINES))
    if suffix_of(path) in conllu.SUFFIXES or any(map(_CONLLU_ROW.fullmatch, head)):
        treebank = conllu.read_sentences(path, encoding, trees=False)
        return _respaced([sentence.surface_tokens() for sentence in treebank])
    sentences = [line.split() for line in chain(head, lines) if line]
    sample = list(chain.from_iterable(sentences[:_MAX_SAMPLED_LINES]))
    if sum(bool(_TAGGED.fullmatch(word)) for word in sample) > 0.9 * len(sample):
        sentences = [list(map(_untagged, words)) for words in sentences]
    return with_needed_spaces(sentences)


def _untagged(token: str) -> str:
    match = _TAGGED.fullmatch(token)
    return match[1] if match else token


def _read_docs(path: Path) -> Iterator[list[str]]:
    from ..pipeline.docbin import read_docs

    for doc in filter(len, read_docs(path)):
        words = [word for token in doc for word in (token.text, token.whitespace_) if word]
        yield words[:-1] if words[-1] == " " else words


def _respaced(sentences: list[list[str]]) -> list[list[str]]:
    """Drop the spaces of a file that has them after most words: they would give the answer."""
    n_spaces = sum(words.count(" ") for words in sentences)
    n_gaps = sum(len(words) - 1 for words in sentences) - n_spaces
    if n_spaces <= _MAX_SPACES * n_gaps:
        return sentences
    return with_needed_spaces([[word for word in words if word != " "] for words in sentences])


def with_needed_spaces(sentences: list[list[str]]) -> list[list[str]]:
    """Put a space between two Latin words in a row, which no Chinese text runs together."""
    characters = Characters.standard()
    sample = "".join(chain.from_iterable(sentences[:: len(sentences) // 1000 + 1]))
    if characters.is_mostly([LETTER], code_points(sample)):
        return sentences
    kinds = characters.kinds.tobytes()

    def spaced(words: list[str]) -> Iterable[str]:
        yield words[0]
        for before, word in pairwise(words):
            first = kinds[ord(word[0])]
            if first in (LETTER, DIGIT):
                last = kinds[ord(before[-1])]
                if last in (LETTER, EXTEND) or (first, last) == (LETTER, DIGIT):
                    yield " "
            yield word

    return [list(spaced(words)) for words in sentences if words]
