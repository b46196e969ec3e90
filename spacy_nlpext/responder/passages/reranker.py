"""A cross-encoder: a transformer that reads a question with a passage, and scores their match."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...core.arrays import Array
from ...core.paths import PathLike
from ...core.record import Record
from ...core.storage import Stored
from ...layers import checkpoint, pretrained
from ...layers.runtime.network import Network
from ...layers.vocabulary import check_ids, special_pieces, split_text
from ...subwords.model import SubwordModel

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
#: Fine-tuned on QNLI, to say whether a sentence holds the answer to a question.
VERIFIER = "cross-encoder/qnli-electra-base"
MAX_QUESTION_PIECES, MAX_PASSAGE_PIECES = 64, 160
# The two layers of a classifier's head in BERT, and in RoBERTa and its relatives.
_HEADS = (("bert.pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))


class Reranker(Stored):
    """A model that was fine-tuned to give one logit for a pair of texts (Nogueira and Cho 2019)."""

    kind = "reranker"

    def __init__(self, network: Network, subwords: SubwordModel, head: Record) -> None:
        check_ids(subwords, network.n_pieces)
        self.network, self.subwords, self._head = network, subwords, head
        width = network.width
        shapes = {"dense": (width, width), "dense_bias": (width,), "out": (1, width), "bias": (1,)}
        self._dense, self._dense_bias, self._out, self._bias = (
            head.array(name, np.float32, shape, finite=True) for name, shape in shapes.items()
        )

    @classmethod
    def load(cls, name: PathLike, *, quantize: bool = True) -> Self:
        """Load a model from a folder, or by its name or ``name@revision`` on Hugging Face.

        The weights are rounded to 8 bits, unless `quantize` is false.
        """
        with pretrained.opened(name, "reranker") as folder:
            weights = checkpoint.read_weights(folder)
            layers = next((h for h in _HEADS if all(f"{n}.bias" in weights for n in h)), None)
            if layers is None or len(weights[f"{layers[1]}.bias"]) != 1:
                raise ValueError("it is no BERT or RoBERTa cross-encoder with one output")
            arrays = [weights[f"{layer}.{part}"] for layer in layers for part in ("weight", "bias")]
            head = dict(zip(("dense", "dense_bias", "out", "bias"), arrays, strict=True))
            network, subwords = pretrained.read_network(folder), SubwordModel.from_file(folder)
            network = pretrained.quantized(network, subwords) if quantize else network
            reranker = cls(network, subwords, Record(arrays=head))
            reranker.notices = (pretrained.notice_of(name, folder),)
        return reranker

    def score_many(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """Return the logit of each (question, passage). The end of a long text is not read."""
        template, network = self.subwords.spec.pair, self.network
        before, between, after = special_pieces(template)
        segment = next(kind for item, kind in template if item == "B")
        rows, segments = [], []
        for question, passage in pairs:
            room = min(MAX_QUESTION_PIECES, network.max_window // 3)
            prefix = np.concatenate([before, self._pieces(question, room), between])
            room = min(MAX_PASSAGE_PIECES, network.max_window - len(prefix) - len(after))
            rows.append(np.concatenate([prefix, self._pieces(passage, room), after]))
            segments.append((np.arange(len(rows[-1])) >= len(prefix)) * segment)
        [states] = network.read(rows, [network.n_layers], segments)
        firsts = np.array([row[0] for row in states], np.float32).reshape(-1, network.width)
        return np.tanh(firsts @ self._dense.T + self._dense_bias) @ self._out[0] + self._bias  # type: ignore[no-any-return]

    def to_record(self) -> Record:
        """Return the network, its vocabulary and its head."""
        record = pretrained.model_record(self.network, self.subwords)
        record.add_part("classifier", self._head)
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        network, subwords = pretrained.stored_network(record), pretrained.stored_subwords(record)
        return cls(network, subwords, record.part("classifier"))

    def _pieces(self, text: str, limit: int) -> Array:
        return split_text(self.subwords, text[: 20 * limit])[0][:limit]
