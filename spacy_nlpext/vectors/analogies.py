"""Word analogies in the format of word2vec's ``questions-words.txt``, scored as gensim does."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..core.arrays import Array, unit_length
from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import name_of, read_lines
from ..pipeline.task import Report, Table

#: Each section's questions: a is to b as c is to d.
Analogies = dict[str, list[list[str]]]

_CANDIDATES = 300_000
_SCORES_AT_ONCE = 1 << 23
_SEPARATORS = re.compile(r"[\s,;]+")


def read_analogies(path: PathLike, encoding: str = "utf-8") -> Analogies:
    """Read lines of four words, under optional headings such as ``: capitals``."""
    sections: Analogies = {}
    section = "all"
    for number, line in enumerate(map(str.strip, read_lines(path, encoding)), 1):
        words = [word for word in _SEPARATORS.split(line) if word]
        if line.startswith(":"):
            section = line.strip(":,; \t")
        elif len(words) == 4 and not line.startswith("# "):
            sections.setdefault(section, []).append(words)
        elif words and not line.startswith("#"):
            cause = f"expected four words (a b c d) or ': section', got {line[:60]!r}"
            raise DataError(cause, name_of(path), number)
    if not sections:
        raise DataError("there is no analogy in it", name_of(path))
    return sections


def score_analogies(
    sections: Analogies, words: Sequence[str], rows: Iterable[int], table: Array
) -> Report:
    """Answer with the word nearest to ``b - a + c`` by cosine, other than those three.

    `words` are in the order of their `rows` in `table`. Case is ignored, and of a word's forms the
    first is asked about. A question with an unknown word counts against the coverage alone.
    """
    kept = [(word.lower(), row) for word, row in zip(words, rows, strict=True) if row < _CANDIDATES]
    firsts = dict(reversed(kept))
    units = np.asarray(table[:_CANDIDATES], np.float32)
    units = unit_length(units)
    # The row of the first form of each row's word.
    forms = np.arange(len(units))
    for word, row in reversed(kept):
        forms[row] = firsts[word]
    results: list[tuple] = []
    for name, questions in sections.items():
        asked = np.array([[firsts.get(word.lower(), -1) for word in q] for q in questions])
        asked = asked[(asked >= 0).all(1)]
        # The simplest answer is the word nearest to c, whatever the relation (Linzen, 2016).
        right = [_count_right(asked, units, forms, share) for share in (1, 0)]
        results.append((name, len(questions), len(asked), *right))
    n_questions, n_asked, n_right, n_nearest = (sum(row[i] for row in results) for i in range(1, 5))
    by_section = {name: right / asked for name, _, asked, right, _ in results if asked}
    metrics = {
        "accuracy": n_right / max(n_asked, 1),
        "baseline_accuracy": n_nearest / max(n_asked, 1),
        "coverage": n_asked / n_questions,
        "questions": n_questions,
        "words": len(table),
        "sections": by_section,
    }
    lines = [[name, by_section.get(name, ""), asked, n] for name, n, asked, *_ in results]
    table_of_sections = Table("By section", ["section", "accuracy", "covered", "questions"], lines)
    return Report(n_right / max(n_asked, 1), metrics, [table_of_sections])


def _count_right(asked: Array, units: Array, forms: Array, offset_share: int) -> int:
    n_right, size = 0, max(_SCORES_AT_ONCE // len(units), 1)
    has_forms = (forms != np.arange(len(forms))).any()
    for start in range(0, len(asked), size):
        a, b, c, d = asked[start : start + size].T
        scores = (units[c] + offset_share * (units[b] - units[a])) @ units.T
        for given in (a, b, c):
            scores[forms == given[:, None] if has_forms else (np.arange(len(a)), given)] = -np.inf
        n_right += int((forms[scores.argmax(1)] == d).sum())
    return n_right
