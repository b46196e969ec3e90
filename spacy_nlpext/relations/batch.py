"""One layer's questions about a batch of Docs, as tensors: their loss, and their answers."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Array, offsets_of
from ..layers.torch_utils import torch
from .decisions import decide, loss_of
from .layer import Layer, Question
from .network import Scorer
from .passages import Placed
from .results import Arcs

Tensor: TypeAlias = torch.Tensor

_LABELLED_AT_ONCE = 4096


class Part(NamedTuple):
    """Pairs of one question, and the row of the token vectors at which their passage starts."""

    question: int
    placed: Placed
    offset: int


class Batch:
    """Takes each pair once, in order of question, through `add`."""

    def __init__(self, layer: Layer, scorer: Scorer, questions: Sequence[Question]) -> None:
        self.layer, self.scorer, self.questions = layer, scorer, questions
        ids = scorer.shape.type_ids
        self._types = [
            np.array([ids.get(s, 0) for s in q.span_labels], np.int64) for q in questions
        ]
        self._pair_offsets = offsets_of([question.pairs for question in questions])
        self._pairs = np.empty((self._pair_offsets[-1], 2), np.int64)
        self._spans: list[Tensor] = []
        self._n_spans = 0

    def add(self, tokens: Tensor, parts: Sequence[Part], dropout: float = 0) -> None:
        """Project the spans of some parts, so that the token vectors need not be kept."""
        for question, placed, _ in parts:
            self._pairs[self._pair_offsets[question] + placed.rows] = placed.pairs + self._n_spans
            self._n_spans += len(placed.spans)
        bounds = self._tensor([part.placed.bounds + part.offset for part in parts])
        types = self._tensor([self._types[part.question][part.placed.spans] for part in parts])
        self._spans.append(self.scorer.spans(tokens, bounds, types, dropout))

    def loss(self, golds: Sequence[Arcs]) -> Tensor:
        """Return the loss per gold arc."""
        classes = np.full(len(self._pairs), -1)
        ids = self.scorer.shape.class_ids
        for question, gold, offset in zip(self.questions, golds, self._pair_offsets, strict=False):
            for row, found in question.rows_of(gold).items():
                classes[offset + row] = ids.get(found, -1)
        spans, pairs, features, children = self._inputs()
        rows = np.flatnonzero(classes >= 0)
        scores = self._label_scores(spans, pairs, features, rows, classes[rows])
        wanted = self._tensor([classes[rows]])
        loss = torch.nn.functional.cross_entropy(scores, wanted, reduction="sum")
        if self.layer.decision != "all":
            arcs = self.scorer.arcs(spans, pairs, features)
            loss = loss + loss_of(self.layer.decision, arcs, children, self._tensor([classes >= 0]))
        return loss / max(len(rows), len(self.questions))

    def answers(self) -> list[Arcs]:
        """Return each question's arcs."""
        spans, pairs, features, children = self._inputs()
        rule = self.layer.decision
        arcs = spans.new_zeros(len(pairs))
        arcs = arcs if rule == "all" else self.scorer.arcs(spans, pairs, features)
        is_kept, probabilities = decide(rule, arcs, children, self.layer.threshold)
        rows = np.flatnonzero(is_kept.cpu().numpy())
        bests = [
            self._label_scores(spans, pairs, features, some).softmax(1).max(1)
            for some in np.split(rows, range(_LABELLED_AT_ONCE, len(rows), _LABELLED_AT_ONCE))
        ]
        classes = torch.cat([best.indices for best in bests]).cpu().numpy()
        scores = torch.cat([best.values for best in bests]).cpu().numpy()
        has_label = ~np.isnan(scores)  # a typed pair may have no class left
        rows, classes = rows[has_label], classes[has_label]
        scores = scores[has_label] * probabilities.cpu().numpy()[rows]
        cuts = np.searchsorted(rows, self._pair_offsets).tolist()
        return [
            self._arcs(question, rows[a:b] - offset, classes[a:b], scores[a:b])
            for question, offset, a, b in zip(
                self.questions, self._pair_offsets, cuts, cuts[1:], strict=False
            )
        ]

    def _arcs(self, question: Question, rows: Array, classes: Array, scores: Array) -> Arcs:
        found = [self.scorer.shape.classes[number] for number in classes.tolist()]
        is_reversed = np.array([backward for _, backward in found], bool)[:, None]
        pairs = np.where(is_reversed, question.pairs[rows, ::-1], question.pairs[rows])
        order = np.argsort(pairs[:, 0], kind="stable")
        labels = [found[i][0] for i in order.tolist()]
        return Arcs(question.spans, question.span_labels, pairs[order], labels, scores[order])

    def _inputs(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the projected spans, then each pair's rows of them, its features and its child."""
        offsets = offsets_of([question.spans for question in self.questions])
        children = [q.pairs[:, 1] + at for q, at in zip(self.questions, offsets, strict=False)]
        spans = self._spans[0] if len(self._spans) == 1 else torch.cat(self._spans)
        features = self._tensor([question.features for question in self.questions])
        return spans, self._tensor([self._pairs]), features, self._tensor(children)

    def _label_scores(
        self, spans: Tensor, pairs: Tensor, features: Tensor, rows: Array, gold: Array | None = None
    ) -> Tensor:
        chosen = self._tensor([rows])
        scores = self.scorer.labels(spans, pairs[chosen], features[chosen])
        if not self.layer.typed:
            return scores
        both = zip(self._types, self.questions, strict=True)
        pair_types = np.concatenate([types[question.pairs] for types, question in both])[rows]
        is_barred = np.ones(scores.shape, bool)
        for row, (head, child) in zip(is_barred, pair_types.tolist(), strict=True):
            row[self.scorer.shape.classes_by_types.get((head, child), [])] = False
        if self.layer.decision != "all":  # nothing is known against a span of another label
            is_barred[pair_types.min(1) == 0] = False
        if gold is not None:
            is_barred[np.arange(len(gold)), gold] = False
        return scores.masked_fill(self._tensor([is_barred]), -torch.inf)

    def _tensor(self, arrays: Sequence[Array]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self.scorer.types.device)
