"""What the page shows of a Doc: a title and some markup for each layer."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .. import pictures
from ..formats.canvas import escape
from ..relations.results import names_with_arcs

_MAX_TREES = 20

Layers = Iterator[tuple[str, object]]


def draw_layers(nlp: Language, doc: Doc, width: int) -> list[dict[str, str]]:
    """Draw the tokens, then the last result of each kind. All text in the markup is escaped."""
    layers = list(_tokens(nlp, doc))
    pipes: list[Any] = [pipe for _, pipe in nlp.pipeline]
    by_kind = {pipe.results.name: pipe for pipe in pipes if getattr(pipe, "results", None)}
    for kind, pipe in by_kind.items():
        if kind in _DRAWERS:
            layers.extend(_DRAWERS[kind](pipe, doc, width))
    layers += [(f"Arcs: {name}", pictures.draw_arcs(doc, name)) for name in names_with_arcs(doc)]
    return [{"title": title, "html": str(markup)} for title, markup in layers]


def _tokens(nlp: Language, doc: Doc) -> Layers:
    parts: list[Any] = [nlp.tokenizer, *(pipe for _, pipe in nlp.pipeline)]
    segmenters = [part for part in parts if getattr(part, "task", None) == "segmenter"]
    if segmenters:
        lattice = pictures.draw_lattice(doc.text, segmenters[-1].engine)
        yield "Words, over the other candidates", lattice
    else:
        yield "Words", escape(" / ".join(token.text for token in doc if not token.is_space))


def _subwords(pipe: Any, doc: Doc, width: int) -> Layers:
    yield "Subwords", pictures.draw_subwords(doc.text, pipe.engine, width)


def _surprisal(pipe: Any, doc: Doc, width: int) -> Layers:
    title = f"Surprisal in bits (perplexity {doc._.perplexity:,.1f})"
    yield title, pictures.draw_surprisal(doc, width)


def _trees(pipe: Any, doc: Doc, width: int) -> Layers:
    parses = pipe.to_json(doc)["parses"]
    for number, parse in enumerate(islice(parses, _MAX_TREES), 1):
        title = f"Tree {number} of {len(parses)}" if len(parses) > 1 else "Tree"
        yield title, pictures.draw_tree(parse) if parse else "The grammar has no tree for this."


def _frame(pipe: Any, doc: Doc, width: int) -> Layers:
    frame = doc._.frame
    intent = f"{frame['intent']} ({frame['confidence']:.0%})" if frame["intent"] else "out of scope"
    yield f"Intent: {intent}", pictures.draw_slots(doc)


def _response(pipe: Any, doc: Doc, width: int) -> Layers:
    if doc._.response is None:
        yield "Answer", "<i>It does not know.</i>"
    else:
        yield f"Answer ({doc._.responses[0]['source']})", escape(doc._.response)
    if doc._.response_attention is not None:
        yield "Attention", pictures.draw_attention(doc._.response_attention)


def _dates(pipe: Any, doc: Doc, width: int) -> Layers:
    found = (escape(f"{date['text']} = {date['value']}") for date in pipe.to_json(doc)["dates"])
    yield "Dates and amounts", "<br>".join(found) or "<i>None.</i>"


_DRAWERS: dict[str, Callable[[Any, Doc, int], Layers]] = {
    "subwords": _subwords,
    "ngram": _surprisal,
    "pcfg": _trees,
    "nlu": _frame,
    "responder": _response,
    "dates": _dates,
}
