"""The subword names registered with spaCy. Every spaCy program imports this, so it is light."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_subwords",
    assigns=["doc._.subwords", "doc._.subword_ids", "token._.subwords", "token._.subword_ids"],
    default_config={"by_token": False},
    default_score_weights={"pieces_per_word": None, "bytes_per_piece": None, "unknown_rate": None},
)
def make_subwords(nlp: Language, name: str, by_token: bool) -> Any:
    """Subword pieces, aligned to tokens.

    Args:
        by_token: Encode each token by itself, not the raw text.

    Sets:
        doc._.subwords: The pieces, as the vocabulary spells them. Also on a Span.
        doc._.subword_ids: Their ids. Also on a Span.
        token._.subwords: The pieces that overlap the token.
        token._.subword_ids: Their ids.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_subwords")
        >>> nlp("Owls hunt")[1]._.subwords
        ['Ġhunt']
    """
    from .component import Subwords

    return Subwords(nlp, name, by_token)


@registry.tokenizers("spacy-nlpext.Subwords.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    """A tokenizer whose tokens are the pieces."""

    def create(nlp: Language) -> Any:
        from .tokenizer import SubwordTokenizer

        return SubwordTokenizer(nlp.vocab)

    return create


@registry.readers("spacy-nlpext.SubwordTexts.v1")
def make_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus of plain text or JSON Lines, in a file or a folder."""
    from .component import read_examples

    return partial(read_examples, path=path, encoding=encoding)


@registry.architectures("spacy-nlpext.SubwordEmbed.v1")
def make_embedding(width: int, vocabulary: Path | None = None) -> Any:
    """The ``embed`` layer of a tok2vec: the mean of the vectors of a token's pieces."""
    from .embed import build_embedding

    return build_embedding(width, vocabulary)
