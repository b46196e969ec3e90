"""The ``nlpext_lemmatizer`` pipe: spaCy's edit trees, chosen with a lexicon and the word's tag.

A transformer sees pieces, not letters, so by itself it makes "reporte" of "reported".
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import log
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import EditTreeLemmatizer
from spacy.tokens import Doc, Token
from spacy.training import Example
from thinc.api import Model

from ..bundled import bundled_languages
from ..core.arrays import Array
from ..pipeline.base import Annotator
from ..text.idf import IdfTable

# A tree is a candidate for a tag's unknown words if it serves this share of its known ones.
_MIN_TREE_SHARE = 0.004
# What a candidate gains if it gives a real word, and the weight of the network's own score.
_WORD_BONUS, _NETWORK_WEIGHT = 2.0, 0.5
_TOP_K = 5


@cache
def _word_bonuses(lang: str) -> dict[str, float]:
    """Return what each word of the language gains as a lemma: more if it is common."""
    if lang not in bundled_languages("idf"):
        return {}
    table = IdfTable.default(lang)
    return dict(zip(table.terms, (_WORD_BONUS + np.log1p(table.df)).tolist(), strict=True))


class Lemmatizer(Annotator, EditTreeLemmatizer):  # type: ignore[misc]
    """Gives a known word its commonest lemma for its tag, and any other the best tree's.

    A word with no tag, or a tag that training did not see, gets the network's choice alone.
    """

    def __init__(self, nlp: Language, name: str, model: Model, min_tree_freq: int) -> None:
        Annotator.__init__(self, nlp, name)
        EditTreeLemmatizer.__init__(
            self, nlp.vocab, model, name, min_tree_freq=min_tree_freq, top_k=_TOP_K
        )
        #: By tag: each word's lemma, each candidate's label and log count, whether to lower case.
        self.cfg |= {"lexicon": {}, "candidates": {}, "lowered": []}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Take the trees and the lexicon from the examples. With no lemma, keep a trained model."""
        references = [example.reference for example in get_examples()]
        if not self.labels or any(doc.has_annotation("LEMMA") for doc in references):
            EditTreeLemmatizer.initialize(self, get_examples, nlp=nlp, labels=labels)
            self.fit_lexicon(references)

    def fit_lexicon(self, references: Iterable[Doc]) -> None:
        """Count the lemmas of each tag's words."""
        seen: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for token in (token for doc in references for token in doc if _teaches(token)):
            seen[token.tag_][token.text][token.lemma_] += 1
        self.cfg |= {"lexicon": {}, "candidates": {}, "lowered": []}
        for tag, words in sorted(seen.items()):
            self._fit_tag(
                tag, {word: counts.most_common(1)[0][0] for word, counts in words.items()}
            )

    def _fit_tag(self, tag: str, lemmas: dict[str, str]) -> None:
        stays_upper = [lemma[0].isupper() for word, lemma in lemmas.items() if word[0].isupper()]
        if is_lowered := 2 * sum(stays_upper) < len(stays_upper):
            self.cfg["lowered"].append(tag)
        forms = {word: word.lower() if is_lowered else word for word in lemmas}
        counts = Counter(self._pair2label(forms[word], lemma) for word, lemma in lemmas.items())
        self.cfg["candidates"][tag] = [
            [label, round(log(count), 2)]
            for label, count in counts.most_common()
            if label is not None and count >= _MIN_TREE_SHARE * len(lemmas)
        ]
        # Only the words for which the candidates leave any doubt are stored.
        self.cfg["lexicon"][tag] = {
            word: lemma
            for word, lemma in sorted(lemmas.items())
            if {found for found, _, _ in self._options(word, tag)} != {lemma}
        }

    def annotate(self, docs: Sequence[Doc]) -> None:
        docs = [doc for doc in docs if len(doc)]
        for doc, scores in zip(docs, self.model.predict(docs) if docs else (), strict=True):
            for token, row in zip(doc, self.model.ops.to_numpy(scores), strict=True):
                if not token.lemma:
                    token.lemma_ = self._lemma(token.text, token.tag_, row)

    def _lemma(self, word: str, tag: str, scores: Array) -> str:
        if tag not in self.cfg["lexicon"]:
            trees = (self.cfg["labels"][label] for label in (-scores).argsort()[:_TOP_K])
            return next(filter(None, (self.trees.apply(tree, word) for tree in trees)), word)
        lexicon, form = self.cfg["lexicon"][tag], self._form(word, tag)
        if lemma := lexicon.get(word) or lexicon.get(form):
            return lemma
        if len(options := self._options(word, tag)) < 2:
            return options[0][0] if options else form
        words = _word_bonuses(self.vocab.lang)
        return max(
            (
                prior + _NETWORK_WEIGHT * scores[label] + words.get(lemma.lower(), 0),
                lemma,
            )
            for lemma, label, prior in options
        )[1]

    def _form(self, word: str, tag: str) -> str:
        return word.lower() if tag in self.cfg["lowered"] else word

    def _options(self, word: str, tag: str) -> list[tuple[str, int, float]]:
        """Return the lemma, label and log count of each of a tag's trees that fits a word."""
        form, trees = self._form(word, tag), self.cfg["labels"]
        return [
            (lemma, label, prior)
            for label, prior in self.cfg["candidates"][tag]
            if (lemma := self.trees.apply(trees[label], form))
        ]


def _teaches(token: Token) -> bool:
    """Leave out numbers, addresses, and the first part of a word that was written in two."""
    is_plain = not any(c.isdigit() or c in "@/" for c in token.text + token.lemma_)
    is_whole = all(child.dep_ != "goeswith" for child in token.rights)
    return bool(token.tag and token.lemma) and is_plain and is_whole and not token.is_space
