"""Scores from a pretrained language model: GPT-2's log-probabilities, or BERT's masked scores.

The latter are the pseudo-log-likelihood of Salazar et al. (2020), and with ``whole_words`` that of
Kauf and Ivanova (2023).
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ...core.arrays import Array, batches
from ...core.errors import NlpextError
from ...core.paths import PathLike
from ...core.record import Record
from ...core.storage import Stored
from ...layers import checkpoint, pretrained
from ...layers.runtime.network import CAUSAL, MASKED, Network
from ...layers.vocabulary import check_ids, special_pieces, split_text, word_numbers
from ...learn.batching import by_length, of_equal_length
from ...subwords.model import SubwordModel
from .rows import Row, causal_rows, masked_rows

# Each piece of a masked text costs a pass over its window, so that window is kept short.
_USUAL_WINDOW = {CAUSAL: 1024, MASKED: 128}
_MIN_WINDOW = 8
_BATCH_CHARACTERS, _SORTED_PIECES = 1 << 18, 1 << 17


class Scored(NamedTuple):
    """A text's pieces."""

    #: float32 ``[pieces]``.
    log10_probs: Array
    #: Where each starts and ends in the text: int64 ``[pieces, 2]``.
    offsets: Array


class _Job(NamedTuple):
    row: Row
    #: The pieces that the row predicts, and the array at whose start their scores go.
    targets: Array
    scores: Array


