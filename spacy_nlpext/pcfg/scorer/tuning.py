"""Fine-tuning the encoder together with a trained span scorer. This needs the ``encoder`` extra.

The scorer's gradients come from NumPy, and torch carries them on through the encoder. A head that
is trained first, on the frozen encoder, lets a few passes do (Kumar et al., 2022).
"""

from collections.abc import Sequence

from ...layers.torch_utils import torch
from ...layers.trainable import TrainableEncoder
from ...layers.tuning import seeded, train_steps
from .encoding import WordEncoder
from .training import Trainer

_RATE = 1e-4
#: The scorer's learning rate, as a share of the one that trained it.
_SCORER_PACE = 0.3


def fine_tune(
    words: WordEncoder, trainer: Trainer, sentences: Sequence[Sequence[str]], seed: int
) -> WordEncoder:
    """Run a trainer's batches, and return the encoder with the upper half of its layers tuned."""
    pieces = words.tokenize(sentences)
    with seeded(seed):
        model = TrainableEncoder(words.encoder)
        model.freeze_layers(model.n_layers // 2)

        def loss_of(batch: list[int]) -> torch.Tensor:
            """Return a value whose gradient is the log loss's."""
            vectors = model([pieces[i] for i in batch]).spans
            encoded = (vectors.detach().cpu().numpy() - words.mean) * words.scale
            scored, d_words = trainer.step(batch, encoded, _SCORER_PACE)
            gradient = scored.encoded_gradient(d_words) * words.scale
            return (vectors * torch.from_numpy(gradient).to(vectors)).sum()

        encoder = train_steps(model, [], trainer.batches, loss_of, _RATE)
    return WordEncoder(encoder, words.mean, words.scale)
