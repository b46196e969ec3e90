"""Chinese dependency trees as phrase structure, with the Chinese Treebank's labels and tags.

Each word takes its dependents from the inside out, in the order of their layers: compounds, then
complements, adjuncts, the subject, and particles (Xia and Palmer, 2001). Punctuation and
conjunctions are left out at first, and then join the lowest phrase that spans them.
"""

from dataclasses import dataclass, field
from enum import IntEnum, auto

from spacy_nlpext.formats.conllu import Sentence
from spacy_nlpext.pcfg.tree import ROOT, Tree

_BY_XPOS = {"AS": "AS", "MD": "VV", "VC": "VC", "UH": "SP", "DEV": "DEV", "NNB": "M", "PFA": "JJ"}
_BY_UPOS = {
    "PUNCT": "PU", "SYM": "PU", "PROPN": "NR", "PRON": "PN", "DET": "DT", "NUM": "CD", "X": "FW",
    "ADV": "AD", "SCONJ": "AD", "CCONJ": "CC", "VERB": "VV", "AUX": "VV", "ADJ": "VA",
}  # fmt: skip
_BY_FORM = {
    ("VV", "VE"): "有 没有 无",
    ("NN", "ETC"): "等 等等",
    ("AD", "CS"): "如果 虽然 尽管 即使 只要 若 无论 不论 不管 一旦 除非 既然",
    ("AD", "MSP"): "所",
}
#: GSD often has these prepositions as verbs that head a clause.
_COVERBS = {*"在于以由从自对向与为用到至给", "根据", "按照", "通过", "经过", "随着"}
_PHRASES = {"CD": "QP", "OD": "QP", "DT": "DP", "M": "CLP", "JJ": "ADJP", "AD": "ADVP", "P": "PP"}
_PHRASES |= {"CS": "ADVP", "MSP": "ADVP"} | dict.fromkeys(("VV", "VA", "VC", "VE"), "VP")
_NOUNS = ("NN", "NR", "NT", "FW")
_SUBJECTS = ("nsubj", "csubj")
_PAIRS = dict(zip("（(《〈“‘「『【〔", "）)》〉”’」』】〕", strict=True))


class Layer(IntEnum):
    """How far from its head a dependent is attached."""

    COMPOUND = auto()
    COMPLEMENT = auto()
    CONJUNCT = auto()
    LOCALIZER = auto()
    PREPOSITION = auto()
    COPULA = auto()
    ADJUNCT = auto()
    VERB_CONJUNCT = auto()
    SUBJECT = auto()
    CLAUSE_CONJUNCT = auto()
    CLAUSE_LOCALIZER = auto()
    CLAUSE_PREPOSITION = auto()
    PARTICLE = auto()


@dataclass
class Node:
    """A phrase, or a word with its dependents."""

    label: str
    children: list["Node"] = field(default_factory=list)
    form: str = ""
    position: int = 0
    relation: str = ""
    dependents: list["Node"] = field(default_factory=list)

    @property
    def first(self) -> int:
        return self.children[0].first if self.children else self.position

    @property
    def last(self) -> int:
        return self.children[-1].last if self.children else self.position

    def has(self, *relations: str) -> bool:
        """Say whether a dependent has one of these relations, or a subtype of one."""
        return any(word.relation.partition(":")[0] in relations for word in self.dependents)

    def to_tree(self) -> Tree:
        return Tree(self.label, [child.to_tree() for child in self.children] or [self.form])


def to_phrases(sentence: Sentence) -> Tree:
    """Convert a sentence in the scheme of UD Chinese GSD."""
    heads = [(word.head or 0) - 1 for word in sentence.words]
    words = [
        Node("", form=word.form, position=i, relation=word.deprel or "")
        for i, word in enumerate(sentence.words)
    ]
    kept = [word for word in words if word.relation not in ("punct", "cc")]
    for word, head in _projective_heads(kept, heads):
        words[head].dependents.append(word)
    for word, row, head in zip(words, sentence.words, heads, strict=True):
        word.label = _tag(word, row.upos or "", row.xpos or "", head > word.position)
    top = _phrase(words[heads.index(-1)])
    loose = [word for word in words if word.relation in ("punct", "cc")]
    for word in _place_pairs(top, loose):
        _insert(top, word)
    return Tree(ROOT, [top.to_tree()])


