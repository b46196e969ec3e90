"""Whether the text says that an event took place, that it did not, or neither."""

from collections.abc import Sequence

from ..roles.rules import NEGATIONS
from ..roles.tree import ROOT, Tree
from . import words

_CLAUSES = ("ccomp", "csubj", "acl")


def is_negated(tree: Tree, chain: Sequence[int]) -> bool:
    """Say whether a trigger, or one of the supports that follow it in the chain, is negated."""
    is_refused = any(tree.words[word] in words.NEGATING for word in chain[1:])
    is_refused |= tree.marker(chain[-1]) == "without" or _is_blocked(tree, chain[-1])
    return is_refused or any(_has_negation(tree, word) for word in chain)


def is_open(tree: Tree, chain: Sequence[int]) -> bool:
    """Say whether an event is only possible, wished for, asked about or in dispute."""
    clauses = list(chain)
    if _shares_auxiliaries(tree, chain[-1]):
        clauses.append(tree.heads[chain[-1]])
    helpers = {
        tree.words[child]
        for word in clauses
        for child in tree.children(word, "aux", "mark", "advmod")
    }
    if is_negated(tree, chain):
        helpers -= {"can", "could"}  # "could not buy" did not buy
    if helpers & words.HYPOTHETICAL or {"would", "have"} <= helpers:
        return True
    if any(tree.words[word] in words.WISHING for word in chain[1:]):
        return True
    for word in (chain[0], *tree.ancestors(chain[0])):
        if any(tree.words[child] == "?" for child in tree.children(word)):
            return True
        if tree.labels[word] == "acl:relcl":
            break
        is_clause = tree.kind(word) in _CLAUSES or tree.marker(word) == "that"
        if is_clause and word not in chain[:-1] and _is_doubting(tree, tree.heads[word]):
            return True
    return False


def _is_blocked(tree: Tree, word: int) -> bool:
    """Say whether an event is as in "vetoed the sale" or "was barred from buying"."""
    verb = tree.heads[word]
    if verb == ROOT or tree.words[verb] not in words.BLOCKING or _has_negation(tree, verb):
        return False
    return tree.labels[word] in ("obj", "nsubj:pass") or tree.marker(word) == "from"


def _is_doubting(tree: Tree, word: int) -> bool:
    """Say whether a word takes back its clause: "denied that", "it is not true that"."""
    if word == ROOT:
        return False
    # spaCy's English parser hangs the clause on "is", beside "false".
    texts = {tree.words[w] for w in [word, *tree.children(word, "acomp", "attr")]}
    if texts & words.DOUBTING or _has_negation(tree, word):
        return True
    # "denied reports that", "reports that it had are false"
    return tree.kind(word) in ("nsubj", "obj") and _is_doubting(tree, tree.heads[word])


def _has_negation(tree: Tree, word: int) -> bool:
    texts = tree.words
    for child in tree.children(word):
        # The "not" of "bought Fitbit, not Sonos" is not the verb's.
        is_particle = texts[child] in NEGATIONS and child <= word + 1
        if is_particle and words.FOCUSING.isdisjoint(texts[child + 1 : child + 2]):
            return True
        if texts[child] in words.NONE and not (texts[child] == "nor" and child > word):
            return True
    for argument in tree.children(word, "nsubj", "obj"):
        members = [argument, *tree.children(argument, "conj")]
        marks = [c for m in members for c in tree.children(m, "det", "cc", "preconj", "advmod")]
        if any(texts[mark] in words.NONE for mark in marks):
            return True
    # "did not buy or sell", "neither bought nor sold"
    if not _shares_auxiliaries(tree, word):
        return False
    first = tree.heads[word]
    joiners = {texts[c] for verb in (word, first) for c in tree.children(verb, "cc")}
    return "nor" in joiners or ("or" in joiners and _has_negation(tree, first))


def _shares_auxiliaries(tree: Tree, word: int) -> bool:
    is_conjunct = tree.kind(word) == "conj" and tree.heads[word] != ROOT
    return is_conjunct and not tree.children(word, "nsubj", "aux")
