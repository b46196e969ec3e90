"""The ``senses`` task of ``nlpext train`` and ``evaluate``."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from ...pipeline.task import Evaluation, Report, Table, Task
from .readers import read_senses


def sense_scores(gold: Sequence[str], found: Sequence[str | None]) -> tuple[float, float]:
    """Return one word's accuracy, and the mean F1 of its gold senses."""
    right = Counter(wanted for wanted, given in zip(gold, found, strict=True) if wanted == given)
    n_gold, n_found = Counter(gold), Counter(found)
    f1 = fmean(2 * right[sense] / (n + n_found[sense]) for sense, n in n_gold.items())
    return right.total() / len(gold), f1


def _texts(path: Path, encoding: str) -> Iterator[str]:
    return (sample.text for sample in read_senses(path, encoding))


def _evaluate(evaluation: Evaluation) -> Report:
    """Each word's accuracy with its place given, and the mean over the words."""
    from ..scoring import predict

    pipe = evaluation.component
    samples = read_senses(evaluation.data, evaluation.encoding, "test")
    answers = defaultdict(list)
    for example in predict(evaluation.nlp, samples, pipe.group_key):
        for word, gold, found in pipe.answers(example):
            answers[word].append((gold, found))
    words = {}
    for word, pairs in sorted(answers.items()):
        gold, found = zip(*pairs, strict=True)
        commonest = [pipe.cfg["commonest"].get(word)] * len(gold)
        words[word] = [len(gold), *sense_scores(gold, found), *sense_scores(gold, commonest)]
    columns = ["examples", "accuracy", "macro_f1", "baseline_accuracy", "baseline_macro_f1"]
    means = {name: fmean(row[i] for row in words.values()) for i, name in enumerate(columns) if i}
    details = {word: dict(zip(columns, row, strict=True)) for word, row in words.items()}
    table = Table("By word", ["word", *columns], [[word, *row] for word, row in words.items()])
    return Report(means["accuracy"], means | {"words": details}, [table])


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate)
