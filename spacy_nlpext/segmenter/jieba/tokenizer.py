"""jieba's `Tokenizer`."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import prod
from os import PathLike as OsPathLike
from typing import IO, Any

from ...core.errors import DataError, NlpextError
from ...core.paths import PathLike
from ...formats.files import read_lines
from ..candidates import known_spans
from ..search import Word
from ..word_lists import Entry, checked_entry, parse_entries, read_entries
from .dictionary import Dictionary

# jieba gives whitespace, dashes and ellipses a character at a time, and stop lists rely on that.
_RUN = re.compile(r"\s\s|——|……")
_PIECE = re.compile(r"\r\n|.", re.DOTALL)
_SPACE = re.compile(r"\r\n|\s")


class Tokenizer:
    """A segmenter with a dictionary of its own. The model is loaded on first use.

    Args:
        dictionary: A file of words to use in place of the bundled dictionary.

    Example:
        >>> from spacy_nlpext.segmenter import jieba
        >>> tokenizer = jieba.Tokenizer()
        >>> tokenizer.add_word("大杯拿铁")
        >>> tokenizer.lcut("我要大杯拿铁")
        ['我', '要', '大杯拿铁']
    """

    def __init__(self, dictionary: PathLike | None = None) -> None:
        #: The frequency of each word, as a mapping to read.
        self.FREQ = Dictionary()
        self.dictionary = dictionary
        if dictionary is not None:
            self.set_dictionary(dictionary)

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    @property
    def total(self) -> int:
        """The sum of the frequencies of the listed words."""
        return round(self.FREQ.lexicon.total)

    def initialize(self, dictionary: PathLike | None = None) -> None:
        """Load the model now, so that the first text does not wait for it.

        Args:
            dictionary: As in `set_dictionary`.
        """
        if dictionary is not None and dictionary != self.dictionary:
            self.set_dictionary(dictionary)
        self.FREQ.searcher(True)

    check_initialized = initialize

    def cut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> Iterator[str]:
        """Yield the words of a text.

        Args:
            sentence: The text. Bytes are read as UTF-8, or else as GB18030.
            cut_all: Give every word of the dictionary that the text holds.
            HMM: Find words that the dictionary lacks, with the CRF.
            use_paddle: Not used.
        """
        yield from self.lcut(sentence, cut_all, HMM)

    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]:
        """Return the words of `cut` as a list.

        Args:
            sentence: The text.
            cut_all: Give every word of the dictionary that the text holds.
            HMM: Find words that the dictionary lacks.
            use_paddle: Not used.
        """
        text = sentence if type(sentence) is str else text_of(sentence)
        if cut_all:
            return self._all_words(text)
        words = self.FREQ.searcher(bool(HMM)).cutter.words(text)
        return [part for word in words for part in _parts(word)] if _RUN.search(text) else words

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        """Yield the terms to index: the words, the words inside them, and their compounds.

        Args:
            sentence: The text.
            HMM: Find words that the dictionary lacks.
        """
        yield from self.lcut_for_search(sentence, HMM)

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        """Return the terms of `cut_for_search` as a list.

        Args:
            sentence: The text.
            HMM: Find words that the dictionary lacks.
        """
        return [term for term, _, _ in self._terms(text_of(sentence), HMM)]

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[Word]:
        """Yield each word as (word, start, end).

        Args:
            unicode_sentence: The text.
            mode: ``default`` for the words of `cut`, or ``search`` for those of `cut_for_search`.
            HMM: Find words that the dictionary lacks.
        """
        if not isinstance(unicode_sentence, str):
            raise NlpextError(f"offsets need a str, got {type(unicode_sentence).__name__}")
        if mode == "default":
            yield from with_offsets(self.lcut(unicode_sentence, HMM=HMM))
        else:
            yield from self._terms(unicode_sentence, HMM)

    def get_DAG(self, sentence: str) -> dict[int, list[int]]:
        """Return, for each character, where the known words that start with it have their last.

        Args:
            sentence: The text.
        """
        graph: dict[int, list[int]] = {start: [] for start in range(len(sentence))}
        for start, end in sorted(known_spans(self.FREQ.searcher(False).cutter, sentence)):
            graph[start].append(end - 1)
        return {start: lasts or [start] for start, lasts in graph.items()}

    def add_word(self, word: str | bytes, freq: Any = None, tag: str | None = None) -> None:
        """Add a word. It is kept whole wherever it is likelier than the words that it overlaps.

        Args:
            word: The word. A blank one is ignored.
            freq: How often it occurs in `total` words. It counts as at least enough to keep the
                word whole when it stands alone. 0 removes the word.
            tag: What `posseg` is to tag it.
        """
        if (text := text_of(word)).strip():
            self.FREQ.add([checked_entry(text, 1.0 if freq is None else float(freq), tag or None)])

    def del_word(self, word: str | bytes) -> None:
        """Stop giving a word, whether it was added, listed or guessed.

        Args:
            word: The word.
        """
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Iterable[str], tune: bool = False) -> int:
        """Return the frequency that keeps a word whole, or that parts some words.

        Args:
            segment: A word to keep whole, or the words that a string is to be cut into.
            tune: Also make the change.
        """
        is_word = isinstance(segment, (str, bytes))
        parts = self.lcut(segment, HMM=False) if is_word else list(map(text_of, segment))  # type: ignore[arg-type]
        word, total = "".join(parts), self.total
        divided = int(total * prod(self.FREQ.get(part, 1) / total for part in parts))
        if is_word or len(parts) == 1:
            frequency = max(divided + 1, self.FREQ.get(word, 1))
            changes = [(word, frequency)]
        else:
            frequency = min(divided, self.FREQ.get(word, 0))
            changes = [(word, 0), *((part, self.FREQ.get(part) or 1) for part in parts)]
        for change in changes if tune else ():
            self.add_word(*change)
        return frequency

    def load_userdict(self, f: PathLike | IO[Any] | Iterable[str]) -> None:
        """Add the words of a user dictionary: ``word [frequency] [tag]`` on each line.

        Args:
            f: A UTF-8 file's path, an open file, or a list of lines.

        Raises:
            DataError: If a line cannot be read. No word is added then.
        """
        if isinstance(f, (str, OsPathLike)):
            with open(f, "rb"):  # programs catch the OSError of a missing file
                self.FREQ.add(parse_entries(read_lines(f), str(f)))
        else:
            name = str(getattr(f, "name", "the user dictionary"))
            self.FREQ.add(parse_entries(_decoded(f, name), name))

    def set_dictionary(self, dictionary_path: PathLike) -> None:
        """Use a file's words in place of the bundled dictionary, and forget the added words.

        Args:
            dictionary_path: A file with ``word frequency [tag]`` on each line.
        """
        entries: list[Entry] = [entry for entry in read_entries(dictionary_path) if entry.frequency]
        self.FREQ.reset(entries)
        self.dictionary = dictionary_path

    def _all_words(self, text: str) -> list[str]:
        """Return the known words of two or more characters, and the pieces that none covers."""
        cutter = self.FREQ.searcher(False).cutter
        known = {(start, end) for start, end in known_spans(cutter, text) if end > start + 1}
        chosen = {(start, end) for _, start, end in with_offsets(self.lcut(text, HMM=False))}
        words, covered = [], 0
        for start, end in sorted(
            known | chosen, key=lambda span: (span[0], span not in known, span)
        ):
            if (start, end) in known or end > covered:
                words.append(text[start:end])
                covered = max(covered, end)
        return words

    def _terms(self, text: str, finds_new_words: bool) -> list[Word]:
        """Return the search terms and the whitespace. As in jieba, a word follows its parts."""
        [terms] = self.FREQ.searcher(bool(finds_new_words)).terms([text])
        terms += [(space[0], *space.span()) for space in _SPACE.finditer(text)]
        return sorted(terms, key=lambda term: (term[2], -term[1]))


def text_of(sentence: str | bytes) -> str:
    """Return a text that may have been given as bytes."""
    if isinstance(sentence, str):
        return sentence
    if not isinstance(sentence, bytes):
        raise TypeError(f"expected a string, got {sentence!r:.60}")
    try:
        return sentence.decode()
    except UnicodeDecodeError:
        return sentence.decode("gb18030")


def with_offsets(words: list[str]) -> Iterator[Word]:
    """Give each word of a text its start and end."""
    bounds = list(accumulate(map(len, words), initial=0))
    return zip(words, bounds, bounds[1:], strict=False)


def _parts(word: str) -> list[str]:
    return _PIECE.findall(word) if _RUN.match(word) and not word.strip("—…").strip() else [word]


def _decoded(lines: Iterable[str | bytes], name: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        try:
            text = line.decode() if isinstance(line, bytes) else line
        except UnicodeDecodeError:
            raise DataError("the text is not UTF-8", name, number) from None
        yield text.removeprefix("\ufeff").rstrip("\r\n")


#: The tokenizer behind the module's functions.
dt = Tokenizer()
