"""Predicates and their arguments, from Universal PropBank's CoNLL-U or from JSON Lines.

Either way a sample has three layers of links: from a predicate to each argument's head word, from
a predicate to each argument's phrase, and from each word's head to the word.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats import conllu
from ...formats.files import list_files, name_of, suffix_of
from ...formats.texts import JSON_LINES
from ..jsonl import read_jsonl_samples
from ..samples import ENDPOINT, Link, Mention, Sample
from .tree import ROOT, Tree, heads_for

#: The layers beside the main one, which holds the arcs to head words.
PHRASES, SYNTAX = "phrases", "syntax"
_BLANK = ("_", "", "-")
_WORD = re.compile(r"\S+")


def read_roles(
    path: PathLike, encoding: str = "utf-8", tokenizer: Callable[[str], Any] | None = None
) -> Iterator[Sample]:
    """Yield the samples of a file or a folder. JSON Lines gets its head words from `tokenizer`."""
    has_arguments = False
    for file in list_files(path, (*conllu.SUFFIXES, ".jsonl", ".ndjson")):
        if suffix_of(file) in JSON_LINES:
            samples: Iterator[Sample] = read_jsonl_samples(file, encoding)
        else:
            sentences = conllu.read_sentences(file, encoding)
            samples = (_propositions(s) for s in sentences if s.comments.get("propbank") != "no-up")
        for sample in samples:
            has_arguments |= any(link.label and link.layer != SYNTAX for link in sample.links)
            yield sample if tokenizer is None else _with_heads(sample, tokenizer)
    if not has_arguments:
        cause = "no predicate has an argument: expected CoNLL-U with roles from column 12 on, or "
        raise DataError(cause + 'JSON Lines with "relations"', name_of(path))


def _propositions(sentence: conllu.Sentence) -> Sample:
    """Read column 11, which marks the predicates, and the column that follows for each of them."""
    words = sentence.words
    predicates = [i for i, word in enumerate(words) if word.extra and word.extra[0] not in _BLANK]
    forms = [word.form for word in words]
    labels = [word.deprel or "dep" for word in words]
    tree = Tree(forms, [(word.head or 0) - 1 for word in words], labels)
    for word in words:
        cells = word.extra[1:]
        if len(cells) < len(predicates) or any(c not in _BLANK for c in cells[len(predicates) :]):
            cause = f"the sentence has {len(predicates)} predicates, but {len(cells)} role columns"
            raise sentence.error(cause, word)

    spans = [Mention(i, i + 1, "" if i in predicates else ENDPOINT) for i in range(len(words))]
    links = _syntax(tree.heads, labels, 0)
    for column, predicate in enumerate(predicates, 1):
        cells = tuple(word.extra[column] for word in words)
        roles = {i: cell for i, cell in enumerate(cells) if cell not in (*_BLANK, "V")}
        for head, role in roles.items():
            links += [Link(predicate, head, role), Link(predicate, len(spans), role, PHRASES)]
            spans.append(Mention(*tree.phrase(head, predicate, roles), ENDPOINT))
    return Sample.from_words(
        forms, spans, links, sentence.spaces(), [0], sentence.path, sentence.line
    )


def _with_heads(sample: Sample, tokenizer: Callable[[str], Any]) -> Sample:
    """Give a sample whose links end in phrases the other two layers."""
    if any(link.layer == SYNTAX for link in sample.links):
        return sample
    tokens = sample.words or [(t.idx, t.idx + len(t)) for t in tokenizer(sample.text)]
    cuts = sorted({edge for span in (*tokens, *sample.spans) for edge in span[:2]})
    words = [
        match.span()
        for start, end in pairwise(cuts)
        for match in _WORD.finditer(sample.text, start, end)
    ]
    starts, ends = [start for start, _ in words], [end for _, end in words]
    bounds = [
        (bisect_left(starts, start), bisect_right(ends, end)) for start, end, _ in sample.spans
    ]
    links = [link for link in sample.links if link.label is not None]
    arguments = {link.child for link in links} - {link.head for link in links}
    predicates = {bounds[i][0] for i in range(len(bounds)) if i not in arguments}
    chosen, heads = heads_for((bounds[link.child] for link in links), predicates, len(words))

    first = len(sample.spans)
    spans = [
        s._replace(label=ENDPOINT if i in arguments else "") for i, s in enumerate(sample.spans)
    ]
    layers = [
        *(link._replace(child=first + chosen[bounds[link.child]]) for link in links),
        *(link._replace(layer=PHRASES) for link in links),
        *_syntax(heads, ["dep"] * len(heads), first),
    ]
    spans += [Mention(start, end, ENDPOINT) for start, end in words]
    return replace(sample, spans=spans, links=layers, words=words)


def _syntax(heads: Sequence[int], labels: Sequence[str], first: int) -> list[Link]:
    """Link each word from its head, or from itself. The words are the spans from `first` on."""
    return [
        Link(first + (word if head == ROOT else head), first + word, label, SYNTAX)
        for word, (head, label) in enumerate(zip(heads, labels, strict=True))
    ]