def _projective_heads(words: list[Node], heads: list[int]) -> list[tuple[Node, int]]:
    """Return each word but the root with its head, which is raised until no arcs cross."""
    kept = {word.position: heads[word.position] for word in words}

    def is_below(position: int, head: int) -> bool:
        while position not in (head, -1):
            position = kept[position]
        return position == head

    for position in kept:
        while kept[position] >= 0 and kept[position] not in kept:
            kept[position] = heads[kept[position]]
    while crossing := [
        (abs(position - head), position)
        for position, head in kept.items()
        if head >= 0
        and any(
            min(position, head) < i < max(position, head) and not is_below(i, head) for i in kept
        )
    ]:
        _, position = min(crossing)
        kept[position] = kept[kept[position]]
    return [(word, kept[word.position]) for word in words if kept[word.position] >= 0]


def _tag(word: Node, upos: str, xpos: str, is_before_head: bool) -> str:
    relation = word.relation
    if xpos == "BB":
        return "SB" if upos == "AUX" else "BA"
    if xpos == "DEC":
        return "DEG" if relation == "case" else "DEC"
    if upos == "ADP":
        return "P" if is_before_head else "LC"
    tag = _BY_XPOS.get(xpos) or _BY_UPOS.get(upos, "NN")
    if tag == "CD" and word.form.startswith("第"):
        return "OD"
    if tag == "NN" and relation == "nmod:tmod":
        return "NT"
    if tag == "VA" and relation == "advmod":
        return "AD"
    if tag == "VA" and relation in ("amod", "compound", "nmod") and not word.has("mark"):
        return "JJ"
    if tag == "VV" and relation in ("compound", "nmod", "nsubj", "obj") and not word.dependents:
        return "NN"
    has_only_object = [dependent.relation for dependent in word.dependents] == ["obj"]
    if tag == "VV" and relation == "advcl" and word.form in _COVERBS and has_only_object:
        return "P"
    changes = (
        new for (old, new), forms in _BY_FORM.items() if old == tag and word.form in forms.split()
    )
    return next(changes, tag)


def _compound(word: Node) -> list[Node]:
    """Return the words of a run of nouns that modify one another; nothing for any other phrase."""
    is_part = word.relation.partition(":")[0] in ("compound", "nmod", "flat")
    parts = [_compound(dependent) for dependent in word.dependents]
    if not (is_part and word.label in _NOUNS and all(parts)):
        return []
    return sorted([word, *(part for own in parts for part in own)], key=lambda part: part.position)


def _attachment(head: Node, word: Node) -> tuple[Layer, str, list[Node] | None]:
    """Return a dependent's layer, the phrase that it makes, and its words if they stand bare."""
    own, relation = _PHRASES.get(head.label, "NP"), word.relation.partition(":")[0]
    is_verb, is_before = own == "VP", word.position < head.position
    is_predicate = is_verb or head.has("cop", *_SUBJECTS)
    bare = None if word.dependents else [word]
    of_clause = is_verb or (is_predicate and relation == "mark")
    if word.label in ("DEC", "DEG", "DEV", "SP") and not is_before:
        is_late = is_predicate and (of_clause or word.label == "SP")
        label = {"DEG": "DNP", "DEV": "DVP"}.get(word.label, "CP")
        return Layer.PARTICLE if is_late else Layer.COPULA, label, bare
    if word.label == "LC":
        return Layer.CLAUSE_LOCALIZER if of_clause else Layer.LOCALIZER, "LCP", bare
    if word.label in ("P", "BA") and relation in ("case", "mark"):
        return Layer.CLAUSE_PREPOSITION if of_clause else Layer.PREPOSITION, "PP", bare
    if relation in _SUBJECTS:
        return Layer.SUBJECT, "IP", None
    if relation in ("cop", "aux") and is_before:
        return Layer.ADJUNCT if is_verb else Layer.COPULA, "VP", bare
    if relation == "parataxis" or (relation == "conj" and is_verb):
        if word.has(*_SUBJECTS):
            return Layer.CLAUSE_CONJUNCT, "IP", None
        return Layer.VERB_CONJUNCT, "VP", None
    if is_verb and is_before:
        return Layer.ADJUNCT, "VP", None
    if is_verb:
        return Layer.COMPOUND, "VP", bare if relation in ("aux", "mark", "compound") else None
    if own == "NP" and (parts := _compound(word)):
        return Layer.COMPOUND, own, parts
    if own == "CLP" and word.label in ("CD", "OD", "DT") and not word.has("clf"):
        return Layer.COMPOUND, _PHRASES[word.label], bare
    if own == "PP" or (relation == "clf" and not is_before):
        return Layer.COMPOUND, own, None
    if own == "NP" and relation == "case" and bare:
        return Layer.COMPOUND, own, bare
    label = "NP" if own == "CLP" else own
    if is_before:
        return Layer.COMPLEMENT, label, None
    return Layer.CONJUNCT, label, bare if word.label == "ETC" else None


