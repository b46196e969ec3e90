"""What the page shows of a Doc: a title and some markup for each layer, the answers first."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ... import pictures
from ...formats.canvas import check_size, escape
from ...relations.results import names_with_arcs
from .markup import NOTHING, by_sentence, chips, figure, marked, note, table

#: Their own layers say what their arcs would.
_KINDS_WITHOUT_ARCS = ("roles", "coref", "sentiment")
_ROLES_NOTE = (
    "ARG0 is usually who acts, and ARG1 what is acted on. ARGM-TMP says when, ARGM-LOC where, "
    "and ARGM-MNR how."
)


class Layer(NamedTuple):
    """One section of the page. All text in `html` is escaped."""

    title: str
    html: str
    #: Whether it is detail, which the page folds under the answers.
    is_detail: bool = False


class Source(NamedTuple):
    """What a layer is drawn from."""

    doc: Doc
    #: The last component of the layer's kind, if it has one.
    pipe: Any
    width: int


Layers = Iterator[Layer]


def draw_layers(nlp: Language, doc: Doc, width: int) -> list[dict[str, Any]]:
    """Return each layer's `title` and `html`, and whether it starts `folded`."""
    check_size(len(doc))
    parts: list[Any] = [nlp.tokenizer, *(pipe for _, pipe in nlp.pipeline)]
    pipes = {part.results.name: part for part in parts if getattr(part, "results", None)}
    if segmenters := [part for part in parts if getattr(part, "task", None) == "segmenter"]:
        pipes["segmenter"] = segmenters[-1]
    pipes["spacy"] = nlp
    layers = [
        layer
        for kind, draw in _DRAWERS
        if kind in pipes
        for layer in draw(Source(doc, pipes[kind], width))
    ]
    has_answers = not all(layer.is_detail for layer in layers)
    return [
        {"title": title, "html": html, "folded": is_detail and has_answers}
        for title, html, is_detail in layers
    ]


def _response(source: Source) -> Layers:
    found = source.doc._
    if found.response is not None:
        cited = note(found.citation) if found.citation else ""
        text = f'<p class="marked">{escape(found.response)}</p>'
        yield Layer(f"Answer ({found.responses[0]['source']})", text + cited)
    elif getattr(found, "intent", None):
        return  # it is a request for the assistant, and no question
    elif found.suggestions:
        yield Layer("Answer", note("It is unsure, and suggests:") + chips(found.suggestions))
    else:
        yield Layer("Answer", note("It does not know."))


def _rows(source: Source) -> Layers:
    found = source.doc._
    if found.sql_rows is None:
        yield Layer("Rows", note(f"No query: {found.sql_refusal}"))
    else:
        yield Layer("Rows", table(found.sql_columns, found.sql_rows) + note(found.sql))


def _intent(source: Source) -> Layers:
    frame = source.doc._.frame
    intent = f"{frame['intent']} ({frame['confidence']:.0%})" if frame["intent"] else "out of scope"
    yield Layer(f"Intent: {intent}", str(pictures.draw_slots(source.doc)))


def _categories(source: Source) -> Layers:
    if cats := sorted(source.doc.cats.items(), key=lambda item: -item[1]):
        yield Layer("Categories", chips(f"{label} {score:.0%}" for label, score in cats[:10]))


def _events(source: Source) -> Layers:
    def describe(event: Any) -> str:
        rows = [(role, span.text) for role, span in event.participants]
        values = ((name, getattr(event, name)) for name in ("date", "amount"))
        rows += [(name, _value(mention)) for name, mention in values if mention]
        trigger = event.trigger.text + " (negated)" * event.negated
        return table([event.type or "event", trigger], rows or [("", "no participant found")])

    yield Layer("Events", "".join(map(describe, source.doc._.events)) or NOTHING)


def _names(source: Source) -> Layers:
    doc = source.doc
    if doc.has_annotation("ENT_IOB"):
        labels = ((span, f"{span.label_} {span.kb_id_}".strip()) for span in doc.ents)
        yield Layer("Names", marked(doc[:], labels) if doc.ents else NOTHING)


def _value(mention: dict[str, Any]) -> str:
    return f"{mention['text']} = {mention['value']} {mention['unit'] or ''}".strip()


def _dates(source: Source) -> Layers:
    yield Layer("Dates and amounts", chips(map(_value, source.doc._.dates)))


