"""Who takes part in an event: the role labeller's arguments, weighed against the parse."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..roles.rules import roles_by_rule
from ..roles.tree import ROOT
from . import words
from .pronouns import referent
from .scene import BY_PARSE, Name, Scene, either
from .values import Value

_CORE = ("ARG0", "ARG1")
_CLAUSES = ("conj", "advcl", "ccomp", "xcomp", "parataxis", "acl", "appos")
_NOT_THINGS = ("VERB", "AUX", "ADV", "ADP", "PART", "PUNCT", "SCONJ", "SYM")
# What a probability counts for when the parse has the word elsewhere, or in the opposite role.
_DETACHED, _CONTRADICTED = 0.7, 0.5
#: The confidence that the parse gives a role when it only attaches the word to the predicate.
_ATTACHED = 0.3


class Part(NamedTuple):
    """A participant. Its role is PropBank's, or else its preposition."""

    name: Name
    role: str
    preposition: str
    confidence: float


def participants(
    scene: Scene, chain: Sequence[int], own_words: Collection[int], values: Mapping[int, Value]
) -> list[Part]:
    """Return the participants of the chain's first word. The others only support it."""
    tree, trigger = scene.tree, chain[0]
    roles = _roles(scene, trigger)
    _settle_agent(scene, roles, chain)
    outside = {*chain, *own_words}
    found: dict[Name, Part] = {}
    for head, (role, confidence) in sorted(roles.items(), key=lambda item: -item[1][1]):
        for member in _members(scene, head, trigger):
            if member in outside or member in values or not _is_thing(scene, member):
                continue
            if scene.is_ruled_out(member):
                continue
            name, linked = referent(scene, member) or (_name(scene, member, outside, values), 1.0)
            found.setdefault(name, Part(name, role, tree.marker(head), min(confidence, linked)))
    return sorted(found.values())


def _roles(scene: Scene, predicate: int) -> dict[int, tuple[str, float]]:
    """Return each argument's role and confidence. A numbered role goes to its likeliest word."""
    tree = scene.tree
    by_rule = {w: r for w, r in roles_by_rule(tree, predicate).items() if _takes_part(r)}
    learnt = scene.roles.get(predicate, {})
    weighed = {
        word: (role, _weigh(scene, predicate, word, by_rule.get(word)))
        for word, (role, _) in learnt.items()
        if _takes_part(role)
    }
    # The parse alone cannot tell "the ship sank" from "the ship left": the labeller comes first.
    weighed |= {word: (role, BY_PARSE) for word, role in by_rule.items() if word not in learnt}
    # Where the labeller gives the subject its object's role, the parse tells them apart.
    if any(
        weighed[word][0] == "ARG1" for word in tree.children(predicate, "obj") if word in weighed
    ):
        subjects = [
            w for w, role in by_rule.items() if role == "ARG0" and learnt.get(w, ("",))[0] == "ARG1"
        ]
        weighed |= dict.fromkeys(subjects, ("ARG0", BY_PARSE))
    if tree.words[predicate] in words.UNDERGONE and "ARG1" not in by_rule.values():
        weighed |= dict.fromkeys(tree.children(predicate, "nmod:poss"), ("ARG1", BY_PARSE))
    roles: dict[int, tuple[str, float]] = {}
    taken = set()
    for word, (role, confidence) in sorted(weighed.items(), key=lambda item: -item[1][1]):
        if role not in taken and _can_be(scene, predicate, word, role):
            roles[word] = (role, confidence)
            taken |= {role} if role[-1].isdigit() else set()
    for word in tree.children(predicate, "obl", "nmod"):
        is_named = word in scene.capitals or scene.name_at(word)
        marker = tree.marker(word)
        if is_named and marker.isalpha() and word not in by_rule:
            role, confidence = roles.get(word, (marker, 0.0))
            roles[word] = (role, confidence) if confidence >= BY_PARSE else (marker, BY_PARSE)
    return {word: found for word, found in roles.items() if tree.marker(word) not in words.ASIDES}


def _can_be(scene: Scene, predicate: int, word: int, role: str) -> bool:
    """Say whether the grammar allows a word this role."""
    tree = scene.tree
    if tree.words[word] in words.PLACEHOLDERS:
        return False
    if role == "ARG0" and tree.labels[word] == "nsubj:pass":
        # "He was arrested and beaten"
        return tree.kind(predicate) != "conj" or bool(tree.children(predicate, "obj", "obl"))
    if role == "ARG0" and tree.marker(word) == "by":
        # "By 1859 he had left"
        return word > predicate and not any(
            tree.labels[w] == "nsubj" for w in tree.children(predicate)
        )
    if role == "ARG0":
        return word < predicate or tree.marker(word) not in words.NO_AGENT
    if role == "ARG1" and tree.words[predicate] in words.REPORTING:
        # Neither what is said, nor the "it" of "it was announced that".
        is_empty = tree.words[word] == "it" and tree.children(predicate, "ccomp", "csubj")
        return tree.kind(word) in ("obj", "nsubj") and not is_empty
    return True


