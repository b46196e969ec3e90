"""Utterances as Docs: the intent in ``doc.cats``, the slots in a span group or ``doc.ents``."""

from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import name_of
from ...pipeline.docbin import read_docs
from ..data import Entity, Utterance, make_utterance

#: The key in ``user_data`` of labels that tokens and categories cannot hold exactly.
GOLD = "nlpext_nlu_gold"


def example_of(nlp: Language, utterance: Utterance) -> Example:
    """Return an example for training or scoring that keeps every label, whatever the tokens."""
    doc = nlp.make_doc(utterance.text)
    gold = doc.copy()
    gold.user_data[GOLD] = (
        utterance.intent,
        tuple(map(tuple, utterance.entities)),
        utterance.domain,
    )
    return Example(doc, gold)


def utterance_of(doc: Doc, spans_key: str = "slots", place: str | None = None) -> Utterance | None:
    """Return a Doc's labels, or None if it has no categories.

    With no category at 0.5 or more it is out of scope; several make one intent, ``a+b``.
    A span's ``id_`` is its role.
    """
    if GOLD in doc.user_data:
        intent, entities, domain = doc.user_data[GOLD]
        return make_utterance(doc.text, intent, [Entity(*e) for e in entities], domain, place)
    if not doc.cats:
        return None
    intent = "+".join(sorted(name for name, value in doc.cats.items() if value >= 0.5)) or None
    if spans_key in doc.spans:
        spans = doc.spans[spans_key]
        entities = [Entity(s.start_char, s.end_char, s.label_, s.id_ or None) for s in spans]
    else:
        entities = [Entity(span.start_char, span.end_char, span.label_) for span in doc.ents]
    return make_utterance(doc.text, intent, entities, doc.user_data.get("domain"), place)


def read_docbin(path: PathLike) -> Iterator[Utterance]:
    """Yield a ``.spacy`` file's utterances. With no slots or entities, its span group serves."""
    docs = read_docs(path)
    keys = {key for doc in docs for key, spans in doc.spans.items() if spans}
    if "slots" in keys or not keys or any(doc.ents for doc in docs):
        keys = {"slots"}
    if len(keys) > 1:
        cause = f"name the span group of the slots 'slots'; there are {', '.join(sorted(keys))}"
        raise DataError(cause, name_of(path))
    for number, doc in enumerate(docs, 1):
        place = f"{name_of(path)}, Doc {number}"
        if (utterance := utterance_of(doc, min(keys), place)) is None:
            raise DataError("doc.cats must name the intent, as for a textcat", place)
        yield utterance
