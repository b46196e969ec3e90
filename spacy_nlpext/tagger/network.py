"""spaCy's parser network, with one backward pass for a batch instead of one for each move.

The first layer is linear in the tokens that a state looks at. So the gradients of all the moves
can be summed by token, and then pass through it in two large products. The weights and the
predictions are those of ``spacy.TransitionBasedParser.v2``.
"""

from collections.abc import Callable
from typing import Any

from spacy.ml import _precomputable_affine, tb_framework
from spacy.ml.models.parser import build_tb_parser_model
from spacy.tokens import Doc
from thinc.api import Model

from ..layers.tok2vec.model import use_numpy_products


def build_parser(
    tok2vec: Model, extra_state_tokens: bool, hidden_width: int, maxout_pieces: int
) -> Model:
    """Return the model for spaCy's ``parser`` factory."""
    model = build_tb_parser_model(
        tok2vec, "parser", extra_state_tokens, hidden_width, maxout_pieces, use_upper=True
    )
    model.replace_callbacks(_forward, init=model.init)
    lower = model.get_ref("lower")
    lower.replace_callbacks(_precompute, init=lower.init)
    use_numpy_products(lower)
    return model


def _precompute(lower: Model, tokens: Any, is_train: bool) -> tuple[Any, Callable]:
    """Hand each move's gradient back as it came, for `_forward` to gather."""
    return _precomputable_affine.forward(lower, tokens, is_train)[0], lambda move: move


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    steps, _ = tb_framework.forward(model, docs, is_train)
    lower: Any = model.get_ref("lower")

    def backprop(golds: Any) -> Any:
        ops = lower.ops
        tokens, weights = steps.tokvecs, lower.get_param("W")
        n_features, n_out, n_pieces, width = weights.shape
        # Row 0 stands for a missing token, whose id is -1.
        d_sums = ops.alloc2f((len(tokens) + 1) * n_features, n_out * n_pieces)
        if steps.cuda_stream is not None:
            steps.cuda_stream.synchronize()
        moves = [backward((d_state, ids)) for ids, d_state, backward in steps.backprops]
        d_states = ops.xp.concatenate([d_state.reshape(len(ids), -1) for d_state, ids in moves])
        rows = (ops.xp.concatenate([ids for _, ids in moves]) + 1) * n_features
        for feature in range(n_features):
            ops.scatter_add(d_sums, rows[:, feature] + feature, d_states)
        d_sums = d_sums.reshape(len(tokens) + 1, -1)
        lower.inc_grad("b", d_states.sum(axis=0).reshape(n_out, n_pieces))
        lower.inc_grad("pad", d_sums[0].reshape(1, n_features, n_out, n_pieces))
        lower.inc_grad("W", (d_sums[1:].T @ tokens).reshape(weights.shape))
        return steps.bp_tokvecs(d_sums[1:] @ weights.reshape(-1, width))

    return steps, backprop
