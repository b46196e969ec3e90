"""Training the pair scorers and their encoder. This needs the ``torch`` extra."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import torch2xp, xp2torch

from ..core.arrays import Array
from ..layers.pooling import Ranges
from ..layers.torch_utils import pool_rows, torch
from .batch import Batch
from .encoded import EncodedDocs
from .network import PairNetwork, Scorer
from .ops import Floats, Ops
from .results import Arcs

F = torch.nn.functional


class TorchOps(Ops):
    """The scorer's operations on tensors, with gradients."""

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def constant(self, array: Array) -> Floats:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)

    def take(self, x: Floats, rows: Array) -> Floats:
        return x.index_select(0, self.constant(rows))

    def concatenate(self, parts: Sequence[Floats], axis: int) -> Floats:
        return torch.cat(list(parts), axis)

    def pool(self, x: Floats, ranges: Ranges, how: str) -> Floats:
        return pool_rows(x, *ranges.members(how))

    def layer_norm(self, x: Floats) -> Floats:
        return F.layer_norm(x, x.shape[1:])

    def gelu(self, x: Floats) -> Floats:
        return F.gelu(x)

    def relu(self, x: Floats) -> Floats:
        return x.relu_()

    def dropout(self, x: Floats, rate: float) -> Floats:
        return F.dropout(x, rate, rate > 0)


class TrainableScorers(torch.nn.Module):
    """A copy of a `PairNetwork`'s weights, as parameters."""

    def __init__(self, network: PairNetwork) -> None:
        super().__init__()
        self.original = network
        self.layers = torch.nn.ModuleList(
            torch.nn.ParameterList(map(torch.tensor, scorer.weights.values()))
            for scorer in network.scorers.values()
        )

    def scorers(self) -> dict[str, Scorer]:
        """Return each layer's scorer, on the parameters."""
        ops = TorchOps(next(self.parameters()).device)
        return {
            name: Scorer(scorer.shape, dict(zip(scorer.weights, own, strict=True)), ops)  # type: ignore[call-overload]
            for (name, scorer), own in zip(self.original.scorers.items(), self.layers, strict=True)
        }

    def to_network(self) -> PairNetwork:
        """Return a network with the present weights."""
        scorers = {}
        for layer, scorer in self.scorers().items():
            arrays = {name: own.numpy(force=True).copy() for name, own in scorer.weights.items()}
            scorers[layer] = Scorer(scorer.shape, arrays, Ops())
        return PairNetwork(scorers, self.original.token_width, self.original.width)


class LabelledBatch(NamedTuple):
    """One layer's instances with their gold arcs, and the weight of its loss."""

    batch: Batch
    golds: list[Arcs]
    weight: float
    #: Whether the loss is a sum over the gold arcs, as those of spaCy's heads are, or their mean.
    is_summed: bool = False


def backpropagate(encoded: EncodedDocs, layers: Sequence[LabelledBatch], dropout: float) -> float:
    """Gather the gradients of the scorers and the encoder. Return the loss."""
    passages: list[Doc] = encoded.passages()
    parts = [encoded.parts(layer.batch, passages) for layer in layers]
    vectors, backprop = encoded.tok2vec(passages, True)
    tokens = xp2torch(encoded.tok2vec.ops.xp.concatenate(vectors))
    tokens.requires_grad_().grad = torch.zeros_like(tokens)
    total = 0.0
    for (batch, golds, weight, is_summed), their_parts in zip(layers, parts, strict=True):
        batch.add(tokens, their_parts, dropout)
        loss = _batch_loss(batch, golds, is_summed) * weight
        loss.backward()
        total += loss.item()
    gradients = tokens.grad.split([len(passage) for passage in passages])
    backprop([torch2xp(gradient) for gradient in gradients])
    return total


def arc_loss(
    rule: str, scores: torch.Tensor, children: torch.Tensor, is_gold: torch.Tensor
) -> torch.Tensor:
    """Return the summed loss of scores (``[pairs]``) under a rule of `decisions`.

    The loss of ``best`` is the marginal likelihood of a child's gold heads (Lee et al. 2017,
    "End-to-end Neural Coreference Resolution").
    """
    loss = scores[:0].sum()
    if rule in ("any", "some"):
        wanted = is_gold.to(scores.dtype)
        loss = F.binary_cross_entropy_with_logits(scores, wanted, reduction="sum")
    if rule in ("best", "some"):
        n_children = int(children.max()) + 1
        totals = _log_sums(scores, children, n_children)
        golds = _log_sums(scores[is_gold], children[is_gold], n_children)
        has_head = torch.bincount(children[is_gold], minlength=n_children) > 0
        if rule == "best":
            loss = F.softplus(totals).sum() - golds[has_head].sum()
        else:
            loss = loss + (totals - golds)[has_head].sum()
    return loss


def _batch_loss(batch: Batch, golds: Sequence[Arcs], is_summed: bool) -> torch.Tensor:
    """Return the summed loss, or the loss per gold arc."""
    tensor, classes = batch.scorer.ops.constant, batch.gold_classes(golds)
    rows = np.flatnonzero(classes >= 0)
    scores = batch.label_scores(rows, classes[rows])
    loss = F.cross_entropy(scores, tensor(classes[rows]), reduction="sum")
    if (rule := batch.layer.decision) != "all":
        children, is_gold = tensor(batch.children()), tensor(classes >= 0)
        loss = loss + arc_loss(rule, batch.arc_scores(), children, is_gold)
    return loss if is_summed else loss / max(len(rows), len(batch.instances))


def _log_sums(scores: torch.Tensor, groups: torch.Tensor, n_groups: int) -> torch.Tensor:
    """Return the log of each group's sum of exponentials. An empty group's is about -69."""
    zeros = scores.new_zeros(n_groups)
    tops = zeros.scatter_reduce(0, groups, scores.detach(), "amax", include_self=False)
    return zeros.index_add(0, groups, (scores - tops[groups]).exp()).clamp_min(1e-30).log() + tops
