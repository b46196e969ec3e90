"""``jieba.analyse``: keywords by TF-IDF and by TextRank (Mihalcea and Tarau 2004)."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from math import isfinite
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import name_of, read_lines
from ...text.idf import IdfTable
from ..candidates import known_spans
from ..lexicon import TAG, TAGS
from . import posseg
from .dictionary import bundled_segmenter, fold
from .posseg import POSTokenizer, pair
from .tokenizer import Tokenizer, dt, text_of, with_offsets

_COMPOUND_TAGS = frozenset(["n", "nr", "ns", "nt", "nz", "vn", "l"])
_DAMPING = 0.85
_MAX_ITERATIONS = 200


class _Term(NamedTuple):
    word: str
    tag: str
    #: Its bundled IDF times its burstiness: 0 for a stop word.
    weight: float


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

    def _terms(self, sentence: str | bytes, tokenizer: Tokenizer | POSTokenizer) -> list[_Term]:
        """Return a text's words, with the dictionary's compound nouns as one word."""
        text = text_of(sentence)
        found: list[Any] = tokenizer.lcut(text)
        is_tagged = isinstance(tokenizer, POSTokenizer)
        words = [item.word for item in found] if is_tagged else found
        tags = [item.flag for item in found] if is_tagged else [""] * len(found)
        terms = list(map(_Term, words, tags, map(_weight, words)))
        compounds, merged, first = _compounds(text, terms, tokenizer), [], 0
        while first < len(terms):
            first, term = compounds.get(first, (first + 1, terms[first]))
            merged.append(term)
        return merged

    def _is_candidate(self, term: _Term, tags: Collection[str]) -> bool:
        if len(term.word.strip()) < 2 or term.word.lower() in self.stop_words:
            return False
        if tags:
            return term.tag in tags and (term.tag == "m" or any(map(str.isalpha, term.word)))
        return any(map(str.isalpha, term.word))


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
        counts, weights = Counter[Any](), {}
        for term in self._terms(sentence, self.postokenizer if tags else self.tokenizer):
            if self._is_candidate(term, tags) and (term.weight or term.word in self.idf_freq):
                key = pair(term.word, term.tag) if tags and withFlag else term.word
                counts[key] += 1
                own = self.idf_freq.get(term.word, self.median_idf)
                weights[key] = own if self.idf_freq else term.weight
        total = counts.total()
        return _best({key: n * weights[key] / total for key, n in counts.items()}, topK, withWeight)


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
        terms = self._terms(sentence, self.tokenizer)
        ids = np.full(len(terms), -1)
        for i, term in enumerate(terms):
            if term.weight and self._is_candidate(term, tags):
                key = pair(term.word, term.tag) if tags and withFlag else term.word
                ids[i] = nodes.setdefault(key, len(nodes))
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


def _weight(word: str) -> float:
    table = _table("en" if word.isascii() and word.isalpha() else "zh")
    return table.keyword_weights.get(word.lower().translate(table.variants), table.unseen_weight)


def _compounds(
    text: str, terms: list[_Term], tokenizer: Tokenizer | POSTokenizer
) -> dict[int, tuple[int, _Term]]:
    """Map a word's index to the longest listed noun that starts there, and the index after it.

    No part may be a stop word or a word that the user has added.
    """
    dictionary, words = tokenizer.FREQ, [term.word for term in terms]
    index = {start: i for i, (_, start, _) in enumerate(with_offsets([*words, ""]))}
    spans = sorted(
        (index[start], index[end])
        for start, end in known_spans(dictionary.searcher(True).cutter, text)
        if end > start + 2 and start in index and index.get(end, 0) > index[start] + 1
    )
    nouns, base = ["".join(words[first:after]) for first, after in spans], bundled_segmenter()
    entries = base.lexicon.find(*base.characters.fold(nouns))
    folded = fold(words) if dictionary.added else words
    compounds = {}
    for (first, after), noun, number in zip(spans, nouns, entries[:, TAG].tolist(), strict=True):
        weights, tag = [term.weight for term in terms[first:after]], TAGS[int(number)]
        is_users = any(word in dictionary.added for word in folded[first:after])
        if tag in _COMPOUND_TAGS and all(weights) and not is_users:
            weight = min(sum(weights), _table("zh").unseen_weight)
            compounds[first] = after, _Term(noun, "n" if tag == "l" else tag, weight)
    return compounds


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
