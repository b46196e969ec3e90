"""Writes the training data of ``en_nlpext_sm``: Docs that hold every label that their text has.

EWT's trees, names and roles come from three corpora. On one Doc, they cost one pass of the encoder.

Usage: python -m scripts.pipelines.en_corpus CORPORA OUTPUT_FOLDER
"""

import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import biluo_tags_to_spans, iob_to_biluo

from spacy_nlpext.coref.clusters import LABEL
from spacy_nlpext.formats.conllu import Sentence, read_documents, read_sentences
from spacy_nlpext.formats.corefud import EntityMention, read_entity_documents
from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.pipeline.conllu import doc_of
from spacy_nlpext.relations.results import GOLD, Arcs, Relation, store_arcs
from spacy_nlpext.relations.roles.corpus import PHRASES
from spacy_nlpext.relations.samples import MAIN
from spacy_nlpext.tagger.corpus import as_written, with_one_root, with_whitespace
from spacy_nlpext.textcat.formats import read_labelled

from . import en_sentiment
from .en_names import names_of

#: The genres of GUM whose licence allows commercial use, less one document of unclear origin.
GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
_UNCLEARED = "GUM_court_carpet"
_PASSAGE_SIZES = (1, 2, 3, 4, 6, 8)
# A passage of EWT fits in one of the encoder's windows. One of GUM is long enough for coreference.
_MAX_PASSAGE_WORDS, _COREF_WORDS = 95, 450
# The share of passages that are written with line breaks: of one paragraph, and of several.
_RAW_SHARES = (0.1, 0.7)
# Training evaluates on one passage of the development sets in this many.
_DEV_STRIDE = 3

Bounds = tuple[int, int]
#: A predicate's word, an argument's words, and its role.
Role = tuple[int, Bounds, str]


@dataclass
class Labels:
    """What is known of a sentence beyond its tree, in words from its start."""

    sentence: Sentence
    names: list[tuple[int, int, str]] | None = None
    predicates: list[int] | None = None
    roles: dict[str, list[Role]] = field(default_factory=dict)
    mentions: list[EntityMention] | None = None
    sentiment: str | None = None


def _id(sentence: Sentence) -> str:
    return sentence.comments["sent_id"] or ""


def _text(sentence: Sentence) -> str:
    return sentence.comments["text"] or ""


def read_ewt(nlp: Language, corpora: Path, split: str) -> Iterator[list[Labels]]:
    """Yield EWT's documents, with Universal NER's names and PropBank's roles."""
    names = dict(_read_names(nlp, corpora / f"uner_ewt/en_ewt-ud-{split}.iob2.gz"))
    heads = {_id(s): s for s in read_sentences(corpora / f"ewt_propbank/{split}.roles.conllu.gz")}
    spans = {r["id"]: r for _, r in read_jsonl(corpora / f"ewt_propbank/{split}.roles.jsonl.gz")}
    for document in read_documents(corpora / f"ud_english_ewt/en_ewt-ud-{split}.conllu.gz"):
        labelled = [Labels(sentence) for sentence in document]
        for labels in labelled:
            key = _id(labels.sentence)
            if key in names and len(names[key]) == len(labels.sentence.words):
                labels.names = [(e.start, e.end, e.label_) for e in names[key].ents]
            if key in heads:
                _add_roles(labels, heads[key], spans[key])
        yield labelled


def _read_names(nlp: Language, path: Path) -> Iterator[tuple[str, Doc]]:
    for is_sentence, group in groupby(read_lines(path), lambda line: bool(line.strip())):
        if is_sentence:
            lines = list(group)
            [key] = [line.split()[-1] for line in lines if line.startswith("# sent_id")]
            rows = [line.split("\t") for line in lines if not line.startswith("#")]
            doc = Doc(nlp.vocab, [row[1] for row in rows])
            doc.ents = biluo_tags_to_spans(doc, iob_to_biluo([row[2] for row in rows]))  # type: ignore[assignment]
            yield key, doc


def _add_roles(labels: Labels, heads: Sentence, record: dict) -> None:
    words = heads.words
    labels.predicates = [i for i, word in enumerate(words) if word.extra[0] != "_"]
    labels.roles[MAIN] = [
        (predicate, (i, i + 1), word.extra[column])
        for column, predicate in enumerate(labels.predicates, 1)
        for i, word in enumerate(words)
        if word.extra[column] not in ("_", "V")
    ]
    starts, end = [], 0
    for word in words:
        starts.append(record["text"].index(word.form, end))
        end = starts[-1] + len(word.form)
    bounds = np.searchsorted(starts, [(s["start"], s["end"]) for s in record["spans"]]).tolist()
    labels.roles[PHRASES] = [
        (bounds[link["head"]][0], tuple(bounds[link["child"]]), link["label"])
        for link in record["relations"]
    ]


def read_gum(
    nlp: Language, corpora: Path, split: str, genres: Sequence[str] = GENRES
) -> Iterator[list[Labels]]:
    """Yield GUM's documents of some genres, with their mentions and names."""
    path = corpora / f"gum/{split}.conllu.xz"
    for sentences, entities in zip(read_documents(path), read_entity_documents(path), strict=True):
        name = sentences[0].comments["newdoc id"] or ""
        if name.split("_")[1] not in genres or name == _UNCLEARED:
            continue
        document = []
        for sentence, first in zip(sentences, entities.sentences, strict=True):
            mentions = [
                mention._replace(start=mention.start - first, end=mention.end - first)
                for mention in entities.mentions
                if first <= mention.start < first + len(sentence.words)
            ]
            found = names_of(doc_of(nlp.vocab, [sentence]), mentions)
            names = [(span.start, span.end, span.label_) for span in found]
            document.append(Labels(sentence, names, mentions=mentions))
        yield document


