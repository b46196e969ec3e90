"""``jieba.analyse``: keywords by TF-IDF and by TextRank (Mihalcea and Tarau 2004)."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from math import isfinite
from statistics import median_high
from typing import Any, TypeAlias

import numpy as np

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import name_of, read_lines
from ...text.idf import IdfTable
from ..lexicon import TAG, TAGS
from . import posseg
from .dictionary import Dictionary, bundled_segmenter
from .posseg import POSTokenizer, pair
from .tokenizer import Tokenizer, dt

#: The listed tags of compound nouns, and what a keyword gets for each.
_COMPOUND_TAGS = {tag: tag for tag in ("n", "nr", "ns", "nt", "nz", "vn")} | {"l": "n"}
_DAMPING = 0.85
_MAX_ITERATIONS = 200
_MAX_COMPOUND_WORDS = 5
#: A word, its tag, and its bundled IDF times its burstiness, which is 0 for a stop word.
_Term: TypeAlias = tuple[str, str, float]


class KeywordExtractor:
    """What `TFIDF` and `TextRank` share. Set `tokenizer` and `postokenizer` to use your own."""

    def __init__(self) -> None:
        self.tokenizer: Tokenizer | POSTokenizer = dt
        self.postokenizer = posseg.dt
        #: Lower-case words never to give, besides the bundled stop words.
        self.stop_words: set[str] = set()

    def set_stop_words(self, stop_words_path: PathLike) -> None:
        """Add to the words that are never keywords.

        Args:
            stop_words_path: A file with a word on each line.
        """
        self.stop_words.update(line.strip().lower() for line in read_lines(stop_words_path))

    def _candidates(
        self, sentence: str | bytes, tokenizer: Tokenizer | POSTokenizer, allowed: Collection[str]
    ) -> list[tuple[int, _Term]]:
        """Return the words and compound nouns that may be keywords, with their positions."""
        found: list[Any] = tokenizer.lcut(sentence)
        words, tags = found, [""] * len(found)
        if isinstance(tokenizer, POSTokenizer):
            words, tags = [item.word for item in found], [item.flag for item in found]
        terms = _with_compounds(words, tags, tokenizer.FREQ)
        return [
            (position, (word, tag, weight))
            for position, (word, tag, weight) in enumerate(terms)
            if len(word) > 1
            and (not allowed or tag in allowed)
            and (word.isalpha() or tag == "m" or any(map(str.isalpha, word)))
            and word.lower() not in self.stop_words
        ]


class TFIDF(KeywordExtractor):
    """Ranks a text's words by TF-IDF.

    Args:
        idf_path: A file to use in place of the bundled IDF table, as in `set_idf_path`.

    Example:
        >>> from spacy_nlpext.segmenter import jieba
        >>> jieba.analyse.TFIDF().extract_tags("记者昨日获悉，这种疫苗已经上市。", topK=1)
        ['疫苗']
    """

    def __init__(self, idf_path: PathLike | None = None) -> None:
        super().__init__()
        self.idf_freq: dict[str, float] = {}
        self.median_idf = 0.0
        if idf_path is not None:
            self.set_idf_path(idf_path)

    def set_idf_path(self, idf_path: PathLike) -> None:
        """Use your own IDF table. A word that it lacks gets its median.

        Args:
            idf_path: A file with a word and its IDF on each line.

        Raises:
            DataError: If a line is not so, or there is none.
        """
        table = {}
        for number, line in enumerate(read_lines(idf_path), 1):
            if fields := line.strip().rsplit(None, 1):
                try:
                    word, idf = fields[0], float(fields[1])
                except (IndexError, ValueError):
                    idf = float("nan")
                if not isfinite(idf):
                    cause = f"expected a word and its IDF, got {line[:40]!r}"
                    raise DataError(cause, name_of(idf_path), number)
                table[word] = idf
        if not table:
            raise DataError("the file holds no words", name_of(idf_path))
        self.idf_freq, self.median_idf = table, median_high(table.values())

    def extract_tags(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Iterable[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return a text's keywords, the weightiest first.

        Args:
            sentence: The text.
            topK: The most to give. With None, all.
            withWeight: Give each as (keyword, weight).
            allowPOS: The tags that a keyword may have. With none, any.
            withFlag: With `allowPOS`, give each keyword as a `pair`.
        """
        tags = _tag_set(allowPOS)
        tokenizer = self.postokenizer if tags else self.tokenizer
        sums, total = dict[Any, float](), 0
        for _, (word, tag, weight) in self._candidates(sentence, tokenizer, tags):
            if weight or word in self.idf_freq:
                key = pair(word, tag) if tags and withFlag else word
                idf = self.idf_freq.get(word, self.median_idf) if self.idf_freq else weight
                sums[key], total = sums.get(key, 0) + idf, total + 1
        return _best({key: weight / total for key, weight in sums.items()}, topK, withWeight)


