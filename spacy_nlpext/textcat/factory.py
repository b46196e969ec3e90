"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_textcat",
    assigns=["doc.cats", "doc._.category", "doc._.categories"],
    default_config={"threshold": 0.5},
    default_score_weights={"cats_micro_f": 1.0, "cats_macro_f": 0.0},
)
def make_textcat(nlp: Language, name: str, threshold: float) -> Any:
    """Give each Doc a sentiment, a topic or other labels.

    Args:
        threshold: With multi-label data, the lowest probability at which a label is chosen.

    Sets:
        doc.cats: Each label's probability.
        doc._.category: The likeliest of the chosen labels, or None.
        doc._.categories: The chosen labels, likeliest first.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> textcat = nlp.add_pipe("nlpext_textcat")
        >>> textcat.initialize(data="assets/textcat/reviews.csv", encoder=None)
        >>> nlp("A wonderful, delightful evening.")._.category
        'positive'
    """
    from .component import TextcatPipe

    return TextcatPipe(nlp, name, threshold=threshold)


@registry.readers("spacy-nlpext.LabelledTexts.v1")
def make_labelled_reader(
    path: Path | None, encoding: str = "utf-8", columns: dict[str, Any] | None = None
) -> Callable[..., Any]:
    """A corpus of labelled texts, in any format that ``nlpext train textcat`` reads."""
    from .component import read_examples

    return partial(read_examples, path=path, encoding=encoding, columns=columns or {})
