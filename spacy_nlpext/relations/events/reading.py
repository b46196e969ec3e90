"""From a trigger to its event: who takes part, when, for how much, and how sure that is.

A trigger has its own semantic roles, and takes what it lacks from the words that support it. In
"On Monday AMD completed the acquisition of Xilinx", the noun has only Xilinx, and the verb lends
AMD and Monday. "Regulators blocked the acquisition" lends nothing, nor does a verb of saying.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from . import words
from .factuality import is_negated, is_open
from .participants import Part, participants
from .scene import Scene
from .triggers import Trigger
from .values import Value, amount_of, date_of

MAX_SUPPORTS = 4
#: The confidence of an event that is only possible, asked about or in dispute.
_HYPOTHETICAL = 0.5


class Reading(NamedTuple):
    """What is known of one event."""

    participants: list[Part]
    date: Value | None
    amount: Value | None
    is_negated: bool
    #: Whether its date, if it does not say, lies in the future.
    is_future: bool
    #: The words that only support it.
    supports: list[int]
    confidence: float


def read(scene: Scene, trigger: Trigger, values: Mapping[int, Value], threshold: float) -> Reading:
    """Return a trigger's event, without the parts whose confidence is under the threshold."""
    tree = scene.tree
    chain = [trigger.head, *islice(_supports(scene, trigger.head), MAX_SUPPORTS)]
    parts = participants(scene, chain, range(trigger.start, trigger.end), values)
    parts = [part for part in parts if part.confidence >= threshold]
    date, amount = (
        value if value and value.confidence >= threshold else None
        for value in (date_of(scene, chain, values), amount_of(scene, chain, values))
    )
    # "agreed on Monday to buy" has the tense of the word that has the date.
    dated = next((i for i, w in enumerate(chain) if date and 0 < date.start - w < 3), 0)
    confidences = [found.confidence for found in (*parts, date, amount) if found]
    confidence = min(confidences, default=1.0)
    if is_open(tree, chain):
        confidence = min(confidence, _HYPOTHETICAL)
    is_future = _is_future(scene, chain[dated:])
    return Reading(parts, date, amount, is_negated(tree, chain), is_future, chain[1:], confidence)


def is_news(scene: Scene, trigger: Trigger, reading: Reading) -> bool:
    """Say whether a predicate of no type is worth giving as an event."""
    tree, word, parts = scene.tree, trigger.head, reading.participants
    is_infinitive = tree.marker(word) == "to" or any(
        tree.words[child] == "to" for child in tree.children(word, "aux")
    )
    has_core = any(part.role[-1].isdigit() for part in parts)
    if not has_core or (scene.is_verb(word) and is_infinitive and not reading.supports):
        return False
    if reading.date or reading.amount:
        return True
    # "Brown said" and "Brown made" tell nothing without their complements.
    if len(parts) == 1 and (
        tree.words[word] in words.REPORTING or tree.children(word, "obj", "ccomp", "xcomp")
    ):
        return False
    if any(part.name.label for part in parts):
        return True
    things = [part for part in parts if tree.words[part.name.end - 1] not in words.PRONOUNS]
    return bool(things) and len(parts) > 1 and bool(tree.children(word, "nsubj"))


def _supports(scene: Scene, word: int) -> Iterator[int]:
    """Yield the words above a trigger that only announce, plan or complete it."""
    tree = scene.tree
    for head in tree.ancestors(word):
        kind, is_verb = tree.kind(word), scene.is_verb(word)
        if kind == "conj" and not is_verb and not scene.is_verb(head):
            word = head
            continue
        if is_verb:
            is_infinitive = kind in ("acl", "advcl") and tree.words[word - 1] == "to"
            is_complement, is_announced = kind == "xcomp" or is_infinitive, False
        else:
            is_complement = kind in ("obj", "nsubj") and not tree.children(word, "nsubj")
            is_announced = tree.words[head] in words.ANNOUNCING
        if not is_complement or not (is_announced or tree.words[head] in words.SUPPORTING):
            return
        yield head
        word = head


def _is_future(scene: Scene, chain: Sequence[int]) -> bool:
    """Say whether the word that has the date, the chain's first, looks ahead."""
    tree = scene.tree
    for word in chain:
        helpers = {tree.words[child] for child in tree.children(word, "aux", "cop")}
        is_ongoing = tree.words[word].endswith("ing") and helpers & {"is", "are", "am"}
        if helpers & words.FUTURE or is_ongoing:
            return True
        if tree.words[word] in words.PLANNING and (word != chain[0] or helpers & {"is", "are"}):
            return True
    return False
