"""CBOW and skip-gram vectors (Mikolov et al., 2013), trained by gensim on a stream of words."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..core.arrays import Array
from ..core.errors import DataError, NlpextError, require
from ..core.progress import track

_ALGORITHMS = {"cbow": 0, "skipgram": 1}
# Below this many words, few are frequent enough to be left out, and rare ones are most of the text.
_SMALL_CORPUS = 1_000_000
_WORDS_TO_READ, _MIN_EPOCHS, _MAX_EPOCHS = 60_000_000, 5, 50


@dataclass(frozen=True)
class Settings:
    """How to train. What is None is chosen from the size of the corpus."""

    algorithm: str = "skipgram"
    width: int = 100
    window: int = 5
    negative: int = 5
    epochs: int | None = None
    min_count: int | None = None
    sample: float | None = None
    threads: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self._kind not in _ALGORITHMS:
            raise NlpextError(f"the algorithm must be cbow or skipgram, got {self.algorithm!r}")
        for name in ("width", "window", "negative", "epochs", "min_count", "threads"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise NlpextError(f"{name} must be at least 1, got {value}")

    @property
    def _kind(self) -> str:
        return self.algorithm.lower().replace("-", "")

    def suited_to(self, n_words: int) -> Self:
        """Return the settings with none left open."""
        is_small = n_words < _SMALL_CORPUS
        epochs = min(max(round(_WORDS_TO_READ / max(n_words, 1)), _MIN_EPOCHS), _MAX_EPOCHS)
        return replace(
            self,
            epochs=self.epochs or epochs,
            min_count=self.min_count or (2 if is_small else 5),
            sample=(1e-3 if is_small else 1e-4) if self.sample is None else self.sample,
        )

    def for_gensim(self) -> dict[str, Any]:
        """Return the arguments of ``gensim.models.Word2Vec``."""
        is_skipgram = _ALGORITHMS[self._kind]
        shared = ("window", "negative", "epochs", "min_count", "sample", "seed")
        return {
            **{name: getattr(self, name) for name in shared},
            "sg": is_skipgram,
            "alpha": 0.025 if is_skipgram else 0.05,  # as in the original program
            "vector_size": self.width,
            "workers": self.threads,
        }


def train_vectors(lines: Iterable[str], settings: Settings) -> tuple[list[str], Array]:
    """Return the words, commonest first, and their float32 vectors.

    Each line holds words with single spaces between them. The lines are read once, into a
    temporary file that gensim's threads read without Python's lock.
    """
    models = require("gensim.models", "vectors")
    with tempfile.TemporaryDirectory() as folder:
        path, n_words = Path(folder, "words.txt"), 0
        with open(path, "w", encoding="utf-8", errors="replace", newline="\n") as file:
            for line in filter(None, lines):
                file.write(f"{line}\n")
                n_words += line.count(" ") + 1
        settings = settings.suited_to(n_words)
        model = models.Word2Vec(**settings.for_gensim())
        if n_words:
            model.build_vocab(corpus_file=str(path))
        if len(model.wv) < 2:
            raise DataError(
                f"fewer than two of its {n_words} words occur {settings.min_count} times or more: "
                "give more text, or lower --min-count"
            )
        epochs = iter(track(range(model.epochs), "Training vectors", model.epochs))

        class Progress(models.callbacks.CallbackAny2Vec):  # type: ignore[name-defined]
            def on_epoch_begin(self, _: Any) -> None:
                next(epochs)

        model.train(
            corpus_file=str(path),
            total_examples=model.corpus_count,
            total_words=model.corpus_total_words,
            epochs=model.epochs,
            callbacks=[Progress()],
        )
        next(epochs, None)
    return list(model.wv.index_to_key), model.wv.vectors
