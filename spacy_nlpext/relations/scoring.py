"""Labelled precision and recall of relations, by characters, so that tokens may differ."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from statistics import fmean
from typing import Any

from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..pipeline.task import Table
from .corpus import examples_of
from .results import GOLD, arcs_of
from .samples import MAIN, Sample

NAME = "nlpext_relations"


def predict(
    nlp: Language, samples: Iterable[Sample], spans_key: str, given: bool = True
) -> list[Example]:
    """Return examples whose predicted Docs the pipeline has annotated."""
    examples = list(examples_of(nlp, samples, spans_key, given))
    docs = nlp.pipe(example.predicted for example in examples)
    return [Example(doc, example.y) for example, doc in zip(examples, docs, strict=True)]


def triples(doc: Doc, name: str, layer: str = MAIN) -> set[tuple[Any, Any, str]]:
    """Return each labelled relation as (head's characters, child's characters, label)."""
    arcs = arcs_of(doc, name, layer)
    if not len(arcs.pairs):
        return set()
    starts, ends = doc.to_array([IDX, LENGTH]).cumsum(1).T
    spans = list(
        zip(starts[arcs.spans[:, 0]].tolist(), ends[arcs.spans[:, 1] - 1].tolist(), strict=True)
    )
    rows = zip(arcs.pairs.tolist(), arcs.labels, strict=True)
    return {(spans[head], spans[child], label) for (head, child), label in rows if label}


def tally(examples: Iterable[Example], name: str = NAME, layer: str = MAIN) -> dict[str, PRFScore]:
    """Count right and wrong relations by label, for the pipe of this name."""
    return tally_sets((triples(e.x, name, layer), triples(e.y, GOLD, layer)) for e in examples)


def tally_sets(cases: Iterable[tuple[set[Any], set[Any]]]) -> dict[str, PRFScore]:
    """Count the same from predicted and gold sets of tuples that end in their label."""
    tallies: dict[str, PRFScore] = defaultdict(PRFScore)
    for found, gold in cases:
        for triple in found & gold:
            tallies[triple[-1]].tp += 1
        for triple in found - gold:
            tallies[triple[-1]].fp += 1
        for triple in gold - found:
            tallies[triple[-1]].fn += 1
    return dict(sorted(tallies.items()))


def micro(tallies: dict[str, PRFScore]) -> PRFScore:
    """Add up the counts of all labels."""
    return sum(tallies.values(), PRFScore())


def span_score(examples: Iterable[Example], spans_key: str) -> PRFScore:
    """Count the right and wrong spans of a group, whatever their labels."""
    score = PRFScore()
    for example in examples:
        found, gold = (
            {(span.start_char, span.end_char) for span in doc.spans[spans_key]}
            for doc in (example.predicted, example.reference)
        )
        score.score_set(found, gold)
    return score


def macro_f(tallies: dict[str, PRFScore]) -> float:
    """Return the mean F-score of the labels that the gold data has, as SemEval-2010 does."""
    return fmean([score.fscore for score in tallies.values() if score.tp + score.fn] or [0])


def score_relations(examples: Iterable[Example], name: str) -> dict[str, float | None]:
    """Return the scores that ``spacy train`` shows: None where there is nothing to count."""
    tallies = tally(examples, name)
    total = micro(tallies)
    scores = {
        "relations_p": total.precision,
        "relations_r": total.recall,
        "relations_f": total.fscore,
        "relations_macro_f": macro_f(tallies),
    }
    return {key: score if tallies else None for key, score in scores.items()}


def label_table(tallies: dict[str, PRFScore], most: int = 25) -> Table:
    """Return the scores of the most frequent labels."""
    rows = [[label, s.precision, s.recall, s.fscore, s.tp + s.fn] for label, s in tallies.items()]
    rows.sort(key=itemgetter(-1), reverse=True)
    return Table("By label", ["label", "precision", "recall", "F1", "gold"], rows[:most])
