"""Encoding a batch of Docs, with the pieces aligned to their tokens."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.tokens import Doc

from ..core.arrays import Array, offsets_of
from ..pipeline.results import STAMPED
from .alignment import align
from .doc_texts import HASH, LENGTH, SPACED, TextBuilder
from .model import SubwordModel

_ATTRIBUTES = [*STAMPED, attrs.SPACY, attrs.LENGTH]


class Aligned(NamedTuple):
    """The pieces of several Docs, end to end."""

    ids: Array
    pieces: list[list[str]]
    #: Where each Doc's pieces start, and where its tokens do (int64).
    bounds: Array
    token_bounds: Array
    #: Each token's first piece and the end of its last, counted within its Doc (int32, n × 2).
    ranges: Array
    #: The tokens, laid out as in `doc_texts`.
    tokens: Array


class DocEncoder:
    """Encodes the text of Docs, or each token by itself."""

    def __init__(self) -> None:
        self._texts_of = TextBuilder()

    def __call__(self, model: SubwordModel, docs: Sequence[Doc], by_token: bool) -> Aligned:
        arrays = [doc.to_array(_ATTRIBUTES) for doc in docs]
        tokens, token_bounds = np.concatenate(arrays).view(np.int64), offsets_of(arrays)

        def look_up(places: Array) -> list[str]:
            owners = (token_bounds.searchsorted(places, "right") - 1).tolist()
            hashes = tokens[places, HASH].view(np.uint64).tolist()
            return [docs[i].vocab.strings[key] for i, key in zip(owners, hashes, strict=True)]

        joined, offsets = self._texts_of(tokens, token_bounds, look_up)
        if by_token:
            return _encode_tokens(model, joined, tokens, token_bounds)
        texts = [joined[start:end] for start, end in pairwise(offsets.tolist())]
        ids, bounds, starts, ends = encoded = model.encode_flat(texts, offsets=True)
        ranges = np.empty((len(tokens), 2), np.int32)
        align(tokens, token_bounds, starts, ends, bounds, ranges)
        return Aligned(ids, model.spell(texts, encoded), bounds, token_bounds, ranges, tokens)


def _encode_tokens(model: SubwordModel, joined: str, tokens: Array, token_bounds: Array) -> Aligned:
    ends = np.cumsum(tokens[:, LENGTH] + tokens[:, SPACED]) - tokens[:, SPACED]
    starts = ends - tokens[:, LENGTH]
    if (
        model.spec.byte_level
    ):  # these pieces hold the space before a word; others mark it themselves
        space_before = np.append(0, tokens[:, SPACED])
        space_before[token_bounds] = 0
        starts -= space_before[:-1]
    texts = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    encoded = model.encode_flat(texts, offsets=model.spec.show_unknown)
    bounds, pieces = encoded.bounds[token_bounds], model.spell(texts, encoded)
    ranges = np.column_stack([encoded.bounds[:-1], encoded.bounds[1:]])
    ranges -= np.repeat(bounds[:-1], np.diff(token_bounds))[:, None]
    by_doc = [[*chain.from_iterable(pieces[a:b])] for a, b in pairwise(token_bounds.tolist())]
    return Aligned(encoded.ids, by_doc, bounds, token_bounds, ranges.astype(np.int32), tokens)
