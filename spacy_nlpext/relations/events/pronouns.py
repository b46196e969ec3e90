"""From a pronoun to the name that it stands for."""

from . import words
from .scene import Name, Scene

#: The least probability of the link that reaches the name, and of each between two pronouns.
#: A pronoun's probability is shared among all the earlier ones for the same person.
MIN_NAME_LINK, MIN_PRONOUN_LINK = 0.8, 0.4
MAX_LINKS = 8


def referent(scene: Scene, pronoun: int) -> tuple[Name, float] | None:
    """Return the name that coreference gives for "he", "she" or "it", and its probability.

    A speaker is never the answer: in "Brown said he would be charged", nothing tells Brown from
    the man that he speaks of. The exception is a pronoun that goes on speaking, as in "he added".
    """
    texts = scene.tree.words
    is_person = texts[pronoun] in words.PERSONAL
    if not is_person and texts[pronoun] not in words.IMPERSONAL:
        return None
    word = pronoun
    for _ in range(MAX_LINKS):
        word, score = scene.links.get(word, (word, 0.0))
        if score < MIN_PRONOUN_LINK or (scene.is_speaker(word) and not scene.is_speaker(pronoun)):
            return None
        if texts[word] not in (words.PERSONAL if is_person else words.IMPERSONAL):
            name = scene.name_at(word)
            if (
                not name
                or score < MIN_NAME_LINK
                or is_person != (name.label in words.PERSON_LABELS)
            ):
                return None
            is_unclear = is_person and _has_rival(scene, pronoun, name)
            return None if is_unclear or _is_quoted(scene, pronoun, name) else (name, score)
    return None


def _has_rival(scene: Scene, pronoun: int, name: Name) -> bool:
    """Say whether another person is named in between. Coreference knows no name's gender."""
    texts = scene.tree.words
    others = {scene.names[word] for word in range(name.end, pronoun) if word in scene.names}
    return any(
        other.label in words.PERSON_LABELS
        and not set(texts[other.start : other.end]) <= set(texts[name.start : name.end])
        for other in others
    )


def _is_quoted(scene: Scene, pronoun: int, name: Name) -> bool:
    """Say whether a pronoun lies in the speech of someone of this name."""
    tree = scene.tree
    speakers = [
        scene.name_at(word)
        for verb in tree.ancestors(pronoun)
        for clause in [verb, *tree.children(verb, "parataxis")]
        for word in tree.children(clause)
        if word != pronoun and scene.is_speaker(word)
    ]
    own = set(tree.words[name.start : name.end])
    return any(
        other and own.intersection(tree.words[other.start : other.end]) for other in speakers
    )
