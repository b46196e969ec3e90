"""The English text that a teacher labels for the bundled grammar.

The treebank is web text, so most of this is what it lacks: news, science, law and fiction.
"""

import csv
import html
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines
from spacy_nlpext.pcfg.lexicon import normal_form
from spacy_nlpext.text.sentences import split_sentences
from spacy_nlpext.text.words import split_words

from . import english
from .contacts import has_contact

#: The genres of GUM whose licence allows it, and a document whose source states none.
GUM_GENRES = {"academic", "bio", "court", "interview", "news", "voyage"}
GUM_LEFT_OUT = "GUM_court_carpet"
MAX_SENTENCE_LENGTH = 60

_NEWS = re.compile(
    r"\b(?:said|told|announced|reported|according to|spokes\w+|officials|police|percent|per cent|"
    r"billion|million|shares|company|minister|government)\b"
)
_LAW = re.compile(
    r"\b(?:[Cc]ourt|shall|statutes?|plaintiffs?|defendants?|pursuant|unconstitutional|ruled|"
    r"lawsuit|legislation|[Aa]mendment|clause|jurisdiction|liable|provisions?|legal|Act)\b"
)


def unlabelled_sentences(corpora: Path) -> list[list[str]]:
    """Return about 400,000 words, as sentences that each come once, in a random order."""
    wikipedia = [*english.wikitext(corpora), *english.simple_wikipedia(corpora)]
    textbooks = read_jsonl(corpora / "openstax/passages.jsonl.xz")
    requests = read_json(corpora / "clinc150/data_full.json.gz")["train"]
    sentences = [
        *_gum(corpora / "gum"),
        *_sample(_about(_NEWS, wikipedia), 55_000),
        *_sample(_about(_LAW, wikipedia), 30_000),
        *_sample((passage["text"] for _, passage in textbooks), 45_000),
        *_sample(english.novels(corpora), 45_000),
        *_sample(_tagged(corpora / "semeval2010_task8/TRAIN_FILE.TXT.gz", r'^\d+\t"(.*)"'), 70_000),
        *_sample(_tagged(corpora / "mams_absa/train.xml.gz", "<text>(.*)</text>"), 65_000),
        *_sample((text for text, _ in requests), 15_000),
    ]
    distinct = list(dict.fromkeys(tuple(map(normal_form, words)) for words in sentences))
    random.Random(0).shuffle(distinct)
    return list(map(list, distinct))


def _gum(folder: Path) -> Iterator[list[str]]:
    """Yield the words of the training documents that a redistributed model may learn from."""
    allowed = [
        row["genre"] in GUM_GENRES and row["document"] != GUM_LEFT_OUT
        for row in csv.DictReader(read_lines(folder / "docs.tsv"), delimiter="\t")
        if row["split"] == "train"
        for _ in range(int(row["trees"]))
    ]
    for sentence, keep in zip(read_sentences(folder / "train.conllu.xz"), allowed, strict=True):
        if keep:
            yield [word.form for word in sentence.words]


def _about(topic: re.Pattern[str], paragraphs: Iterable[str]) -> Iterator[str]:
    """Yield the paragraphs that hold several of a topic's words."""
    return (text for text in paragraphs if len(text) > 200 and len(set(topic.findall(text))) >= 2)


def _tagged(path: Path, pattern: str) -> Iterator[str]:
    """Yield what a pattern finds in a file's lines, without markup."""
    for line in read_lines(path):
        if found := re.search(pattern, line):
            yield html.unescape(re.sub(r"</?e\d>", "", found[1]))


def _sample(paragraphs: Iterable[str], n_words: int) -> Iterator[list[str]]:
    """Yield the sentences of random paragraphs, until they hold so many words."""
    shuffled = list(paragraphs)
    random.Random(0).shuffle(shuffled)
    for paragraph in shuffled:
        for sentence in split_sentences(paragraph):
            words = split_words(sentence)
            is_whole = "<unk>" not in sentence
            if 0 < len(words) <= MAX_SENTENCE_LENGTH and is_whole and not has_contact(sentence):
                yield words
                n_words -= len(words)
        if n_words <= 0:
            return
