"""The ``nlpext_neural_lm`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...core.arrays import Array, code_points
from ...core.errors import NlpextError, NotTrainedError
from ...pipeline.base import EnginePipe
from ...pipeline.lm_scores import N_WORDS, OWN, RESULTS, WITH_END
from ...pipeline.results import KEY
from ...pipeline.sentences import sentence_bounds
from .model import NeuralLm, Scored

_ENGLISH = "openai-community/gpt2"


class NeuralLmScorer(EnginePipe[NeuralLm]):
    """Scores Docs with a pretrained model, which is fetched when first needed."""

    engine_class = NeuralLm
    results = RESULTS

    def __init__(
        self, nlp: Language, name: str, model: str | None, context: str | None, **options: Any
    ) -> None:
        super().__init__(nlp, name)
        if context not in (None, "document", "sentence"):
            raise NlpextError(f"context must be 'document' or 'sentence', got {context!r}")
        self.source = model or (_ENGLISH if nlp.lang == "en" else None)
        self.context, self.options = context, options

    @property
    def has_engine(self) -> bool:
        """Whether `engine` has a model to give."""
        return self._engine is not None or self.source is not None

    def default_engine(self) -> NeuralLm:
        """Load the model that the config names."""
        if self.source is None:
            raise NotTrainedError(
                f"the default language model is for 'en', not {self.vocab.lang!r}: name another "
                'with config={"model": NAME}'
            )
        return NeuralLm.load(self.source)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Fetch the model now, unless one is in use."""
        self.engine = self.engine

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Score the Docs. A piece's score goes to the token of its first character but spaces."""
        model = self.engine
        by_sentence = self.context == "sentence" if self.context else model.is_masked
        parts = [list(_parts(doc, by_sentence)) for doc in docs]
        texts = [text for doc_parts in parts for _, text in doc_parts]
        scored = iter(model.pieces_many(texts, **self.options))
        for doc, doc_parts in zip(docs, parts, strict=True):
            scores, places = [np.empty(0, np.float32)], [np.empty(0, np.int64)]
            for (start, text), pieces in zip(doc_parts, scored, strict=False):
                scores.append(pieces.log10_probs)
                places.append(start + _places(text, pieces))
            self._store(doc, np.concatenate(scores), np.concatenate(places))

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Return the perplexity per piece of the examples, for ``spacy evaluate``."""
        results = [example.predicted.user_data[KEY][self.name][2] for example in examples]
        total, size = (sum(result[i] for result in results) for i in range(2))
        return {"neural_perplexity": 10 ** (-total / size) if size else None}

    def _store(self, doc: Doc, scores: Array, places: Array) -> None:
        ends = doc.to_array([IDX, LENGTH]).astype(np.int64).reshape(-1, 2).sum(1)
        owners = np.minimum(np.searchsorted(ends, places, "right"), len(doc) - 1)
        rows = np.empty((len(doc), 3), np.float32)
        rows[:, OWN] = rows[:, WITH_END] = np.bincount(owners, scores, len(doc))
        rows[:, N_WORDS] = np.bincount(owners, minlength=len(doc))
        RESULTS.store(doc, self.name, (float(scores.sum(dtype=float)), len(scores), rows))


def _parts(doc: Doc, by_sentence: bool) -> Iterator[tuple[int, str]]:
    """Yield the texts that are scored each on its own, with where they start."""
    text = doc.text
    if not by_sentence:
        yield 0, text
        return
    cuts = [*doc.to_array(IDX)[sentence_bounds(doc, text)[:-1]].tolist(), len(text)]
    for start, end in pairwise(cuts):
        sentence = text[start:end].lstrip()
        yield end - len(sentence), sentence.rstrip()


def _places(text: str, pieces: Scored) -> Array:
    """Return each piece's first character that is not a space, or if it has none, its first."""
    starts, ends = pieces.offsets.T
    visible = np.append(np.flatnonzero(code_points(text) != ord(" ")), len(text))
    firsts = visible[np.searchsorted(visible, starts)]
    return np.where(firsts < ends, firsts, starts)
