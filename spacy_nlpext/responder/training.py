"""Training a responder's generator, and finding out whether it may be trusted.

For questions, some answers are at first kept from the generator. If it then writes them anyway,
it has learned a rule rather than a list, and the confidence at which it is right becomes its
threshold. If not, it never answers on its own, and is shown those pairs for the remaining steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TYPE_CHECKING, Self

import numpy as np

from ..core.errors import ModelError, NlpextError
from ..core.progress import track
from ..core.record import Record
from ..core.storage import Stored
from ..learn.schedule import rate_at
from .entries import Entry, source_text
from .generator.schedule import length_buckets
from .generator.trainer import Adam, Trainer
from .policy import earned_trust

if TYPE_CHECKING:
    from .model import Responder

_HELD_OUT_SHARE, _MAX_HELD_OUT, _MIN_HELD_OUT = 0.1, 300, 10
_TRIAL_AFTER = 0.5


@dataclass
class Checkpoint(Stored):
    """The optimiser's state, saved beside a responder until its training is over."""

    kind = "checkpoint"
    record: Record

    def to_record(self) -> Record:
        """Return the state."""
        return self.record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        return cls(record)


class Course:
    """One run of training, driven by ``spacy train`` or by `run`."""

    def __init__(
        self, responder: "Responder", entries: Sequence[Entry], steps: int | None, seed: int = 0
    ) -> None:
        if responder.generator is None:
            raise NlpextError("the responder has no generator to train")
        self.responder, self.steps = responder, steps
        self.trainer = Trainer(responder.generator, seed)
        self._pairs = [entry for entry in entries if entry.question is not None]
        self._held_out = set() if responder.always_generates else _held_out(self._pairs, seed)
        self._n_offered = self._n_published = 0
        responder.trust = None

    @property
    def is_over(self) -> bool:
        """Whether all the planned steps have been taken."""
        return self.steps is not None and self.trainer.n_steps >= self.steps

    def learn(self, pairs: Sequence[tuple[str, str]], dropout: float) -> float:
        """Gather the gradient of (source, target) texts; return their loss per piece."""
        if self._passes_over():
            return 0.0
        shown = [pair for pair in pairs if pair[1] not in self._held_out]
        self.responder.note_taught(target for _, target in shown)
        return self.trainer.accumulate(shown, dropout) if shown else 0.0

    def step(self, adam: Adam) -> None:
        """Update the weights."""
        if not self._passes_over():
            self.trainer.step(adam)
            on_trial = self.steps and self.trainer.n_steps == int(self.steps * _TRIAL_AFTER)
            if self._held_out and (on_trial or self.is_over):
                self.publish()
                unseen = [entry for entry in self._pairs if entry.answer in self._held_out]
                trust = earned_trust(self.responder, unseen, lenient=not self.is_over)
                if self.is_over:
                    self.responder.trust = trust
                elif trust is None:
                    self._held_out = set()
        self._n_offered += 1

    def publish(self) -> None:
        """Give the responder the weights reached so far."""
        if self._n_published != self.trainer.n_steps:
            self.trainer.publish()
            self._n_published = self.trainer.n_steps

    def run(self, batch_size: int, rate: float, dropout: float) -> None:
        """Take all the steps."""
        steps, random = self.steps or 0, np.random.default_rng(self.trainer.seed)
        pairs = [(source_text(entry.key, entry.history), entry.answer) for entry in self._pairs]
        lengths = self.trainer.generator.vocabulary.lengths(pairs)
        batches = chain.from_iterable(length_buckets(lengths, batch_size, random) for _ in count())
        for step in track(range(steps), "Training the generator", steps):
            self.learn([pairs[index] for index in next(batches)], dropout)
            self.step(Adam(rate_at(step, steps, rate)))
        self.publish()

    def checkpoint(self) -> Checkpoint:
        """Return what `restore` needs."""
        record = self.trainer.to_record()
        record.meta["holds_out"] = bool(self._held_out)
        return Checkpoint(record)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint."""
        try:
            self.trainer.restore(checkpoint.record)
        except (ValueError, KeyError) as error:
            raise ModelError(f"the checkpoint does not fit the model beside it: {error}") from None
        self._n_published = self.trainer.n_steps
        if not checkpoint.record.meta.get("holds_out"):
            self._held_out = set()

    def _passes_over(self) -> bool:
        """A resumed run is offered the same batches from the first, and skips those it has had."""
        return self.is_over or self._n_offered < self.trainer.n_steps


def _held_out(pairs: Sequence[Entry], seed: int) -> set[str]:
    answers = sorted({entry.answer for entry in pairs})
    size = min(int(len(answers) * _HELD_OUT_SHARE), _MAX_HELD_OUT)
    if size < _MIN_HELD_OUT:
        return set()
    return {answers[i] for i in np.random.default_rng(seed).choice(len(answers), size, False)}
