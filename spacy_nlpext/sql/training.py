"""Training the responder's generator to write a database's queries."""

from dataclasses import replace
from random import Random

from ..core.errors import NlpextError
from ..responder.entries import as_entries
from ..responder.generator.model import Generator
from ..responder.generator.shape import Shape
from ..responder.model import Responder
from ..responder.training import Course
from .variations import Variations

_BATCH_PIECES, _RATE, _DROPOUT = 300, 0.008, 0.1
_FEWEST_STEPS, _STEPS_PER_PAIR, _MOST_STEPS = 400, 2, 10_000
_MOST_PASSES, _DRAWN_PAIRS = 20, 50_000
# More than any corpus fills, so that every word that comes twice is one piece.
_VOCAB_SIZE = 16_000


def train_generator(
    variations: Variations, steps: int | None, width: int, seed: int, device: str
) -> Generator:
    """Train for `steps` updates, or as many as suit the number of pairs."""
    n_pairs = len(variations)
    if steps is None:
        steps = min(max(_STEPS_PER_PAIR * n_pairs, _FEWEST_STEPS), _MOST_STEPS)
    if steps < 2:
        raise NlpextError(f"steps must be at least 2, got {steps}")
    n_passes = min(_DRAWN_PAIRS // n_pairs + 1, _MOST_PASSES)
    entries = as_entries(variations.draw(n_passes, Random(seed)))
    responder = Responder()
    responder.add_generator(entries, Shape(width, 1, 1), _VOCAB_SIZE, seed)
    generator = responder.generator
    assert generator is not None
    # With growth, a long question would be cut into parts as a text to translate is.
    generator.habits, generator.device = replace(generator.habits, growth=0.0), device
    course = Course(responder, entries, steps, seed)
    course.trainer.label_smoothing = 0.0  # a query's probability is its score
    course.run(_BATCH_PIECES, _RATE, _DROPOUT)
    return generator
