"""English roles read off a dependency tree: the baseline, and what events fall back on."""

from ...text.word_lists import word_list
from .tree import ROOT, Tree

NEGATIONS = word_list("negations", "particles")
MODALS = frozenset(
    ("will", "would", "can", "could", "may", "might", "must", "shall", "should", "'ll", "'d")
) | {"wo", "ca"}
RELATIVES = frozenset(("who", "whom", "which", "that"))
_BY_LABEL = {
    "nsubj": "ARG0",
    "nsubj:pass": "ARG1",
    "obj": "ARG1",
    "ccomp": "ARG1",
    "xcomp": "ARG1",
    "iobj": "ARG2",
    "obl:tmod": "ARGM-TMP",
}
_BY_MARKER = {"by": "ARG0", "of": "ARG1"}


def roles_by_rule(tree: Tree, predicate: int) -> dict[int, str]:
    """Return the role of each argument's head word."""
    head, label = tree.heads[predicate], tree.labels[predicate]
    if label == "cop" and head != ROOT:
        return dict.fromkeys(tree.children(head, "nsubj", "csubj"), "ARG1") | {head: "ARG2"}
    roles = {}
    for child in tree.children(predicate):
        if tree.words[child] in NEGATIONS:
            roles[child] = "ARGM-NEG"
        elif tree.kind(child) == "aux" and tree.words[child] in MODALS:
            roles[child] = "ARGM-MOD"
        elif tree.labels[child] in _BY_LABEL:
            roles[child] = _BY_LABEL[tree.labels[child]]
        elif tree.kind(child) in ("obl", "nmod") and tree.marker(child) in _BY_MARKER:
            roles[child] = _BY_MARKER[tree.marker(child)]
    for owner in tree.children(predicate, "nmod:poss"):
        roles[owner] = "ARG1" if "ARG0" in roles.values() else "ARG0"
    if label == "acl:relcl" and head != ROOT:
        for pronoun in [word for word in roles if tree.words[word] in RELATIVES][:1]:
            roles[head], roles[pronoun] = roles[pronoun], f"R-{roles[pronoun]}"
    elif label == "acl" and head != ROOT and head < predicate and not tree.marker(predicate):
        roles[head] = "ARG0" if tree.words[predicate].endswith("ing") else "ARG1"
    elif label in ("conj", "xcomp") and not tree.children(predicate, "nsubj"):
        role = "ARG1" if tree.children(predicate, "aux:pass") else "ARG0"
        for above in tree.ancestors(predicate):
            # Object control: in "expects Bob to win", Bob wins.
            objects = tree.children(above, "obj", "iobj") if label == "xcomp" else []
            controllers = [w for w in objects if w < predicate] or tree.children(above, "nsubj")
            if controllers:
                return {controllers[0]: role} | roles
            if (label := tree.labels[above]) not in ("conj", "xcomp"):
                break
    return roles
