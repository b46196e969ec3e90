"""The segmenter's registered names. Every spaCy program imports this, so it stays light."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@registry.tokenizers("spacy-nlpext.Segmenter.v1")
def make_tokenizer(mode: str | None = None, protect: bool | None = None) -> Callable[..., Any]:
    """The segmenter as a pipeline's tokenizer.

    Args:
        mode: One of forward, backward, bidirectional, unigram and accurate. None leaves the
            model's own.
        protect: Keep Latin words, numbers, URLs and e-mail addresses whole. None leaves the
            model's own setting.
    """

    def create(nlp: Language) -> Any:
        from .component import SegmenterTokenizer

        return SegmenterTokenizer(nlp.vocab, mode, protect)

    return create


@Language.factory(
    "nlpext_segmenter",
    default_config={"mode": None, "protect": None},
    retokenizes=True,
    default_score_weights={"token_f": 1.0, "token_p": 0.0, "token_r": 0.0},
)
def make_segmenter(nlp: Language, name: str, mode: str | None, protect: bool | None) -> Any:
    """The segmenter as a pipe, which must come before any that annotates tokens.

    Args:
        mode: One of forward, backward, bidirectional, unigram and accurate. None leaves the
            model's own.
        protect: Keep Latin words, numbers, URLs and e-mail addresses whole. None leaves the
            model's own setting.

    Sets:
        doc: A new Doc of the same text, whose tokens are the segmenter's words.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("zh")
        >>> pipe = nlp.add_pipe("nlpext_segmenter", first=True)
        >>> [token.text for token in nlp("研究生命的起源")]
        ['研究', '生命', '的', '起源']
    """
    from .component import SegmenterPipe

    return SegmenterPipe(nlp.vocab, name, mode, protect)


@registry.readers("spacy-nlpext.SegmentedText.v1")
def make_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus of spaced text, CoNLL-U or ``.spacy`` files."""
    from .component import read_examples

    return partial(read_examples, path=path, encoding=encoding)
