"""Dependency graphs from CoNLL-U's DEPS column, or from JSON Lines."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats import conllu
from ...formats.files import list_files, name_of, suffix_of
from ...formats.texts import JSON_LINES
from ..jsonl import read_jsonl_samples
from ..samples import ENDPOINT, Link, Mention, Sample

_ARC = re.compile(r"\s*([0-9]+(?:\.[0-9]+)?)\s*:\s*(\S.*?)\s*")
_ROOT = "0"


def read_graphs(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield a sample for each sentence or line. A root is an arc from a word to itself."""
    has_arcs = False
    for file in list_files(path, (*conllu.SUFFIXES, ".jsonl", ".ndjson")):
        is_json = suffix_of(file) in JSON_LINES
        for sample in (_read_jsonl if is_json else _read_conllu)(file, encoding):
            has_arcs = has_arcs or bool(sample.links)
            yield sample
    if not has_arcs:
        raise DataError("the file holds no dependencies", name_of(path))


def _read_jsonl(path: PathLike, encoding: str) -> Iterator[Sample]:
    for sample in read_jsonl_samples(path, encoding):
        yield replace(sample, spans=[span._replace(label=ENDPOINT) for span in sample.spans])


def _read_conllu(path: PathLike, encoding: str) -> Iterator[Sample]:
    for sentence in conllu.read_sentences(path, encoding):
        words = [word.form for word in sentence.words]
        spans = [Mention(i, i + 1, ENDPOINT) for i in range(len(words))]
        links = list(_links(sentence))
        yield Sample.from_words(
            words, spans, links, sentence.spaces(), [0], sentence.path, sentence.line
        )


def _links(sentence: conllu.Sentence) -> Iterator[Link]:
    """Yield the arcs between words. A path through empty nodes is one arc, labelled ``a>b``.

    That is how the IWPT 2020 and 2021 shared tasks scored them.
    """
    nodes = [*sentence.words, *sentence.empty_nodes]
    rows = {word.id: row for row, word in enumerate(sentence.words)}
    known = {_ROOT, *(node.id for node in nodes)}
    is_enhanced = any(node.deps for node in nodes)
    arcs = {
        node.id: _enhanced(sentence, node, known) if is_enhanced else _basic(node) for node in nodes
    }
    for child, word in enumerate(sentence.words):
        paths, passed = list(arcs[word.id]), set()
        for head, label in paths:  # grows as it goes
            if head == _ROOT or head in rows:
                yield Link(rows.get(head, child), child, label)
            elif head not in passed:
                passed.add(head)
                paths += [(above, f"{first}>{label}") for above, first in arcs[head]]


def _basic(word: conllu.Word) -> list[tuple[str, str]]:
    return [] if word.head is None else [(str(word.head), word.deprel or "dep")]


def _enhanced(
    sentence: conllu.Sentence, node: conllu.Word, known: set[str]
) -> list[tuple[str, str]]:
    arcs = []
    for item in node.deps.split("|") if node.deps else ():
        if (found := _ARC.fullmatch(item)) is None:
            cause = f"DEPS must read head:label|head:label, not {node.deps!r:.60}"
            raise sentence.error(cause, node)
        if found[1] not in known:
            raise sentence.error(f"DEPS names the head {found[1]}, which is not there", node)
        arcs.append((found[1], found[2]))
    return arcs
