"""Encoding and decoding with a vocabulary. `SubwordModel` adds training, loading and saving."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypedDict, Unpack

import numpy as np

from ..core.arrays import Array, batches
from ..core.errors import NlpextError
from ..core.threads import map_batches
from . import tables
from .added import AddedTokens
from .decoder import Decoder, DecodeStream
from .encoder import Encoded, Encoder
from .kernels.lists import lists_of
from .postprocessing import Batch, OffsetTrimmer, apply_template, concatenate, make_batch
from .spec import Spec

_BATCH_CHARACTERS = 1 << 18


class Options(TypedDict, total=False):
    """The settings that every way of encoding takes."""

    #: Put the vocabulary's special tokens around each text, such as ``[CLS]`` and ``[SEP]``.
    add_special: bool
    #: Read special tokens in the text as such. Never do so for text that users wrote.
    allow_special: bool
    #: For BPE, the probability of passing over a merge.
    dropout: float
    #: For Unigram, draw each cut by its probability to this power. Lower is more varied.
    alpha: float
    #: Makes `dropout` and `alpha` repeatable.
    seed: int | None
    #: The number of the first text, for a stream that is encoded in parts with one `seed`.
    first: int
    threads: int


class Codec:
    """A vocabulary, with the kernels that turn texts into its ids and back."""

    def __init__(self, spec: Spec) -> None:
        tables.check(spec)
        self.spec = spec
        self._program = tables.program_of(spec)
        self._decoder = Decoder(spec)
        self._encoder = Encoder(spec, self._program)
        self._added = [AddedTokens(spec, self._encoder, allowed) for allowed in (False, True)]

    def __len__(self) -> int:
        return len(self.spec.pieces)

    @property
    def vocab_size(self) -> int:
        """How many ids there are."""
        return len(self)

    @property
    def vocab(self) -> list[str]:
        """The pieces, by id."""
        return self.spec.pieces

    @property
    def piece_bytes(self) -> list[bytes]:
        """What each id decodes to, in the middle of a text."""
        return self._decoder.piece_bytes

    @property
    def merges(self) -> list[tuple[str, str]]:
        """For BPE, the pairs that are merged, best first."""
        ranked = self.spec.merges[np.argsort(self.spec.merges[:, 3], kind="stable")]
        return [(self.vocab[left], self.vocab[right]) for left, right in ranked[:, :2].tolist()]

    @property
    def unk_id(self) -> int | None:
        """The id for what the vocabulary cannot spell, if it needs one."""
        return self.spec.unk_id

    @property
    def pad_id(self) -> int | None:
        """The id of the padding token, if there is one."""
        return self.spec.pad_id

    @property
    def special_ids(self) -> list[int]:
        """The ids of the special tokens."""
        return [token["id"] for token in self.spec.added if token["special"]]

    def piece_to_id(self, piece: str) -> int | None:
        """Return a piece's id, or None if it is not in the vocabulary.

        Args:
            piece: A piece, as the vocabulary spells it.
        """
        return self._ids.get(piece)

    def encode(
        self, text: str, *, add_special: bool = False, allow_special: bool = False, **options: Any
    ) -> list[int]:
        """Return a text's ids.

        Args:
            text: Any text.
            add_special: Put the vocabulary's special tokens around each text, such as ``[CLS]`` and
                ``[SEP]``.
            allow_special: Read special tokens in the text as such. Leave it off for text that users
                wrote.
            **options: ``dropout`` for BPE-dropout, ``alpha`` for Unigram's sampling, their
                ``seed``, and ``threads``.
        """
        added = self._added[1 if allow_special else 0]
        plain = not options and not (added.active and added.may_occur(text))
        ids = self._encoder.encode_short(text) if plain else None
        if ids is None:
            ids = self._encode([text], 0, False, False, allow_special, **options).ids.tolist()
        if add_special:
            return [i for item, _ in self.spec.single for i in (ids if item == "A" else [item])]
        return ids

    def encode_many(self, texts: Iterable[str], **options: Unpack[Options]) -> list[list[int]]:
        """Return each text's ids.

        Args:
            texts: The texts.
            **options: As for `encode`.
        """
        encoded = self.encode_flat(texts, **options)
        return lists_of(self._id_objects, encoded.ids, encoded.bounds)

    def encode_flat(
        self, texts: Iterable[str], offsets: bool = False, **options: Unpack[Options]
    ) -> Encoded:
        """Return all ids as one array, which is the fastest way.

        Args:
            texts: The texts.
            offsets: Also give each piece's start and end in its text.
            **options: As for `encode`.
        """
        if isinstance(texts, list) and len(texts) < 2:
            return self._encode(texts, 0, offsets, **options)
        parts = [encoded for _, encoded in self._stream(texts, offsets, **options)]
        return concatenate(parts) if parts else self._encode([], 0, offsets)

    def pieces(self, text: str, **options: Unpack[Options]) -> list[str]:
        """Return a text's pieces, as the vocabulary spells them.

        Args:
            text: Any text.
            **options: As for `encode`.
        """
        if self.spec.show_unknown:
            return self.spell([text], self._encode([text], 0, True, **options))[0]
        return list(map(self.vocab.__getitem__, self.encode(text, **options)))

    def pieces_many(self, texts: Iterable[str], **options: Unpack[Options]) -> list[list[str]]:
        """Return each text's pieces.

        Args:
            texts: The texts.
            **options: As for `encode`.
        """
        results: list[list[str]] = []
        for batch, encoded in self._stream(texts, self.spec.show_unknown, **options):
            results += self.spell(batch, encoded)
        return results

    def spell(self, texts: Sequence[str], encoded: Encoded) -> list[list[str]]:
        """Return each text's pieces, given what `encode_flat` made of them, with offsets.

        :meta private:
        """
        ids, bounds, starts, ends = encoded
        rows = lists_of(self._piece_objects, ids, bounds)
        for at in np.flatnonzero(ids == self.unk_id) if self.spec.show_unknown else ():
            row = int(bounds.searchsorted(at, "right")) - 1
            if starts[at] < ends[at]:
                rows[row][at - bounds[row]] = texts[row][starts[at] : ends[at]]
        return rows

    def offsets(self, text: str, **options: Unpack[Options]) -> list[tuple[int, int]]:
        """Return the characters of the text that each piece stands for.

        Args:
            text: Any text.
            **options: As for `encode`.
        """
        encoded = self._encode([text], 0, True, **options)
        return list(zip(encoded.starts.tolist(), encoded.ends.tolist(), strict=True))

    def nbest(self, text: str, n: int) -> list[tuple[list[int], float]]:
        """Return the ids and log-probabilities of a Unigram model's likeliest cuts.

        Args:
            text: Any text.
            n: How many cuts.
        """
        from .nbest import best_cuts

        if self.spec.cutter != "Unigram" or n < 1:
            raise NlpextError(f"nbest needs a Unigram model and n >= 1, got {self} and {n}")
        return best_cuts(self._program, self._encoder.tables, self._added[False], text, n)

    def batch(
        self,
        texts: Iterable[str],
        pairs: Iterable[str] | None = None,
        *,
        add_special: bool = False,
        **settings: Any,
    ) -> Batch:
        """Return padded arrays of ids, with their attention mask.

        Args:
            texts: The texts.
            pairs: The second text of each pair.
            add_special: Put the vocabulary's special tokens around each text, such as ``[CLS]`` and
                ``[SEP]``.
            **settings: The options of `encode`, and ``max_length``, ``truncation_side``,
                ``pad_to``, ``pad_to_multiple_of`` and ``padding_side``, whose defaults are the
                vocabulary's.
        """
        options: Any = {
            name: settings.pop(name) for name in Options.__annotations__ & settings.keys()
        }
        sides = {"A": self.encode_flat(texts, **options)}
        if pairs is not None:
            sides["B"] = self.encode_flat(pairs, **options)
            if len(sides["A"].bounds) != len(sides["B"].bounds):
                raise NlpextError("texts and pairs must be equally many")
        template = self.spec.single if pairs is None else self.spec.pair
        template = [slot for slot in template if add_special or slot[0] in sides]
        if sides.keys() - {item for item, _ in template}:
            raise NlpextError("the vocabulary's template has no place for a pair of texts")
        return make_batch(template, sides, self.pad_id or 0, **self.spec.batching | settings)

    def decode(self, ids: Iterable[int], skip_special: bool = False) -> str:
        """Return the text of some ids. Bytes that spell no character become U+FFFD.

        Args:
            ids: The pieces' ids.
            skip_special: Leave out the special tokens.
        """
        return self._decoder.decode(ids, skip_special)

    def decode_many(self, rows: Iterable[Iterable[int]], skip_special: bool = False) -> list[str]:
        """Return the text of each row of ids.

        Args:
            rows: The ids of each text.
            skip_special: Leave out the special tokens.
        """
        return [self._decoder.decode(ids, skip_special) for ids in rows]

    def decode_stream(self, skip_special: bool = False) -> DecodeStream:
        """Return a decoder whose ``step(id)`` gives the text that each id completes.

        Args:
            skip_special: Leave out the special tokens.
        """
        return DecodeStream(self._decoder, skip_special)

    def clear_cache(self) -> None:
        """Forget the cached words, and free their memory."""
        self._encoder.clear_cache()

    def _stream(
        self, texts: Iterable[str], offsets: bool, **options: Any
    ) -> Iterator[tuple[list[str], Encoded]]:
        def numbered() -> Iterator[tuple[list[str], int]]:
            n_before = 0
            for batch in batches(texts, _BATCH_CHARACTERS):
                yield batch, n_before
                n_before += len(batch)

        def work(job: tuple[list[str], int]) -> tuple[list[str], Encoded]:
            return job[0], self._encode(*job, offsets, **options)

        return map_batches(work, numbered(), options.get("threads", 1))

    def _encode(
        self,
        texts: list[str],
        n_before: int,
        offsets: bool,
        add_special: bool = False,
        allow_special: bool = False,
        dropout: float = 0.0,
        alpha: float = 0.0,
        seed: int | None = None,
        first: int = 0,
        threads: int = 1,
    ) -> Encoded:
        """Encode a batch. Each text's random numbers depend on the seed and its place alone."""
        sampling = self._sampling(dropout, alpha) if dropout or alpha else 0.0
        seeds = np.zeros(len(texts), np.int64)
        if sampling:
            seeds += first + n_before + np.arange(len(texts)) << 32
            seeds += np.random.default_rng(seed).integers(1 << 62)
        added = self._added[bool(allow_special)]
        if added.active and any(map(added.may_occur, texts)):
            encoded = added.encode(texts, sampling, seeds)
            encoded = encoded if offsets else Encoded(*encoded[:2])
        else:
            encoded = self._encoder.encode(texts, offsets, sampling, seeds)
        if offsets and self.spec.trim_offsets:
            encoded = self._trimmer(encoded)
        return apply_template(self.spec.single, {"A": encoded})[0] if add_special else encoded

    def _sampling(self, dropout: float, alpha: float) -> float:
        if dropout and not (self.spec.cutter == "BPE" and 0 < dropout <= 1):
            raise NlpextError(f"dropout is for BPE, from 0 to 1; got {dropout} for {self}")
        if alpha and not (self.spec.cutter == "Unigram" and 0 < alpha < 1e6):
            raise NlpextError(f"alpha is for Unigram, above 0; got {alpha} for {self}")
        return float(dropout or alpha)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {piece: i for i, piece in enumerate(self.vocab) if piece}

    @cached_property
    def _id_objects(self) -> Array:
        return np.empty(len(self), object)  # `lists_of` fills it

    @cached_property
    def _piece_objects(self) -> Array:
        return np.array(self.vocab, object)

    @cached_property
    def _trimmer(self) -> OffsetTrimmer:
        return OffsetTrimmer(self.spec)
