"""The responder's registered names. Every spaCy program imports this: keep it light."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..core.errors import NlpextError


@Language.factory(
    "nlpext_responder",
    assigns=["doc._.response", "doc._.responses"],
    default_config={
        "model": {"@architectures": "spacy-nlpext.AttentionRnn.v1"},
        "always_generate": False,
        "n_best": 5,
        "attention": False,
        "threshold": None,
        "half_precision": True,
        "decoding": {},
    },
    default_score_weights={"response_f1": 0.5, "response_bleu": 0.5, "response_exact": 0.0},
)
def make_responder(
    nlp: Language,
    name: str,
    model: Model,
    always_generate: bool,
    n_best: int,
    attention: bool,
    threshold: float | None,
    half_precision: bool,
    decoding: dict[str, Any],
) -> Any:
    """Answer a question from stored entries or a generator, suggest stored questions, or abstain.

    Args:
        model: The generator's architecture.
        always_generate: Whether to store nothing and write every output, as for translation.
        n_best: The most candidates in ``doc._.responses``.
        attention: Whether to keep a generated answer's attention weights.
        threshold: The probability from which an answer is given. None is 0.5.
        half_precision: Whether the generator trains and scores in bfloat16, where that is fast.
        decoding: How the generator searches: ``beam``, ``length_penalty`` and others.

    Sets:
        doc._.response: The answer, or None.
        doc._.responses: The candidates, best first, each with its probability as ``score``.
        doc._.suggestions: With no answer, up to three stored questions that may be the one meant.
        doc._.citation: Where an answer is from: a passage's place, or a pair's ``source``.
        doc._.response_attention: A generated answer's attention weights, if they are kept.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> nlp.add_pipe("nlpext_responder").initialize(data="assets/assistant/en/faq.csv")
        >>> nlp("does the plane have wi-fi")._.response
        'Every aircraft has free Wi-Fi.'
    """
    from .component import ResponderPipe

    return ResponderPipe(
        nlp,
        name,
        model,
        always_generate=always_generate,
        n_best=n_best,
        attention=attention,
        threshold=threshold,
        half_precision=half_precision,
        decoding=decoding,
    )


@registry.architectures("spacy-nlpext.AttentionRnn.v1")
def make_attention_rnn(
    width: int = 256,
    encoder_depth: int = 2,
    decoder_depth: int = 2,
    cell: str = "gru",
    copy_gate: bool = True,
    vocab_size: int = 8000,
) -> Model:
    """A GRU or LSTM encoder-decoder over subwords, with additive attention and a copy gate."""
    from .architecture import build_model
    from .generator.shape import Shape

    return build_model(Shape(width, encoder_depth, decoder_depth, cell, copy_gate), vocab_size)


@registry.readers("spacy-nlpext.Pairs.v1")
def make_pair_reader(
    path: Path | list[Path] | None,
    target: Path | None = None,
    encoding: str = "utf-8",
    distinct: bool = False,
) -> Callable[..., Any]:
    """A corpus of questions and answers, or of two parallel files."""
    from .corpus import read_examples

    return partial(read_examples, path=path, target=target, encoding=encoding, distinct=distinct)


@registry.batchers("spacy-nlpext.PairBatches.v1")
def make_pair_batcher(size: int) -> Callable[..., Any]:
    """Batches of pairs of like length, with about `size` target pieces each."""
    from .corpus import batch_examples

    if size < 1:
        raise NlpextError(f"the batch size must be at least 1, got {size}")
    return partial(batch_examples, size=size)


@registry.schedules("spacy-nlpext.RiseAndFall.v1")
def make_rate_schedule(rate: float, steps: int) -> Iterator[float]:
    """A learning rate that warms up to `rate`, then falls to nothing at the last step."""
    from ..learn.schedule import rate_at
    from .generator.schedule import check_steps

    check_steps(steps)
    return (rate_at(step, steps, rate) for step in count())


@registry.misc("spacy-nlpext.CheckpointSteps.v1")
def make_checkpoint_steps(steps: int, most: int = 1500) -> int:
    """Steps between checkpoints. It divides `steps`, or spaCy would not keep the last ones."""
    return next((gap for gap in range(most, most // 5, -1) if steps % gap == 0), steps) or 1
