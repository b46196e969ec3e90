"""Sentence splitting beside pySBD and spaCy's sentencizer, on the paragraphs of EWT test."""

from itertools import accumulate

import spacy

from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.text.sentences import split_sentences

from .harness import CORPORA, Row, compare, print_rows


def paragraphs() -> list[list[str]]:
    found: list[list[str]] = []
    for line in read_lines(CORPORA / "ud_english_ewt/en_ewt-ud-test.conllu.gz"):
        if line.startswith(("# newdoc", "# newpar")):
            found.append([])
        elif line.startswith("# text = "):
            found[-1].append(line.removeprefix("# text = "))
    return [sentences for sentences in found if sentences]


def pipeline(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    return nlp


def boundaries(sentences):
    """Return where each sentence but the last ends, counting all but white space."""
    return set(accumulate(len("".join(sentence.split())) for sentence in sentences[:-1]))


def print_accuracy() -> None:
    from pysbd import Segmenter

    splitters = {"pySBD": Segmenter().segment}
    for factory in ("sentencizer", "nlpext_sentences"):
        splitters[factory] = lambda text, nlp=pipeline(factory): [s.text for s in nlp(text).sents]  # noqa: B008
    rules = [rule for _, rule in read_jsonl(CORPORA / "golden_rules/english.jsonl.gz")]
    print("| Splitter | Golden rules | EWT precision | Recall | F1 |\n|---|---|---|---|---|")
    for name, split in splitters.items():
        passed = sum([s.strip() for s in split(r["text"])] == r["sentences"] for r in rules)
        pairs = [(boundaries(gold), boundaries(split(" ".join(gold)))) for gold in paragraphs()]
        right = sum(len(gold & found) for gold, found in pairs)
        n_gold, n_found = (sum(map(len, side)) for side in zip(*pairs, strict=True))
        scores = (right / n_found, right / n_gold, 2 * right / (n_gold + n_found))
        print(f"| {name} | {passed} | {' | '.join(f'{100 * score:.1f}' for score in scores)} |")


def rows() -> list[Row]:
    from pysbd import Segmenter

    texts = [" ".join(sentences) for sentences in paragraphs()]
    size = {"amount": sum(map(len, texts)) / 1000, "unit": "thousand characters"}
    peer, ours, stock = Segmenter(), pipeline("nlpext_sentences"), pipeline("sentencizer")
    return [
        compare(
            "Sentences of a string",
            lambda: [split_sentences(text) for text in texts],
            "pySBD",
            lambda: [peer.segment(text) for text in texts],
            target=20,
            **size,
        ),
        compare(
            "Sentences through nlp.pipe",
            lambda: list(ours.pipe(texts)),
            "sentencizer",
            lambda: list(stock.pipe(texts)),
            **size,
        ),
    ]


if __name__ == "__main__":
    print_accuracy()
    print_rows(rows())