def _keywords(source: Source) -> Layers:
    yield Layer("Keywords", chips(term for term, _ in source.doc._.keywords))


def _sentiment(source: Source) -> Layers:
    found = source.doc._.sentiments
    rows = ((each.sentence.text, f"{each.label} {each.score:.0%}") for each in found)
    yield Layer("Sentiment", table(["Sentence", "Sentiment"], rows))


def _roles(source: Source) -> Layers:
    def draw(sentence: Span) -> str:
        frames = (
            marked(sentence, [(predicate, "predicate"), *((a, a.label_) for a in arguments)])
            for predicate, arguments in sentence._.roles
            if arguments
        )
        return "".join(frames) or NOTHING

    yield Layer("Semantic roles", note(_ROLES_NOTE) + by_sentence(source.doc, draw), True)


def _coreference(source: Source) -> Layers:
    clusters = list(enumerate(source.doc._.clusters, 1))
    marks = [(span, str(number)) for number, spans in clusters for span in spans]
    html = note("Mentions with the same number refer to the same thing.")
    yield Layer("Coreference", html + marked(source.doc[:], marks) if marks else NOTHING, True)


def _words(source: Source) -> Layers:
    doc = source.doc
    tokens = [token for token in doc if not token.is_space]
    names = {"Lemma": "LEMMA", "Part of speech": "POS", "Tag": "TAG"}
    columns = {title: name for title, name in names.items() if doc.has_annotation(name)}
    rows = (
        [t.text, *(getattr(t, f"{name.lower()}_") for name in columns.values())] for t in tokens
    )
    yield Layer("Words", chips(tokens), True)
    if columns:
        yield Layer("Tags", table(["Word", *columns], rows), True)


def _lattice(source: Source) -> Layers:
    picture = pictures.draw_lattice(source.doc.text, source.pipe.engine, source.width)
    yield Layer("Words, over the other candidates", figure(picture), True)


def _dependencies(source: Source) -> Layers:
    if source.doc.has_annotation("DEP"):
        html = by_sentence(source.doc, lambda span: figure(pictures.draw_dependencies(span)))
        yield Layer("Dependencies", html, True)


def _trees(source: Source) -> Layers:
    def draw(sentence: Span) -> str:
        if brackets := sentence._.parse_string:
            return figure(pictures.draw_tree(brackets))
        return note("The grammar has no tree for this.")

    yield Layer("Trees", by_sentence(source.doc, draw), True)


def _arcs(source: Source) -> Layers:
    for name in names_with_arcs(source.doc):
        if source.pipe.get_pipe(name).results.name not in _KINDS_WITHOUT_ARCS:
            yield Layer(f"Arcs: {name}", figure(pictures.draw_arcs(source.doc, name)))


def _subwords(source: Source) -> Layers:
    picture = pictures.draw_subwords(source.doc.text, source.pipe.engine, source.width)
    about = "Under each piece is its id. ␣ is a space, and (1/2) marks a part of a character."
    yield Layer("Subwords", note(about) + figure(picture), True)


def _surprisal(source: Source) -> Layers:
    title = f"Surprisal in bits (perplexity {source.doc._.perplexity:,.1f})"
    about = "The higher a word's number, the less the language model expected it."
    yield Layer(
        title, note(about) + figure(pictures.draw_surprisal(source.doc, source.width)), True
    )


def _attention(source: Source) -> Layers:
    if (attention := source.doc._.response_attention) is not None:
        yield Layer("Attention", figure(pictures.draw_attention(attention)), True)


#: In the page's order, each with the kind of result that it needs. Any Doc has ``spacy``'s.
_DRAWERS: list[tuple[str, Callable[[Source], Layers]]] = [
    ("responder", _response),
    ("sql", _rows),
    ("nlu", _intent),
    ("spacy", _categories),
    ("spacy", _names),
    ("events", _events),
    ("spacy", _arcs),
    ("dates", _dates),
    ("keywords", _keywords),
    ("sentiment", _sentiment),
    ("roles", _roles),
    ("coref", _coreference),
    ("spacy", _words),
    ("segmenter", _lattice),
    ("spacy", _dependencies),
    ("pcfg", _trees),
    ("subwords", _subwords),
    ("ngram", _surprisal),
    ("responder", _attention),
]
