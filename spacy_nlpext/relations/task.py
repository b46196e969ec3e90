"""``nlpext train relations`` and its evaluation."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..pipeline.task import Evaluation, Report, Task
from .corpus import group_of, read_samples
from .results import GOLD
from .scoring import label_table, macro_f, micro, predict, tally, tally_sets, triples


def evaluate(evaluation: Evaluation) -> Report:
    """Score by the macro F1 of SemEval-2010 Task 8, with the spans given, then from raw text."""
    nlp, pipe = evaluation.nlp, evaluation.component
    samples = list(read_samples(evaluation.data, evaluation.encoding))
    examples = predict(nlp, samples, pipe.group_key)
    tallies = tally(examples, pipe.name)
    total = micro(tallies)
    metrics = {
        "macro_f": macro_f(tallies),
        "micro_f": total.fscore,
        "precision": total.precision,
        "recall": total.recall,
        "baseline_macro_f": _baseline([example.reference for example in examples], pipe.group_key),
    }
    if pipe.spans_key or len(nlp.pipeline) > 1:  # something can find the spans
        raw = tally(predict(nlp, samples, pipe.group_key, given=False), pipe.name)
        metrics |= {"raw_text_macro_f": macro_f(raw), "raw_text_micro_f": micro(raw).fscore}
    return Report(metrics["macro_f"], metrics, [label_table(tallies)])


def _baseline(references: list[Doc], spans_key: str) -> float:
    """Give each two neighbouring spans the test data's most frequent relation and direction."""
    golds = [triples(doc, GOLD) for doc in references]
    counts = Counter((label, head > child) for gold in golds for head, child, label in gold)
    label, is_backward = max(sorted(counts), key=counts.__getitem__, default=("", False))

    def guesses(doc: Doc) -> set[Any]:
        spans = sorted((span.start_char, span.end_char) for span in group_of(doc, spans_key))
        return {(b, a, label) if is_backward else (a, b, label) for a, b in pairwise(spans)}

    return macro_f(tally_sets(zip(map(guesses, references), golds, strict=True)))


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return (sample.text for sample in read_samples(path, encoding))


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, evaluate)
