"""Training the accurate mode on segmented sentences.

The lexicon records how the corpus treats each of its words. Counts that include the sentence
being learned would leak its answer to the CRF, so they are jackknifed: each tenth of the corpus
gets its features from the other nine.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, code_points_many
from ..core.errors import NlpextError
from ..core.keytable import KeyTable
from ..core.progress import track
from ..learn.crf import Crf, Features
from .characters import Characters
from .cutter import read_text
from .features import MAX_DISTANCE, TEMPLATES, compile_templates, feature_columns, fill_keys
from .lattice import UNKNOWN, find_edges
from .lexicon import COST, FREQUENCY, LISTED, LISTED_TOTAL, STATUS, UNKNOWN_COST, Lexicon
from .tagger import ENDS, STARTS, TRANSITIONS, Tagger
from .user_words import MAX_WORD_LENGTH
from .weights import Weights

_N_FOLDS = 10
# What was known before the corpus counts for as much as this many of its words.
_PRIOR_WORDS = 1e5
# A cost of 0 marks a word that nothing is known about yet.
_MIN_COST = 0.01
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Settings:
    """How to train. The first four are those of `Crf.fit`."""

    epochs: int = 10
    learning_rate: float = 0.05
    dropout: float = 0.3
    margin: float = 3.0
    seed: int = 0
    #: Keep at most this many features, those that change the scores most.
    max_features: int = 1_000_000

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Check a user's settings."""
        for name, value in settings.items():
            if name not in _RULES:
                raise NlpextError(f"there is no setting {name!r}: choose from {', '.join(_RULES)}")
            kind, holds, rule = _RULES[name]
            if not isinstance(value, kind) or isinstance(value, bool) or not holds(value):
                raise NlpextError(f"{name} must be {rule}, got {value!r}")
        return cls(**settings)


_RULES: dict[str, tuple[type, Callable[[Any], bool], str]] = {
    "epochs": (Integral, lambda n: n >= 1, "a whole number, at least 1"),
    "learning_rate": (Real, lambda x: 0 < x <= 1, "above 0 and at most 1"),
    "dropout": (Real, lambda x: 0 <= x < 1, "at least 0 and below 1"),
    "margin": (Real, lambda x: 0 <= x <= 30, "from 0 to 30"),
    "seed": (Integral, lambda n: n >= 0, "a whole number, at least 0"),
    "max_features": (Integral, lambda n: n >= 1, "a whole number, at least 1"),
}


class _Fold:
    """Some of the sentences, as one text with whitespace between them."""

    def __init__(self, sentences: Sequence[list[str]], characters: Characters, protect: bool):
        points, offsets = code_points_many([w for s in sentences for w in (*s, " " * MAX_DISTANCE)])
        self.folded, self.kinds, self.gaps = read_text(points, characters, protect)
        self.is_boundary = np.zeros(len(points) + 1, bool)
        self.is_boundary[offsets] = True
        ends = offsets[np.cumsum([len(words) + 1 for words in sentences])]
        self.lengths = np.diff(ends, prepend=0) - MAX_DISTANCE
        self.in_sentence = np.ones(len(points), bool)
        self.in_sentence[ends[:, None] - np.arange(1, MAX_DISTANCE + 1)] = False

    def labels(self) -> Array:
        return (STARTS * self.is_boundary[:-1] + ENDS * self.is_boundary[1:])[self.in_sentence]

    def edges(self, lexicon: Lexicon) -> Array:
        return find_edges(lexicon.trie.codes, lexicon.trie.nodes, self.folded, self.gaps)

    def usage(self, lexicon: Lexicon) -> Array:
        """Count, for each entry, how often its string is a word, several words, or neither."""
        starts, ends, entries = self.edges(lexicon).T
        n_boundaries = np.cumsum(self.is_boundary)
        fits = self.is_boundary[starts] & self.is_boundary[ends]
        whole = fits & (n_boundaries[ends] - n_boundaries[starts] == 1)
        size = len(lexicon.entries)
        usage = [np.bincount(entries[m], minlength=size) for m in (whole, fits & ~whole, ~fits)]
        return np.array(usage, np.int32) * (np.arange(size) != UNKNOWN)

    def keys(self, lexicon: Lexicon, templates: Array) -> Iterator[Array]:
        """Yield the feature keys of a block of characters at a time (characters × templates)."""
        edges = self.edges(lexicon)
        columns = feature_columns(
            self.folded, self.kinds, edges, lexicon.word_features(), lexicon.path_costs()
        )
        for start in range(0, len(self.folded), _BLOCK):
            kept = self.in_sentence[start : start + _BLOCK]
            keys = np.empty((len(templates), len(kept)), np.uint32)
            for template, row in zip(templates, keys, strict=True):
                fill_keys(columns, template, start, row)
            yield keys.T[kept]


