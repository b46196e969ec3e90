"""Build the bundled IDF tables.

    python -m scripts.bundle.idf CORPORA FOLDER

A word's document frequency is a weighted mean over sources of several styles, so that a word
which is common in speech or news is not taken for rare because an encyclopaedia seldom uses it.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from spacy.lang.en import English
from spacy.lang.zh import Chinese

from spacy_nlpext import Segmenter
from spacy_nlpext.core.arrays import texts_of
from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.segmenter.lexicon import LISTED, LISTED_TOTAL, TAG
from spacy_nlpext.text.idf import IdfTable

from .contacts import without_contacts
from .english import novels, wikitext

ROUTINE_WORDS = Path(__file__).parents[2] / "assets/keywords/routine_words.txt"
PASSAGE_WORDS = 150
N_PASSAGES = 100_000
MIN_DF = 3
#: A word's own rate of recurring counts beside this many passages at the rate of its class.
PRIOR_PASSAGES = 12
#: A word that recurs in this share of its passages is as good a keyword as any.
FULL_BURSTINESS = 0.25
ROUTINE_BURSTINESS = 0.15
_ENGLISH_WORD = re.compile(r"(?:[a-z]\.){2,}|[^\W_]+")


class Source:
    """The number of passages in which each word stands at least once, and at least twice."""

    def __init__(self, documents: Iterable[list[str]]) -> None:
        self.once, self.twice, self.n_words = Counter[str](), Counter[str](), 0
        for words in documents:
            self.n_words += len(words)
            n_parts = max(round(len(words) / PASSAGE_WORDS), 1)
            size = -(-len(words) // n_parts)
            for part in range(n_parts):
                counts = Counter(words[part * size : (part + 1) * size])
                self.once.update(counts.keys())
                self.twice.update([word for word, count in counts.items() if count > 1])

    def rates(self) -> dict[str, float]:
        """Return the share of passages that hold each word, discounted for a word seen once."""
        scale = PASSAGE_WORDS / self.n_words
        return {word: min((count - 0.9) * scale, 1.0) for word, count in self.once.items()}


def build(
    sources: list[Source],
    rates: list[tuple[float, Mapping[str, float]]],
    terms: Iterable[str],
    class_of: Callable[[str], object],
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the terms that hold a letter, their document frequencies and their burstiness."""
    kept = sorted(without_contacts(term for term in set(terms) if any(map(str.isalpha, term))))
    rate = sum(share * np.array([own.get(term, 0) for term in kept]) for share, own in rates)
    once = sum(np.array([source.once[term] for term in kept]) for source in sources)
    twice = sum(np.array([source.twice[term] for term in kept]) for source in sources)
    classes = defaultdict(list)
    for index, term in enumerate(kept):
        classes[class_of(term)].append(index)
    # Each word of a class has one vote, so that its commonest words do not speak for the rare.
    votes, own = np.minimum(once, 10), twice / np.maximum(once, 1)
    overall, prior = np.average(own, weights=votes), np.empty(len(kept))
    for members in classes.values():
        prior[members] = (votes[members] @ own[members] + 50 * overall) / (
            votes[members].sum() + 50
        )
    recurring = (twice + PRIOR_PASSAGES * prior) / (once + PRIOR_PASSAGES)
    burstiness = np.clip(recurring / FULL_BURSTINESS, 0.04, 1) ** 0.5
    return kept, np.rint(rate * N_PASSAGES).clip(1, N_PASSAGES).astype(np.int32), burstiness


def finished(
    parts: tuple[list[str], np.ndarray, np.ndarray], stop_words: set[str], variants: dict[int, int]
) -> IdfTable:
    """Return the table, in which stop words are no keywords and routine words poor ones."""
    terms, df, burstiness = parts
    folded = np.array([term.translate(variants) for term in terms])
    for words, most in (routine_words(), ROUTINE_BURSTINESS), (stop_words, 0):
        chosen = np.isin(folded, [word.translate(variants) for word in words])
        burstiness[chosen] = np.minimum(burstiness[chosen], most)
    return IdfTable(terms, df, N_PASSAGES, np.round(burstiness * 51) / 51, variants)


def routine_words() -> list[str]:
    return [word for line in read_lines(ROUTINE_WORDS) if line[0] != "#" for word in line.split()]


