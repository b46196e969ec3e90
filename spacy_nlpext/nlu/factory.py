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
    """Domain, intent and slots. With no `threshold`, the one chosen in training is used."""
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
