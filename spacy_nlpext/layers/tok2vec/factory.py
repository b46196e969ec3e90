"""The encoder and the training plan that the neural configs share, as registered with spaCy."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@registry.architectures("spacy-nlpext.Encoder.v1")
def make_encoder(
    name: str = "cnn",
    width: int | None = None,
    n_layers: int | None = None,
    frozen_layers: int = 0,
    rate_share: float | None = None,
    peak_rate: float = 0.001,
    window: int = 128,
    bfloat16: bool = False,
    vocabulary: Path | None = None,
    pretrained: Path | None = None,
    shapes: bool = False,
    cases: bool = False,
) -> Any:
    """A vector for each token, from ``cnn``, ``bilstm``, or a transformer's name or folder.

    `bfloat16` has no effect. It is accepted because stored pipelines' configs have it.
    """
    from .model import build_encoder
    from .settings import Settings

    tuning = frozen_layers, rate_share, peak_rate, window
    inputs = vocabulary, pretrained, shapes, cases
    return build_encoder(Settings(name, width, n_layers, *tuning, *inputs))


@registry.architectures("spacy-nlpext.Listener.v1")
def make_listener(width: int, upstream: str = "*", weight: float = 1.0) -> Any:
    """``spacy.Tok2VecListener.v1``, with a weight on the gradient that it sends to the encoder."""
    from .listener import WeightedListener

    return WeightedListener(upstream, width, weight)


@registry.callbacks("spacy-nlpext.Plan.v1")
def make_plan(
    epochs: float | None = None,
    scratch: dict[str, float] | None = None,
    pretrained: dict[str, float] | None = None,
) -> Callable[[Language], Language]:
    """For ``[initialize.before_init]``: fit the training's length and rate to the corpus."""
    from .plan import PRETRAINED, SCRATCH, Plan

    return Plan(epochs, SCRATCH.changed(scratch), PRETRAINED.changed(pretrained))


@registry.architectures("spacy-nlpext.PretrainMasked.v1")
def make_objective() -> Callable[..., Any]:
    """An objective for ``spacy pretrain``: guess the words that are hidden."""
    from .pretraining import build_objective

    return build_objective


@registry.readers("spacy-nlpext.RawText.v1")
def make_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus for ``spacy pretrain``: plain text or JSON Lines, in a file or a folder."""
    from .pretraining import read_raw_text

    return partial(read_raw_text, path=path, encoding=encoding)
