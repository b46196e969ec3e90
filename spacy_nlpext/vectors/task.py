"""What ``nlpext train vectors`` and ``nlpext evaluate`` do."""

from pathlib import Path

from ..core.errors import DataError, NlpextError
from ..formats.texts import read_texts
from ..pipeline.task import Evaluation, Report, Task
from .analogies import read_analogies, score_analogies


def evaluate(evaluation: Evaluation) -> Report:
    """Score a pipeline's vectors, whoever trained them, on word analogies."""
    from thinc.api import to_numpy

    vectors, strings = evaluation.component, evaluation.nlp.vocab.strings
    if not vectors.key2row:
        raise NlpextError("these vectors have no list of words to answer an analogy from")
    sections = read_analogies(evaluation.data, evaluation.encoding)
    keys = sorted((key for key in vectors.key2row if key in strings), key=vectors.key2row.get)
    words, rows = [strings[key] for key in keys], [vectors.key2row[key] for key in keys]
    report = score_analogies(sections, words, rows, to_numpy(vectors.data))
    if not report.metrics["coverage"]:
        raise DataError("no question has four words that all have vectors", evaluation.data)
    return report


TASK = Task(config=Path(__file__).with_name("config.cfg"), texts=read_texts, evaluate=evaluate)
