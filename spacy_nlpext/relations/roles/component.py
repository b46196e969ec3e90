"""The ``nlpext_roles`` pipe."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from thinc.api import Model

from ...pipeline.results import Owner, ResultKind
from ..candidates import bounds_of, span_token_pairs, token_pairs
from ..component import RelationLabeller
from ..layer import Instance, Layer
from ..results import GOLD, Arcs, arcs_of, as_json, two_columns
from ..samples import MAIN
from ..scoring import micro, tally
from .corpus import PHRASES, SYNTAX
from .edges import EDGES, MIN_EDGE_SCORE, EdgeChooser, edge_arcs
from .tree import ROOT, Tree

_MAX_PREDICATE_WIDTH = 4
_CORE_ROLES = frozenset(f"ARG{number}" for number in range(6))


class Frame(NamedTuple):
    """A predicate and its arguments, in order, each labelled with its role."""

    predicate: Span
    arguments: list[Span]


def _frames(data: dict[str, Any], owner: Owner) -> list[Frame]:
    """Return the frames whose predicate starts in a Doc, a Span or a Token."""
    doc, predicates, arcs = owner.doc, data["predicates"], Arcs(*data["layers"][PHRASES])
    span = doc[owner.i : owner.i + 1] if isinstance(owner, Token) else owner[:]
    frames = []
    for row in range(*np.searchsorted(predicates[:, 0], [span.start, span.end])):
        rows = slice(*np.searchsorted(arcs.pairs[:, 0], [row, row + 1]))
        phrases = zip(arcs.spans[arcs.pairs[rows, 1]].tolist(), arcs.labels[rows], strict=True)
        arguments = [Span(doc, start, end, role or "") for (start, end), role in phrases]
        frames.append(Frame(Span(doc, *predicates[row]), arguments))
    return frames


_GETTERS = {"roles": _frames}
RESULTS = ResultKind("roles", _GETTERS, _GETTERS, _GETTERS)


def tree_of(doc: Doc, syntax: Arcs) -> Tree:
    """Return the tree that the `SYNTAX` layer's arcs make of a Doc."""
    heads, labels = [ROOT] * len(doc), ["dep"] * len(doc)
    for (head, word), label in zip(
        syntax.spans[syntax.pairs, 0].tolist(), syntax.labels, strict=True
    ):
        heads[word], labels[word] = ROOT if head == word else head, label or "dep"
    tree = Tree([token.text for token in doc], heads, labels)
    # Each word picks its head alone. A cycle's branch becomes a sibling of the word before.
    for word in tree.cut:
        if not doc[first := min(tree.below([word]))].is_sent_start:
            heads[word] = first - 1 if heads[first - 1] == ROOT else heads[first - 1]
    return Tree(tree.words, heads, labels) if tree.cut else tree


def roles_of(arcs: Arcs) -> dict[int, dict[int, str]]:
    """Map each predicate's first token to the head words of its arguments, and those to roles."""
    roles: dict[int, dict[int, str]] = {}
    for (predicate, head), role in zip(
        arcs.spans[arcs.pairs, 0].tolist(), arcs.labels, strict=True
    ):
        roles.setdefault(predicate, {})[head] = role or ""
    return roles


def with_unique_core_roles(arcs: Arcs) -> Arcs:
    """Keep the likeliest of a predicate's arguments with one numbered role, as PropBank asks."""
    best: dict[Any, int] = {}
    predicates = arcs.pairs[:, 0].tolist()
    for row in np.argsort(arcs.scores, kind="stable").tolist():
        role = arcs.labels[row]
        best[(predicates[row], role) if role in _CORE_ROLES else row] = row
    rows = sorted(best.values())
    labels = [arcs.labels[row] for row in rows]
    return arcs._replace(pairs=arcs.pairs[rows], labels=labels, scores=arcs.scores[rows])


class RoleLabeller(RelationLabeller):
    """Finds predicates, the head word and role of each argument, and the argument's phrase.

    With `own_parser`, the pipe also learns a dependency tree, and cuts phrases from that. Without,
    it learns each argument's first and last word, and weighs those against the Doc's parse.

    Example:
        >>> import spacy
        >>> doc = spacy.load("en_nlpext_sm")("The council closed the bridge.")
        >>> [(span.text, span.label_) for span in doc._.roles[0].arguments]
        [('The council', 'ARG0'), ('the bridge', 'ARG1')]
    """

    results = RESULTS

    def __init__(
        self, nlp: Language, name: str, model: Model, own_parser: bool = True, **settings: Any
    ) -> None:
        settings |= {"task": "roles", "max_span_width": _MAX_PREDICATE_WIDTH}
        super().__init__(nlp, name, model, span_token_pairs, **settings)
        if own_parser:
            self.layers[SYNTAX] = Layer(token_pairs, "best", threshold=0)
        else:
            self.layers |= dict.fromkeys(EDGES, Layer(span_token_pairs, threshold=MIN_EDGE_SCORE))

    def gold(self, layer: str, instance: Instance) -> Arcs:
        """Return a layer's gold arcs. Those to first and last words come from the phrases."""
        if layer in EDGES:
            return edge_arcs(arcs_of(instance.doc, GOLD, PHRASES), layer)
        return super().gold(layer, instance)

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        """Widen each argument to its phrase, and keep the frames on the Doc."""
        predicates = np.unique(bounds_of(list(self.group(doc))), axis=0)
        cutter: Tree | EdgeChooser
        if SYNTAX in layers:
            cutter = tree_of(doc, layers[SYNTAX])
        else:
            cutter = EdgeChooser(doc, *(layers.pop(name) for name in EDGES))
            layers[MAIN] = with_unique_core_roles(layers[MAIN])
        phrases = _phrases(predicates, layers[MAIN], cutter)
        stored = {name: tuple(arcs) for name, arcs in (layers | {PHRASES: phrases}).items()}
        RESULTS.store(doc, self.name, {"layers": stored, "predicates": predicates})

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the scores of the arguments' head words, and the F-score of their phrases."""
        examples = self.labelled(examples)
        tallies = tally(examples, self.name, PHRASES)
        return super().score(examples) | {"phrases_f": micro(tallies).fscore if tallies else None}

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the predicates and their arguments' phrases, in the training format."""
        return as_json(self.group(doc), arcs_of(doc, self.name, PHRASES).relations(doc))


def _phrases(predicates: np.ndarray, arcs: Arcs, cutter: Tree | EdgeChooser) -> Arcs:
    """Widen arcs to head words into arcs to phrases, from the rows of `predicates`, in order."""
    roles, rows = roles_of(arcs), {tuple(bounds): i for i, bounds in enumerate(predicates.tolist())}
    ends = arcs.spans[arcs.pairs].tolist()
    order = sorted(range(len(ends)), key=ends.__getitem__)
    phrases: list[tuple[int, int]] = []
    pairs = []
    for (start, end), (head, _) in map(ends.__getitem__, order):
        pairs.append((rows[start, end], len(predicates) + len(phrases)))
        phrases.append(cutter.phrase(head, start, roles[start]))
    spans = np.concatenate([predicates, two_columns(phrases)])
    labels = [arcs.labels[i] for i in order]
    return Arcs(spans, [""] * len(spans), two_columns(pairs), labels, arcs.scores[order])
