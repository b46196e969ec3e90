"""What ``nlpext train assistant`` and ``nlpext evaluate`` do."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import NlpextError
from ..pipeline.task import Evaluation, Report, Task
from .assistant import Assistant
from .project.reader import read_examples, read_tests
from .replay import replay_stories


def read_texts(path: Path, encoding: str) -> Iterator[str]:
    """Yield the texts of a project's examples."""
    return (utterance.text for utterance in read_examples(path, encoding).utterances)


def evaluate(evaluation: Evaluation) -> Report:
    """Replay test stories."""
    if evaluation.folds:
        raise NlpextError("stories are not cross-validated: add --component nlu for the examples")
    assistant = Assistant.from_pipeline(evaluation.nlp)
    return replay_stories(assistant, read_tests(evaluation.data, evaluation.encoding))


TASK = Task(
    config=Path(__file__).with_name("config.cfg"),
    texts=read_texts,
    evaluate=evaluate,
)
