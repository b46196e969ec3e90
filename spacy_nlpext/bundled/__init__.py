"""The default models. Each has a card beside it with its data, licence and scores."""

from pathlib import Path

from ..core.errors import NotTrainedError


def bundled_path(name: str) -> Path:
    """Return the file of a bundled model, such as ``bundled_path("segmenter-zh")``."""
    return Path(__file__).with_name(f"{name}.nlpext")


def bundled_languages(task: str) -> list[str]:
    """Return the languages for which a task, such as ``ngram``, has a bundled model."""
    paths = Path(__file__).parent.glob(f"{task}-*.nlpext")
    return sorted(path.stem.removeprefix(f"{task}-") for path in paths)


def bundled_model(task: str, lang: str) -> Path:
    """Return the file of a task's bundled model for a language, or say how to train one."""
    if lang not in (languages := bundled_languages(task)):
        raise NotTrainedError(
            f"the bundled {task} model is for {' or '.join(map(repr, languages))}, not {lang!r}: "
            f"train one with 'nlpext train {task} DATA --lang {lang} --output DIR'"
        )
    return bundled_path(f"{task}-{lang}")
