"""Scores from a pretrained language model: GPT-2's log-probabilities, or BERT's masked scores.

The latter are the pseudo-log-likelihood of Salazar et al. (2020), and with ``whole_words`` that of
Kauf and Ivanova (2023).
"""

import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, batches
from ...core.errors import ModelError, NlpextError
from ...core.paths import PathLike
from ...layers import pretrained
from ...layers.headed import Headed
from ...layers.torch_utils import autocast, torch
from .head import DeferredHead
from .rows import Row, causal_rows, masked_rows

_CAUSAL, _MASKED = "AutoModelForCausalLM", "AutoModelForMaskedLM"
# Each piece of a masked text costs a pass over its window, so that window is kept short.
_USUAL_WINDOW = {_CAUSAL: 1024, _MASKED: 128}
_MIN_WINDOW = 8
_BATCH_CHARACTERS, _SORTED_PIECES = 1 << 18, 1 << 17


class Scored(NamedTuple):
    """A text's pieces."""

    #: float32 ``[pieces]``.
    log10_probs: Array
    #: Where each starts and ends in the text: int64 ``[pieces, 2]``.
    offsets: Array


class NeuralLm(Headed):
    """A causal or masked language model. Scores are log10 probabilities, with no end marker."""

    kind = "neural_lm"
    heads = (_CAUSAL, _MASKED)

    def __init__(self, network: Any, tokenizer_json: str, head: str) -> None:
        super().__init__(network, tokenizer_json, head)
        self.is_masked = head == _MASKED
        self._output = _defer_head(network)
        _fuse_activations(network)
        if self.is_masked:
            self._longest = pretrained.longest_window(network.base_model)
            before, after = self.frame(1)[0]
            self._marker, self._frame = self._mask_piece(), (before, after)
        else:
            self._longest = getattr(network.config, "max_position_embeddings", sys.maxsize)
            self._marker = network.config.bos_token_id
            if self._marker is None:
                raise ModelError("the model has no marker for the start of a text")

    @classmethod
    def choose_head(cls, name: PathLike) -> str:
        """Tell a masked model from a causal one by its architecture."""
        try:
            config = pretrained.transformers.AutoConfig.from_pretrained(
                name, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise ModelError(f"cannot load the language model {str(name)!r}: {cause}") from error
        can_mask = type(config) in pretrained.transformers.MODEL_FOR_MASKED_LM_MAPPING
        return _MASKED if can_mask and not getattr(config, "is_decoder", False) else _CAUSAL

    def score(self, text: str, **options: Any) -> float:
        """Return a text's log10 probability. The options are those of `pieces_many`."""
        return self.score_many([text], **options)[0]

    def score_many(self, texts: Iterable[str], **options: Any) -> list[float]:
        """Return each text's log10 probability."""
        scored = self.pieces_many(texts, **options)
        return [float(one.log10_probs.sum(dtype=float)) for one in scored]

    def perplexity(self, text: str, **options: Any) -> float:
        """Return a text's perplexity per piece; NaN if it has none."""
        scores = self.pieces_many([text], **options)[0].log10_probs
        return float(10 ** -scores.mean(dtype=float)) if len(scores) else math.nan

    def pieces_many(
        self,
        texts: Iterable[str],
        *,
        window: int | None = None,
        whole_words: bool = False,
        half_precision: bool = False,
    ) -> list[Scored]:
        """Score each piece of each text, reading at most `window` pieces at once.

        With `whole_words`, a masked model does not see the rest of a piece's word.
        `half_precision` multiplies in bfloat16 where that is faster, and is less exact.
        """
        if window is None:
            window = min(_USUAL_WINDOW[self.head], self._longest)
        if not _MIN_WINDOW <= window <= self._longest:
            raise NlpextError(f"window must be from {_MIN_WINDOW} to {self._longest}, got {window}")
        results: list[Scored] = []
        for batch in batches(texts, _BATCH_CHARACTERS):
            split = [self.tokenize(text) for text in batch]
            scores = [np.zeros(len(ids), np.float32) for ids, _ in split]
            jobs = (
                (row, ids[row.first :][: len(row.positions)], found[row.first :])
                for text, (ids, _), found in zip(batch, split, scores, strict=True)
                for row in self._rows(text, ids, window, whole_words)
            )
            with torch.inference_mode(), autocast(self.network.device, half_precision):
                for some in batches(jobs, _SORTED_PIECES, lambda job: len(job[0].ids)):
                    self._predict(*zip(*some, strict=True))
            results += map(Scored, scores, (offsets for _, offsets in split))
        return results

    def _rows(self, text: str, ids: Array, window: int, whole_words: bool) -> Iterator[Row]:
        if not self.is_masked:
            return causal_rows(ids, self._marker, window)
        words = self.encoding_of(text).word_ids if whole_words else np.arange(len(ids))
        ends = np.searchsorted(words, words, "right")
        return masked_rows(ids, ends, self._frame, self._marker, window)

    def _predict(
        self, rows: tuple[Row, ...], wanted: tuple[Array, ...], outputs: tuple[Array, ...]
    ) -> None:
        """Write the scores of each row's wanted pieces at the start of its output."""
        for batch, inputs in self.padded_batches([row.ids for row in rows]):
            if not self.is_masked:  # the padding comes after all that a piece attends to
                inputs.update(attention_mask=torch.ones_like(inputs["input_ids"]), use_cache=False)
            counts = [len(wanted[i]) for i in batch]
            in_row = np.repeat(np.arange(len(batch)), counts)
            positions = np.concatenate([rows[i].positions for i in batch])
            states = self.network(**inputs).logits[self.tensor(in_row), self.tensor(positions)]
            pieces = self.tensor(np.concatenate([wanted[i] for i in batch]))
            # GPT-2's logits lie near -100, where bfloat16 counts in halves.
            with autocast(self.network.device, False):
                scores = (self._output.log_probs(states.float(), pieces) / math.log(10)).cpu()
            for i, part in zip(batch, scores.split(counts), strict=True):
                outputs[i][: len(part)] = part.numpy()

    def _mask_piece(self) -> int:
        for piece, added in self.tokenizer.get_added_tokens_decoder().items():
            if added.content.lower() in ("[mask]", "<mask>"):
                return piece
        raise ModelError("the model's tokenizer has no [MASK] or <mask> piece")


def _defer_head(network: Any) -> DeferredHead:
    """Put a `DeferredHead` in place of the output layer, and check that the scores stay."""
    layer = network.get_output_embeddings()
    probe = torch.arange(2, 6, device=network.device)
    inputs = {"input_ids": probe[None], "attention_mask": torch.ones_like(probe[None])}
    expected = network(**inputs).logits[0].log_softmax(1)[range(len(probe)), probe]
    if isinstance(layer, torch.nn.Linear):
        name = next(name for name, module in network.named_modules() if module is layer)
        network.set_submodule(name, head := DeferredHead(layer))
        states = network(**inputs).logits[0]
        is_deferred = states.shape[1] == layer.in_features
        if is_deferred and torch.allclose(head.log_probs(states, probe), expected, atol=1e-3):
            return head
    raise ModelError(
        f"a {network.config.model_type} model does not end in a plain linear layer: choose one "
        "such as GPT-2, Llama, BERT or RoBERTa"
    )


def _fuse_activations(network: Any) -> None:
    """GPT-2 spells its GELU out in eight passes over the data; torch has the same in one."""
    for name, module in list(network.named_modules()):
        if type(module).__name__ == "NewGELUActivation":
            network.set_submodule(name, torch.nn.GELU("tanh"))
