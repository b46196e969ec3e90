"""The registered names of word senses."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..factory import DEFAULTS


@Language.factory(
    "nlpext_senses",
    assigns=["doc._.senses", "token._.sense"],
    default_config={"model": DEFAULTS["model"], "words_key": "senses"},
    default_score_weights={"senses_acc": 1.0},
)
def make_senses(nlp: Language, name: str, model: Model, words_key: str) -> Any:
    """Give a sense to each known word, or just to those in ``doc.spans[words_key]``.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        words_key: The span group of the words to label.

    Sets:
        doc._.senses: The known words, as spans labelled with their senses.
        token._.sense: The token's sense, or None.

    Example:
        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("nlpext_senses", config={"words_key": "terms"})
        >>> pipe.labels  # until it is trained
        ()
    """
    from ..candidates import single_spans
    from .component import SenseLabeller

    # With the word marked, the encoder reads only the sentences that hold a known word.
    settings: Any = {"decision": "all", "mark": "head", "typed": True, "max_span_width": 0}
    return SenseLabeller(
        nlp, name, model, single_spans, task="senses", spans_key=words_key, **settings
    )


@registry.readers("spacy-nlpext.Senses.v1")
def make_reader(
    path: Path | None, encoding: str = "utf-8", words_key: str = "senses", split: str = "train"
) -> Callable[..., Any]:
    """A corpus of words with their senses. In a folder of CoarseWSD's, the files named `split`."""
    from ..corpus import SampleCorpus
    from .readers import read_senses

    return SampleCorpus(partial(read_senses, split=split), path, encoding, words_key)