class TextRank(KeywordExtractor):
    """Ranks a text's words by PageRank on the graph of those within `span` words of each other.

    Example:
        >>> from spacy_nlpext.segmenter import jieba
        >>> text = "疫苗进入试验。工厂生产疫苗，医院采购疫苗。"
        >>> jieba.analyse.TextRank().textrank(text, topK=1)
        ['疫苗']
    """

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = self.postokenizer
        self.span = 5

    def textrank(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Iterable[str] = ("ns", "n", "vn", "v"),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return a text's keywords, the best first, which has the weight 1.

        Args:
            sentence: The text.
            topK: The most to give. With None, all.
            withWeight: Give each as (keyword, weight).
            allowPOS: The tags that a keyword may have. With none, any.
            withFlag: With `allowPOS`, give each keyword as a `pair`.
        """
        tags, nodes = _tag_set(allowPOS), dict[Any, int]()
        candidates = self._candidates(sentence, self.tokenizer, tags)
        ids = np.full(candidates[-1][0] + 1 if candidates else 0, -1)
        for position, (word, tag, weight) in candidates:
            if weight:
                key = pair(word, tag) if tags and withFlag else word
                ids[position] = nodes.setdefault(key, len(nodes))
        near = [np.stack([ids[:-gap], ids[gap:]]) for gap in range(1, self.span)]
        edges = np.concatenate([np.empty((2, 0), int), *near], axis=1)
        edges = edges[:, (edges >= 0).all(axis=0)]
        sources, targets = edges.ravel(), edges[::-1].ravel()
        degrees, ranks = np.bincount(sources, minlength=len(nodes)), np.ones(len(nodes))
        if not degrees.any():
            return []
        for _ in range(_MAX_ITERATIONS):
            votes = np.bincount(targets, (ranks / degrees.clip(1))[sources], len(nodes))
            before, ranks = ranks, 1 - _DAMPING + _DAMPING * votes
            if abs(ranks - before).max() < 1e-6:
                break
        floor = ranks[degrees > 0].min() / 10  # jieba's scale
        scaled = ((ranks - floor) / (ranks.max() - floor)).tolist()
        return _best({key: scaled[i] for key, i in nodes.items() if degrees[i]}, topK, withWeight)

    extract_tags = textrank


@cache
def _table(lang: str) -> IdfTable:
    return IdfTable.default(lang)


@lru_cache(1 << 17)
def _described(word: str) -> tuple[float, str]:
    """Return a word's weight, and its folded form if it may be part of a compound."""
    table = _table("en" if word.isascii() and word.isalpha() else "zh")
    [folded] = table.fold([word])
    weight = table.keyword_weights.get(folded, table.unseen_weight)
    return weight, folded if weight and word.isalpha() else ""


@cache
def _compound_tags() -> dict[str, str]:
    """Return the tags of the listed nouns of three or more characters."""
    lexicon = bundled_segmenter().lexicon
    tags = [TAGS[int(number)] for number in lexicon.entries[:, TAG].tolist()]
    nouns = lexicon.only(np.isin(tags, list(_COMPOUND_TAGS))).trie.strings()
    return {noun: _COMPOUND_TAGS[tags[entry]] for noun, entry in nouns.items() if len(noun) > 2}


def _with_compounds(words: list[str], tags: list[str], dictionary: Dictionary) -> list[_Term]:
    """Return a text's terms, in which the longest run of words that is a listed noun is one.

    No part may be a stop word or a word that the user has added, and a removed noun stays apart.
    """
    described, nouns, added = list(map(_described, words)), _compound_tags(), dictionary.added
    terms, first = list[_Term](), 0
    while first < len(words):
        weight, joined = described[first]
        term, after = (words[first], tags[first], weight), first + 1
        if joined and joined not in added:
            for last in range(first + 1, min(first + _MAX_COMPOUND_WORDS, len(words))):
                own, part = described[last]
                if not part or part in added:
                    break
                weight, joined = weight + own, joined + part
                if joined in nouns and added.get(joined) != 0:
                    after, capped = last + 1, min(weight, _table("zh").unseen_weight)
                    term = "".join(words[first:after]), nouns[joined], capped
        terms.append(term)
        first = after
    return terms


def _tag_set(tags: Iterable[str] | None) -> frozenset[str]:
    """``allowPOS=("ns")``, with its comma forgotten, means that one tag."""
    return frozenset([tags] if isinstance(tags, str) and tags else tags or ())


def _best(weights: dict[Any, float], count: int | None, with_weights: bool) -> list[Any]:
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: count or None]
    return [(key, weights[key]) for key in ranked] if with_weights else ranked


default_tfidf, default_textrank = TFIDF(), TextRank()
extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path = default_tfidf.set_idf_path
textrank = default_textrank.textrank


def set_stop_words(stop_words_path: PathLike) -> None:
    """Add to the words that `extract_tags` and `textrank` never give.

    Args:
        stop_words_path: A file with a word on each line.
    """
    default_tfidf.set_stop_words(stop_words_path)
    default_textrank.set_stop_words(stop_words_path)
