"""The corpora of models that are fitted in ``initialize``."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

from spacy.language import Language
from spacy.training import Example

from ..core.unicode import without_surrogates


def read_placeholder(nlp: Language) -> Iterator[Example]:
    """Yield the one example that ``spacy train`` insists on."""
    yield Example(nlp.make_doc("x"), nlp.make_doc("x"))


def examples_of(nlp: Language, texts: Iterable[str]) -> Iterator[Example]:
    """Yield an example without annotations for each text that is not blank.

    A Doc cannot hold a lone surrogate, which becomes U+FFFD.
    """
    for text in filter(str.strip, texts):
        doc = nlp.tokenizer(without_surrogates(text))
        yield Example(doc, doc.copy())


def running_text_examples(nlp: Language, texts: Iterable[str]) -> Iterator[Example]:
    """As `examples_of`, with a text past ``nlp.max_length`` in parts: a corpus may be one line."""
    for text in texts:
        is_long = len(text) > nlp.max_length
        parts = wrap(text, nlp.max_length, break_on_hyphens=False) if is_long else [text]
        yield from examples_of(nlp, parts)