def _weigh(scene: Scene, predicate: int, word: int, by_rule: str | None) -> float:
    """Return the confidence of a learnt role, given the role that the parse suggests."""
    tree = scene.tree
    role, probability = scene.roles[predicate][word]
    is_lone_subject = tree.labels[word] in ("nsubj", "nmod:poss") and not any(
        tree.kind(child) in ("obj", "ccomp")
        or (tree.marker(child) == "of" and not scene.is_verb(predicate))
        for child in tree.children(predicate)
    )
    if role == by_rule or (by_rule and role == "ARG1" and is_lone_subject):
        return either(probability, BY_PARSE)
    if by_rule == "ARG0" or (role in _CORE and by_rule in _CORE):
        return probability * _CONTRADICTED
    if by_rule or tree.heads[word] == predicate:
        return either(probability, _ATTACHED)
    # A clause with no subject takes one from above: "Seeking work, he left".
    subjects = tree.children(tree.heads[predicate], "nsubj")
    is_shared = word in subjects and not tree.children(predicate, "nsubj")
    # A tree learnt from phrases alone joins none of them to its predicate.
    is_unparsed = tree.labels[word] == "dep" or tree.heads[word] == tree.heads[predicate] == ROOT
    return probability if is_shared or is_unparsed else probability * _DETACHED


def _settle_agent(scene: Scene, roles: dict[int, tuple[str, float]], chain: Sequence[int]) -> None:
    """Take out a speaker whom the labeller made an agent, and lend a support's agent."""
    tree, trigger = scene.tree, chain[0]
    for word in list(roles):
        if scene.is_speaker(word) and not _is_subject_of(scene, word, trigger):
            del roles[word]
    agent = next(
        (w for w, (role, sure) in roles.items() if role == "ARG0" and sure >= BY_PARSE), None
    )
    if agent is None or (tree.labels[agent] == "nmod:poss" and tree.words[agent] in words.PRONOUNS):
        for support in chain[1:]:
            for word, (role, confidence) in _roles(scene, support).items():
                is_agent = role == "ARG0" and confidence >= BY_PARSE and word not in chain
                if is_agent and _lends(scene, support, word, trigger):
                    if agent is not None:
                        del roles[agent]
                    if roles.get(word, ("", 0.0))[1] < BY_PARSE:
                        roles[word] = ("ARG0", BY_PARSE)
                    return


def _is_subject_of(scene: Scene, speaker: int, trigger: int) -> bool:
    """Say whether a trigger is a speaker's own act, and no part of what is said."""
    tree = scene.tree
    for word in (trigger, *tree.ancestors(trigger)):
        if speaker == word or tree.heads[speaker] == word:
            return True
        if tree.kind(word) not in ("conj", "xcomp", "advcl", "acl"):
            break
    return False


def _lends(scene: Scene, support: int, subject: int, trigger: int) -> bool:
    """Say whether a support's subject is the event's too."""
    tree = scene.tree
    if tree.words[support] in words.ANNOUNCING:
        name = scene.name_at(subject)
        is_person = tree.words[subject] in words.PERSONAL or (
            name is not None and name.label in words.PERSON_LABELS
        )
        is_named = name is not None or subject in scene.capitals
        return tree.words[trigger] in words.DEALS and is_named and not is_person
    # "Police denied the attack" and "Ann expects Bob to win" have other agents.
    if scene.is_verb(trigger):
        return not tree.children(trigger, "nsubj", "aux:pass") and not (
            tree.kind(trigger) == "xcomp" and tree.children(tree.heads[trigger], "obj")
        )
    return not scene.is_speaker(subject)


def _members(scene: Scene, head: int, trigger: int) -> Iterator[int]:
    """Yield the head of each conjunct. Of "Ann and Bob, who left", only Bob left."""
    tree = scene.tree
    yield head
    conjuncts = tree.children(head, "conj")
    is_list = any(tree.children(word, "cc") for word in [head, *conjuncts])
    if is_list and tree.heads[trigger] != head:
        for word in conjuncts:
            # "Ann Lee, a judge, and head of the inquiry" is one person.
            is_title = tree.children(head, "appos") and not scene.name_at(word)
            if (word < trigger) == (head < trigger) and not (
                is_title or tree.children(word, "nsubj")
            ):
                yield word


def _is_thing(scene: Scene, word: int) -> bool:
    """Say whether a word heads a noun phrase, and no clause or quality."""
    tree = scene.tree
    if word in scene.names:
        return True
    if scene.pos[word] == "ADJ" and not tree.children(word, "det"):
        return False
    is_clause = tree.kind(word) in ("ccomp", "advcl") or tree.children(word, "mark")
    return scene.pos[word] not in _NOT_THINGS and not is_clause


def _name(scene: Scene, head: int, outside: Collection[int], values: Mapping[int, Value]) -> Name:
    """Return the entity that a word heads, or else its phrase without clauses and values."""
    tree = scene.tree
    if name := scene.name_at(head):
        return name
    without = {*outside, *tree.children(head, "case", "cc", "cop", "nsubj", "aux", *_CLAUSES)}
    without.update(child for child in tree.children(head, "nmod", "obl") if child in values)
    without.update(
        word for word in tree.below([head]) if word != head and tree.labels[word] == "acl:relcl"
    )
    return Name(*tree.stretch(head, without))


def _takes_part(role: str) -> bool:
    """Say whether a role is a numbered one, a place, a partner or one of the user's own."""
    return role in ("ARGM-LOC", "ARGM-COM", "ARGM-GOL") or not role.startswith(("ARGM", "R-", "C-"))
