"""A latent grammar in a file, a byte for each parameter, and as plain rules."""

from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ...core.record import Record
from ..binarize import Inventory
from ..lexicon import Lexicon
from ..rules import Rule, RuleSet, Terminal
from .inside_outside import Parameters
from .split_merge import rule_offsets

MAX_SUBCATEGORIES = 64
# A byte n stands for exp(8 - n / 4), which rounds by at most 13 %.
_TOP, _STEPS = 8, 4
_VALUES = np.exp(_TOP - np.arange(256) / _STEPS).astype(np.float32)
# Rarer rules are all given this, which compresses well and costs no accuracy.
_MIN_VALUE = 1e-7
_MIN_WRITTEN = 1e-5


def grammar_record(grammar: Parameters) -> Record:
    """Return the stored form."""
    record = Record({}, {"sizes": grammar.sizes})
    probs = grammar.probs[: grammar.offsets[-1]]
    for name, values in (("probs", probs), ("emissions", grammar.emissions)):
        codes = np.rint((_TOP - np.log(np.maximum(values, _MIN_VALUE))) * _STEPS)
        record.arrays[name] = np.maximum(codes, 0).astype(np.uint8)
    return record


def read_rule_table(record: Record, inventory: Inventory) -> Array:
    """Return the checked rules of a stored parser."""
    size = inventory.goal + 1
    rules = record.array("rules", np.int64, (None, 3), within=(0, size))
    if (np.diff(rules[:, 1] * size + rules[:, 2]) < 0).any():
        raise ValueError("the rules are out of order")
    return rules


def read_grammar(
    record: Record, rules: Array, inventory: Inventory, lexicon: Lexicon
) -> Parameters:
    """Load what `grammar_record` gave. A block after the rules' serves as the glue rule."""
    sizes = record.array(
        "sizes", np.int64, (inventory.goal + 1,), within=(1, MAX_SUBCATEGORIES + 1)
    )
    if sizes[inventory.goal] != 1:
        raise ValueError("the goal symbol is split")
    offsets, width = rule_offsets(rules, sizes), int(sizes.max())
    codes = record.array("probs", np.uint8, (int(offsets[-1]),))
    probs = np.empty(len(codes) + width**3, np.float32)
    _decode(codes, probs)
    probs[len(codes) :] = _MIN_VALUE / 100
    emissions = np.empty((len(lexicon.keys), width), np.float32)
    _decode(record.array("emissions", np.uint8, emissions.shape).reshape(-1), emissions.reshape(-1))
    return Parameters(sizes, offsets, probs, emissions)


def _decode(codes: Array, out: Array, block: int = 1 << 16) -> None:
    """Look bytes up a block at a time: NumPy first widens them, which is slow out of cache."""
    for start in range(0, len(codes), block):
        part = codes[start : start + block]
        _VALUES.take(part, out=out[start : start + len(part)], mode="clip")


def split_rules(
    grammar: Parameters, rules: Array, inventory: Inventory, lexicon: Lexicon
) -> RuleSet:
    """Return the rules between subcategories, named like ``NP_3``, without the least likely."""
    names: list[list[str]] = []
    labels: dict[str, str | None] = {}
    for symbol, name in enumerate(inventory.names[:-1]):
        name = f"@{name}" if symbol in inventory.hidden else name
        while f"{name}_0" in labels:
            name += "_"
        names.append([f"{name}_{sub}" for sub in range(grammar.sizes[symbol])])
        labels.update(dict.fromkeys(names[-1], inventory.label(symbol)))
    names.append(inventory.names[-1:])

    weighted: dict[str, list[tuple[tuple[str | Terminal, ...], float]]] = {
        name: [] for group in names[::-1] for name in group
    }
    for rule, (start, end) in zip(rules, pairwise(grammar.offsets), strict=True):
        block = grammar.probs[start:end].reshape(grammar.sizes[rule])
        parents, lefts, rights = (names[symbol] for symbol in rule)
        arity, kept = 1 if rule[2] == inventory.goal else 2, block > _MIN_WRITTEN
        for (a, b, c), prob in zip(np.argwhere(kept).tolist(), block[kept].tolist(), strict=True):
            weighted[parents[a]].append(((lefts[b], rights[c])[:arity], prob))
    for row, (word, tag, count) in enumerate(lexicon.seen()):
        for name, ratio in zip(names[tag], grammar.emissions[row].tolist(), strict=False):
            weighted[name].append(((Terminal(word),), count * ratio))
    totals = {lhs: sum(weight for _, weight in options) for lhs, options in weighted.items()}
    found = [Rule(lhs, rhs, w / totals[lhs]) for lhs in weighted for rhs, w in weighted[lhs]]
    return RuleSet(names[-1][0], found, labels)
