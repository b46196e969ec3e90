"""The callback that trains word vectors, as registered with spaCy."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.util import registry


@registry.callbacks("spacy-nlpext.Word2Vec.v1")
def make_word2vec(
    data: Path | None,
    dev: Path | None = None,
    encoding: str = "utf-8",
    lowercase: bool = True,
    algorithm: str = "skipgram",
    width: int = 100,
    window: int = 5,
    negative: int = 5,
    epochs: int | None = None,
    min_count: int | None = None,
    sample: float | None = None,
    threads: int = 1,
    seed: int = 0,
) -> Callable[[Language], Language]:
    """For ``[initialize.after_init]``: train the pipeline's vectors on the text in `data`."""
    from .component import fit_vectors
    from .word2vec import Settings

    settings = Settings(
        algorithm, width, window, negative, epochs, min_count, sample, threads, seed
    )
    return partial(
        fit_vectors, data=data, dev=dev, encoding=encoding, lowercase=lowercase, settings=settings
    )
