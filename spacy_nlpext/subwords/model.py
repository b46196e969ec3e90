"""`SubwordModel`: training, loading and saving a subword vocabulary."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..bundled import bundled_model
from ..core.atomic import atomic_file
from ..core.errors import NlpextError, NlpextWarning
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from .codec import Codec
from .formats.export import spec_to_json
from .formats.load import ReadOptions, faults_of, is_stored_model, read_spec
from .formats.sources import locate
from .spec import Spec

if TYPE_CHECKING:
    from .training.counts import WordCounts


class SubwordModel(Codec, Stored):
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

    def __repr__(self) -> str:
        return f"<SubwordModel: {self.spec.cutter}, {len(self):,} pieces>"
