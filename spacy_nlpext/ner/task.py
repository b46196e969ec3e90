"""What ``nlpext train ner`` and ``nlpext evaluate`` do."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import DataError, NlpextWarning, warn_of
from ..core.progress import track
from ..pipeline.task import Evaluation, Report, Task
from .formats import read_passages
from .scoring import score_entities


def read_texts(path: Path, encoding: str) -> Iterator[str]:
    """Yield the texts of a data file. Training reads it again, and gives the warnings."""
    with warnings.catch_warnings(action="ignore", category=NlpextWarning):
        return (passage.text for passage in read_passages(path, encoding))


def evaluate(evaluation: Evaluation) -> Report:
    """Score the pipeline on raw text, so that its tokenizer's mistakes count too."""
    from ..pipeline.corpus import examples_of

    nlp = evaluation.nlp
    passages = [p for p in read_passages(evaluation.data, evaluation.encoding) if p.text.strip()]
    if not any(passage.entities for passage in passages):
        raise DataError("no entity is marked in it", evaluation.data)
    known = evaluation.component.labels
    unknown = {e[2]: p.error(e[2]) for p in passages[::-1] for e in p.entities if e[2] not in known}
    warn_of("labels that the model does not know, counted as errors", list(unknown.values()))
    docs = nlp.pipe(example.predicted for example in examples_of(nlp, (p.text for p in passages)))
    predictions = [
        [(span.start_char, span.end_char, span.label_) for span in doc.ents]
        for doc in track(docs, "Finding entities", len(passages))
    ]
    return score_entities(passages, predictions)


TASK = Task(config=Path(__file__).with_name("config.cfg"), texts=read_texts, evaluate=evaluate)
