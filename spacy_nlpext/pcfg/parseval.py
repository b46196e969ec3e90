"""PARSEVAL, as EVALB computes it with COLLINS.prm and the root left out.

Punctuation is found by the gold tags in both trees. EVALB goes by each tree's own tags, and skips
a sentence where they disagree; here every sentence counts.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ..core.errors import DataError
from ..learn.metrics import f_scores
from .bare_words import tree_without_stand_ins
from .tree import ROOT_LABELS, Bracket, Tree

PUNCTUATION = frozenset({",", ":", "``", "''", ".", "PU"})
_SAME_LABEL = {"PRT": "ADVP"}
_SHORT_SENTENCE = 40


@dataclass(frozen=True)
class Analysis:
    """A sentence's tags and labelled brackets."""

    tags: Sequence[str]
    brackets: Sequence[Bracket]

    @classmethod
    def of(cls, tree: Tree | None) -> "Analysis":
        """Return what is scored of a tree. No tree has no brackets."""
        if tree is None:
            return cls((), ())
        tree = tree_without_stand_ins(tree)
        return cls([tag for _, tag in tree.tagged_words()], tree.brackets())


def parseval(gold: Iterable[Tree], predicted: Iterable[Tree | None]) -> dict[str, Any]:
    """Score trees against cleaned gold trees. Shares run from 0 to 1."""
    return score(zip(map(Analysis.of, gold), map(Analysis.of, predicted), strict=True))


def score(pairs: Iterable[tuple[Analysis, Analysis]]) -> dict[str, Any]:
    """Score pairs of a gold and a predicted analysis."""
    by_label: list[Counter[str]] = [Counter(), Counter(), Counter()]  # matched, predicted, gold
    short = [0, 0, 0]
    total: Counter[str] = Counter()
    for gold, predicted in pairs:
        total["sentences"] += 1
        if predicted.tags and len(predicted.tags) != len(gold.tags):
            raise DataError(
                f"sentence {total['sentences']} has {len(gold.tags)} words in the gold tree and "
                f"{len(predicted.tags)} in the predicted one"
            )
        positions = [0, *accumulate(tag not in PUNCTUATION for tag in gold.tags)]
        wanted, given = (_scored(side.brackets, positions) for side in (gold, predicted))
        for column, brackets in enumerate((wanted & given, given, wanted)):
            by_label[column].update(label for label, _, _ in brackets.elements())
            short[column] += brackets.total() if len(gold.tags) <= _SHORT_SENTENCE else 0
        crossing = sum(
            any(a < start < b < end or start < a < end < b for _, a, b in wanted)
            for _, start, end in given.elements()
        )
        tags = zip(gold.tags, predicted.tags, strict=False)
        total.update(
            unparsed=int(not predicted.tags),
            complete=int(wanted == given and bool(predicted.tags)),
            crossing=crossing,
            uncrossed=int(not crossing),
            words=positions[-1],
            tagged=sum(a == b and a not in PUNCTUATION for a, b in tags),
        )
    n_sentences = max(total["sentences"], 1)
    return {
        **f_scores(*(counts.total() for counts in by_label)),
        "f1_up_to_40_words": f_scores(*short)["f1"],
        "complete_match": total["complete"] / n_sentences,
        "average_crossing": total["crossing"] / n_sentences,
        "no_crossing": total["uncrossed"] / n_sentences,
        "tag_accuracy": total["tagged"] / max(total["words"], 1),
        "sentences": total["sentences"],
        "unparsed": total["unparsed"],
        "labels": {
            label: {**f_scores(*(counts[label] for counts in by_label)), "gold": by_label[2][label]}
            for label, _ in (by_label[2] + by_label[1]).most_common()
        },
    }


def _scored(brackets: Iterable[Bracket], positions: Sequence[int]) -> Counter[Bracket]:
    """Return the brackets that count, with their positions once punctuation is gone."""
    return Counter(
        (_SAME_LABEL.get(label, label), positions[start], positions[end])
        for label, start, end in brackets
        if label not in ROOT_LABELS and positions[start] < positions[end]
    )
