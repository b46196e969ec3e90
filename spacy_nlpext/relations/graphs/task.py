"""``nlpext train graphs`` and its evaluation."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ...pipeline.task import Evaluation, Report, Task
from ..results import GOLD
from ..scoring import label_table, micro, predict, tally, tally_sets, triples
from .corpus import read_graphs


def evaluate(evaluation: Evaluation) -> Report:
    """Score by labelled F1 over all arcs (ELAS), with gold tokens, then from raw text."""
    nlp, pipe = evaluation.nlp, evaluation.component
    samples = list(read_graphs(evaluation.data, evaluation.encoding))
    examples = predict(nlp, samples, pipe.group_key)
    cases = [(triples(e.predicted, pipe.name), triples(e.reference, GOLD)) for e in examples]
    tallies = tally_sets(cases)
    total = micro(tallies)
    unlabelled = tally_sets((_unlabelled(found), _unlabelled(gold)) for found, gold in cases)
    raw = predict(nlp, samples, pipe.group_key, given=False)
    metrics = {
        "labelled_f": total.fscore,
        "precision": total.precision,
        "recall": total.recall,
        "unlabelled_f": micro(unlabelled).fscore,
        "baseline_labelled_f": _baseline([example.reference for example in examples]),
        "raw_text_labelled_f": micro(tally(raw, pipe.name)).fscore,
    }
    return Report(total.fscore, metrics, [label_table(tallies)])


def _unlabelled(arcs: set[Any]) -> set[Any]:
    return {(head, child, "") for head, child, _ in arcs}


def _baseline(references: list[Doc]) -> float:
    """Attach each word to the next, with the label that it most often has in the test data."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for doc in references:
        for relation in doc._.nlpext[GOLD].relations:
            counts[relation.child.text][relation.label] += 1

    def guesses(doc: Doc) -> set[Any]:
        return {
            ((head.idx, head.idx + len(head)), (word.idx, word.idx + len(word)), label or "")
            for word, head in pairwise(doc)
            for label, _ in counts[word.text].most_common(1)
        }

    return micro(tally_sets((guesses(doc), triples(doc, GOLD)) for doc in references)).fscore


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return (sample.text for sample in read_graphs(path, encoding))


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, evaluate)
