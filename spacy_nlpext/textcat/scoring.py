"""Accuracy and F1 of chosen labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..pipeline.task import Report, Table

_SHOWN_LABELS, _SHOWN_CONFUSIONS = 30, 10


def score_labels(labels: Sequence[str], truths: Array, found: Array, multi_label: bool) -> Report:
    """Compare two bool ``[texts, labels]``. The score is accuracy, or micro F1 if `multi_label`.

    Macro F1 is over the labels that some text has or was given.
    """
    right, n_true, n_found = (truths & found).sum(axis=0), truths.sum(axis=0), found.sum(axis=0)
    f1 = 2 * right / np.maximum(n_true + n_found, 1)
    used = np.flatnonzero(n_true + n_found)
    rows = [
        [
            labels[i],
            right[i] / max(n_found[i], 1),
            right[i] / max(n_true[i], 1),
            f1[i],
            int(n_true[i]),
        ]
        for i in used[np.argsort(-n_true[used], kind="stable")]
    ]
    columns = ["label", "precision", "recall", "f1", "texts"]
    metrics: dict[str, Any] = {
        "accuracy": float((truths == found).all(axis=1).mean()),
        "micro_f1": float(2 * right.sum() / max(n_true.sum() + n_found.sum(), 1)),
        "macro_f1": float(f1[used].sum() / max(len(used), 1)),
        "texts": len(truths),
        "labels": {row[0]: dict(zip(columns[1:], row[1:], strict=True)) for row in rows},
    }
    title = "Labels" if len(rows) <= _SHOWN_LABELS else f"The {_SHOWN_LABELS} commonest labels"
    tables = [Table(title, columns, rows[:_SHOWN_LABELS])]
    if multi_label:
        return Report(metrics["micro_f1"], metrics, tables)
    pairs = zip(truths.argmax(axis=1).tolist(), found.argmax(axis=1).tolist(), strict=True)
    errors = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(_SHOWN_CONFUSIONS)
    confusions = [[labels[truth], labels[given], count] for (truth, given), count in errors]
    tables.append(Table("Commonest errors", ["label", "taken for", "texts"], confusions))
    return Report(metrics["accuracy"], metrics, tables)
