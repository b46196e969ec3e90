"""Fine-tuning an encoder on intents and slots, before the joint model is fitted on its vectors.

The two heads that drive it are then thrown away.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..layers.encoder import Encoder, Pieces
from ..layers.torch_utils import torch
from ..layers.trainable import TrainableEncoder
from ..layers.tuning import epochs_of, seeded, train_steps
from .data import Utterance
from .embedders import EncoderEmbedder
from .slots.features import place_in
from .slots.training import labelled_spans
from .slots.units import split_units

_BATCH_SIZE = 32
_RATE = 1.5e-4
#: Cosines are multiplied by this to give logits.
_LOGIT_SCALE = 16.0


def fine_tune(
    embedder: EncoderEmbedder, utterances: Sequence[Utterance], epochs: int, seed: int
) -> None:
    """Give the embedder a fine-tuned encoder in place of its own."""
    encoder, span_layer = embedder.encoder, embedder.span_layer
    model = TrainableEncoder(encoder)
    units = split_units([utterance.text for utterance in utterances])
    intents = {intent: i for i, intent in enumerate(dict.fromkeys(u.intent for u in utterances))}
    classes = torch.tensor([intents[u.intent] for u in utterances], device=model.device)
    labels: dict[object, int] = {}
    pieces: list[Pieces] = []
    tags: list[Array] = []
    for index, utterance in enumerate(utterances):
        offset, end = units.offsets[index : index + 2]
        pieces.append(encoder.tokenize(utterance.text, units.bounds[offset:end]))
        tags.append(np.zeros(end - offset, np.int64))
        for start, stop, label in labelled_spans(utterance):
            first, last = units.covering(index, start, stop)
            base = 1 + 4 * labels.setdefault(label, len(labels))
            for unit in range(first, last):
                tags[-1][unit - offset] = base + place_in(unit, first, last)

    lengths, functional = [len(own.ids) for own in pieces], torch.nn.functional
    batches = epochs_of(lengths, _BATCH_SIZE, epochs, np.random.default_rng(seed))
    with seeded(seed):
        centres = torch.nn.Parameter(_centres(encoder, utterances, list(intents)).to(model.device))
        tagger = torch.nn.Linear(encoder.width, 1 + 4 * len(labels), device=model.device)

        def loss_of(batch: list[int]) -> torch.Tensor:
            texts, spans = model([pieces[i] for i in batch], span_layer=span_layer)
            cosines = functional.normalize(texts) @ functional.normalize(centres).T
            truth = torch.from_numpy(np.concatenate([tags[i] for i in batch])).to(model.device)
            loss = functional.cross_entropy(_LOGIT_SCALE * cosines, classes[batch])
            return loss + 2 * functional.cross_entropy(tagger(spans), truth)

        head = [centres, *tagger.parameters()]
        embedder.encoder = train_steps(model, head, batches, loss_of, _RATE)


def _centres(
    encoder: Encoder, utterances: Sequence[Utterance], intents: Sequence[str | None]
) -> torch.Tensor:
    """Return the mean vector of a few examples of each intent: a head that is right at once."""
    samples = [[u.text for u in utterances if u.intent == intent][:10] for intent in intents]
    means = np.stack([encoder.embed_many(texts).mean(axis=0) for texts in samples])
    return torch.from_numpy(means)
