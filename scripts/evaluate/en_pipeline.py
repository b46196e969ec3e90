"""Scores ``en_nlpext_sm`` from raw text, beside ``en_core_web_sm`` where that does the same task.

Usage: python -m scripts.evaluate.en_pipeline CORPORA [dev]
"""

import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from scripts.pipelines.en_corpus import labelled_doc, read_gum
from spacy_nlpext.coref.metrics import conll_scores
from spacy_nlpext.coref.readers import read_chains
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.relations.roles.corpus import PHRASES, read_roles
from spacy_nlpext.relations.scoring import micro, predict, tally
from spacy_nlpext.tagger.task import TASK as TAGGER
from spacy_nlpext.textcat.formats import read_labelled

Scores = Iterator[tuple[str, float]]
Name = tuple[int, int, str]
_SYNTAX = (
    "tagger",
    "morphologizer",
    "attribute_ruler",
    "lemmatizer",
    "parser",
    "nlpext_whitespace",
)
#: OntoNotes' labels, which the peer has, as Universal NER's.
_LABELS = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC", "PER": "PER", "LOC": "LOC", "ORG": "ORG"}


def _use(nlp: Language, *names: str) -> Language:
    """Switch on the encoder and these components, and no others."""
    for name in nlp.component_names:
        (nlp.enable_pipe if name in ("tok2vec", *names) else nlp.disable_pipe)(name)
    return nlp


def _syntax(nlp: Language, corpora: Path, split: str) -> Scores:
    path = corpora / f"ud_english_ewt/en_ewt-ud-{split}.conllu.gz"
    found = TAGGER.evaluate(Evaluation(_use(nlp, *_SYNTAX), None, path, settings={"raw": True}))
    # The peer's dependencies follow another scheme.
    measures = ["sentences", "upos", "xpos", "lemmas", *["uas", "las"] * _is_ours(nlp)]
    return ((f"EWT, {measure}", found.metrics[measure]) for measure in measures)


def _is_ours(nlp: Language) -> bool:
    return nlp.meta["name"] == "nlpext_sm"


def _names_of(doc: Doc, is_trimmed: bool) -> set[Name]:
    """OntoNotes puts "the" and "'s" inside a name. Trimming spares the peer those errors."""
    names = set()
    for span in doc.ents:
        label = _LABELS.get(span.label_)
        if is_trimmed and len(span) > 1:
            span = span[span[0].lower_ == "the" : len(span) - (span[-1].lower_ in ("'s", "’s"))]
        if label:
            names.add((span.start_char, span.end_char, label))
    return names


def _name_f(nlp: Language, cases: Iterable[tuple[str, set[Name]]]) -> float:
    score = PRFScore()
    for doc, gold in _use(nlp, "ner", "parser").pipe(cases, as_tuples=True):
        score.score_set(_names_of(doc, not _is_ours(nlp)), gold)
    return score.fscore


def _names(nlp: Language, corpora: Path, split: str) -> Scores:
    passages = read_passages(corpora / f"uner_ewt/en_ewt-ud-{split}.iob2.gz", "utf-8")
    yield "Names, Universal NER", _name_f(nlp, ((p.text, set(p.entities)) for p in passages))
    for title, genres in {"Wikipedia": ["bio"], "news, travel": ["news", "voyage"]}.items():
        docs = [labelled_doc(nlp, document) for document in read_gum(nlp, corpora, split, genres)]
        yield f"Names, GUM's {title}", _name_f(nlp, ((d.text, _names_of(d, False)) for d in docs))


def _roles(nlp: Language, corpora: Path, split: str) -> Scores:
    samples = read_roles(corpora / f"ewt_propbank/{split}.roles.jsonl.gz", "utf-8", nlp.make_doc)
    examples = predict(
        _use(nlp, "nlpext_roles", "parser", "nlpext_whitespace"), samples, "predicates", given=False
    )
    yield "Roles, whole spans", micro(tally(examples, "nlpext_roles", PHRASES)).fscore


def _coreference(nlp: Language, corpora: Path, split: str) -> Scores:
    samples, pipe = read_chains(corpora / f"gum/{split}.conllu.xz"), nlp.get_pipe("nlpext_coref")
    examples = predict(_use(nlp, "nlpext_coref", "parser"), samples, "mentions", given=False)
    pairs = [pipe.partitions(example) for example in examples]  # type: ignore[attr-defined]
    yield "Coreference, GUM, no singletons", conll_scores(pairs, False)["conll"]["f1"]


def _sentiment(nlp: Language, corpora: Path, split: str) -> Scores:
    if split != "test":  # the corpus has no other part
        return
    data = read_labelled(corpora / "uci_sentiment")
    docs = [nlp.make_doc(text) for text in data.texts]
    for doc in docs:
        doc.spans["sentiment"] = [doc[:]]
    found = [doc._.sentiments[0].label for doc in _use(nlp, "nlpext_sentiment").pipe(docs)]
    gold = ["positive" if own == ("1",) else "negative" for own in data.labels]
    n_right, n_neutral = sum(map(str.__eq__, found, gold)), found.count("neutral")
    yield "Sentiment, UCI, with neutral as wrong", n_right / len(gold)
    yield "Sentiment, UCI, share called neutral", n_neutral / len(gold)
    yield "Sentiment, UCI, of the rest", n_right / (len(gold) - n_neutral)


def main(corpora: str, split: str = "test") -> None:
    ours = spacy.load("en_nlpext_sm")
    peer = spacy.load("en_core_web_sm") if find_spec("en_core_web_sm") else None
    print("| Test | en_nlpext_sm | en_core_web_sm |\n|---|---|---|")
    for task in (_syntax, _names, _roles, _coreference, _sentiment):
        is_shared = task in (_syntax, _names)
        theirs = dict(task(peer, Path(corpora), split)) if peer and is_shared else {}
        for name, score in task(ours, Path(corpora), split):
            other = f"{100 * theirs[name]:.1f}" if name in theirs else ""
            print(f"| {name} | {100 * score:.1f} | {other} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
