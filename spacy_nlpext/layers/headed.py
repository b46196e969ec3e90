"""A pretrained transformer with its task head and tokenizer, as a model that is stored whole."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ..core.arrays import Array
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.unicode import without_surrogates
from ..learn.batching import by_length
from . import pretrained
from .torch_utils import current_device, load_module_record, module_record, torch

_BATCH_PIECES = 2048


class Headed(Stored):
    """What a language model and a reader share. The network never trains."""

    #: The classes of ``transformers`` that may build the network.
    heads: ClassVar[tuple[str, ...]]

    def __init__(self, network: Any, tokenizer_json: str, head: str) -> None:
        self.network = network.eval().requires_grad_(False).to(current_device())
        self.head = head
        self.tokenizer = pretrained.tokenizer_of(tokenizer_json)

    @classmethod
    def load(cls, name: PathLike) -> Self:
        """Load a model by its name on Hugging Face, or from a folder, onto spaCy's device."""
        head = cls.choose_head(name)
        parts = pretrained.fetch(name, head=head)
        return cls(parts.network, parts.tokenizer_json, head)

    @classmethod
    def choose_head(cls, name: PathLike) -> str:
        """Return which of `heads` a model is loaded with."""
        return cls.heads[0]

    def tokenize(self, text: str) -> tuple[Array, Array]:
        """Return a text's pieces, without special ones, and their characters (int64 ``[n, 2]``)."""
        encoding = self.encoding_of(text)
        return np.array(encoding.ids, np.int64), np.array(encoding.offsets, np.int64).reshape(-1, 2)

    def encoding_of(self, text: str) -> Any:
        """Return all that the tokenizer knows of a text's pieces."""
        return self.tokenizer.encode(without_surrogates(text), add_special_tokens=False)

    def frame(self, n_texts: int) -> tuple[list[Array], int]:
        """Return the special pieces around and between one text or two, and the last one's type."""
        encoding = self.tokenizer.encode("a", "a" if n_texts == 2 else None)
        ids = np.array(encoding.ids, np.int64)
        is_special = np.array(encoding.special_tokens_mask, bool)
        starts = [encoding.sequence_ids.index(text) for text in range(n_texts)]
        parts = zip(np.split(ids, starts), np.split(is_special, starts), strict=True)
        return [part[special] for part, special in parts], encoding.type_ids[starts[-1]]

    def padded_batches(self, rows: Sequence[Array]) -> Iterator[tuple[list[int], dict[str, Any]]]:
        """Group rows of pieces by length; yield each batch's rows and the network's arguments."""
        lengths = [len(row) for row in rows]
        for batch in by_length(lengths, _BATCH_PIECES):
            mask = np.arange(lengths[batch[-1]]) < np.array([lengths[i] for i in batch])[:, None]
            ids = np.full(mask.shape, self.network.config.pad_token_id or 0, np.int64)
            ids[mask] = np.concatenate([rows[i] for i in batch])
            attended = None if mask.all() else self.tensor(mask)
            yield batch, {"input_ids": self.tensor(ids), "attention_mask": attended}

    def tensor(self, array: Array) -> torch.Tensor:
        """Put an array where the network is."""
        return torch.from_numpy(array).to(self.network.device)

    def to_record(self) -> Record:
        record = Record({"network": pretrained.settings_of(self.network), "head": self.head})
        record.add_strings("tokenizer", [self.tokenizer.to_str()])
        record.add_part("weights", module_record(self.network))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        head = record.meta["head"]
        if head not in cls.heads:
            raise ValueError(f"there is no head {head!r}")
        network = pretrained.build(record.meta["network"], head=head)
        network.tie_weights()
        load_module_record(network, record.part("weights"))
        return cls(network, record.strings("tokenizer")[0], head)