def treebank_documents(path: Path, prefixes: tuple[str, ...] = ("",)) -> Iterator[str]:
    """Yield the text of each document whose id has one of these beginnings."""
    for document in "\n".join(read_lines(path)).split("# newdoc id = ")[1:]:
        if document.startswith(prefixes):
            yield " ".join(re.findall(r"(?m)^# text = (.*)", document))


def english(corpora: Path) -> IdfTable:
    def source(texts: Iterable[str]) -> Source:
        return Source(_ENGLISH_WORD.findall(text.lower()) for text in texts)

    articles = read_jsonl(corpora / "wikipedia_simple/articles.jsonl.xz")
    genres = tuple(f"GUM_{genre}" for genre in ("news", "interview", "academic", "voyage"))
    web = chain(
        treebank_documents(corpora / "gum/train.conllu.xz", genres),
        treebank_documents(corpora / "ud_english_ewt/en_ewt-ud-train.conllu.gz"),
    )
    simple, featured = source(row["text"] for _, row in articles), source(wikitext(corpora))
    fiction, news = source(list(novels(corpora))[::3]), source(web)
    shares = [(0.35, simple), (0.3, featured), (0.1, fiction), (0.25, news)]
    counts = simple.once + featured.once + fiction.once
    stop_words = set(English.Defaults.stop_words)
    terms = [term for term, count in counts.items() if count >= MIN_DF and term.isalpha()]
    terms += [term for term in counts if term.endswith(".") and counts[term] >= MIN_DF]
    terms += [*stop_words, *filter(str.isascii, routine_words())]
    rates = [(share, own.rates()) for share, own in shares]
    for _, own in rates:  # spaCy's tokenizer keeps these with their full stop or apostrophe
        for term in terms:
            own.setdefault(term, own.get(term.replace("n't", "t").strip(".'’‘"), 0))
    return finished(
        build([simple, featured, fiction, news], rates, terms, lambda term: term[-2:]),
        stop_words,
        {},
    )


def chinese(corpora: Path) -> IdfTable:
    segmenter = Segmenter.default()
    folds = segmenter.characters.folds
    changed = np.flatnonzero(folds != np.arange(len(folds)))
    variants = {int(point): int(folds[point]) for point in changed if point > 0x2E7F}
    spellings = Counter[str]()

    def articles() -> Iterator[list[str]]:
        for is_text, lines in groupby(read_lines(corpora / "wikipedia_zh/train.txt.xz"), bool):
            if is_text:
                text = "".join(lines).lower()
                words = segmenter.cut(text)
                spellings.update(words)
                yield "\0".join(words).translate(variants).split("\0")

    wikipedia = Source(articles())
    symbols, offsets, rows = segmenter.lexicon.trie.items()
    listed, entries = texts_of(symbols, offsets), segmenter.lexicon.entries[rows]
    # A word list has no passages. This is their share if a word has 1.5 uses in each.
    shares = 1 - np.exp(-entries[:, LISTED] / LISTED_TOTAL * PASSAGE_WORDS / 1.5)
    general = dict(zip(listed, shares.tolist(), strict=True))
    tags = dict(zip(listed, entries[:, TAG].tolist(), strict=True))
    common = [word for word, count in zip(listed, entries[:, LISTED], strict=True) if count >= 20]
    stop_words = set(Chinese.Defaults.stop_words)
    terms = [term for term, count in wikipedia.once.items() if count >= MIN_DF]
    terms += [
        word for word, cut in zip(common, segmenter.cut_many(common), strict=True) if len(cut) == 1
    ]
    terms += [word for word in listed if len(word) == 1]
    terms += [word.translate(variants) for word in (*stop_words, *routine_words())]
    terms = [term for term in terms if not re.search(r"[\d\s@/]|\.\w", term)]
    rates = [(0.4, wikipedia.rates()), (0.6, general)]
    terms, df, burstiness = build([wikipedia], rates, terms, lambda t: (tags.get(t), len(t) > 2))
    burstiness[[len(term) == 1 for term in terms]] *= 0.4  # one character is seldom a topic
    spelt = {word.translate(variants): word for word, _ in reversed(spellings.most_common())}
    return finished(([spelt.get(t, t) for t in terms], df, burstiness), stop_words, variants)


def main(corpora: Path, folder: Path, languages: Iterable[str] = ("en", "zh")) -> None:
    for lang in languages:
        table = {"en": english, "zh": chinese}[lang](corpora)
        table.to_disk(folder / f"idf-{lang}.nlpext", compress=True)
        print(f"{lang}: {len(table.terms):,} terms")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
