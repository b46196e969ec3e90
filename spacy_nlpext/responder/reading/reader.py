"""An extractive reader: a pretrained transformer that points at the answer in a passage."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, batches
from ...layers import pretrained
from ...layers.headed import Headed
from ...layers.torch_utils import has_fast_bfloat16, torch
from ...layers.windows import windows_of
from .spans import Spans, likeliest, safest

# The length that SQuAD's readers are trained on.
_WINDOW = 384
_BATCH_CHARACTERS = 1 << 19


class Answer(NamedTuple):
    """Characters ``start:end`` of a passage."""

    start: int
    end: int
    #: The best span's two logits, summed. Unlike its probability, it is low in a wrong passage.
    logit: float


class _Passage(NamedTuple):
    ids: Array
    offsets: Array
    #: Whether each piece starts a word, and then True for the end of the text.
    breaks: Array
    #: Whether each piece starts a word that is not punctuation.
    counted: Array


class Reader(Headed):
    """A model fine-tuned on SQuAD or the like. A passage of any length is read in windows."""

    kind = "reader"
    heads = ("AutoModelForQuestionAnswering",)
    #: Whether to compute in bfloat16 where that is faster.
    half_precision = True

    def read_many(self, pairs: Sequence[tuple[str, str]]) -> list[Answer | None]:
        """Answer each (question, passage); None if either has no words."""
        groups = batches(pairs, _BATCH_CHARACTERS, lambda pair: len(pair[1]))
        return [answer for group in groups for answer in self._read(group)]

    @cached_property
    def _halved(self) -> Any:
        return deepcopy(self.network).bfloat16()

    def _read(self, pairs: list[tuple[str, str]]) -> list[Answer | None]:
        (before, between, after), passage_type = self.frame(2)
        size = min(_WINDOW, pretrained.longest_window(self.network.base_model))
        passages = {text: self._passage(text) for text in {text for _, text in pairs}}
        rows, places = [], []
        for index, (question, text) in enumerate(pairs):
            asked = self.tokenize(question.strip())[0][-(size // 3) :]
            if len(asked) and len(passages[text].ids):
                prefix, first = np.concatenate([before, asked, between]), 0
                for ids, kept in windows_of(passages[text].ids, prefix, after, size):
                    # An answer starts in one window's share, and may end anywhere in that window.
                    begin, end = max(kept.start, len(prefix)), len(ids) - len(after)
                    n_starts = min(kept.stop, end) - begin
                    rows.append(ids)
                    places.append((index, first, slice(begin, end), n_starts, len(prefix)))
                    first += n_starts
        found: list[list[Spans]] = [[] for _ in pairs]
        all_logits = self._logits(rows, [place[-1] for place in places], passage_type)
        for (index, first, read, n_starts, _), logits in zip(places, all_logits, strict=True):
            starts, ends = logits[:, read]
            breaks = passages[pairs[index][1]].breaks[first : first + len(starts) + 1]
            starts[n_starts:] = starts[~breaks[:-1]] = ends[~breaks[1:]] = -np.inf
            spans = likeliest(starts, ends)
            found[index].append(Spans(spans.firsts + first, spans.lasts + first, spans.logits))
        return [_answer(one, passages[text]) for one, (_, text) in zip(found, pairs, strict=True)]

    def _passage(self, text: str) -> _Passage:
        encoding = self.encoding_of(text)
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        breaks = np.diff(encoding.word_ids, prepend=-1, append=-1) != 0
        # Some tokenizers take a whole Chinese sentence for one word.
        breaks[:-1] |= np.array([text[i : i + 1] >= "\u2e80" for i in offsets[:, 0]], bool)
        is_word = np.array([any(map(str.isalnum, text[i:j])) for i, j in encoding.offsets], bool)
        return _Passage(np.array(encoding.ids, np.int64), offsets, breaks, breaks[:-1] & is_word)

    @torch.inference_mode()
    def _logits(self, rows: list[Array], n_asked: list[int], passage_type: int) -> list[Array]:
        """Return each row's start and end logits: float32 ``[2, pieces or more]``."""
        is_halved = self.half_precision and has_fast_bfloat16(self.network.device.type)
        network = self._halved if is_halved else self.network
        logits: dict[int, Array] = {}
        for batch, inputs in self.padded_batches(rows):
            if passage_type and getattr(network.config, "type_vocab_size", 0) > passage_type:
                positions = np.arange(inputs["input_ids"].shape[1])
                in_passage = positions >= np.array([n_asked[i] for i in batch])[:, None]
                inputs["token_type_ids"] = self.tensor(in_passage * passage_type)
            output = network(**inputs)
            both = torch.stack([output.start_logits, output.end_logits], 1)
            logits.update(zip(batch, both.float().cpu().numpy(), strict=True))
        return [logits[i] for i in range(len(rows))]


def _answer(found: list[Spans], passage: _Passage) -> Answer | None:
    if not any(len(spans.logits) for spans in found):
        return None
    spans = Spans(*map(np.concatenate, zip(*found, strict=True)))
    first, last = safest(spans, passage.counted)
    start, end = passage.offsets[first, 0], passage.offsets[last, 1]
    return Answer(int(start), int(end), float(spans.logits.max()))
