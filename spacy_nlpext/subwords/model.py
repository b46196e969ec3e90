"""`SubwordModel`: training, loading, encoding and decoding with a subword vocabulary."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

import numpy as np

from ..bundled import bundled_model
from ..core.arrays import Array, batches
from ..core.atomic import atomic_file
from ..core.errors import NlpextError, NlpextWarning
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import map_batches
from . import tables
from .added import AddedTokens
from .decoder import Decoder, DecodeStream
from .encoder import Encoded, Encoder
from .formats.export import spec_to_json
from .formats.load import ReadOptions, faults_of, is_stored_model, read_spec
from .formats.sources import locate
from .kernels.lists import lists_of
from .postprocessing import Batch, OffsetTrimmer, apply_template, concatenate, make_batch
from .spec import Spec

if TYPE_CHECKING:
    from .training.counts import WordCounts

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


class SubwordModel(Stored):
    """Cuts text into pieces by BPE, WordPiece or Unigram, and joins them again.

    A model never changes, and any number of threads may use it.

    Example:
        >>> model = SubwordModel.train({"lower": 2, "newest": 6, "widest": 3}, vocab_size=258)
        >>> model.pieces("best")
        ['b', 'est']
        >>> model.decode(model.encode("any text"))
        'any text'
    """

    kind = "subwords"

    def __init__(self, spec: Spec) -> None:
        tables.check(spec)
        self.spec = spec
        self._program = tables.program_of(spec)
        self._decoder = Decoder(spec)
        self._encoder = Encoder(spec, self._program)
        self._added = [AddedTokens(spec, self._encoder, allowed) for allowed in (False, True)]

    @classmethod
    def default(cls, lang: str = "en") -> Self:
        """Return a bundled vocabulary.

        Args:
            lang: ``en`` for byte-level BPE, or ``zh`` for Unigram.
        """
        return cls.from_disk(bundled_model("subwords", lang))

    @classmethod
    def train(
        cls,
        texts: "Iterable[str] | Mapping[str, int] | WordCounts",
        vocab_size: int = 32_000,
        algorithm: str | None = None,
        *,
        special_tokens: Sequence[str] | None = None,
        min_frequency: int = 2,
        normalize: str | Sequence[str] = (),
        split: str | None = None,
        max_alphabet: int | None = None,
        exact_size: bool = True,
        threads: int = 1,
    ) -> Self:
        """Return a vocabulary learned from a corpus.

        Args:
            texts: A stream of texts, texts with their counts, or what `count_words` gave.
            vocab_size: How many pieces, with the special tokens.
            algorithm: ``bpe`` (the default: byte-level, lossless), ``char_bpe``, ``wordpiece`` or
                ``unigram``.
            special_tokens: They take the first ids.
            min_frequency: No piece is made from what occurs less often.
            normalize: Any of ``nfc``, ``nfd``, ``nfkc``, ``nfkd``, ``lowercase`` and
                ``strip_accents``, in order.
            split: Where pieces must part: ``words``, ``whitespace``, ``punctuation``, ``gpt2`` or
                ``gpt4``.
            max_alphabet: Keep only this many of the commonest characters.
            exact_size: Warn if the corpus is too small for `vocab_size`.
            threads: How many threads to count words on.
        """
        from .training.counts import WordCounts
        from .training.fit import fit

        if min_frequency < 1 or (max_alphabet is not None and max_alphabet < 1):
            raise NlpextError("min_frequency and max_alphabet must be at least 1")
        if not isinstance(texts, WordCounts):
            texts = WordCounts(algorithm or "bpe", normalize, split).update(texts, threads)
        elif (algorithm or normalize or split) and not texts.fits(
            WordCounts(algorithm or "bpe", normalize, split)
        ):
            raise NlpextError("the words were counted with another algorithm, normalize or split")
        spec = fit(texts, vocab_size, special_tokens, min_frequency, max_alphabet)
        if exact_size and len(spec.pieces) < vocab_size:
            message = (
                f"the text gives only {len(spec.pieces):,} of the {vocab_size:,} pieces asked for"
            )
            warnings.warn(message, NlpextWarning, stacklevel=2)
        return cls(spec)

    @staticmethod
    def count_words(
        texts: Iterable[str] | Mapping[str, int],
        algorithm: str = "bpe",
        *,
        normalize: str | Sequence[str] = (),
        split: str | None = None,
        threads: int = 1,
    ) -> "WordCounts":
        """Return the word counts of a corpus or a shard, for `train`. They add up, and pickle.

        Args:
            texts: The texts, or each with its count.
            algorithm: As for `train`.
            normalize: As for `train`.
            split: As for `train`.
            threads: How many threads to count words on.
        """
        from .training.counts import WordCounts

        return WordCounts(algorithm, normalize, split).update(texts, threads)

    @classmethod
    def from_pieces(cls, pieces: Iterable[str], unknown: str = "<unk>") -> Self:
        """Return a greedy, longest-first model.

        Args:
            pieces: The vocabulary. Pieces may mark words by ``</w>`` or by ``##``.
            unknown: The piece for what the others cannot spell.
        """
        from .training.recipes import blank_spec

        listed = list(dict.fromkeys([*pieces, unknown]))
        spec = blank_spec("char_bpe", (), None)
        if not any(piece.endswith(spec.suffix) for piece in listed):
            spec = blank_spec("wordpiece", (), None)
            if not any(piece.startswith(spec.prefix) for piece in listed):
                spec = replace(spec, prefix="")
        settings = {"unk_id": listed.index(unknown), "suffix_alone": spec.suffix in listed}
        return cls(replace(spec, cutter="WordPiece", pieces=listed, **settings))  # type: ignore[arg-type]

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        merges: PathLike | None = None,
        *,
        lowercase: bool | None = None,
        encoding: str = "utf-8",
        revision: str | None = None,
        pattern: str | None = None,
        special_tokens: Mapping[str, int] | None = None,
    ) -> Self:
        """Return another library's vocabulary, or our own. The format is told by the content.

        Args:
            path: A file, its folder, a model's name on Hugging Face, or a tiktoken encoding's name.
            merges: For a ``vocab.json``, its merges, if they are not beside it.
            lowercase: For BERT's ``vocab.txt``, whether text is lower-cased.
            encoding: A text file's encoding.
            revision: For a name on Hugging Face, a branch, tag or commit.
            pattern: tiktoken's ``pat_str``, for ranks or a ``vocab.json`` that we do not know.
            special_tokens: For tiktoken's ranks, the ids of the special tokens.
        """
        source = locate(path, revision)
        if is_stored_model(source.path):
            return cls.from_disk(source.path)
        options = ReadOptions(Path(merges) if merges else None, lowercase, pattern, special_tokens)
        with faults_of(source.path):
            model = cls(read_spec(source, encoding, options))
        model.notices = source.notices
        return model

    def extend(self, texts: Iterable[str], n_pieces: int = 1000, *, min_frequency: int = 2) -> Self:
        """Return a vocabulary with more pieces. Every piece keeps its id, and new ones come last.

        Args:
            texts: A new domain's texts.
            n_pieces: The most pieces to add.
            min_frequency: No piece is made from what occurs less often.
        """
        from .training.extend import extend

        if n_pieces < 1 or min_frequency < 1:
            raise NlpextError("n_pieces and min_frequency must be at least 1")
        spec = extend(self.spec, self._program, texts, n_pieces, min_frequency)
        if (n_new := len(spec.pieces) - len(self)) < n_pieces:
            message = f"the text gives only {n_new:,} of the {n_pieces:,} new pieces asked for"
            warnings.warn(message, NlpextWarning, stacklevel=2)
        model = type(self)(spec)
        model.notices = self.notices
        return model

    def to_tokenizer_json(self, path: PathLike) -> None:
        """Write a file that gives the tokenizers library the same ids.

        Args:
            path: The file, or a folder for ``tokenizer.json``.
        """
        text = json.dumps(spec_to_json(self.spec), ensure_ascii=False)
        with atomic_file(Path(path, "tokenizer.json") if Path(path).is_dir() else path) as file:
            file.write(text.encode("utf-8", "backslashreplace"))

    def to_record(self) -> Record:
        return self.spec.to_record()

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(Spec.from_record(record))

    def __len__(self) -> int:
        return len(self.spec.pieces)

    def __repr__(self) -> str:
        return f"<SubwordModel: {self.spec.cutter}, {len(self):,} pieces>"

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