def background_of(lexicon: Lexicon) -> Lexicon:
    """Return the listed words of a lexicon, without its counts from a training corpus."""
    entries = lexicon.entries.copy()
    entries[:, [FREQUENCY, STATUS]] = 0
    entries[:, COST] = np.maximum(lexicon.path_costs()[1], _MIN_COST)
    return Lexicon(lexicon.trie, entries).only(entries[:, LISTED] > 0)


def train(
    sentences: Sequence[list[str]],
    characters: Characters,
    protect: bool,
    prior: Lexicon,
    base: Tagger | None,
    settings: Settings,
) -> tuple[Lexicon, Tagger]:
    """Learn from sentences, going on from a lexicon and, if there is one, its tagger."""
    vocabulary = {word for words in sentences for word in words}
    known = sorted(w for w in vocabulary if w == w.strip() and len(w) <= MAX_WORD_LENGTH)
    prior, _ = prior.extended(*characters.fold(known))
    bounds = np.unique(np.linspace(0, len(sentences), _N_FOLDS + 1).astype(int))
    folds = [_Fold(sentences[start:end], characters, protect) for start, end in pairwise(bounds)]
    usage = reduce(np.add, (fold.usage(prior) for fold in folds))

    templates = base.templates if base else TEMPLATES
    old_keys, old_weights = base.weights.unpack() if base else (np.empty(0), np.empty((0, 4)))
    table = KeyTable(old_keys.astype(np.uint64))
    labels = np.concatenate([fold.labels() for fold in folds])
    ids, filled = np.empty(len(labels) * len(templates), np.int32), 0
    for fold in track(folds, "Finding features", len(folds)):
        lexicon = _with_corpus_counts(prior, usage - fold.usage(prior))
        for keys in fold.keys(lexicon, compile_templates(templates)):
            ids[filled : filled + keys.size] = table.add(keys.astype(np.uint64).ravel())
            filled += keys.size
    lengths = np.concatenate([fold.lengths for fold in folds])
    starts = np.arange(0, len(ids) + 1, len(templates))

    crf = Crf.blank(len(table), base.transitions if base else TRANSITIONS)
    crf.weights[: len(old_weights)] = old_weights
    crf = crf.fit(
        Features(ids, starts, np.append(0, np.cumsum(lengths))),
        labels,
        epochs=settings.epochs,
        learning_rate=settings.learning_rate,
        dropout=settings.dropout,
        margin=settings.margin,
        seed=settings.seed,
    )
    counts = np.zeros(len(table))
    np.add.at(counts, ids, 1.0)
    counts[: len(old_weights)] = np.inf
    importance = (np.ptp(crf.weights, axis=1) + 1e-9) * np.sqrt(counts)
    kept = np.argsort(-importance, kind="stable")[: settings.max_features]
    weights = Weights.pack(table.keys[kept].astype(np.uint32), crf.weights[kept])
    lexicon = _with_corpus_counts(prior, usage).compacted()
    return lexicon, Tagger(templates, weights, crf.transitions)


def _with_corpus_counts(prior: Lexicon, usage: Array) -> Lexicon:
    """Return the lexicon with what `_Fold.usage` counted, less the words known to neither."""
    seen = np.flatnonzero(usage.any(axis=0))
    whole, divided, crossed = usage[:, seen]
    share = whole / (whole + divided + crossed)
    entries = prior.entries.copy()
    was_known = entries[:, COST] > 0
    entries[seen, STATUS] = 1 + np.select(
        [whole + divided == 0, (whole == 0) & (divided == 1), whole == 0],
        [0, 1, 2],
        np.where(share < 0.95, 3 + np.digitize(share, [0.3, 0.7]), 6 + np.digitize(whole, [2, 4])),
    )
    entries[seen, FREQUENCY] += whole
    expected = _PRIOR_WORDS * np.exp(-entries[:, COST]) * was_known
    expected[seen] = whole + expected[seen] / (1 + 3 * divided)
    probabilities = np.maximum(expected / (whole.sum() + _PRIOR_WORDS), 0.15 / LISTED_TOTAL)
    entries[:, COST] = np.clip(-np.log(probabilities), _MIN_COST, UNKNOWN_COST)
    entries[UNKNOWN] = 0
    return Lexicon(prior.trie, entries).only(was_known | (entries[:, FREQUENCY] > 0))
