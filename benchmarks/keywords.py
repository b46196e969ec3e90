"""TF-IDF beside scikit-learn, on Docs that are tokenized already.

python -m benchmarks.keywords
"""

import numpy as np
import spacy
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.tokens import Doc

from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.pipes.multiword.formats import read_corpus

from .harness import CORPORA, Row, compare, print_rows

PEER = "scikit-learn"


def terms_of(doc: Doc) -> list[str]:
    return [token.lower_ for token in doc if not (token.is_punct or token.is_space)]


def rows() -> list[Row]:
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("nlpext_keywords")
    corpora = {
        "paragraphs": filter(str.strip, read_lines(CORPORA / "wikitext2/wiki.test.tokens.gz")),
        "sentences": read_corpus(CORPORA / "ud_english_ewt/en_ewt-ud-test.conllu.gz"),
    }
    found = []
    for name, texts in corpora.items():
        docs = list(nlp.tokenizer.pipe(texts))
        found += _rows(name, pipe, docs)
    return found


def _rows(name: str, pipe, docs: list[Doc]) -> list[Row]:
    peer = TfidfVectorizer(analyzer=terms_of).fit(docs)
    pipe.fit(docs)
    columns = [peer.vocabulary_[term] for term in pipe.terms]
    assert np.abs(peer.transform(docs)[:, columns] - pipe.transform(docs)).max() < 1e-6
    lists = list(map(terms_of, docs))
    on_lists = TfidfVectorizer(analyzer=list).fit(lists)
    size = {"amount": sum(map(len, docs)) / 1e6, "unit": "M tokens"}
    work = {
        "fit": (lambda: pipe.fit(docs), lambda: peer.fit(docs)),
        "transform": (lambda: pipe.transform(docs), lambda: peer.transform(docs)),
        "nlp.pipe": (lambda: list(pipe.pipe(docs)), lambda: peer.transform(docs)),
    }
    found = [
        compare(f"{name}, {verb}", ours, PEER, theirs, target=2, **size)
        for verb, (ours, theirs) in work.items()
    ]
    return [
        *found,
        compare(
            f"{name}, transform; the peer is given lists of strings",
            lambda: pipe.transform(docs),
            PEER,
            lambda: on_lists.transform(lists),
            **size,
        ),
        compare(
            f"{name}, one Doc at a time",
            lambda: [pipe(doc) for doc in docs[:300]],
            PEER,
            lambda: [peer.transform([doc]) for doc in docs[:300]],
            target=2,
        ),
    ]


if __name__ == "__main__":
    print_rows(rows())
