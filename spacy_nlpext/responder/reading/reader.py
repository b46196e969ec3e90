"""An extractive reader: a pretrained transformer that points at the answer in a passage."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Array, batches
from ...core.paths import PathLike
from ...core.record import Record
from ...core.storage import Stored
from ...layers import pretrained
from ...layers.runtime.network import READER, SPAN_LOGITS, Network
from ...layers.vocabulary import check_ids, special_pieces, split_text, word_numbers
from ...layers.windows import windows_of
from ...subwords.model import SubwordModel
from ...text.chinese import FIRST_CJK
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


class Reader(Stored):
    """A model fine-tuned on SQuAD or the like. A passage of any length is read in windows."""

    kind = "reader"

    def __init__(self, network: Network, subwords: SubwordModel) -> None:
        check_ids(subwords, network.n_pieces)
        self.network, self.subwords = network, subwords
        self._before, self._between, self._after = special_pieces(subwords.spec.pair)
        self._passage_segment = next(kind for item, kind in subwords.spec.pair if item == "B")

    @classmethod
    def load(cls, name: PathLike, *, quantize: bool = True) -> Self:
        """Load a model from a folder, or by its name or ``name@revision`` on Hugging Face.

        The weights are rounded to 8 bits, unless `quantize` is false.
        """
        with pretrained.opened(name, "reader") as folder:
            network = pretrained.read_network(folder, READER)
            subwords = SubwordModel.from_file(folder)
            reader = cls(pretrained.quantized(network, subwords) if quantize else network, subwords)
            reader.notices = (pretrained.notice_of(name, folder),)
        return reader

    def read_many(self, pairs: Sequence[tuple[str, str]]) -> list[Answer | None]:
        """Answer each (question, passage); None if either has no words."""
        groups = batches(pairs, _BATCH_CHARACTERS, lambda pair: len(pair[1]))
        return [answer for group in groups for answer in self._read(group)]

    def to_record(self) -> Record:
        return pretrained.model_record(self.network, self.subwords)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(pretrained.stored_network(record, READER), pretrained.stored_subwords(record))

    def _read(self, pairs: list[tuple[str, str]]) -> list[Answer | None]:
        before, between, after = self._before, self._between, self._after
        size = min(_WINDOW, self.network.max_window)
        passages = {text: self._passage(text) for text in {text for _, text in pairs}}
        rows, segments, places = [], [], []
        for index, (question, text) in enumerate(pairs):
            asked = split_text(self.subwords, question.strip())[0][-(size // 3) :]
            if len(asked) and len(passages[text].ids):
                prefix, first = np.concatenate([before, asked, between]), 0
                for ids, kept in windows_of(passages[text].ids, prefix, after, size):
                    # An answer starts in one window's share, and may end anywhere in that window.
                    begin, end = max(kept.start, len(prefix)), len(ids) - len(after)
                    n_starts = min(kept.stop, end) - begin
                    rows.append(ids)
                    segments.append((np.arange(len(ids)) >= len(prefix)) * self._passage_segment)
                    places.append((index, first, slice(begin, end), n_starts))
                    first += n_starts
        found: list[list[Spans]] = [[] for _ in pairs]
        [all_logits] = self.network.read(rows, [SPAN_LOGITS], segments)
        for (index, first, read, n_starts), logits in zip(places, all_logits, strict=True):
            starts, ends = logits[read].T.copy()
            breaks = passages[pairs[index][1]].breaks[first : first + len(starts) + 1]
            starts[n_starts:] = starts[~breaks[:-1]] = ends[~breaks[1:]] = -np.inf
            spans = likeliest(starts, ends)
            found[index].append(Spans(spans.firsts + first, spans.lasts + first, spans.logits))
        return [_answer(one, passages[text]) for one, (_, text) in zip(found, pairs, strict=True)]

    def _passage(self, text: str) -> _Passage:
        ids, starts, ends = split_text(self.subwords, text)
        offsets = np.stack([starts, ends], 1)
        words = word_numbers(self.subwords, text, ids, starts)
        breaks = np.diff(words, prepend=-1, append=-1) != 0
        # Some tokenizers take a whole Chinese sentence for one word.
        breaks[:-1] |= np.array([text[i : i + 1] >= FIRST_CJK for i in starts.tolist()], bool)
        is_word = np.array([any(map(str.isalnum, text[i:j])) for i, j in offsets.tolist()], bool)
        return _Passage(ids, offsets, breaks, breaks[:-1] & is_word)


def _answer(found: list[Spans], passage: _Passage) -> Answer | None:
    if not any(len(spans.logits) for spans in found):
        return None
    spans = Spans(*map(np.concatenate, zip(*found, strict=True)))
    first, last = safest(spans, passage.counted)
    start, end = passage.offsets[first, 0], passage.offsets[last, 1]
    return Answer(int(start), int(end), float(spans.logits.max()))
