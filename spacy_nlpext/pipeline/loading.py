"""Opening the pipeline that a user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import spacy
from confection import ConfigValidationError
from spacy.language import Language

from ..core.errors import ModelError, NlpextError, require


@contextmanager
def config_errors() -> Iterator[None]:
    """Turn spaCy's report on a wrong setting into one line."""
    try:
        yield
    except ConfigValidationError as error:
        raise NlpextError(" ".join(str(error).split())) from error


def use_gpu(gpu_id: int) -> None:
    """Put the neural models that are made from now on on this GPU. With -1, do nothing."""
    if gpu_id >= 0:
        require("cupy", "gpu")
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise NlpextError(f"--gpu-id {gpu_id}: {error}") from error


def ready_pipelines() -> list[str]:
    """Return the names of the ready pipelines that are installed, English first."""
    names = [name for name in ("en_nlpext_sm", "zh_nlpext_sm") if spacy.util.is_package(name)]
    if not names:
        raise ModelError(
            "name a pipeline, or install a ready one: in a clone of spacy-nlpext, run "
            "pip install ./pipelines/en_nlpext_sm"
        )
    return names


def load_pipeline(name: str, gpu_id: int = -1) -> Language:
    """Load a pipeline from its folder or by its package name, onto a GPU unless that is -1."""
    use_gpu(gpu_id)
    is_folder = (Path(name) / "config.cfg").is_file()
    if not is_folder and not name.startswith("blank:") and not spacy.util.is_package(name):
        raise ModelError(f"{name} is neither a pipeline's folder nor an installed pipeline")
    try:
        with config_errors():
            return spacy.load(Path(name) if is_folder else name)
    except NlpextError:
        raise
    except (ValueError, ImportError) as error:  # damaged files, an unknown factory or language
        raise ModelError(f"{name} does not load: {str(error).splitlines()[0]}") from error
