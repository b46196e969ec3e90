"""The rules that turn pairs' scores into kept pairs, each with the loss that suits it.

- ``any``: each pair is kept or not by itself.
- ``all``: every pair is kept.
- ``best``: each child picks one head, or none at a score of 0. The loss is the marginal
  likelihood of its gold heads (Lee et al. 2017, "End-to-end Neural Coreference Resolution").
- ``some``: as ``any``, and each child also keeps its best head.
"""

from typing import TypeAlias

from ..layers.torch_utils import torch

Tensor: TypeAlias = torch.Tensor


def loss_of(rule: str, scores: Tensor, children: Tensor, is_gold: Tensor) -> Tensor:
    """Return the summed loss of scores (``[pairs]``), given each pair's child."""
    loss = scores[:0].sum()
    if rule in ("any", "some"):
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            scores, is_gold.to(scores.dtype), reduction="sum"
        )
    if rule in ("best", "some"):
        n_children = int(children.max()) + 1
        totals = _log_sums(scores, children, n_children)
        golds = _log_sums(scores[is_gold], children[is_gold], n_children)
        has_head = torch.bincount(children[is_gold], minlength=n_children) > 0
        if rule == "best":
            loss = torch.nn.functional.softplus(totals).sum() - golds[has_head].sum()
        else:
            loss = loss + (totals - golds)[has_head].sum()
    return loss


def decide(rule: str, scores: Tensor, children: Tensor, threshold: float) -> tuple[Tensor, Tensor]:
    """Return which pairs to keep, and each pair's probability."""
    if rule == "all":
        return torch.ones_like(scores, dtype=torch.bool), torch.ones_like(scores)
    probabilities = scores.sigmoid()
    if rule == "any":
        return probabilities > threshold, probabilities
    n_children = int(children.max()) + 1
    places = torch.arange(len(scores), device=scores.device)
    is_top = scores == _maxima(scores, children, n_children)[children]
    is_best = places == _maxima(places[is_top], children[is_top], n_children)[children]
    if rule == "some":
        return is_best | (probabilities > threshold), probabilities
    totals = torch.nn.functional.softplus(_log_sums(scores, children, n_children))
    return is_best & (probabilities > threshold), (scores - totals[children]).exp()


def _maxima(values: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    return values.new_zeros(n_groups).scatter_reduce(0, groups, values, "amax", include_self=False)


def _log_sums(scores: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """Return the log of each group's sum of exponentials. An empty group's is about -69."""
    tops = _maxima(scores.detach(), groups, n_groups)
    sums = scores.new_zeros(n_groups).index_add(0, groups, (scores - tops[groups]).exp())
    return sums.clamp_min(1e-30).log() + tops
