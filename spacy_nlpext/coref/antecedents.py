"""Which earlier mentions a mention may refer to, and the clues for each such pair.

The word lists are English. In another language their clues are constant, and the encoder and the
clues of matching text do the work.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from spacy.tokens import Doc, Span

from ..core.arrays import Array
from ..relations.candidates import Candidates, bounds_of, bucket, ranges, sentence_numbers
from ..relations.results import Arcs

_PRONOUNS = [
    "i me my mine myself",
    "we us our ours ourselves 's ’s",
    "you your yours yourself yourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "this that",
    "these those",
    "here there then now",
]
_DETERMINERS = ["the", "a an", "this that these those", "my our your his her its their"]
_JOINERS = [", : – — -", "(", "is was are were 's ’s be 're 'm am", "as called named", "and or"]
_PRONOUN_KIND, _DETERMINER_KIND, _JOINER_KIND = (
    {word: number for number, words in enumerate(lists, 1) for word in words.split()}
    for lists in (_PRONOUNS, _DETERMINERS, _JOINERS)
)
_AFTER_HEAD = frozenset(
    ", ( : of in on at for from with to by about that which who whom whose where when as like "  # noqa: SIM905
    "between into over under than i we you they he she".split()
)
_POSSESSIVE = ("'s", "’s", "'", "’")
#: How many earlier mentions that share a text, a head or a name are candidates at any distance.
_N_FAR = 3


class Traits(NamedTuple):
    """What a mention's words say of it."""

    #: Its words in lower case, without determiner or possessive. A pronoun's is its kind.
    text: Hashable
    #: A guess at its head word, without a plural's "s".
    head: Hashable
    #: 1 to 10 for pronouns; for other mentions, by determiner, capital and plural.
    kind: int
    #: Its capitalised words before the head, and their initials.
    names: frozenset[str]


def traits_of(words: Sequence[str]) -> Traits:
    """Describe a mention."""
    lower = [word.lower() for word in words]
    if len(words) == 1 and (kind := _PRONOUN_KIND.get(lower[0])):
        return Traits(kind, kind, kind, frozenset())
    determiner = _DETERMINER_KIND.get(lower[0], 0) if len(words) > 1 else 0
    start = min(determiner, 1)
    end = len(words) - (len(words) > start + 1 and lower[-1] in _POSSESSIVE)
    last = next((i for i in range(start + 1, end) if lower[i] in _AFTER_HEAD), end) - 1
    is_name = words[last][0].isupper()
    is_plural = lower[last].endswith("s") and not lower[last].endswith(("ss", "us", "is"))
    capitalised = _capitalised(words[start:end]) if is_name else []
    initials = ["".join(word[0] for word in capitalised)] if len(capitalised) > 1 else []
    return Traits(
        tuple(lower[start:end]),
        lower[last].removesuffix("s"),
        len(_PRONOUNS) + 1 + 4 * determiner + 2 * is_name + is_plural,
        frozenset([*_capitalised(words[start : last + 1]), *initials] if is_name else ()),
    )


def _capitalised(words: Iterable[str]) -> list[str]:
    """Return the words that start with a capital, in lower case and without periods."""
    return [word.lower().replace(".", "") for word in words if word[0].isupper()]


def antecedents_of(doc: Doc, spans: Sequence[Span], limit: int = 50) -> Candidates:
    """Pair each mention with the `limit` before it, and with a few like it from further back."""
    words = [token.text for token in doc]
    bounds, rows = bounds_of(spans), np.arange(len(spans))
    traits = [traits_of(words[start:end]) for start, end in bounds.tolist()]
    near = ranges(np.maximum(rows - limit, 0), rows)
    far, shares_name = _alike(traits)
    size = max(len(spans), 1)
    keys = np.union1d(near @ [size, 1], far @ [size, 1])
    children, heads = np.divmod(keys, size)

    texts, head_words = (_numbered(t[i] for t in traits) for i in (0, 1))
    kinds = np.array([t.kind for t in traits], np.int64)
    sentences = sentence_numbers(doc, bounds[:, 0])
    same_text, same_head = (
        texts[heads] == texts[children],
        head_words[heads] == head_words[children],
    )
    match = np.select([same_text, same_head, np.isin(keys, shares_name @ [size, 1])], [3, 2, 1])
    is_pronoun = kinds <= len(_PRONOUNS)
    # Mentions are sorted by start and end, so of two that start together the later is the outer.
    gaps = bounds[children, 0] - bounds[heads, 1]
    joiners = np.array([_JOINER_KIND.get(word.lower(), 0) for word in [*words, ""]])
    between = np.where(gaps > 3, 0, 3 + 6 * gaps + joiners[bounds[heads, 1]] * (gaps > 0))
    between = np.where(gaps < 0, 1 + (bounds[heads, 0] == bounds[children, 0]), between)
    quoted = np.cumsum([word in '"“”' for word in words], dtype=np.int64)[bounds[:, 0]] % 2
    features = [
        bucket(children - heads),
        bucket(sentences[children] - sentences[heads]) + 16 * is_pronoun[children],
        kinds[heads],
        kinds[children],
        match
        + 4 * is_pronoun[heads]
        + 8 * is_pronoun[children]
        + 16 * (kinds[heads] == kinds[children]),
        np.where(match > 0, 1 + _later_in_group(match > 0, children).clip(max=6), 0)
        + 8 * quoted[heads]
        + 16 * quoted[children],
        between,
    ]
    return Candidates(bounds, np.stack([heads, children], 1), np.stack(features, 1))


def _alike(traits: Sequence[Traits]) -> tuple[Array, Array]:
    """Return (mention, recent mention) pairs that share anything, and those that share a name."""
    seen: dict[Hashable, list[int]] = defaultdict(list)
    pairs = []
    for row, (text, head, _, names) in enumerate(traits):
        for key in [("text", text), ("head", head), *(("name", name) for name in names)]:
            pairs += [(row, earlier, key[0] == "name") for earlier in seen[key][-_N_FAR:]]
            seen[key].append(row)
    found = np.array(pairs, np.int64).reshape(-1, 3)
    return found[:, :2], found[found[:, 2] == 1, :2]


def _numbered(values: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _later_in_group(flags: Array, groups: Array) -> Array:
    """Count the flags set after each one within its group. The groups are sorted."""
    totals = np.cumsum(flags)
    return totals[np.searchsorted(groups, groups, "right") - 1] - totals


def without_clashes(doc: Doc, arcs: Arcs) -> Arcs:
    """Drop the least likely links that would make one entity both "he" and "she"."""
    entities = DisjointSet(range(len(arcs.spans)))
    kinds = [
        _PRONOUN_KIND.get(doc[a].lower_) if b == a + 1 else None for a, b in arcs.spans.tolist()
    ]
    genders = [{kind} & {_PRONOUN_KIND["he"], _PRONOUN_KIND["she"]} for kind in kinds]
    kept = []
    for row in np.argsort(-arcs.scores, kind="stable").tolist():
        head, child = (entities[end] for end in arcs.pairs[row].tolist())
        if len(both := genders[head] | genders[child]) < 2:
            entities.merge(head, child)
            genders[entities[head]] = both
            kept.append(row)
    kept.sort()
    labels = [arcs.labels[row] for row in kept]
    return arcs._replace(pairs=arcs.pairs[kept], labels=labels, scores=arcs.scores[kept])
