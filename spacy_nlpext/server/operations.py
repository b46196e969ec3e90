"""What the routes do with the pipeline. Each gives, per text, JSON bytes or a `ValueError`."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeAlias

from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.language import Language
from spacy.tokens import Doc

from ..dialogue.assistant import Assistant
from ..dialogue.events import entity_of
from ..pipeline.annotation.runner import Runner, to_json_line
from .page.layers import draw_layers


class Pipeline(Runner):
    """A pipeline that is ready for requests."""

    def __init__(self, nlp: Language) -> None:
        super().__init__(nlp)
        # No request should wait for kernels to load, or be the one to find a model missing.
        nlp("今天有两只猫吗？" if nlp.lang == "zh" else "Are 2 owls here today?")

    @cached_property
    def assistant(self) -> Assistant | None:
        """The pipeline's assistant, if it has one, for parsing messages."""
        return Assistant.from_pipeline(self.nlp) if Assistant.serves(self.nlp) else None


Operation: TypeAlias = Callable[[Pipeline, list[str]], list[Any]]


def annotate(runner: Runner, texts: list[str]) -> list[Any]:
    """Every component's result, as ``nlpext annotate`` gives it."""
    return runner.run(texts, lambda text, doc: to_json_line(runner.to_json(text, doc)))


def draw(runner: Runner, texts: list[str], width: int = 720) -> list[Any]:
    """A picture of every layer."""
    return runner.run(texts, lambda text, doc: to_json_line(draw_layers(runner.nlp, doc, width)))


def draw_narrow(runner: Runner, texts: list[str]) -> list[Any]:
    """The same for a phone's screen."""
    return draw(runner, texts, 320)


def find_nlu(nlp: Language) -> Any:
    """Return the pipeline's last NLU component, or None."""
    return next((p for _, p in reversed(nlp.pipeline) if getattr(p, "task", None) == "nlu"), None)


def skipped_components(nlp: Language, operation: Operation) -> list[str]:
    """Return the names of the components that an operation does not run."""
    if operation is not parse:
        return []
    nlu = find_nlu(nlp)
    return [name for name, pipe in nlp.pipeline if pipe is not nlu]


def parse(pipeline: Pipeline, texts: list[str]) -> list[Any]:
    """The NLU's frame in the shape of Rasa's ``/model/parse``. No other component runs."""
    nlp = pipeline.nlp
    if pipeline.assistant is not None:
        return pipeline.run(texts, partial(_parsed_message, pipeline.assistant), nlp.pipe_names)
    return pipeline.run(texts, partial(_parsed, find_nlu(nlp)), skipped_components(nlp, parse))


def _token_offsets(doc: Doc) -> list[list[int]]:
    tokens = doc.to_array([IDX, LENGTH, IS_SPACE]).tolist()
    return [[start, start + length] for start, length, is_space in tokens if not is_space]


def _parsed_message(assistant: Assistant, text: str, doc: Doc) -> bytes:
    parsed = assistant.manager.parse(text)
    return to_json_line({"text": text, "text_tokens": _token_offsets(doc)} | parsed)


def _parsed(nlu: Any, text: str, doc: Doc) -> bytes:
    frame = nlu.results.latest(doc)
    ranking = frame["ranking"]
    if not text.strip():
        ranking = []
    elif frame["intent"] is None:
        ranking = [{"name": "nlu_fallback", "confidence": nlu.threshold}, *ranking]
    return to_json_line(
        {
            "text": text,
            "text_tokens": _token_offsets(doc),
            "intent": ranking[0] if ranking else {"name": None, "confidence": 0.0},
            "intent_ranking": ranking,
            "entities": [entity_of(slot, nlu.name) for slot in frame["slots"]],
        }
    )
