"""Scores of texts against their references, and of knowing when to answer."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from ..core.errors import NlpextError
from ..text.chinese import has_han
from ..text.word_patterns import word_pattern

_TOKEN = word_pattern(numbers=r"-?\d+(?:[.,]\d+)*")
_TOKENIZERS = ("13a", "char", "intl", "none", "zh")


def tokens(text: str) -> list[str]:
    """Return lower-case words and Chinese characters, without punctuation."""
    return _TOKEN.findall(text.casefold()) or text.split()


def token_f1(output: str, reference: str) -> float:
    """Return the F1 of two texts' bags of tokens."""
    ours, theirs = Counter(tokens(output)), Counter(tokens(reference))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def is_exact(output: str, references: Sequence[str]) -> bool:
    """Say whether a text is one of its references, but for case and punctuation."""
    return tokens(output) in map(tokens, references)


def text_scores(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    lowercase: bool = False,
    tokenize: str | None = None,
    with_chrf: bool = True,
) -> dict[str, float]:
    """Return exact match, token F1, and sacreBLEU's BLEU and chrF, each from 0 to 1."""
    from sacrebleu.metrics import BLEU, CHRF

    if tokenize is None:
        n_chinese = sum(has_han(texts[0]) for texts in references)
        tokenize = "zh" if 2 * n_chinese > len(references) else "13a"
    if tokenize not in _TOKENIZERS:
        raise NlpextError(f"tokenize must be one of {', '.join(_TOKENIZERS)}, got {tokenize!r}")
    streams = list(zip_longest(*references))
    graded = list(zip(outputs, references, strict=True))
    bleu = BLEU(lowercase=lowercase, tokenize=tokenize, force=True)
    scores = {
        "exact_match": np.mean([is_exact(output, texts) for output, texts in graded]),
        "token_f1": np.mean([max(token_f1(output, t) for t in texts) for output, texts in graded]),
        "bleu": bleu.corpus_score(outputs, streams).score / 100,
    }
    if with_chrf:
        scores["chrf"] = CHRF(lowercase=lowercase).corpus_score(outputs, streams).score / 100
    return {name: min(float(score), 1.0) for name, score in scores.items()}


def precision_by_share(
    confidences: Sequence[float], right: Sequence[bool]
) -> list[dict[str, float]]:
    """Return the precision if only the most confident tenth, two tenths, … were answered."""
    order = np.argsort(-np.array(confidences), kind="stable")
    hits = np.cumsum(np.array(right)[order])
    counts = sorted({-(-len(order) * tenth // 10) for tenth in range(1, 11)})
    return [
        {
            "answered": count / len(order),
            "precision": float(hits[count - 1] / count),
            "threshold": float(confidences[order[count - 1]]),
        }
        for count in counts
    ]
