"""A fine-tuned encoder that tells which slots a message speaks of. This needs ``encoder``."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...core.arrays import Array
from ...core.progress import track
from ...core.record import Record
from ...layers.encoder import Encoder, Pieces
from ...layers.torch_utils import load_module_record, module_record, torch

_EPOCHS, _BATCH, _MIN_STEPS = 3, 16, 60
_RATE, _HEAD_RATE = 1.5e-4, 3e-3
#: The characters of the assistant's reply that are read, from its end.
_REPLY_READ = 70


class Listener(torch.nn.Module):
    """Scores outcomes, each by the piece of the message that speaks most for it."""

    def __init__(self, encoder: Encoder, n_outcomes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(encoder.width, n_outcomes, device=encoder.device)

    @classmethod
    def fit(
        cls,
        name: str,
        exchanges: Sequence[tuple[str, str]],
        slot_of: Array,
        right: Array,
        seed: int = 0,
    ) -> Self:
        """Fine-tune a pretrained model on (reply, message) pairs.

        `slot_of` numbers each outcome's slot. `right` (bool, pairs × outcomes) marks those that
        leave the slot with its true value.
        """
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            listener = cls(Encoder.load(name), len(slot_of))
            listener._learn([listener._pieces(*pair) for pair in exchanges], slot_of, right, seed)
        return listener.eval()

    def _learn(self, inputs: list[Pieces], slot_of: Array, right: Array, seed: int) -> None:
        self.encoder.freeze_embeddings()
        device, generator = self.encoder.device, np.random.default_rng(seed)
        lengths = np.array([len(pieces.ids) for pieces in inputs])
        steps: list[Array] = []
        while len(steps) < max(_EPOCHS * len(inputs) // _BATCH, _MIN_STEPS):
            # Texts of about one length share a batch, which spares the padding.
            order = np.argsort(lengths + generator.uniform(0, 8, len(inputs)))
            epoch = np.array_split(order, -(-len(order) // _BATCH))
            steps += [epoch[i] for i in generator.permutation(len(epoch))]
        tuned = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        groups = [{"params": tuned}, {"params": list(self.head.parameters())}]
        optimizer = torch.optim.AdamW(groups, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer,
            [_RATE, _HEAD_RATE],
            len(steps),
            pct_start=0.1,
            cycle_momentum=False,
            anneal_strategy="linear",
        )
        members = torch.from_numpy(np.unique(slot_of)[:, None] == slot_of).to(device)
        self.train()
        for batch in track(steps, "Fine-tuning the tracker", len(steps)):
            scores = self([inputs[i] for i in batch])[:, None].masked_fill(~members, -1e4)
            wrong = torch.from_numpy(~right[batch]).to(device)[:, None]
            losses = scores.logsumexp(-1) - scores.masked_fill(wrong, -1e4).logsumexp(-1)
            optimizer.zero_grad()
            losses.mean().backward()
            torch.nn.utils.clip_grad_norm_(tuned, 1.0)
            optimizer.step()
            schedule.step()

    def _pieces(self, reply: str, text: str) -> Pieces:
        """Tokenize a pair, with a span for the separator and for each piece of the message."""
        context = reply[-_REPLY_READ:]
        ids, [(first, _)] = self.encoder.tokenize(f"{context} > {text}", [(len(context) + 1,) * 2])
        starts = np.arange(min(first, len(ids) - 1), len(ids))
        return Pieces(ids, np.stack([starts, starts + 1], 1))

    def forward(self, batch: Sequence[Pieces]) -> torch.Tensor:
        """Return the scores: ``[pairs, outcomes]``."""
        by_piece = self.head(self.encoder(batch).spans).split([len(one.spans) for one in batch])
        return torch.stack([scores.max(0).values for scores in by_piece])

    def scores(self, reply: str, text: str) -> list[float]:
        """Return each outcome's score for one pair."""
        with torch.no_grad():
            return self([self._pieces(reply, text)])[0].tolist()

    def to_record(self) -> Record:
        """Return the weights, for `Record.add_part`."""
        record = Record()
        record.add_part("encoder", self.encoder.to_record())
        record.add_part("head", module_record(self.head))
        return record

    @classmethod
    def from_record(cls, record: Record, n_outcomes: int) -> Self:
        """Load what `to_record` gave."""
        listener = cls(Encoder.from_record(record.part("encoder")), n_outcomes)
        load_module_record(listener.head, record.part("head"))
        return listener.eval()
