"""Running the encoder over a batch of Docs for every layer, in training and in use."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..core.arrays import batches, offsets_of
from ..layers.torch_utils import torch
from .batch import Batch, Part
from .layer import Layer, Question
from .network import Scorer
from .passages import marked, place, sentences_of
from .results import Arcs

_MARKED_TOKENS = 1 << 14


class Lesson(NamedTuple):
    """What one layer learns from a batch."""

    batch: Batch
    golds: list[Arcs]
    weight: float


class Reading:
    """A batch of Docs, which the encoder reads once for all layers that mark nothing."""

    def __init__(self, tok2vec: Model, docs: Sequence[Doc], context: str) -> None:
        self.tok2vec, self.docs, self.context = tok2vec, docs, context
        self._offsets = dict(zip(map(id, docs), offsets_of(docs).tolist(), strict=False))

    def answer(self, layer: Layer, scorer: Scorer, questions: Sequence[Question]) -> list[Arcs]:
        """Return the arcs that answer each question."""
        asked = [question for question in questions if len(question.pairs) and scorer.shape.classes]
        answers: Iterator[Arcs] = iter(())
        if asked:
            batch = Batch(layer, scorer, asked)
            with torch.inference_mode():
                if layer.mark == "none":
                    batch.add(self._tokens, self._plain_parts(asked))
                else:
                    for some in batches(_marked(batch), _MARKED_TOKENS, lambda x: len(x[0])):
                        passages: list[Doc] = []
                        parts = _append(passages, some)
                        batch.add(self._encode(passages, False)[0], parts)
                answers = iter(batch.answers())
        return [next(answers) if asked and len(q.pairs) else Arcs.of([]) for q in questions]

    def learn(self, lessons: Sequence[Lesson], dropout: float) -> float:
        """Gather the gradients of the scorers and the encoder. Return the loss."""
        passages = self._passages()
        parts = [
            self._plain_parts(batch.questions)
            if batch.layer.mark == "none"
            else _append(passages, list(_marked(batch)))
            for batch, _, _ in lessons
        ]
        tokens, backprop = self._encode(passages, True)
        tokens.requires_grad_().grad = torch.zeros_like(tokens)
        total = 0.0
        for (batch, golds, weight), their_parts in zip(lessons, parts, strict=True):
            batch.add(tokens, their_parts, dropout)
            loss = batch.loss(golds) * weight
            loss.backward()
            total += loss.item()
        gradients = tokens.grad.split([len(passage) for passage in passages])
        backprop([torch2xp(gradient) for gradient in gradients])
        return total

    @cached_property
    def _tokens(self) -> torch.Tensor:
        return self._encode(self._passages(), False)[0]

    def _passages(self) -> list[Doc]:
        if self.context == "doc":
            return list(self.docs)
        return [sentence for doc in self.docs for sentence in sentences_of(doc)]

    def _plain_parts(self, questions: Sequence[Question]) -> list[Part]:
        return [Part(i, place(q), self._offsets[id(q.doc)]) for i, q in enumerate(questions)]

    def _encode(self, passages: list[Doc], train: bool) -> tuple[torch.Tensor, Callable[..., Any]]:
        vectors, backprop = self.tok2vec(passages, train)
        return xp2torch(self.tok2vec.ops.xp.concatenate(vectors)), backprop


def _marked(batch: Batch) -> Iterator[tuple[Doc, Part]]:
    for number, question in enumerate(batch.questions):
        for passage, placed in marked(question, batch.layer.mark):
            yield passage, Part(number, placed, 0)


def _append(passages: list[Doc], more: Sequence[tuple[Doc, Part]]) -> list[Part]:
    """Add marked passages to a list, and return their parts with their places in it."""
    first = len(passages)
    passages.extend(passage for passage, _ in more)
    offsets = offsets_of(passages)[first:]
    return [part._replace(offset=at) for (_, part), at in zip(more, offsets, strict=False)]
