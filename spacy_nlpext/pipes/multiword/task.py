"""What ``nlpext train multiword`` and ``nlpext evaluate`` do."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc

from ...core.errors import DataError
from ...learn.metrics import f_scores
from ...pipeline.task import Evaluation, Report, Table, Task
from .formats import read_corpus, read_marked

_SHOWN = 10


def evaluate(asked: Evaluation) -> Report:
    """Score the merges against marked multiwords, beside merging all capitalized runs."""
    marked = list(read_marked(asked.data, asked.encoding))
    gold = {(i, *span) for i, own in enumerate(marked) for span in own.spans}
    if not gold:
        cause = "no multiword is marked: join their words as in Las_Vegas, or give CoNLL-U"
        raise DataError(cause, asked.data)
    docs = [asked.nlp.tokenizer(own.text) for own in marked]
    found, plain = (
        {
            (i, docs[i][first:after].start_char, docs[i][first:after].end_char)
            for i, own in enumerate(ranges)
            for first, after in own
        }
        for ranges in (asked.component.find(docs), map(_capitalized_runs, docs))
    )
    baseline = f_scores(len(plain & gold), len(plain), len(gold))
    metrics = {
        **f_scores(len(found & gold), len(found), len(gold)),
        "baseline_precision": baseline["precision"],
        "baseline_f1": baseline["f1"],
        "multiwords": len(gold),
    }
    tables = []
    for title, spans in (("Merged but not marked", found - gold), ("Missed", gold - found)):
        counts = Counter(marked[i].text[start:end] for i, start, end in sorted(spans))
        tables.append(Table(title, ["phrase", "times"], counts.most_common(_SHOWN)))
    return Report(metrics["f1"], metrics, tables)


def _capitalized_runs(doc: Doc) -> Iterator[tuple[int, int]]:
    for is_title, tokens in groupby(doc, lambda token: token.is_title):
        if is_title and len(run := list(tokens)) > 1:
            yield run[0].i, run[-1].i + 1


TASK = Task(Path(__file__).with_name("config.cfg"), read_corpus, evaluate)
