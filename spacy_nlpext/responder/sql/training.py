"""Training the responder's generator to write a database's queries."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from random import Random

from ...core.arrays import batches
from ...core.errors import NlpextError
from ...core.progress import track
from ...learn.schedule import rate_at
from ..generator.model import Generator
from ..generator.shape import Shape
from ..generator.trainer import Adam, Trainer
from .variations import Variations

_BATCH_WORDS, _RATE, _DROPOUT = 300, 0.008, 0.15
_MIN_STEPS, _STEPS_PER_PAIR, _MAX_STEPS = 400, 3, 10_000
# More than any corpus fills, so that every word is one piece.
_VOCAB_SIZE = 16_000


def train_generator(
    variations: Variations, steps: int | None, width: int, seed: int, device: str
) -> Generator:
    """Train for `steps` updates, or as many as suit the number of pairs."""
    if steps is None:
        steps = min(max(_STEPS_PER_PAIR * len(variations), _MIN_STEPS), _MAX_STEPS)
    if steps < 2:
        raise NlpextError(f"steps must be at least 2, got {steps}")
    # Twice, since a word that comes once is not made a piece.
    pairs = 2 * variations.originals()
    generator = Generator.untrained(pairs, Shape(width, 1, 1), _VOCAB_SIZE, seed)
    # With growth, a long question would be cut into parts as a text to translate is.
    generator.lengths, generator.device = replace(generator.lengths, growth=0.0), device
    # For so small a network bfloat16 is slower.
    generator.half_precision = False
    trainer = Trainer(generator, seed)
    trainer.label_smoothing = 0.0  # a query's probability is its score
    for batch in track(islice(_batches(variations, Random(seed)), steps), "Training", steps):
        trainer.accumulate(batch, _DROPOUT)
        trainer.step(Adam(rate_at(trainer.n_steps, steps, _RATE)))
    trainer.publish()
    return generator


def _batches(variations: Variations, random: Random) -> Iterator[list[tuple[str, str]]]:
    """Yield batches of only roughly like length: queries of one length are mostly one query."""
    while True:
        pairs = sorted(variations.draw(random), key=lambda p: _size(p) * random.uniform(1, 2))
        one_pass = list(batches(pairs, _BATCH_WORDS, _size))
        random.shuffle(one_pass)
        yield from one_pass


def _size(pair: tuple[str, str]) -> int:
    return pair[1].count(" ") + 1
