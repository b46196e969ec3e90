"""The names that this folder registers with spaCy, which every spaCy program imports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory("nlpext_whitespace")
def make_whitespace(nlp: Language, name: str) -> Any:
    """After a tagger or parser: tags whitespace tokens, and hangs each on the word before it.

    Sets:
        token.pos_: ``SPACE``, for a whitespace token.
        token.head: The word before it.

    Example:
        >>> import spacy
        >>> nlp = spacy.load("en_nlpext_sm")
        >>> [token.pos_ for token in nlp("Owls  hunt") if token.is_space]
        ['SPACE']
    """
    from .whitespace import Whitespace

    return Whitespace(nlp, name)


@Language.factory(
    "nlpext_biaffine",
    assigns=[
        *("token.pos", "token.tag", "token.morph", "token.lemma", "token.head", "token.dep"),
        *("doc.sents", "doc.ents", "token.ent_iob", "token.ent_type"),
    ],
    default_score_weights={"pos_acc": 1.0, "dep_las": 1.0, "ents_f": 1.0},
)
def make_biaffine(nlp: Language, name: str) -> Any:
    """Tags, dependencies and names from one network. Its model comes with ``zh_nlpext_sm``.

    It keeps the sentences and entities that a Doc already has.

    Sets:
        token.pos_: The universal part of speech.
        token.tag_: The treebank's finer tag.
        token.morph: The word's features, such as ``Aspect=Perf``.
        token.lemma_: The word itself.
        token.head: The word that it depends on.
        token.dep_: Its relation to that word, in Universal Dependencies.
        doc.sents: The sentences, where the Doc has none.
        doc.ents: The names, labelled ``PER``, ``ORG`` or ``LOC``.
        token.ent_iob, token.ent_type: The same, for each token.

    Example:
        >>> import spacy
        >>> doc = spacy.load("zh_nlpext_sm")("猫喜欢鱼。")
        >>> [(token.pos_, token.dep_) for token in doc[:2]]
        [('NOUN', 'nsubj'), ('VERB', 'ROOT')]
    """
    from .biaffine.component import BiaffinePipe

    return BiaffinePipe(nlp, name)


@Language.factory(
    "nlpext_lemmatizer",
    assigns=["token.lemma"],
    default_config={
        "model": {
            "@architectures": "spacy.Tagger.v2",
            "tok2vec": {"@architectures": "spacy-nlpext.Encoder.v1"},
        },
        "min_tree_freq": 2,
    },
    default_score_weights={"lemma_acc": 1.0},
)
def make_lemmatizer(nlp: Language, name: str, model: Any, min_tree_freq: int) -> Any:
    """After a tagger: spaCy's ``trainable_lemmatizer``, with a lexicon of the training words.

    Args:
        model: A ``spacy.Tagger.v2``, which scores the edit trees.
        min_tree_freq: How often training must show a tree for it to be kept.

    Sets:
        token.lemma: The lemma, where the token has none yet.

    Example:
        >>> import spacy
        >>> [token.lemma_ for token in spacy.load("en_nlpext_sm")("The children were honking")]
        ['the', 'child', 'be', 'honk']
    """
    from .lemmatizer import Lemmatizer

    return Lemmatizer(nlp, name, model, min_tree_freq)


@registry.readers("spacy-nlpext.Conllu.v1")
def make_reader(
    path: Path | None, encoding: str = "utf-8", training: bool = False
) -> Callable[..., Any]:
    """A CoNLL-U file or folder: passages for `training`, otherwise gold sentences and tokens."""
    from .corpus import Treebank

    return Treebank(path, encoding, training)


@registry.callbacks("spacy-nlpext.FitToTreebank.v1")
def make_preparation(
    path: Path | None,
    encoding: str = "utf-8",
    learn: str | None = None,
    then: Callable[..., Any] | None = None,
) -> Callable[..., Any]:
    """Keeps the heads named in `learn`, or all with data, adapts the tokenizer, calls `then`."""
    from .corpus import Treebank
    from .preparation import prepare

    return partial(prepare, treebank=Treebank(path, encoding, True), learn=learn, then=then)


@registry.architectures("spacy-nlpext.Parser.v1")
def make_parser_network(
    tok2vec: Any, extra_state_tokens: bool = False, hidden_width: int = 128, maxout_pieces: int = 2
) -> Any:
    """``spacy.TransitionBasedParser.v2`` for dependencies, with a faster backward pass."""
    from .network import build_parser

    return build_parser(tok2vec, extra_state_tokens, hidden_width, maxout_pieces)


@registry.callbacks("spacy-nlpext.BaseModel.v1")
def make_base_model(
    name: str | None = "auto", max_words: int = 50_000, rate_share: float = 0.33
) -> Callable[[Language], Language]:
    """For ``[initialize.after_init]``: start ``ner``, or a tagger and parser, from a pipeline."""
    from ..pipeline.transfer import BaseModel

    return BaseModel(name, max_words, rate_share)
