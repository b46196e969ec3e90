"""Words with no tag of their own, as in ``(VP saw (NP owls))``, which NLTK's grammars allow.

The parsers need a tag over every word. So training gives such a word a stand-in, the word in
quotes, and the stand-ins are taken out of every tree and rule that a grammar gives.
"""

from collections import Counter

from .rules import Rule, RuleSet, Terminal
from .tree import Step, Tree, build_tree

#: Only the commonest words keep a stand-in of their own; the others share one.
MAX_STAND_INS = 200
_SHARED = "' '"


def stand_in(word: str) -> str:
    """Return the tag for a word that has none."""
    return f"'{word}'"


def is_stand_in(label: str | None) -> bool:
    """Tell a stand-in from a real tag, such as the Penn Treebank's closing quotation mark."""
    return label is not None and len(label) > 2 and label[0] == label[-1] == "'"


def limit_stand_ins(trees: list[Tree]) -> bool:
    """Give the rarer words the shared stand-in, in place. Say whether the trees have any."""
    nodes = [node for tree in trees for node in tree.subtrees() if is_stand_in(node.label)]
    kept = dict(Counter(node.label for node in nodes).most_common(MAX_STAND_INS))
    for node in nodes:
        node.label = node.label if node.label in kept else _SHARED
    return bool(nodes)


def tree_without_stand_ins(tree: Tree) -> Tree:
    """Return a tree in which each word takes the place of its stand-in."""
    if not any(is_stand_in(node.label) for node in tree.subtrees()):
        return tree
    steps: list[Step] = [
        (None if is_stand_in(item.label) else item.label, len(item.children))
        if isinstance(item, Tree)
        else item
        for item in tree.walk()
        if item is not None
    ]
    return build_tree(steps, tree.log_prob)


def rules_without_stand_ins(grammar: RuleSet) -> RuleSet:
    """Return rules that have the words themselves on their right."""
    labels = {rule.lhs: grammar.labels.get(rule.lhs, rule.lhs) for rule in grammar.rules}
    hidden = {symbol: label for symbol, label in labels.items() if label and is_stand_in(label)}
    words: dict[str | Terminal, Terminal] = {
        symbol: Terminal(label[1:-1]) for symbol, label in hidden.items() if label != _SHARED
    }
    rules = [
        Rule(lhs, tuple(words.get(symbol, symbol) for symbol in rhs), prob)
        for lhs, rhs, prob in grammar.rules
        if lhs not in words
    ]
    return RuleSet(grammar.start, rules, {**grammar.labels, **dict.fromkeys(hidden)})
