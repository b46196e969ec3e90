"""Multiwords beside gensim's Phrases, and beside spaCy's own way of merging.

python -m benchmarks.multiword
"""

import spacy
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc
from spacy.util import filter_spans

from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.pipes.multiword.formats import read_marked
from spacy_nlpext.pipes.multiword.model import Multiwords

from .harness import CORPORA, Row, compare, print_rows, seconds


def _sentences(split: str) -> list[list[str]]:
    lines = read_lines(CORPORA / f"wikitext2/wiki.{split}.tokens.gz")
    return [line.split() for line in lines if line.strip()]


def _gensim(sentences: list[list[str]], **settings):
    return Phrases(sentences, connector_words=ENGLISH_CONNECTOR_WORDS, **settings).freeze()


def rows() -> list[Row]:
    nlp = spacy.blank("en")
    train, test = _sentences("valid") + _sentences("train")[:3000], _sentences("test")

    def learn() -> Multiwords:
        return Multiwords.train(train, stop_words=nlp.Defaults.stop_words)

    ours, peer = learn(), _gensim(train)
    ours.merge(["a", "b"])
    pipe = nlp.add_pipe("nlpext_multiword")
    pipe.engine = ours
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("multiword", list(nlp.tokenizer.pipe(ours.learned)))

    def retokenize(doc: Doc) -> None:
        with doc.retokenize() as retokenizer:
            for span in filter_spans(matcher(doc, as_spans=True)):
                retokenizer.merge(span)

    def on_docs(name: str, sentences: list[list[str]]) -> Row:
        """Merging changes a Doc, so each side has its own. The peer finds no digit groups."""
        mine, theirs = ([Doc(nlp.vocab, words) for words in sentences] for _ in range(2))
        spent = (
            seconds(lambda: list(pipe.pipe(mine))),
            seconds(lambda: list(map(retokenize, theirs))),
        )
        return Row(name, "PhraseMatcher and retokenize", *spent)

    words = [word for sentence in test for word in sentence]
    return [
        compare("learning", learn, "gensim", lambda: _gensim(train), repeats=2, target=2),
        compare(
            "merging lists of words",
            lambda: ours.merge_many(test),
            "gensim",
            lambda: [peer[sentence] for sentence in test],
            target=2,
        ),
        on_docs("Docs of a paragraph", test),
        on_docs(f"one Doc of {len(words):,} tokens", [words]),
        on_docs("one Doc with 30,000 merges", [" and ".join([*ours.learned][:500] * 60).split()]),
    ]


def print_accuracy() -> None:
    """Learn from EWT's training text, and score against the multiwords of its test trees."""
    nlp = spacy.blank("en")
    train, test = (
        list(read_marked(CORPORA / f"ud_english_ewt/en_ewt-ud-{split}.conllu.gz"))
        for split in ("train", "test")
    )
    sentences = [[token.text for token in nlp(own.text)] for own in train]
    docs = [nlp(own.text) for own in test]
    gold = {(i, *span) for i, own in enumerate(test) for span in own.spans}
    ours = Multiwords.train(sentences, stop_words=nlp.Defaults.stop_words)
    mergers = {
        "learned": lambda words: ours.merge(words, "\0"),
        "gensim": _gensim(sentences, delimiter="\0").__getitem__,
        "gensim, NPMI": _gensim(
            sentences, delimiter="\0", scoring="npmi", threshold=0.5
        ).__getitem__,
    }
    for name, merge in mergers.items():
        found = set()
        for i, doc in enumerate(docs):
            first = 0
            for word in merge([token.text for token in doc]):
                span = doc[first : first + word.count("\0") + 1]
                found |= {(i, span.start_char, span.end_char)} if len(span) > 1 else set()
                first = span.end
        right = len(found & gold)
        print(f"{name}: precision {right / len(found):.3f}, recall {right / len(gold):.3f}")


if __name__ == "__main__":
    print_rows(rows())
    print_accuracy()
