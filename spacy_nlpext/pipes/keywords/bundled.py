"""Keywords with no corpus, by a bundled IDF table."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NoReturn

import numpy as np
from spacy.strings import get_string_id

from ...core.arrays import Array
from ...core.errors import NotTrainedError
from ...core.keytable import KeyTable
from ...text.idf import IdfTable
from ...text.terms import TermCounts
from ...text.tfidf import Tfidf, TfidfSettings
from .model import Keywords, Settings, Tokens


class BundledKeywords(Keywords):
    """The terms and weights of a language's `IdfTable`. It has no documents to search."""

    def __init__(self, lang: str) -> None:
        self.lang, self.table, self.settings = lang, IdfTable.default(lang), Settings()
        self.terms, self.notices = self.table.terms, self.table.notices
        words = _hashes(self.table.folded_terms)
        keys = Tokens(words, np.arange(len(words) + 1)).terms(self.settings)[0].keys
        weighting = TfidfSettings(**self.settings.weighting)
        self.tfidf = Tfidf(weighting, KeyTable(keys), self.table.df, self.table.n_passages)
        self._burstiness = np.append(self.table.burstiness, np.float32(1))

    def fold(self, tokens: Tokens, spell: Callable[[int], str]) -> Tokens:
        """Give a Traditional word the hash of its Simplified form."""
        if not self.table.variants:
            return tokens
        distinct, places = np.unique(tokens.words, return_inverse=True)
        folded = _hashes(self.table.fold(list(map(spell, distinct.tolist()))))
        return Tokens(folded[places], tokens.offsets)

    def keyness(self, terms: TermCounts, weights: Array) -> Array:
        """Scale each weight by its term's burstiness. An unseen term keeps its weight."""
        return weights * self._burstiness[self.tfidf.table.find(terms.keys)]

    def search(self, tokens: Tokens, k: int) -> NoReturn:
        raise NotTrainedError("there is no corpus to search: count one with pipe.fit(docs)")

    def to_record(self) -> NoReturn:
        raise NotTrainedError("a bundled IDF table is not saved: count a corpus with pipe.fit")

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return bundled_keywords, (self.lang,)


@cache
def bundled_keywords(lang: str) -> BundledKeywords:
    """Return a language's one instance, which never changes."""
    return BundledKeywords(lang)


def _hashes(words: Sequence[str]) -> Array:
    return np.fromiter(map(get_string_id, words), np.uint64, len(words))
