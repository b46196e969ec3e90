"""``jieba.posseg``: words with their parts of speech."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from ...bundled import bundled_path
from ..pos import PosTagger
from . import tokenizer as _tokenizer
from .dictionary import bundled_segmenter, fold
from .tokenizer import Tokenizer


class pair:
    """A word and its tag. It unpacks as ``word, flag``.

    Args:
        word: The word.
        flag: Its tag.

    Example:
        >>> from spacy_nlpext.segmenter import jieba
        >>> print(jieba.posseg.pair("北京", "ns"))
        北京/ns
    """

    __slots__ = ("flag", "word")

    def __init__(self, word: str, flag: str) -> None:
        self.word = word
        self.flag = flag

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __lt__(self, other: "pair") -> bool:
        return self.word < other.word

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pair) and (self.word, self.flag) == (other.word, other.flag)

    def __hash__(self) -> int:
        return hash(self.word)

    def encode(self, arg: str) -> bytes:
        """Return ``word/flag`` as bytes.

        Args:
            arg: The encoding.
        """
        return str(self).encode(arg)


class POSTokenizer:
    """Tags the words of a `Tokenizer`, whose dictionary calls it also takes.

    Args:
        tokenizer: By default a new one.

    Example:
        >>> from spacy_nlpext.segmenter import jieba
        >>> jieba.posseg.POSTokenizer().lcut("我爱北京")
        [pair('我', 'r'), pair('爱', 'v'), pair('北京', 'ns')]
    """

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __repr__(self) -> str:
        return f"<POSTokenizer tokenizer={self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer" or name.startswith("_"):  # as pickle asks before there is one
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def cut(
        self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[pair]:
        """Yield the words of `Tokenizer.cut`, each with its tag.

        Args:
            sentence: The text.
            HMM: Find words that the dictionary lacks.
            use_paddle: Not used.
        """
        yield from self.lcut(sentence, HMM)

    def lcut(self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        """Return the pairs of `cut` as a list. A word that the user has tagged keeps that tag.

        Args:
            sentence: The text.
            HMM: Find words that the dictionary lacks.
            use_paddle: Not used.
        """
        words = self.tokenizer.lcut(sentence, HMM=HMM)
        tags = _tagger()(words)
        if given := self.tokenizer.FREQ.tags:
            tags = list(map(given.get, fold(words), tags))
        return list(map(pair, words, tags))


@cache
def _tagger() -> Callable[[Sequence[str]], list[str]]:
    return PosTagger.from_disk(bundled_path("posseg-zh")).for_words_of(bundled_segmenter())


#: The tagger behind this module's functions. It shares the dictionary of ``jieba.dt``.
dt = POSTokenizer(_tokenizer.dt)
cut, lcut, initialize = dt.cut, dt.lcut, dt.initialize
