"""A fine-tuned encoder that tells which slots a message speaks of."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...core.arrays import Array
from ...core.record import Record
from ...layers.encoder import Encoder, Pieces

_EPOCHS, _BATCH, _MIN_STEPS = 3, 16, 60
_RATE = 1.5e-4
#: The characters of the assistant's reply that are read, from its end.
_REPLY_READ = 70


class SlotClassifier:
    """A linear layer over each piece of a message, max-pooled to a score for each outcome."""

    def __init__(self, encoder: Encoder, weight: Array, bias: Array) -> None:
        self.encoder, self.weight, self.bias = encoder, weight, bias

    @classmethod
    def fit(
        cls,
        name: str,
        exchanges: Sequence[tuple[str, str]],
        slot_of: Array,
        right: Array,
        seed: int = 0,
    ) -> Self:
        """Fine-tune a pretrained model on (reply, message) pairs. This needs the extra ``encoder``.

        `slot_of` numbers each outcome's slot. `right` (bool, pairs × outcomes) marks those that
        leave the slot with its true value.
        """
        from ...layers.trainable import TrainableEncoder, torch
        from ...layers.tuning import epochs_of, seeded, train_steps

        model = TrainableEncoder(Encoder.load(name))
        inputs = [_pieces(model.original, *pair) for pair in exchanges]
        epochs = max(_EPOCHS, -(-_MIN_STEPS // -(-len(inputs) // _BATCH)))
        lengths = [len(pieces.ids) for pieces in inputs]
        batches = epochs_of(lengths, _BATCH, epochs, np.random.default_rng(seed))
        members = torch.from_numpy(np.unique(slot_of)[:, None] == slot_of).to(model.device)
        with seeded(seed):
            head = torch.nn.Linear(model.width, len(slot_of), device=model.device)

            def loss_of(batch: list[int]) -> torch.Tensor:
                chosen = [inputs[i] for i in batch]
                by_piece = head(model(chosen).spans).split([len(one.spans) for one in chosen])
                scores = torch.stack([own.max(0).values for own in by_piece])
                scores = scores[:, None].masked_fill(~members, -1e4)
                wrong = torch.from_numpy(~right[batch]).to(model.device)[:, None]
                return (scores.logsumexp(-1) - scores.masked_fill(wrong, -1e4).logsumexp(-1)).mean()

            encoder = train_steps(model, head.parameters(), batches, loss_of, _RATE)
        return cls(encoder, head.weight.numpy(force=True), head.bias.numpy(force=True))

    def scores(self, reply: str, text: str) -> list[float]:
        """Return each outcome's score for one pair."""
        _, vectors = self.encoder.embed_pieces([_pieces(self.encoder, reply, text)])
        return (vectors @ self.weight.T + self.bias).max(0).tolist()

    def to_record(self) -> Record:
        """Return the weights, for `Record.add_part`."""
        record = Record()
        record.add_part("encoder", self.encoder.to_record())
        record.add_part("head", Record(arrays={"weight": self.weight, "bias": self.bias}))
        return record

    @classmethod
    def from_record(cls, record: Record, n_outcomes: int) -> Self:
        """Load what `to_record` gave."""
        encoder, head = Encoder.from_record(record.part("encoder")), record.part("head")
        weight = head.array("weight", np.float32, (n_outcomes, encoder.width), finite=True)
        return cls(encoder, weight, head.array("bias", np.float32, (n_outcomes,), finite=True))


def _pieces(encoder: Encoder, reply: str, text: str) -> Pieces:
    """Tokenize a pair, with a span for the separator and for each piece of the message."""
    context = reply[-_REPLY_READ:]
    ids, [(first, _)], _ = encoder.tokenize(f"{context} > {text}", [(len(context) + 1,) * 2])
    starts = np.arange(min(first, len(ids) - 1), len(ids))
    return Pieces(ids, np.stack([starts, starts + 1], 1))
