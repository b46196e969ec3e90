"""``nlpext train roles`` and its evaluation."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ...pipeline.task import Evaluation, Report, Task
from ..results import GOLD, arcs_of
from ..scoring import label_table, micro, predict, span_score, tally, tally_sets
from .component import roles_of, tree_of
from .corpus import PHRASES, SYNTAX, read_roles
from .rules import roles_by_rule


def evaluate(evaluation: Evaluation) -> Report:
    """Score labelled arguments with the predicates given, then from raw text.

    With trees, an argument is its head word (CoNLL-2009); without, its phrase (CoNLL-2005).
    """
    nlp, pipe = evaluation.nlp, evaluation.component
    key, name = pipe.group_key, pipe.name
    samples = list(read_roles(evaluation.data, evaluation.encoding, nlp.make_doc))
    given, raw = predict(nlp, samples, key), predict(nlp, samples, key, given=False)
    has_trees = any(k.layer == SYNTAX and k.label != "dep" for s in samples for k in s.links)
    layer = () if has_trees else (PHRASES,)
    tallies = tally(given, name, *layer)
    total = micro(tallies)
    found = span_score(raw, key)
    metrics = {
        "argument_f": total.fscore,
        "precision": total.precision,
        "recall": total.recall,
        "baseline_f": micro(tally_sets(_baseline(e.y, key, has_trees) for e in given)).fscore,
        "phrase_f": micro(tally(given, name, PHRASES)).fscore,
        "raw_text_argument_f": micro(tally(raw, name, *layer)).fscore,
        "raw_text_predicate_f": found.fscore,
    }
    return Report(total.fscore, metrics, [label_table(tallies)])


def _baseline(doc: Doc, key: str, has_trees: bool) -> tuple[set[Any], set[Any]]:
    """Return the guessed and the gold roles.

    The guess is by rule on the gold tree, or else ARG0 before a predicate and ARG1 after it.
    """
    found: set[Any]
    if has_trees:
        tree = tree_of(doc, arcs_of(doc, GOLD, SYNTAX))
        guesses = {span.start: roles_by_rule(tree, span.start) for span in doc.spans[key]}
        found, gold = (
            {(predicate, *argument) for predicate in roles for argument in roles[predicate].items()}
            for roles in (guesses, roles_of(arcs_of(doc, GOLD)))
        )
        return found, gold
    found = set()
    for span in doc.spans[key]:
        start, end = span.sent.start, span.sent.end - span.sent[-1].is_punct
        found |= {(span.start, (start, span.start), "ARG0"), (span.start, (span.end, end), "ARG1")}
    phrases = arcs_of(doc, GOLD, PHRASES).relations(doc)
    return found, {(r.head.start, (r.child.start, r.child.end), r.label) for r in phrases}


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return (sample.text for sample in read_roles(path, encoding))


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, evaluate)
