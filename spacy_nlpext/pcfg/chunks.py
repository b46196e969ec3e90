"""``doc.noun_chunks`` from the trees, for a Doc whose dependencies cannot give them.

A chunk is a base noun phrase, as in spaCy: it holds its possessor and what else comes before the
noun, it holds nothing that follows the noun, and each conjunct is a chunk of its own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from spacy.tokens import Doc, Span

from .extensions import RESULTS, sentence_trees
from .tree import Tree

Chunks: TypeAlias = Iterator[tuple[int, int, int]]

_NOUN_PHRASES = ("NP", "WHNP")
_HEADS = frozenset({"NN", "NNS", "NNP", "NNPS", "NML", "NX", "PRP", "WP", "NR", "NT", "PN"})
_HEADS |= {"NOUN", "PROPN", "PRON"}
#: These head a noun phrase only when they are all of it.
_ALONE = frozenset({"DT", "WDT"})
_SEPARATORS = frozenset({"CC", "CONJP", ",", "CCONJ"})
_CHINESE_SEPARATORS = frozenset("、，")
#: spaCy's English iterator reads another scheme, and would miss most objects among these labels.
_UNIVERSAL_RELATIONS = frozenset({"obj", "obl", "cop", "nmod:poss", "nsubj:pass"})


@dataclass(frozen=True)
class NounChunks:
    """A Vocab's ``get_noun_chunks``. The language's own iterator keeps the Docs it can read."""

    original: Callable[[Doc | Span], Chunks] | None

    def __call__(self, owner: Doc | Span) -> Chunks:
        doc = owner.doc
        if self.original is not None and (
            _has_readable_dependencies(doc) or not RESULTS.is_on(doc)
        ):
            yield from self.original(owner)
            return
        label = doc.vocab.strings.add("NP")
        first, last = (owner.start, owner.end) if isinstance(owner, Span) else (0, len(doc))
        for tree, places in sentence_trees(doc):
            for start, end in base_noun_phrases(tree):
                if first <= places[start] and places[end - 1] < last:
                    yield places[start], places[end - 1] + 1, label


def base_noun_phrases(tree: Tree) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each chunk, in order."""
    spans = tree.spans()
    bounds = {id(node): (start, end) for node, start, end in spans}
    chunks: list[tuple[int, int]] = []
    for node, _, _ in spans:
        if node.label in _NOUN_PHRASES:
            for first, last in _base_runs(node):
                chunks.append((bounds[id(first)][0], bounds[id(last)][1]))
    covered = 0
    for start, end in sorted(chunks, key=lambda chunk: (chunk[0], -chunk[1])):
        if start >= covered:
            covered = end
            yield start, end


def _base_runs(phrase: Tree) -> Iterator[tuple[Tree, Tree]]:
    """Yield the first and last child of each chunk among a noun phrase's own children."""
    first = head = None
    for child in phrase.children:
        if isinstance(child, str):
            continue
        is_separator = child.label in _SEPARATORS or child.children[0] in _CHINESE_SEPARATORS
        is_phrase = child.label in _NOUN_PHRASES and not _is_possessor(child)
        if is_phrase or (is_separator and (head or not first)):
            if first and head:
                yield first, head
            first = head = None
        else:
            first = first or child
            if child.label in _HEADS or (child.label in _ALONE and len(phrase.children) == 1):
                head = child
    if first and head:
        yield first, head


def _is_possessor(phrase: Tree) -> bool:
    return getattr(phrase.children[-1], "label", None) == "POS"


def _has_readable_dependencies(doc: Doc) -> bool:
    if not doc.has_annotation("DEP"):
        return False
    return doc.lang_ != "en" or _UNIVERSAL_RELATIONS.isdisjoint(token.dep_ for token in doc)
