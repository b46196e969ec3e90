"""Training a responder's generator, and finding out whether it may answer.

For questions, some answers are at first kept from the generator. If it then writes them anyway,
it has learned a rule rather than a list, and the confidence at which it is right becomes its
threshold. If not, it never answers on its own, and is shown those pairs for the remaining steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TYPE_CHECKING, Self

import numpy as np

from ..core.errors import ModelError
from ..core.progress import track
from ..core.record import Record
from ..core.storage import Stored
from ..learn.schedule import rate_at
from .entries import Entry, source_text
from .generation import Generation
from .generator.schedule import length_buckets
from .generator.trainer import Adam, Trainer
from .held_out import held_out_answers

if TYPE_CHECKING:
    from .retrieval.retriever import Retriever

_INTERIM_CHECK = 0.5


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


class GeneratorTraining:
    """One run of training, driven by ``spacy train`` or by `run`.

    With no `retriever`, the generator always answers, and so no answers are held out.
    """

    def __init__(
        self,
        generation: Generation,
        retriever: "Retriever | None",
        entries: Sequence[Entry],
        steps: int | None,
        seed: int = 0,
    ) -> None:
        self.generation, self.retriever, self.steps = generation, retriever, steps
        self.trainer = Trainer(generation.generator, seed)
        self._pairs = [entry for entry in entries if entry.question is not None]
        self._held_out = set() if retriever is None else held_out_answers(self._pairs, seed)
        self._n_offered = self._n_published = 0
        generation.thresholds = None

    @property
    def is_over(self) -> bool:
        """Whether all the planned steps have been taken."""
        return self.steps is not None and self.trainer.n_steps >= self.steps

    def learn(self, pairs: Sequence[tuple[str, str]], dropout: float) -> float:
        """Gather the gradient of (source, target) texts; return their loss per piece."""
        if self._passes_over():
            return 0.0
        shown = [pair for pair in pairs if pair[1] not in self._held_out]
        if self.retriever is not None:
            self.generation.exclude(target for _, target in shown)
        return self.trainer.accumulate(shown, dropout) if shown else 0.0

    def step(self, adam: Adam) -> None:
        """Update the weights."""
        if not self._passes_over():
            self.trainer.step(adam)
            is_midway = self.steps and self.trainer.n_steps == int(self.steps * _INTERIM_CHECK)
            if self.retriever is not None and self._held_out and (is_midway or self.is_over):
                self.publish()
                unseen = [entry for entry in self._pairs if entry.answer in self._held_out]
                thresholds = self.generation.validate(self.retriever, unseen, not self.is_over)
                if self.is_over:
                    self.generation.thresholds = thresholds
                elif thresholds is None:
                    self._held_out = set()
        self._n_offered += 1

    def publish(self) -> None:
        """Give the generator the weights reached so far."""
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
