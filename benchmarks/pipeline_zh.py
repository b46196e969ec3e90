"""`zh_nlpext_sm` beside `zh_core_web_sm`: scores on GSDSimp and Universal NER, and speed.

Usage: python -m benchmarks.pipeline_zh [dev|test]

It needs `zh_core_web_sm` and the package OpenCC.
"""

import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from scripts.bundle.chinese import wikipedia
from scripts.bundle.chinese_treebank import Name, read_names
from scripts.bundle.chinese_treebank import main as convert
from scripts.bundle.ngram import sentences
from spacy_nlpext.formats.conllu import Sentence, read_sentences
from spacy_nlpext.learn.metrics import f_scores
from spacy_nlpext.tagger.scoring import Tally, gold_rows, predicted_rows

from .harness import CORPORA, Row, command_cost, compare, print_rows

OURS, PEER = "zh_nlpext_sm", "zh_core_web_sm"
#: The peer has OntoNotes' labels. Its other labels are not scored.
LABELS = {"PERSON": "PER", "PER": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
CORE = ["nlpext_sentences", "nlpext_biaffine"]


def names_in(doc: Doc) -> set[Name]:
    def offset(at: int) -> int:
        return len("".join(doc.text[:at].split()))

    entities = (entity for entity in doc.ents if entity.label_ in LABELS)
    return {(offset(e.start_char), offset(e.end_char), LABELS[e.label_]) for e in entities}


def scores(
    nlp: Language, texts: list[str], gold: list[Sentence], names: list[list[Name]]
) -> dict[str, float]:
    """Score raw sentences. The names are the corpus's own, so some lie inside a word."""
    tally, counts = Tally(), Counter[str]()
    for doc, sentence, wanted in zip(nlp.pipe(texts), gold, names, strict=True):
        tally.add(gold_rows([sentence], as_written=True), predicted_rows(doc))
        found = names_in(doc)
        counts.update(n_right=len(found & {*wanted}), n_found=len(found), n_gold=len(wanted))
    return tally.scores() | {"names": f_scores(**counts)["f1"]}


def read_split(corpora: Path, split: str) -> tuple[list[str], list[Sentence], list[list[Name]]]:
    """Return the texts, their trees in the segmenter's words, and their names."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        convert(corpora, Path(folder))
        gold = list(read_sentences(Path(folder) / f"gsd-{split}.conllu"))
    return [s.comments["text"] or "" for s in gold], gold, list(read_names(corpora, split))


def print_accuracy(split: str) -> None:
    from opencc import OpenCC

    simplified, gold, names = read_split(CORPORA, split)
    scripts = {"Simplified": simplified, "Traditional": [*map(OpenCC("s2tw").convert, simplified)]}
    print("| Pipeline | Script | UPOS | XPOS | UAS | LAS | Names |\n|---|---|---|---|---|---|---|")
    for name, nlp in ((OURS, spacy.load(OURS, enable=CORE)), (PEER, spacy.load(PEER))):
        for script, texts in scripts.items():
            found = scores(nlp, texts, gold, names)
            # The peer's words, tags and relations follow another standard.
            cells = [
                f"{100 * found[metric]:.1f}" if name == OURS or metric == "names" else ""
                for metric in ("upos", "xpos", "uas", "las", "names")
            ]
            print(f"| `{name}` | {script} | {' | '.join(cells)} |")


def rows() -> list[Row]:
    paragraphs = list(islice(wikipedia(CORPORA, "test"), 200))
    short = list(islice(sentences(paragraphs), 100))
    whole, core, peer = spacy.load(OURS), spacy.load(OURS, enable=CORE), spacy.load(PEER)
    uses = {
        "paragraphs": (paragraphs, lambda nlp, texts: list(nlp.pipe(texts))),
        "one sentence a call": (short, lambda nlp, texts: list(map(nlp, texts))),
    }
    pipelines = {"Tags, dependencies and names": (core, 1), "The whole pipeline": (whole, 0.5)}
    found = [
        compare(
            f"{part}, {use}",
            partial(run, nlp, texts),
            PEER,
            partial(run, peer, texts),
            repeats=2,
            target=target,
            amount=sum(map(len, texts)),
            unit="characters",
        )
        for part, (nlp, target) in pipelines.items()
        for use, (texts, run) in uses.items()
    ]
    program = "import spacy, sys; spacy.load(sys.argv[1])(sys.argv[2])"
    times, peaks = zip(
        *(command_cost(sys.executable, "-c", program, name, short[0]) for name in (OURS, PEER)),
        strict=True,
    )
    start = "A new process and one sentence"
    return [*found, Row(start, PEER, *times), Row(start, PEER, *peaks, measure="MB")]


if __name__ == "__main__":
    print_accuracy(sys.argv[1] if sys.argv[1:] else "test")
    print_rows(rows())
