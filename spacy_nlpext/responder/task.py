"""The tasks ``responder`` and ``seq2seq``."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import NlpextError
from ..formats.files import read_lines, suffix_of
from ..formats.rows import TABLE_SUFFIXES
from ..pipeline.task import Evaluation, Report, Task

_FOLDER = Path(__file__).parent
_SETTINGS = ("beam", "lowercase", "tokenize")


def _texts(path: Path, encoding: str) -> Iterable[str]:
    if path.is_file() and suffix_of(path) not in TABLE_SUFFIXES:
        return read_lines(path, encoding)
    from .formats import read_entries

    return (entry.key for entry in read_entries(path, None, encoding, to_read=True))


def _evaluate(evaluation: Evaluation) -> Report:
    from .evaluation import evaluate
    from .reading.evaluation import evaluate as evaluate_reading

    reads = evaluation.component.engine.reader is not None
    if reads and evaluation.target:
        raise NlpextError("a reader is scored on one file of questions: leave out --target")
    if not reads and "passage" in evaluation.settings:
        raise NlpextError("the setting passage is for a responder with a --reader")
    return (evaluate_reading if reads else evaluate)(evaluation)


TASK = Task(_FOLDER / "config.cfg", _texts, _evaluate, (*_SETTINGS, "passage"), options=("target",))
SEQ2SEQ = Task(_FOLDER / "seq2seq.cfg", _texts, _evaluate, _SETTINGS, options=("target",))
