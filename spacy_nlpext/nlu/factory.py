"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_nlu",
    assigns=["doc._.intent", "doc._.domain", "doc._.frame", "doc.spans"],
    default_config={
        "spans_key": "slots",
        "threshold": None,
        "set_cats": False,
        "reference": None,
        "timezone": None,
        "prefer": "future",
        "day_first": None,
    },
    default_score_weights={"intent_acc": 0.0, "slots_f": 0.0, "frame_acc": 1.0},
)
def make_nlu(
    nlp: Language,
    name: str,
    spans_key: str,
    threshold: float | None,
    set_cats: bool,
    reference: str | None,
    timezone: str | None,
    prefer: str,
    day_first: bool | None,
) -> Any:
    """Give each Doc a domain, an intent and slots.

    Args:
        spans_key: Where the slots go in ``doc.spans``.
        threshold: The lowest chance of being in scope that gives an intent; None is the model's.
        set_cats: Whether to write the intents' confidences to ``doc.cats`` too.
        reference: The time that "tomorrow" is counted from; None is the time of each call.
        timezone: The zone of dates and times; None is the machine's.
        prefer: Whether "Tuesday" is in the ``future`` or the ``past``.
        day_first: Whether 3/4/2027 is 3 April; None is the order of the pipeline's language.

    Sets:
        doc._.intent: The intent, or None if the text is out of scope.
        doc._.domain: The intent's domain.
        doc._.frame: Those two, with ``confidence``, ``in_scope``, ``ranking`` and ``slots``.
        doc.spans: The slots, under `spans_key`.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> nlp.add_pipe("nlpext_nlu").initialize(data="assets/assistant/en/data", encoder=None)
        >>> doc = nlp("Is it raining in Bergen?")
        >>> doc._.intent, doc.spans["slots"]
        ('ask_weather', [Bergen])
    """
    from ..text.dates.reader import DateReader
    from .component import NluPipe

    return NluPipe(
        nlp,
        name,
        spans_key=spans_key,
        threshold=threshold,
        set_cats=set_cats,
        dates=DateReader(reference, timezone, prefer, day_first, nlp.lang),
    )


@registry.readers("spacy-nlpext.Utterances.v1")
def make_utterance_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus of labelled utterances, in any format that ``nlpext train nlu`` reads."""
    from .corpus import read_examples

    return partial(read_examples, path=path, encoding=encoding)
