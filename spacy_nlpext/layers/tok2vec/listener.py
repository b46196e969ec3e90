"""A head's link to a shared encoder."""

from collections.abc import Callable
from typing import Any

from spacy.pipeline.tok2vec import Tok2VecListener

from ...core.errors import NlpextError


class WeightedListener(Tok2VecListener):
    """Scales its head's gradient, which sets how much the encoder attends to that task."""

    def __init__(self, upstream_name: str, width: int, weight: float) -> None:
        if weight < 0:
            raise NlpextError(f"a listener's weight must be at least 0, got {weight}")
        super().__init__(upstream_name, width)
        self.weight = weight

    def receive(self, batch_id: int, outputs: Any, backprop: Callable[[Any], Any]) -> None:
        """Keep a training batch's vectors, and the way back to the encoder."""
        super().receive(batch_id, outputs, lambda d: backprop([self.weight * one for one in d]))
