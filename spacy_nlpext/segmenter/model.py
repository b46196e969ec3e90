"""The `Segmenter` class."""

from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from threading import Lock
from typing import Any, Self

import numpy as np

from ..bundled import bundled_path
from ..core.arrays import Array, batches, code_points
from ..core.errors import DataError, NlpextError
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import map_batches
from .candidates import Candidate, find_candidates
from .characters import LETTER, Characters
from .cutter import MODES, Cutter
from .lexicon import Lexicon
from .search import Searcher, Word
from .tagger import Tagger
from .user_words import check_word
from .word_lists import Words, count_words, read_word_list

_BATCH_CHARACTERS = 1 << 16


class Segmenter(Stored):
    """Cuts text into words that join to exactly that text.

    Get one from `default`, `from_words`, `from_file`, `train` or `from_disk`.

    Example:
        >>> segmenter = Segmenter.default()
        >>> segmenter.cut("研究生命的起源")
        ['研究', '生命', '的', '起源']
    """

    kind = "segmenter"

    def __init__(
        self,
        characters: Characters,
        lexicon: Lexicon,
        tagger: Tagger | None,
        mode: str,
        protect: bool,
    ) -> None:
        """Put a segmenter together from its parts. Users call the class methods instead."""
        self.characters, self.lexicon, self.tagger = characters, lexicon, tagger
        self._user_words: dict[str, bool] = {}
        self._lock = Lock()
        self._cutter: Cutter | None = None
        self._searcher: Searcher | None = None
        self.mode, self.protect = mode, protect

    @classmethod
    def default(cls, mode: str = "accurate", *, protect: bool = True) -> Self:
        """Load the bundled model for Chinese, Simplified or Traditional.

        Args:
            mode: One of forward, backward, bidirectional, unigram and accurate.
            protect: Keep Latin words, numbers, URLs and e-mail addresses whole.

        Returns:
            A new segmenter.
        """
        segmenter = cls.from_disk(bundled_path("segmenter-zh"))
        segmenter.mode, segmenter.protect = mode, protect
        return segmenter

    @classmethod
    def from_words(
        cls, words: Words, mode: str = "forward", *, protect: bool | None = None
    ) -> Self:
        """Build a segmenter from a list of words.

        Args:
            words: Words, (word, frequency) pairs, or a mapping from words to frequencies.
            mode: One of forward, backward, bidirectional and unigram.
            protect: Keep Latin words, numbers, URLs and e-mail addresses whole.
                By default on, unless the words are mostly in a script that is written with spaces.

        Returns:
            A new segmenter.

        Example:
            >>> Segmenter.from_words(["sea", "shell"]).cut("seashell")
            ['sea', 'shell']
        """
        characters = Characters.standard()
        texts, counts = count_words(words)
        symbols, offsets = characters.fold(texts)
        if protect is None:
            protect = not characters.is_mostly([LETTER], symbols)
        lexicon = Lexicon.from_counts(symbols, offsets, counts).compacted()
        return cls(characters, lexicon, None, mode, protect)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        mode: str = "forward",
        *,
        protect: bool | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Build a segmenter from a file of words.

        Args:
            path: A dictionary in jieba's format, or a plain list.
            mode: One of forward, backward, bidirectional and unigram.
            protect: Keep Latin words, numbers, URLs and e-mail addresses whole.
                By default on, unless the words are mostly in a script that is written with spaces.
            encoding: The file's encoding.

        Returns:
            A new segmenter.
        """
        return cls.from_words(read_word_list(path, encoding), mode, protect=protect)

    @classmethod
    def train(
        cls,
        sentences: Iterable[Iterable[str]],
        *,
        background: "Segmenter | Words | None" = None,
        protect: bool | None = None,
        **settings: Any,
    ) -> Self:
        """Learn the accurate mode from segmented text.

        Args:
            sentences: Each sentence's words, which join to its text.
            background: A word list for the CRF to consult. By default the bundled one if the
                text is Chinese, and otherwise none. Give ``[]`` for none.
            protect: Keep Latin words, numbers, URLs and e-mail addresses whole.
                By default on, unless the words are mostly in a script that is written with spaces.
            **settings: ``epochs``, ``learning_rate``, ``dropout``, ``margin``, ``max_features``
                and ``seed``.

        Returns:
            A new segmenter.
        """
        from .training import Settings, background_of, train

        corpus = _checked_sentences(sentences)
        sample = code_points("".join(chain.from_iterable(corpus[:: len(corpus) // 1000 + 1])))
        standard = Characters.standard()
        if background is None:
            background = cls.default() if standard.is_chinese(sample) else []
        if not isinstance(background, Segmenter):
            background = cls.from_words(background)
        if protect is None:
            protect = not standard.is_mostly([LETTER], sample)
        characters, prior = background.characters, background_of(background.lexicon)
        lexicon, tagger = train(corpus, characters, protect, prior, None, Settings.of(settings))
        trained = cls(characters, lexicon, tagger, "accurate", protect)
        trained.notices = background.notices
        return trained

    def adapt(self, sentences: Iterable[Iterable[str]], **settings: Any) -> Self:
        """Return a segmenter that has gone on learning from this one, which stays as it is.

        Args:
            sentences: Each sentence's words. A few hundred sentences are enough.
            **settings: ``epochs``, ``learning_rate``, ``dropout``, ``margin``, ``max_features``
                and ``seed``.
        """
        from .training import Settings, train

        if self.tagger is None:
            raise NlpextError("only a trained segmenter can be adapted: use Segmenter.train")
        corpus, chosen = _checked_sentences(sentences), Settings.of(settings)
        parts = train(corpus, self.characters, self.protect, self.lexicon, self.tagger, chosen)
        adapted = type(self)(self.characters, *parts, "accurate", self.protect)
        adapted._edit(self.user_words)
        adapted.notices = self.notices
        return adapted

    @property
    def mode(self) -> str:
        """One of forward, backward, bidirectional, unigram and accurate. It may be set."""
        return self._mode

    @mode.setter
    def mode(self, mode: str) -> None:
        if mode not in MODES:
            raise NlpextError(f"the mode must be one of {', '.join(MODES)}, got {mode!r}")
        if mode == "accurate" and self.tagger is None:
            raise NlpextError(
                "the accurate mode needs a trained model, and this one is only a word list: "
                "use the unigram mode, Segmenter.train, or add the words to Segmenter.default()"
            )
        with self._lock:
            self._mode, self._cutter = mode, None

    @property
    def protect(self) -> bool:
        """Whether Latin words, numbers, URLs and e-mail addresses stay whole. It may be set."""
        return self._protect

    @protect.setter
    def protect(self, protect: bool) -> None:
        with self._lock:
            self._protect, self._cutter = bool(protect), None

    def cut(self, text: str) -> list[str]:
        """Return a text's words. A run of whitespace is a word, too.

        Args:
            text: Any text.
        """
        return (self._cutter or self._prepare()).words(text)

    def cut_many(self, texts: Iterable[str], *, threads: int = 1) -> list[list[str]]:
        """Return the words of each text, faster than `cut` on each does.

        Args:
            texts: Any texts.
            threads: How many batches to cut at a time.
        """
        results = map_batches(
            self._prepare().words_many, batches(texts, _BATCH_CHARACTERS), threads
        )
        return list(chain.from_iterable(results))

    def boundaries(self, text: str) -> Array:
        """Return the offset at which each word starts, then the text's length (int32).

        Args:
            text: Any text.
        """
        return self._prepare().boundaries([text])[0]

    def boundaries_many(self, texts: Iterable[str], *, threads: int = 1) -> list[Array]:
        """Return the `boundaries` of each text. No string is made.

        Args:
            texts: Any texts.
            threads: How many batches to cut at a time.
        """
        results = map_batches(
            self._prepare().boundaries, batches(texts, _BATCH_CHARACTERS), threads
        )
        return list(chain.from_iterable(results))

    def tokenize(self, text: str) -> list[Word]:
        """Return a text's words as (word, start, end).

        Args:
            text: Any text.
        """
        return [(text[a:b], a, b) for a, b in pairwise(self.boundaries(text).tolist())]

    def search(self, text: str) -> list[Word]:
        """Return the terms to index, as (word, start, end), by start and the longest first.

        They are the words but whitespace, the known words inside them, their known compounds, and
        the names of organisations.

        Args:
            text: Any text.

        Example:
            >>> segmenter.search("北京大学")
            [('北京大学', 0, 4), ('北京', 0, 2), ('大学', 2, 4)]
        """
        return self.search_many([text])[0]

    def search_many(self, texts: Iterable[str]) -> list[list[Word]]:
        """Return the `search` terms of each text.

        Args:
            texts: Any texts.
        """
        cutter, searcher = self._prepare(), self._searcher
        if searcher is None or searcher.cutter is not cutter:
            searcher = self._searcher = Searcher(cutter)
        return list(chain.from_iterable(map(searcher.terms, batches(texts, _BATCH_CHARACTERS))))

    def lattice(self, text: str) -> list[Candidate]:
        """Return every known word in a text and every word chosen, by start and then by end.

        Args:
            text: Any text.
        """
        return find_candidates(self._prepare(), text)

    def add_word(self, word: str) -> None:
        """Keep a word whole and apart, wherever it does not cut a Latin word or a number.

        Args:
            word: The word. It belongs to this instance, and is saved with it.

        Example:
            >>> segmenter.add_word("大杯拿铁")
            >>> segmenter.cut("我要大杯拿铁")
            ['我', '要', '大杯拿铁']
        """
        self._edit({check_word(word): True})

    def remove_word(self, word: str) -> None:
        """Stop this instance from giving a word, whether it was added, listed or guessed.

        Args:
            word: The word.
        """
        self._edit({check_word(word): False})

    def add_words(self, words: Words) -> None:
        """Add many words, as `add_word` does.

        Args:
            words: As in `from_words`. As in jieba, a frequency of 0 removes its word.
        """
        texts, counts = count_words(words, keep_zeros=True)
        self._edit(dict(zip(texts, (counts > 0).tolist(), strict=True)))

    def load_words(self, path: PathLike, *, encoding: str = "utf-8") -> None:
        """Add the words of a file, as `add_word` does.

        Args:
            path: A user dictionary in jieba's format, or a plain list.
            encoding: The file's encoding.
        """
        self.add_words(read_word_list(path, encoding))

    @property
    def user_words(self) -> dict[str, bool]:
        """A copy of the words that were added (True) and removed (False), the latest last."""
        with self._lock:
            return dict(self._user_words)

    def to_record(self) -> Record:
        record = Record({"mode": self.mode, "protect": self.protect})
        record.add_part("characters", self.characters.to_record())
        record.add_part("lexicon", self.lexicon.to_record())
        if self.tagger is not None:
            record.add_part("tagger", self.tagger.to_record())
        user_words = self.user_words
        record.add_strings("user_words", list(user_words))
        record.arrays["added"] = np.array(list(user_words.values()), bool)
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        segmenter = cls(
            Characters.from_record(record.part("characters")),
            Lexicon.from_record(record.part("lexicon")),
            Tagger.from_record(record.part("tagger")) if "tagger" in record.meta else None,
            record.meta["mode"],
            record.meta["protect"],
        )
        words = map(check_word, record.strings("user_words"))
        segmenter._edit(dict(zip(words, record.array("added", bool).tolist(), strict=True)))
        return segmenter

    def __repr__(self) -> str:
        return f"<Segmenter mode={self.mode!r}, {len(self.lexicon.dictionary):,} words>"

    def _edit(self, words: Mapping[str, bool]) -> None:
        with self._lock:
            for word in words:  # spellings that fold alike are one word, and the latest decides
                self._user_words.pop(word, None)
            self._user_words.update(words)
            self._cutter = None

    def _prepare(self) -> Cutter:
        with self._lock:
            if self._cutter is None:
                self._cutter = Cutter(
                    self.characters,
                    self.lexicon,
                    self.tagger,
                    self._mode,
                    self._protect,
                    self._user_words,
                )
            return self._cutter


def _checked_sentences(sentences: Iterable[Iterable[str]]) -> list[list[str]]:
    corpus = []
    for sentence in sentences:
        if isinstance(sentence, str):
            raise TypeError("each sentence must be a list of words, got a string: split it first")
        if words := [word for word in sentence if word]:
            corpus.append(words)
    if not corpus:
        raise DataError("there are no words to train on")
    return corpus
