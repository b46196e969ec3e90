"""What earlier pipes found in a Doc, by word: its tree, roles, names and coreference links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc

from ...pipeline.results import KEY
from ..results import arcs_of
from ..roles.component import RESULTS as ROLES
from ..roles.component import tree_of
from ..roles.corpus import SYNTAX
from ..roles.tree import ROOT, Tree
from . import words

#: The confidence of what only the parse says.
BY_PARSE = 0.7
_NOMINAL = ("obj", "iobj", "nsubj", "obl", "nmod", "compound", "appos", "flat")


class Name(NamedTuple):
    """A run of words, with its entity label if it is a name."""

    start: int
    end: int
    label: str = ""


@dataclass
class Scene:
    """The evidence that events are read from."""

    tree: Tree
    #: Each word's universal part of speech, or "" with no tagger.
    pos: Sequence[str]
    #: Each predicate's arguments: their head words, with a role and its probability.
    roles: Mapping[int, Mapping[int, tuple[str, float]]]
    #: The entities, under each of their words.
    names: Mapping[int, Name]
    #: Each mention's antecedent, with the link's probability. Mentions are their head words.
    links: Mapping[int, tuple[int, float]]
    #: The words with a capital inside a sentence, which may be names that were missed.
    capitals: frozenset[int]

    def is_verb(self, word: int) -> bool:
        """Say whether a word is a verb, by its tag or else by its place in the tree."""
        if self.pos[word] not in ("", "X"):
            return self.pos[word] == "VERB"
        is_phrase = self.tree.children(word, "det", "nmod:poss", "case")
        return not is_phrase and self.tree.kind(word) not in _NOMINAL

    def name_at(self, head: int) -> Name | None:
        """Return the entity at a phrase's head, or in apposition to it."""
        beside = self.tree.children(head, "flat", "appos")
        near = [head, *(word for word in beside if not self.is_ruled_out(word))]
        return next((self.names[word] for word in near if word in self.names), None)

    def is_ruled_out(self, head: int) -> bool:
        """Say whether a phrase follows "not" or "rather than", as in "bought Fitbit, not Sonos"."""
        tree = self.tree
        own = tree.below([head], tree.children(head, "punct", "cc", "advmod"))
        before = tree.words[max(min(own) - 2, 0) : min(own)]
        # After a helper, "not" is the verb's: "did not Ann buy".
        is_denied = before[-1:] == ["not"] and before[0] not in words.STATES
        return is_denied or before == ["rather", "than"]

    def is_speaker(self, word: int) -> bool:
        """Say whether a word heads the subject of a verb of saying, or is in apposition to it."""
        tree = self.tree
        while tree.kind(word) in ("flat", "appos", "compound") and tree.heads[word] != ROOT:
            word = tree.heads[word]
        verb = tree.heads[word]
        is_source = tree.labels[word] == "nsubj" and tree.words[verb] in words.REPORTING
        return is_source or tree.marker(word) == "according"


def either(first: float, second: float) -> float:
    """Return the confidence of what two independent sources both say."""
    return 1 - (1 - first) * (1 - second)


def scene_of(doc: Doc) -> Scene | None:
    """Gather a Doc's annotations. Return None if it has no tree."""
    latest = {kind: name for name, (kind, *_) in doc.user_data.get(KEY, {}).items()}
    labeller = latest.get(ROLES.name, "")
    if labeller and SYNTAX in ROLES.latest(doc)["layers"]:
        tree = tree_of(doc, arcs_of(doc, labeller, SYNTAX))
    elif doc.has_annotation("DEP"):
        heads = [ROOT if token.head.i == token.i else token.head.i for token in doc]
        tree = Tree.universal([t.text for t in doc], heads, [t.dep_ for t in doc])
    else:
        return None
    roles: dict[int, dict[int, tuple[str, float]]] = {}
    for predicate, argument, role, score in arcs_of(doc, labeller).relations(doc):
        roles.setdefault(predicate.start, {})[argument.start] = (role or "", score)
    names = {
        word: Name(entity.start, entity.end, entity.label_)
        for entity in doc.ents
        if entity.label_ not in words.VALUE_LABELS
        for word in range(entity.start, entity.end)
    }
    links = {}
    for *mentions, _, score in arcs_of(doc, latest.get("coref", "")).relations(doc):
        earlier, later = (head_of(tree, range(span.start, span.end)) for span in mentions)
        if earlier < later:
            links[later] = (earlier, score)
    capitals = frozenset(t.i for t in doc if t.text[0].isupper() and not t.is_sent_start)
    return Scene(tree, [token.pos_ for token in doc], roles, names, links, capitals)


def head_of(tree: Tree, phrase: range) -> int:
    """Return the first word of a phrase that depends on none of the others."""
    return next(word for word in phrase if tree.heads[word] not in phrase)
