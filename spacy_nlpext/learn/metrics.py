"""Measures that several tasks report."""


def f_scores(n_right: int, n_found: int, n_gold: int) -> dict[str, float]:
    """Return precision, recall and F1, from 0 to 1. One that has nothing to count is 0."""
    return {
        "precision": n_right / max(n_found, 1),
        "recall": n_right / max(n_gold, 1),
        "f1": 2 * n_right / max(n_found + n_gold, 1),
    }
