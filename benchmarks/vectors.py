"""The static vectors beside their teacher, and the TF-IDF features beside scikit-learn."""

import csv
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines
from spacy_nlpext.layers.encoder import Encoder, default_name
from spacy_nlpext.subwords.vectors import StaticVectors
from spacy_nlpext.text.index import TfidfIndex
from spacy_nlpext.text.tfidf import Tfidf

from .harness import CORPORA, Row, compare, print_rows

CLINC = CORPORA / "clinc150/data_full.json.gz"


def rows() -> list[Row]:
    from sklearn import clone
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    data = read_json(CLINC)
    train, texts = ([text for text, _ in data[split]] for split in ("train", "test"))
    vectors, teacher = StaticVectors.default(), Encoder.load(default_name("en"))
    ours = Tfidf.train(train)
    peer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+"),
        TfidfVectorizer(ngram_range=(2, 5), sublinear_tf=True, analyzer="char_wb"),
    ).fit(train)
    entries = [f"{train[i % len(train)]} {i}" for i in range(100_000)]
    index = TfidfIndex(entries)
    by_term = index.tfidf.transform_many(entries).to_scipy(len(index.tfidf)).T.tocsr()
    few = texts[::45]

    def scipy_search(text: str) -> object:
        scores = (index.tfidf.transform_many([text]).to_scipy(by_term.shape[0]) @ by_term).toarray()
        return np.argpartition(scores[0], -10)[-10:]

    contests = [
        ("Sentence vectors", few, vectors.embed_many, "MiniLM", teacher.embed_many),
        ("TF-IDF, fitting", train[::3], Tfidf.train, "scikit-learn", clone(peer).fit),
        ("TF-IDF, a batch", texts, ours.transform_many, "scikit-learn", peer.transform),
        (
            "TF-IDF, one text",
            few,
            each(ours.transform),
            "scikit-learn",
            each(lambda t: peer.transform([t])),
        ),
        ("Searching 100,000 entries", few, each(index.search), "SciPy", each(scipy_search)),
    ]
    return [
        compare(
            name,
            partial(mine, work),
            other,
            partial(theirs, work),
            target=2,
            amount=len(work),
            unit="texts",
        )
        for name, work, mine, other, theirs in contests
    ]


def each(function):
    return lambda texts: [function(text) for text in texts]


def print_nearest(name: str, pairs, vectors, other) -> None:
    (stored, labels), (asked, answers) = (map(list, zip(*side, strict=True)) for side in pairs)
    static, others = (m.embed_many(asked) @ m.embed_many(stored).T for m in (vectors, other))
    tables = (static, TfidfIndex(stored).scores_many(asked), others)
    scores = [np.mean(np.array(labels)[table.argmax(1)] == answers) for table in tables]
    print(f"| {name} | {' | '.join(f'{100 * score:.1f}' for score in scores)} |")


def print_accuracy() -> None:
    """Print how often the nearest stored text has the right label."""
    data = read_json(CLINC)
    covid = [
        list(csv.reader(read_lines(CORPORA / f"covid_q/{name}.csv.gz")))
        for name in ("train3", "testA", "testB")
    ]
    tasks = {
        "CLINC150 val, 5 examples an intent": (data["train"][::20], data["val"][::4]),
        "COVID-Q test A": (covid[0], covid[1]),
        "COVID-Q test B": (covid[0], covid[2]),
    }
    vectors, teacher = StaticVectors.default(), Encoder.load(default_name("en"))
    print("| Nearest neighbour | Static vectors | TF-IDF | MiniLM |\n|---|---|---|---|")
    for name, pairs in tasks.items():
        print_nearest(name, pairs, vectors, teacher)


def print_chinese_accuracy() -> None:
    """The same for Chinese, beside random vectors, whose sums only match characters."""

    def massive(split: str) -> list[tuple[str, str]]:
        rows = read_jsonl(CORPORA / f"massive/zh-CN.{split}.jsonl.gz")
        return [(row["text"], row["intent"]) for _, row in rows]

    def first(rows: list[tuple[str, str]], n: int) -> list[tuple[str, str]]:
        by_label = groupby(sorted(rows, key=itemgetter(1)), itemgetter(1))
        return [row for _, own in by_label for row in islice(own, n)]

    lines = list(read_lines(CORPORA / "xsid/zh.test.conll.gz"))
    columns = ([x.split(" = ")[1] for x in lines if x.startswith(k)] for k in ("# text =", "# int"))
    xsid = list(dict(zip(*columns, strict=True)).items())
    stored = first(xsid, 2)
    tasks = {
        # The vectors were distilled on the other half of the training requests.
        "MASSIVE test, 5 examples an intent": (first(massive("train")[1::2], 5), massive("test")),
        "xSID test, 2 examples an intent": (stored, [row for row in xsid if row not in stored]),
    }
    vectors = StaticVectors.default()
    noise = np.random.default_rng(0).normal(size=vectors.table.shape)
    models = vectors, StaticVectors.quantize(vectors.subwords, noise)
    print("| Nearest neighbour | Static vectors | TF-IDF | Random vectors |\n|---|---|---|---|")
    for name, pairs in tasks.items():
        print_nearest(name, pairs, *models)


if __name__ == "__main__":
    print_accuracy()
    print_chinese_accuracy()
    print_rows(rows())
