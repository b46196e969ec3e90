"""What the routes do with the pipeline. Each gives, per text, JSON bytes or a `ValueError`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.annotation.runner import Runner, to_json_line
from .layers import draw_layers

Operation: TypeAlias = Callable[[Runner, list[str]], list[Any]]


def annotate(runner: Runner, texts: list[str]) -> list[Any]:
    """Every component's result, as ``nlpext annotate`` gives it."""
    return runner.run(texts, lambda text, doc: to_json_line(runner.to_json(text, doc)))


def draw(runner: Runner, texts: list[str], width: int = 720) -> list[Any]:
    """A picture of every layer."""
    return runner.run(texts, lambda text, doc: to_json_line(draw_layers(runner.nlp, doc, width)))


draw_narrow = partial(draw, width=320)


def find_nlu(nlp: Language) -> Any:
    """Return the pipeline's last NLU component, or None."""
    return next((p for _, p in reversed(nlp.pipeline) if getattr(p, "task", None) == "nlu"), None)


def parse(runner: Runner, texts: list[str]) -> list[Any]:
    """The NLU's frame in the shape of Rasa's ``/model/parse``. No other component runs."""
    nlu = find_nlu(runner.nlp)
    others = [name for name, pipe in runner.nlp.pipeline if pipe is not nlu]
    return runner.run(texts, partial(_parsed, nlu), others)


def _parsed(nlu: Any, text: str, doc: Doc) -> bytes:
    frame = nlu.results.latest(doc)
    tokens = doc.to_array([IDX, LENGTH, IS_SPACE]).tolist()
    ranking = frame["ranking"]
    if not text.strip():
        ranking = []
    elif frame["intent"] is None:
        ranking = [{"name": "nlu_fallback", "confidence": nlu.threshold}, *ranking]
    return to_json_line(
        {
            "text": text,
            "text_tokens": [
                [start, start + length] for start, length, space in tokens if not space
            ],
            "intent": ranking[0] if ranking else {"name": None, "confidence": 0.0},
            "intent_ranking": ranking,
            "entities": [_entity(slot, nlu.name) for slot in frame["slots"]],
        }
    )


def _entity(slot: dict[str, Any], extractor: str) -> dict[str, Any]:
    entity = {
        "entity": slot["name"],
        "start": slot["start"],
        "end": slot["end"],
        "confidence_entity": slot["confidence"],
    }
    for key in ("role", "group"):
        if slot[key] is not None:
            entity |= {key: slot[key], f"confidence_{key}": slot["confidence"]}
    return entity | {"value": slot["value"], "extractor": extractor}
