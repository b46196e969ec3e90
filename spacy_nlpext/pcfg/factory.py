"""The constituency parser's registered names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_pcfg",
    assigns=["doc.spans", "token.tag", "token.pos"],
    default_config={"spans_key": "constituents", "set_tags": True},
    default_score_weights={"brackets_f": 1.0, "brackets_p": 0.0, "brackets_r": 0.0},
)
def make_parser(nlp: Language, name: str, spans_key: str | None, set_tags: bool) -> Any:
    """Give each sentence a constituency tree, and noun chunks to a Doc that has none.

    English and Chinese have a bundled grammar.

    Args:
        spans_key: The group in ``doc.spans`` that gets a span for each phrase; None for no group.
        set_tags: Whether a token with no ``tag_`` or no ``pos_`` takes the tree's.

    Sets:
        doc.spans: A span for each phrase, under `spans_key`.
        doc.noun_chunks: The base noun phrases, unless the Doc's dependencies give them.
        token.tag: The tree's tag.
        token.pos: The universal part of speech, from the tag and its phrase.
        span._.tree: The `Tree` of a sentence or a constituent.
        span._.parse_string: That tree in brackets. Tokens have it too.
        span._.labels: The constituent's labels, outermost first. Tokens have it too.
        span._.parent: The constituent above. Tokens have it too.
        span._.children: The constituents just below.
        span._.constituents: The span and all the constituents in it, in pre-order.
        span._.head_token: The head word.
        span._.is_parsed: Whether the span's sentences have trees.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_pcfg")
        >>> nlp("She left.")[:]._.parse_string
        '(S (NP (PRP She)) (VP (VBD left)) (. .))'
    """
    from .component import ConstituencyParser

    return ConstituencyParser(nlp, name, spans_key, set_tags)


@registry.readers("spacy-nlpext.Treebank.v1")
def make_treebank_reader(
    path: Path | None, encoding: str = "utf-8", spans_key: str = "constituents"
) -> Callable[..., Any]:
    """A corpus of bracketed trees."""
    from .corpus import read_examples

    return partial(read_examples, path=path, encoding=encoding, spans_key=spans_key)
