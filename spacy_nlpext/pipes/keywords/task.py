"""What ``nlpext train keywords`` and ``nlpext evaluate`` do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...core.errors import DataError
from ...core.keytable import KeyTable
from ...formats.documents import Document, read_documents
from ...learn.metrics import f_scores
from ...pipeline.results import Result
from ...pipeline.task import Evaluation, Report, Task
from ...text.tfidf import Rows, Tfidf
from .component import KeywordsPipe, tokens_of
from .extensions import top_terms

#: A document's second half is ranked among at most this many.
_MAX_CANDIDATES = 1000
_MIN_TOKENS = 4


def read_texts(path: Path, encoding: str) -> Iterator[str]:
    """Yield the texts of a collection."""
    return (document.text for document in read_documents(path, encoding))


def evaluate(asked: Evaluation) -> Report:
    """Score the top terms against given keywords, or with none, the similarity of halves.

    The baseline is the same model without IDF.
    """
    pipe: KeywordsPipe = asked.component
    documents = list(read_documents(asked.data, asked.encoding, asked.settings.get("unit")))
    docs = list(pipe.docs_of(asked.nlp, [document.text for document in documents]))
    no_terms = KeyTable(), np.zeros(0, np.int32)
    without_idf = Tfidf(replace(pipe.engine.tfidf.settings, count_unseen=True), *no_terms, 0)
    if any(document.keywords for document in documents):
        metrics = _score_keywords(pipe, without_idf, documents, docs)
        return Report(metrics["f1"], metrics)
    docs = [doc for doc in docs if len(doc) >= _MIN_TOKENS]
    if len(docs) < 2:
        cause = f"scoring needs keywords, or two documents of {_MIN_TOKENS} tokens or more"
        raise DataError(cause, asked.data)
    metrics = _score_halves(pipe, without_idf, docs)
    return Report(metrics["mrr"], metrics | {"too_short": len(documents) - len(docs)})


def _score_keywords(
    pipe: KeywordsPipe, without_idf: Tfidf, documents: Sequence[Document], docs: Sequence[Doc]
) -> dict[str, Any]:
    """Terms are compared without case and spaces, and counted over all documents."""
    gold, found, plain = set(), set(), set()
    for i, (document, doc) in enumerate(zip(documents, docs, strict=True)):
        if not document.keywords:
            continue
        tokens = tokens_of([doc], pipe.engine.settings)
        counts, places = tokens.terms(pipe.engine.settings)
        _, weights = without_idf.weigh_each(counts)
        commonest = top_terms(doc, tokens.words, places, weights, pipe.n_keywords)
        gold |= {(i, _bare(term)) for term in document.keywords}
        found |= {(i, _bare(term)) for term, _ in Result(pipe(doc), pipe.name)["keywords"]}
        plain |= {(i, _bare(term)) for term, _ in commonest}
    return {
        **f_scores(len(found & gold), len(found), len(gold)),
        "baseline_f1": f_scores(len(plain & gold), len(plain), len(gold))["f1"],
        "documents": len({i for i, _ in gold}),
    }


def _bare(term: str) -> str:
    return "".join(term.casefold().split())


def _score_halves(pipe: KeywordsPipe, without_idf: Tfidf, docs: Sequence[Doc]) -> dict[str, Any]:
    """Rank the second halves of documents by their cosine with each first half."""
    ranks, plain_ranks = [], []
    n_pools = -(-len(docs) // _MAX_CANDIDATES)
    for pool in (docs[start::n_pools] for start in range(n_pools)):
        halves = [doc[: len(doc) // 2] for doc in pool] + [doc[len(doc) // 2 :] for doc in pool]
        counts, _ = tokens_of(halves, pipe.engine.settings).terms(pipe.engine.settings)
        table = KeyTable()
        plain = Rows(without_idf.weigh_each(counts)[1], table.add(counts.keys), counts.offsets)
        ranks.append(_ranks(pipe.transform(halves)))
        plain_ranks.append(_ranks(plain.to_scipy(len(table))))
    return {
        "mrr": float(np.mean(1 / np.concatenate(ranks))),
        "found_first": float(np.mean(np.concatenate(ranks) == 1)),
        "baseline_mrr": float(np.mean(1 / np.concatenate(plain_ranks))),
        "documents": len(docs),
    }


def _ranks(halves: Any) -> Any:
    """Return where each document's own second half comes. It loses a tie."""
    size = halves.shape[0] // 2
    cosines = (halves[:size] @ halves[size:].T).toarray()
    return (cosines >= cosines.diagonal()[:, None]).sum(axis=1)


TASK = Task(Path(__file__).with_name("config.cfg"), read_texts, evaluate, settings=("unit",))
