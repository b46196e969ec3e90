"""A corpus and an objective for ``spacy pretrain``: guess the words that are hidden.

spaCy's own objectives compute their output at every token and learn from the hidden ones alone.
This one computes only those, and has the cross-entropy loss of BERT (Devlin et al., 2019).
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import LOWER, NORM
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Linear, Maxout, Model, chain, zero_init

from ...core.errors import DataError
from ...formats.texts import read_texts
from ...pipeline.corpus import running_text_examples
from .model import use_numpy_products

# A word's class is its hash, so no pass over the corpus is needed to list the words.
_CLASSES = 4096
_GUESSED_SHARE = 0.25
# The others that are guessed stay in view, so that the encoder also learns to pass a word on.
_HIDDEN_SHARE = 0.85
_MASK = "\u2588"


def read_raw_text(nlp: Language, path: Path | None, encoding: str) -> Iterator[Example]:
    """Yield each line of plain text, or of JSON Lines with ``text``."""
    if path is None:
        raise DataError("pretraining needs a corpus: set paths.raw_text")
    return running_text_examples(nlp, read_texts(path, encoding, by_line=True))


def build_objective(vocab: Vocab, tok2vec: Model) -> Model:
    """Return the encoder under a layer that guesses words."""
    width = tok2vec.get_dim("nO")
    head: Model = chain(
        Maxout(width, width, normalize=True), Linear(_CLASSES, width, init_W=zero_init)
    )
    use_numpy_products(head)
    return Model(
        "masked_words",
        _forward,
        init=lambda model, X, Y: head.initialize(),
        layers=[tok2vec, head],
        refs={"tok2vec": tok2vec},
        attrs={"loss": _loss},
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    """Return the scores of the guessed tokens, and their positions."""
    (tok2vec, head), ops = model.layers, model.ops
    chances = [np.random.random(len(doc)) / _GUESSED_SHARE for doc in docs]
    guessed = np.flatnonzero(np.concatenate(chances) < 1)
    masked = [_hide(doc, own < _HIDDEN_SHARE) for doc, own in zip(docs, chances, strict=True)]
    rows, backprop_rows = tok2vec(masked, is_train)
    states: Any = ops.flatten(rows)
    scores, backprop_scores = head(states[guessed], is_train)

    def backprop(d_scores: Any) -> Any:
        d_states = ops.xp.zeros_like(states)
        d_states[guessed] = backprop_scores(d_scores)
        return backprop_rows(ops.unflatten(d_states, ops.asarray1i([len(doc) for doc in docs])))

    return (scores, guessed), backprop


def _hide(doc: Doc, hidden: Any) -> Doc:
    words = [_MASK if hide else token.text for token, hide in zip(doc, hidden, strict=True)]
    masked = Doc(doc.vocab, words)
    norms: Any = np.where(hidden, masked.to_array(NORM), doc.to_array(NORM))
    return masked.from_array([NORM], norms)


def _loss(ops: Any, docs: list[Doc], predictions: Any) -> tuple[float, Any]:
    """Return the cross-entropy, and its gradient."""
    scores, guessed = predictions
    classes = np.concatenate([doc.to_array(LOWER) for doc in docs])[guessed] % _CLASSES
    right = ops.xp.arange(len(guessed)), ops.asarray(classes.astype(np.int64))
    chances = ops.softmax(scores, inplace=True)
    loss = -float(ops.xp.log(chances[right] + 1e-12).sum())
    chances[right] -= 1
    return loss, chances
