"""Fine-tuning an encoder on labelled texts. This needs the ``encoder`` extra."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..layers.encoder import Encoder, Pieces
from ..layers.torch_utils import torch
from ..layers.trainable import TrainableEncoder
from ..layers.tuning import epochs_of, seeded, train_steps

#: Of a longer text, each epoch reads another stretch of this many pieces.
_STRETCH = 128
_BATCH_PIECES, _BATCH_SIZES = 1024, (8, 32)
#: By default: this many epochs, or more up to the second number to make so many steps.
_EPOCHS, _MAX_EPOCHS, _MIN_STEPS = 3, 8, 150
#: By default tuning ends after this many pieces times the weights that they pass through, which
#: is 1.5 million pieces for MiniLM-L6 and 190,000 for a base model.
_MAX_WORK = 1.6e13
#: The rate of learning, times the encoder's width.
_RATE = 0.04


def fine_tune(
    encoder: Encoder,
    texts: Sequence[str],
    targets: Array,
    multi_label: bool,
    epochs: int | None,
    seed: int,
) -> Encoder:
    """Return a fine-tuned encoder, whose vectors tell the labels apart."""
    generator = np.random.default_rng(seed)
    pieces = [encoder.tokenize(text) for text in texts]
    lengths = [min(len(own.ids), _STRETCH) + 2 for own in pieces]
    size = int(np.clip(_BATCH_PIECES / np.mean(lengths), *_BATCH_SIZES))
    n_epochs = epochs or int(np.clip(_MIN_STEPS * size / len(texts), _EPOCHS, _MAX_EPOCHS))
    batches = epochs_of(lengths, size, n_epochs, generator)
    if epochs is None:
        n_weights = 12 * encoder.n_layers * encoder.width**2
        batches = batches[: int(_MAX_WORK / n_weights / (size * np.mean(lengths)))]
    model = TrainableEncoder(encoder)
    truth = torch.from_numpy(targets).to(model.device)
    functional = torch.nn.functional
    with seeded(seed):
        head = torch.nn.Linear(encoder.width, targets.shape[1], device=model.device)
        if multi_label:  # each label starts at its own frequency
            head.bias.data = torch.logit((truth.sum(0) + 0.5) / (len(truth) + 1))

        def loss_of(batch: list[int]) -> torch.Tensor:
            vectors = model([_stretch(pieces[i], generator) for i in batch]).texts
            logits, wanted = head(functional.layer_norm(vectors, [encoder.width])), truth[batch]
            if not multi_label:
                return functional.cross_entropy(logits, wanted.float(), label_smoothing=0.05)
            losses = functional.binary_cross_entropy_with_logits
            return losses(logits, wanted.float(), reduction="sum") / len(batch)

        return train_steps(model, head.parameters(), batches, loss_of, _RATE / encoder.width)


def _stretch(pieces: Pieces, generator: np.random.Generator) -> Pieces:
    start = generator.integers(max(len(pieces.ids) - _STRETCH, 0) + 1)
    return pieces._replace(ids=pieces.ids[start : start + _STRETCH])
