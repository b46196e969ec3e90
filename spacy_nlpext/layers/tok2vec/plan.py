"""How long to train, at what rates and with how many evaluations, from the size of the corpus."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from spacy.language import Language
from spacy.util import registry, resolve_dot_names

from ...core.errors import DataError, NlpextError
from .model import has_transformer

_WARMUP_SHARE = 0.06
_MIN_EVALUATIONS, _MAX_EVALUATIONS = 2, 8
# Evaluation reads at most this share of the words that training does, and each is 3 times cheaper.
_DEV_SHARE = 0.25


class Length(NamedTuple):
    """So many passes over the corpus, within bounds on the number of updates."""

    epochs: float
    min_steps: float
    max_steps: float

    def changed(self, settings: dict[str, float] | None) -> Self:
        """Return a copy with a config's settings."""
        if unknown := (settings or {}).keys() - self._fields:
            raise NlpextError(f"a plan has {', '.join(self._fields)}, and no {min(unknown)!r}")
        return self._replace(**settings or {})

    def steps(self, per_epoch: int) -> int:
        """Return the number of updates for a corpus of so many batches."""
        return math.ceil(min(max(self.epochs * per_epoch, self.min_steps), self.max_steps))


SCRATCH = Length(20, 400, 8000)
PRETRAINED = Length(4, 150, 4000)


@dataclass(frozen=True)
class Plan:
    """Writes its choices into ``[training]``, which spaCy's loop reads after `initialize`."""

    epochs: float | None
    scratch: Length
    pretrained: Length

    def __call__(self, nlp: Language) -> Language:
        config = nlp.config.interpolate()
        settings, path = config["training"], config["paths"].get("train")
        if self.epochs is not None and self.epochs <= 0:
            raise NlpextError(f"epochs must be above 0, got {self.epochs}")
        # Without a corpus this is nlp.initialize() in a program, or spacy pretrain or assemble.
        if path is None or not nlp.pipe_names or settings["max_epochs"] < 0:
            return nlp
        train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
        batcher = registry.resolve({"batcher": settings["batcher"]})["batcher"]
        batch_words = [sum(map(len, batch)) for batch in batcher(train(nlp))]
        if not sum(batch_words):
            raise DataError("there is nothing to train on", path)
        n_steps = settings["max_steps"] or self._steps(
            nlp, len(batch_words), settings["max_epochs"]
        )
        n_words = n_steps * sum(batch_words) / len(batch_words)
        n_dev_words = sum(map(len, dev(nlp)))
        # Each evaluation also saves the pipeline, which with no dev set is all that it does.
        affordable = int(_DEV_SHARE * n_words / n_dev_words) if n_dev_words else 0
        n_evaluations = min(max(affordable, _MIN_EVALUATIONS), _MAX_EVALUATIONS)
        # Updates count from 0, and the last must be evaluated or it would never be kept.
        frequency = math.ceil(n_steps / n_evaluations)
        n_steps = frequency * math.ceil(n_steps / frequency)
        training = nlp.config["training"]
        training.update(max_steps=n_steps, max_epochs=0, eval_frequency=frequency)
        if isinstance(peak := settings["optimizer"]["learn_rate"], (int, float)):
            training["optimizer"]["learn_rate"] = {
                "@schedules": "warmup_linear.v1",
                "initial_rate": float(peak),
                "warmup_steps": int(_WARMUP_SHARE * n_steps),
                "total_steps": n_steps + 1,
            }
        return nlp

    def _steps(self, nlp: Language, per_epoch: int, max_epochs: int) -> int:
        if epochs := self.epochs or max_epochs:
            return math.ceil(epochs * per_epoch)
        return (self.pretrained if has_transformer(nlp) else self.scratch).steps(per_epoch)