class NeuralLm(Stored):
    """A causal or masked language model. Scores are log10 probabilities, with no end marker.

    Example:
        >>> model = NeuralLm.load("openai-community/gpt2")
        >>> model.score("The keys are here.") > model.score("The keys is here.")
        True
    """

    kind = "neural_lm"

    def __init__(self, network: Network, subwords: SubwordModel, marker: int) -> None:
        """`marker` is the piece that hides another, or for a causal model starts a text."""
        check_ids(subwords, network.n_pieces)
        if not 0 <= marker < network.n_pieces:
            raise ValueError(f"the model has no piece {marker}")
        self.network, self.subwords, self._marker = network, subwords, marker
        self.is_masked = network.head == MASKED

    @classmethod
    def load(cls, name: PathLike) -> Self:
        """Return a pretrained model. Its weights stay in float32, as rounding moves every score.

        Args:
            name: A folder, or a name or ``name@revision`` on Hugging Face.
        """
        with pretrained.opened(name, "language model") as folder:
            network = pretrained.read_network(folder, _head_of(folder))
            subwords = SubwordModel.from_file(folder)
            named = checkpoint.read_settings(folder, "tokenizer_config.json")
            model = cls(network, subwords, _marker_of(network, subwords, named))
            model.notices = (pretrained.notice_of(name, folder),)
        return model

    def to_record(self) -> Record:
        record = pretrained.model_record(self.network, self.subwords)
        record.meta["marker"] = self._marker
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        if (head := record.meta["head"]) not in _USUAL_WINDOW:
            raise ValueError(f"there is no head {head!r}")
        parts = pretrained.stored_network(record, head), pretrained.stored_subwords(record)
        marker = record.meta.get("marker")
        return cls(*parts, _marker_of(*parts, {}) if marker is None else int(marker))

    def score(self, text: str, **options: Any) -> float:
        """Return a text's log10 probability.

        Args:
            text: Any text.
            **options: As for `pieces_many`.
        """
        return self.score_many([text], **options)[0]

    def score_many(self, texts: Iterable[str], **options: Any) -> list[float]:
        """Return each text's log10 probability.

        Args:
            texts: The texts.
            **options: As for `pieces_many`.
        """
        scored = self.pieces_many(texts, **options)
        return [float(one.log10_probs.sum(dtype=float)) for one in scored]

    def perplexity(self, text: str, **options: Any) -> float:
        """Return a text's perplexity per piece; NaN if it has none.

        Args:
            text: Any text.
            **options: As for `pieces_many`.
        """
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
        """Return each text's ``log10_probs``, with its pieces' ``offsets``.

        Args:
            texts: The texts.
            window: The most pieces to read at once.
            whole_words: A masked model does not see the rest of a piece's word.
            half_precision: Let a model that runs on torch multiply in bfloat16, where that is
                faster.
        """
        longest = self.network.max_window
        if window is None:
            window = min(_USUAL_WINDOW[self.network.head], longest)
        if not _MIN_WINDOW <= window <= longest:
            raise NlpextError(f"window must be from {_MIN_WINDOW} to {longest}, got {window}")
        results: list[Scored] = []
        for batch in batches(texts, _BATCH_CHARACTERS):
            split = [split_text(self.subwords, text) for text in batch]
            scores = [np.zeros(len(ids), np.float32) for ids, _, _ in split]
            jobs = (
                _Job(row, ids[row.first :][: len(row.positions)], found[row.first :])
                for text, (ids, starts, _), found in zip(batch, split, scores, strict=True)
                for row in self._rows(text, ids, starts, window, whole_words)
            )
            for some in batches(jobs, _SORTED_PIECES, lambda job: len(job.row.ids)):
                self._predict(some, half_precision)
            offsets = (np.stack(bounds, 1, dtype=np.int64) for _, *bounds in split)
            results += map(Scored, scores, offsets)
        return results

    def _rows(
        self, text: str, ids: Array, starts: Array, window: int, whole_words: bool
    ) -> Iterator[Row]:
        if not self.is_masked:
            return causal_rows(ids, self._marker, window)
        words = word_numbers(self.subwords, text, ids, starts) if whole_words else range(len(ids))
        ends = np.searchsorted(words, words, "right")
        before, after = special_pieces(self.subwords.spec.single)
        return masked_rows(ids, ends, (before, after), self._marker, window)

    def _predict(self, jobs: list[_Job], half_precision: bool) -> None:
        network = self.network.on_gpu or self.network

        def work(batch: list[int]) -> Array:
            rows = [jobs[i].row for i in batch]
            ids = np.zeros((len(rows), max(len(row.ids) for row in rows)), np.int64)
            for padded, row in zip(ids, rows, strict=True):
                padded[: len(row.ids)] = row.ids
            in_row = np.repeat(np.arange(len(rows)), [len(row.positions) for row in rows])
            places = np.stack([in_row, np.concatenate([row.positions for row in rows])], 1)
            targets = np.concatenate([jobs[i].targets for i in batch])
            return network.log_probs(ids, places, targets, half_precision) / math.log(10)

        # A causal model's padding comes after all that a piece attends to.
        group = of_equal_length if self.is_masked else by_length
        groups = list(group([len(job.row.ids) for job in jobs], network.batch_pieces))
        for batch, scores in zip(groups, network.map(work, groups), strict=True):
            ends = np.cumsum([len(jobs[i].targets) for i in batch])
            for i, part in zip(batch, np.split(scores, ends[:-1]), strict=True):
                jobs[i].scores[: len(part)] = part


def _head_of(folder: Path) -> str:
    """Tell a masked model from a causal one by its architecture."""
    config = checkpoint.read_config(folder)
    for head in (MASKED, CAUSAL):
        if pretrained.onnx_class(config, head):
            return head
    from ...layers.torch_network import can_mask

    return MASKED if can_mask(config) else CAUSAL


def _marker_of(network: Network, subwords: SubwordModel, named: dict[str, Any]) -> int:
    """Return the mask, or what starts a text. Some models have only an end marker between texts.

    `named` is the model's ``tokenizer_config.json``.
    """

    def piece(role: str) -> int | None:
        token = named.get(role)
        content = token.get("content") if isinstance(token, dict) else token
        return subwords.piece_to_id(content) if isinstance(content, str) else None

    if network.head == MASKED:
        options = [piece("mask_token"), *map(subwords.piece_to_id, ("[MASK]", "<mask>"))]
    else:
        start, end = network.config.get("bos_token_id"), network.config.get("eos_token_id")
        ends = end if isinstance(end, list) else [end]
        options = [start, piece("bos_token"), *ends, piece("eos_token")]
    for option in options:
        if isinstance(option, int):
            return option
    wanted = "a hidden piece" if network.head == MASKED else "the start or the end of a text"
    raise ValueError(f"the model has no marker for {wanted}")