def passages_of(document: list[Labels], rng: random.Random) -> Iterator[list[Labels]]:
    """Cut a document into runs of a few sentences that have the same kinds of labels."""
    for _, alike in groupby(document, lambda one: (one.names is None, one.predicates is None)):
        passage: list[Labels] = []
        size = 0
        for labels in alike:
            n_words = sum(len(one.sentence.words) for one in [*passage, labels])
            if passage and (len(passage) == size or n_words > _MAX_PASSAGE_WORDS):
                yield passage
                passage = []
            size = size if passage else rng.choice(_PASSAGE_SIZES)
            passage.append(labels)
        yield passage


def parts_of(document: list[Labels]) -> Iterator[list[Labels]]:
    """Cut a document into equal parts of about `_COREF_WORDS` words."""
    ends = list(accumulate(len(one.sentence.words) for one in document))
    n_parts = max(round(ends[-1] / _COREF_WORDS), 1)
    numbered = zip(ends, document, strict=True)
    for _, part in groupby(numbered, lambda pair: (pair[0] - 1) * n_parts // ends[-1]):
        yield [labels for _, labels in part]


def labelled_doc(nlp: Language, passage: list[Labels], rng: random.Random | None = None) -> Doc:
    """Return a passage as a Doc. With `rng`, some passages get line breaks, as raw text has."""
    sentences = [with_one_root(one.sentence) for one in passage]
    has_paragraphs = any(sentence.starts("par") for sentence in sentences[1:])
    is_spelled = all(len(as_written(s).words) == len(s.words) for s in sentences)
    if rng and is_spelled and rng.random() < _RAW_SHARES[has_paragraphs]:
        sentences = with_whitespace(sentences, rng)
    doc = doc_of(nlp.vocab, sentences)
    places = [token.i for token in doc if not token.is_space]
    offsets = accumulate((len(one.sentence.words) for one in passage), initial=0)
    placed = list(zip(passage, offsets, strict=False))

    def span(offset: int, start: int, end: int, label: str = "") -> Span:
        return Span(doc, places[offset + start], places[offset + end - 1] + 1, label)

    if passage[0].names is not None:
        doc.set_ents([span(at, *name) for one, at in placed for name in one.names or ()])
    if passage[0].predicates is not None:
        doc.spans["predicates"] = [
            span(at, i, i + 1) for one, at in placed for i in one.predicates or ()
        ]
        layers = {
            layer: Arcs.of(
                Relation(span(at, i, i + 1), span(at, *bounds), role)
                for one, at in placed
                for i, bounds, role in one.roles[layer]
            )
            for layer in (MAIN, PHRASES)
        }
        store_arcs(doc, GOLD, layers)
    if passage[0].mentions is not None:
        found = [(span(at, *m[:2]), m.entity) for one, at in placed for m in one.mentions or ()]
        doc.spans["mentions"] = [mention for mention, _ in found]
        store_arcs(doc, GOLD, {MAIN: Arcs.of(_links(found))})
    doc.spans["sentiment"] = [
        span(at, 0, len(one.sentence.words), one.sentiment) for one, at in placed if one.sentiment
    ]
    return doc


def _links(mentions: Iterable[tuple[Span, str]]) -> Iterator[Relation]:
    last: dict[str, Span] = {}
    for mention, entity in mentions:
        if entity in last:
            yield Relation(last[entity], mention, LABEL)
        last[entity] = mention


def _add_sentiment(
    document: list[Labels], teacher: en_sentiment.Teacher, rng: random.Random
) -> None:
    texts = [_text(one.sentence) for one in document]
    if _id(document[0].sentence).startswith("reviews"):
        found = en_sentiment.review_labels(teacher, texts)
    else:
        found = en_sentiment.plain_labels(texts, rng)
    for labels, sentiment in zip(document, found, strict=True):
        labels.sentiment = sentiment


def opinion_docs(nlp: Language, pairs: list[tuple[str, str]], rng: random.Random) -> Iterator[Doc]:
    """Yield Docs of one to three unrelated sentences, so that each is judged by its own words."""
    rng.shuffle(pairs)
    while pairs:
        some = [pairs.pop() for _ in range(min(rng.choice((1, 1, 2, 3)), len(pairs)))]
        parts = [nlp.make_doc(text) for text, _ in some]
        for part, (_, label) in zip(parts, some, strict=True):
            for token in part:
                token.is_sent_start = token.i == 0
            part.spans["sentiment"] = [Span(part, 0, len(part), label)]
        yield Doc.from_docs(parts, attrs=["SENT_START"])


def main(corpora: Path, output: Path) -> None:
    nlp, rng, teacher = spacy.blank("en"), random.Random(0), en_sentiment.Teacher()
    output.mkdir(parents=True, exist_ok=True)

    def write(name: str, docs: Iterable[Doc]) -> None:
        DocBin(store_user_data=True, docs=docs).to_disk(output / f"{name}.spacy")

    for split, stride in (("train", 1), ("dev", _DEV_STRIDE)):
        ewt = list(read_ewt(nlp, corpora, split))[::stride]
        gum = list(read_gum(nlp, corpora, split))[::stride]
        for document in ewt + gum:
            _add_sentiment(document, teacher, rng)
        passages = [passage for document in ewt for passage in passages_of(document, rng)]
        passages += [part for document in gum for part in parts_of(document)]
        write(split, (labelled_doc(nlp, passage, rng) for passage in passages))
    written = read_labelled("assets/sentiment/sentences.csv")
    pairs = [(text, own[0]) for text, own in zip(written.texts, written.labels, strict=True)]
    write(
        "opinions", opinion_docs(nlp, [*pairs, *en_sentiment.opinions(teacher, corpora, rng)], rng)
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