def _side(head: Node, words: list[Node]) -> list[tuple[Layer, str, list[Node]]]:
    """Return the attachments on one side of a head, nearest first, with layers that never fall."""
    found: list[tuple[Layer, str, list[Node]]] = []
    for word in words:
        layer, label, bare = _attachment(head, word)
        if found and layer < found[-1][0]:
            is_marker = bare == [word] and layer > Layer.CONJUNCT
            layer = max(found[-1][0], Layer.ADJUNCT) if found[-1][1] == "VP" else found[-1][0]
            if not is_marker:
                label, bare = found[-1][1], None
        found.append((layer, label, bare or [_phrase(word)]))
    return found


def _phrase(head: Node) -> Node:
    """Return the phrase of a word and all that depends on it."""
    before = _side(head, [w for w in reversed(head.dependents) if w.position < head.position])
    after = _side(head, [w for w in head.dependents if w.position > head.position])
    node = Node(_PHRASES.get(head.label, "NP"), [head])
    open_layer: Layer | None = Layer.COMPOUND
    for layer, label, parts in sorted(before + after, key=lambda attachment: attachment[0]):
        # An auxiliary or a copula takes the phrase after it, and nothing more.
        is_closing = layer in (Layer.COPULA, Layer.ADJUNCT) and not parts[0].children
        if (layer, label) != (open_layer, node.label) or is_closing:
            if layer == Layer.SUBJECT and node.label not in ("VP", "IP"):
                node = Node("VP", [node])
            node = Node(
                label, [_clause(node) if layer > Layer.SUBJECT and label != "DVP" else node]
            )
        node.children = sorted(node.children + parts, key=lambda child: child.first)
        open_layer = None if is_closing else layer
    return _clause(node) if head.relation in ("root", "ccomp", "csubj") else node


def _clause(node: Node) -> Node:
    return Node("IP", [node]) if node.label == "VP" else node


def _place_pairs(top: Node, loose: list[Node]) -> list[Node]:
    """Put brackets and quotation marks in the phrase that they enclose, and return the rest."""
    unclosed: list[Node] = []
    rest = {word.position: word for word in loose}
    for word in loose:
        if word.form in _PAIRS:
            unclosed.append(word)
        elif unclosed and word.form == _PAIRS[unclosed[-1].form]:
            opening = unclosed.pop()
            if inner := [i for i in range(opening.position + 1, word.position) if i not in rest]:
                node = top
                while below := [
                    child
                    for child in node.children
                    if child.children and child.first <= inner[0] and inner[-1] <= child.last
                ]:
                    node = below[0]
                if opening.form in "(（" and (node.first, node.last) == (inner[0], inner[-1]):
                    node.label, node.children = "PRN", [Node(node.label, node.children)]
                _insert(node, rest.pop(opening.position))
                _insert(node, rest.pop(word.position))
    return list(rest.values())


def _insert(node: Node, word: Node) -> None:
    while below := [child for child in node.children if child.first < word.position < child.last]:
        node = below[0]
    node.children = sorted([*node.children, word], key=lambda child: child.first)
