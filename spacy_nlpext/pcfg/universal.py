"""Universal parts of speech from a tree's tags.

The tags of the Penn and the Chinese treebanks leave some choices open, such as that between VERB
and AUX. The phrase around the word settles them, as in Universal Dependencies' guidelines.
"""

import re
from collections.abc import Sequence

from .lexicon import normal_form
from .tree import Tree

_TAGS = {
    "en": {
        "ADJ": "JJ JJR JJS AFX",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT WDT",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD LS",
        "PART": "TO POS",
        "PRON": "PRP PRP$ WP WP$ EX",
        "PROPN": "NNP NNPS",
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
        "SYM": "SYM $ #",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "X": "FW ADD GW XX",
    },
    "zh": {
        "ADJ": "JJ VA",
        "ADP": "P LC BA",
        "ADV": "AD",
        "AUX": "AS SB LB VC",
        "CCONJ": "CC",
        "DET": "DT",
        "INTJ": "IJ",
        "NOUN": "NN NT M",
        "NUM": "CD OD",
        "PART": "DEC DEG DER DEV ETC MSP SP",
        "PRON": "PN",
        "PROPN": "NR",
        "PUNCT": "PU",
        "SCONJ": "CS",
        "VERB": "VV VE",
        "X": "FW ON URL",
    },
}
#: A treebank in any language may have the universal tags themselves.
_UNIVERSAL = {name: name for table in _TAGS.values() for name in table}
_TABLES = {
    lang: _UNIVERSAL | {tag: name for name, tags in table.items() for tag in tags.split()}
    for lang, table in _TAGS.items()
}
_BE = re.compile(r"be|am|is|are|was|were|been|being|'?(?:m|re|s)")
_AUXILIARY = re.compile(
    r"ha(?:ve|s|d|ving)|'?ve|'d|do|does|did|gets?|got(?:ten)?|getting|"
    r"[会會要想]|能[够夠]?|可[以能]?|必[须須]|[应應][该該]?|[愿願]意"
)
_PRONOUNS = frozenset(
    start + end for start in ("some", "any", "every", "no") for end in ("one", "body", "thing")
) | {"none"}
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those", "which", "whatever"})
_CLAUSES = frozenset({"S", "SBAR"})
_BY_CONTEXT = frozenset({"VERB", "ADP", "DET", "PART", "ADV", "NOUN"})


def universal_tags(tree: Tree, lang: str) -> list[str]:
    """Return each word's universal tag, or "" where its own tag is of no known set."""
    table = _TABLES.get(lang, _UNIVERSAL)
    found = []
    follows_there = False
    stack: list[tuple[Tree | str, Tree]] = [(tree, tree)]
    while stack:
        node, parent = stack.pop()
        if isinstance(node, str):
            found.append("")
        elif not node.is_tag:
            stack += [(child, node) for child in reversed(node.children)]
        else:
            name = table.get(node.label, "")
            if name in _BY_CONTEXT and name != node.label:
                name = _in_context(name, node, parent, follows_there)
            follows_there = node.label == "EX" or (follows_there and name != "VERB")
            found.append(name)
    return found


def _in_context(name: str, tag: Tree, parent: Tree, follows_there: bool) -> str:
    word = normal_form(str(tag.children[0])).lower()
    if name == "NOUN":
        return "PRON" if word in _PRONOUNS else "SYM" if word == "%" else name
    if name == "ADV":
        return "PART" if word in ("not", "n't", "nt") else name
    if name == "DET":
        return "PRON" if len(parent.children) == 1 and word in _DEMONSTRATIVES else name
    if name == "PART":
        return "ADP" if tag.label == "TO" and parent.label != "VP" else name
    if name == "ADP":
        is_marker = tag.label == "IN" and not _CLAUSES.isdisjoint(_labels(parent.children))
        return "SCONJ" if is_marker else name
    if (is_be := _BE.fullmatch(word)) or _AUXILIARY.fullmatch(word):
        takes_verb = "VP" in _labels(parent.children)
        return "AUX" if takes_verb or (is_be and not follows_there) else name
    return name


def _labels(children: Sequence[Tree | str]) -> list[str]:
    return [child.label for child in children if isinstance(child, Tree)]
