"""Fit the confidence models that rank passages and a reader's answers, and write them to a folder.

    python -m scripts.bundle.passages corpora SCIENCE_DATA OWN_DOCS MKDOCS spacy_nlpext/bundled

SCIENCE_DATA is the output of ``scripts.prepare.science``, OWN_DOCS the docs of release 0.2.0, and
MKDOCS the user guide that ``assets/manual_questions/README.md`` names. The questions are the
development sets for those three and for ``assets/small_manuals/train``, and those on
every fourth article of XQuAD.
"""

import sys
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
import srsly

from spacy_nlpext.formats.files import read_json
from spacy_nlpext.layers.pretrained import ENGLISH
from spacy_nlpext.responder.confidence import ConfidenceModel
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.formats import read_entries
from spacy_nlpext.responder.passages.excerpts import Excerpt
from spacy_nlpext.responder.passages.features import FEATURES
from spacy_nlpext.responder.passages.reranker import DEFAULT_RERANKER, VERIFIER, Reranker
from spacy_nlpext.responder.passages.search import PassageSearch
from spacy_nlpext.responder.passages.support import RERANKED_FEATURES, VERIFIED_FEATURES
from spacy_nlpext.responder.reading import stage
from spacy_nlpext.responder.retrieval.retriever import Retriever

from ..evaluate.answers import Row, is_right, question_of

ASSETS = Path(__file__).parents[2] / "assets"
#: The weight of a question's candidates falls by this factor with each rank: the best one decides.
DECAY = 0.7
#: The weight of all the questions of a source, if it is not 1. These have the most questions.
SHARES = {"science": 3, "small": 2, "xquad": 3}
#: The features that can only count for a candidate, and those that can only count against it.
FOR = regex.compile(
    r"(?:bm25|cosine|_lead|like_words?|in_excerpt_or_section|explains|^in_excerpt)$"
)
AGAINST = regex.compile(r"(?:_gap|defines_for_why|refers_back)$")


class Case(NamedTuple):
    """A question with its candidates."""

    source: str
    search: PassageSearch
    question: str
    row: Row
    excerpts: list[Excerpt]
    features: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        """Whether each candidate is right."""
        passage = self.row.get("passage")
        return np.array(
            [
                is_right(e.text, self.row) and passage in (None, e.entry.answer)
                for e in self.excerpts
            ]
        )


def search_of(entries: list[Entry], encoder: str | None, lang: str = "en") -> PassageSearch:
    store = Retriever.empty(encoder)
    store.add(entries)
    return PassageSearch(store, lang)


def cases_of(source: str, search: PassageSearch, rows: list[Row], n: int | None) -> list[Case]:
    asked = [search.standalone(row["question"], question_of(row).history) for row in rows]
    cases = (
        Case(source, search, q, row, *search.describe(q, n))
        for q, row in zip(asked, rows, strict=True)
    )
    return [case for case in cases if case.excerpts]


def small_manuals(use: str, encoder: str | None) -> Iterator[Case]:
    """Ask the one-page manuals of ``train`` or ``test``."""
    rows = list(srsly.read_jsonl(ASSETS / "manual_questions/small.jsonl"))
    for path in sorted((ASSETS / "small_manuals" / use).iterdir()):
        own = [row for row in rows if row["manual"] == path.name]
        yield from cases_of(f"small-{use}", search_of(read_entries(path), encoder), own, None)


def xquad(corpora: Path, lang: str, encoder: str | None, n: int | None = None) -> Iterator[Case]:
    """Ask stores of one article and of six, which lack a third of their paragraphs."""
    articles = read_json(corpora / f"xquad/xquad.{lang}.json.gz")["data"][::4]
    for group in [articles[:6], *([article] for article in articles[6:])]:
        paragraphs = [paragraph for article in group for paragraph in article["paragraphs"]]
        stored = [Entry(None, p["context"]) for i, p in enumerate(paragraphs) if i % 3 != 1]
        rows = [
            {"question": qa["question"], "patterns": [regex.escape(qa["answers"][0]["text"])]}
            | {"passage": paragraph["context"]}
            for paragraph in paragraphs
            for qa in paragraph["qas"]
        ]
        yield from cases_of(f"xquad-{lang}", search_of(stored, encoder, lang), rows, n)


def fit(names: tuple[str, ...], cases: list[Case], l2: float = 0.002) -> ConfidenceModel:
    """Fit twice, the second time on the first's best candidates. Sources weigh their `SHARES`."""
    rows = np.vstack([case.features for case in cases])
    labels = np.concatenate([case.labels for case in cases])
    sources = [case.source.partition("-")[0] for case in cases]
    model = None
    for _ in range(2):
        weights = []
        for case, source in zip(cases, sources, strict=True):
            logits = model.logits(case.features) if model else np.zeros(len(case.features))
            own = DECAY ** (np.argsort(np.argsort(-logits)) * bool(model))
            weights.append(own / own.sum() * SHARES.get(source, 1) / sources.count(source))
        model = fit_signed(names, rows, labels, np.concatenate(weights), l2)
    return model


def fit_signed(
    names: tuple[str, ...], rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, l2: float
) -> ConfidenceModel:
    """Leave features out, the worst first, until none has a weight of the wrong sign.

    Correlated features otherwise cancel out, and a better match can get a lower score.
    """
    signs = np.array([bool(FOR.search(name)) - bool(AGAINST.search(name)) for name in names])
    kept = np.ones(len(names), bool)
    while True:
        own = list(compress(names, kept))
        model = ConfidenceModel.fit(own, rows[:, kept], labels, weights, l2=l2)
        full = np.zeros((len(names) + 1, 1), np.float32)
        full[np.append(kept, True)] = model.weights
        effects = full[:-1, 0] * signs * rows.std(0)
        if effects.min() >= 0:
            return ConfidenceModel(names, full, model.output)
        kept[effects.argmin()] = False


def reranked(cases: list[Case], first: ConfidenceModel, reranker: Reranker) -> Iterator[Case]:
    for case in cases:
        case.search.reranker = reranker
        logits = first.logits(case.features)
        excerpts, features = case.search.rerank(case.question, case.excerpts, logits)
        yield case._replace(excerpts=excerpts, features=features)


def verified(cases: list[Case], second: ConfidenceModel, verifier: Reranker) -> Iterator[Case]:
    for case in cases:
        case.search.verifier = verifier
        logits = second.logits(case.features)
        excerpts, features = case.search.verify(case.question, case.excerpts, case.features, logits)
        yield case._replace(excerpts=excerpts, features=features)


def read(cases: list[Case], ranker: ConfidenceModel) -> Iterator[Case]:
    """Have the default reader answer from each question's two best passages."""
    reader = stage.load_reader(True)
    for case in cases:
        logits = ranker.logits(case.features)
        best = np.argsort(-logits)[:2]
        entries = [case.excerpts[i].entry for i in best]
        answers = reader.read_many([(case.question, entry.answer) for entry in entries])
        features = np.column_stack([[answer.logit for answer in answers], logits[best]])
        yield case._replace(excerpts=[case.excerpts[i] for i in best], features=features)


def report(name: str, model: ConfidenceModel, cases: list[Case]) -> None:
    for source in dict.fromkeys(case.source for case in cases):
        outcomes = []
        for case in (case for case in cases if case.source == source):
            logits, labels = model.logits(case.features), case.labels
            outcomes.append((logits.max() >= 0, labels[logits.argmax()], labels.any()))
        answered, right, has_answer = np.array(outcomes).T
        print(
            f"{name}, {source}: best is right {right[has_answer].mean():.2f}, answered rightly "
            f"{(answered & right)[has_answer].mean():.2f}, precision {right[answered].mean():.2f}, "
            f"refused with no right candidate {1 - answered[~has_answer].mean():.2f}"
        )


def main(corpora: Path, science: Path, own_docs: Path, mkdocs: Path, output: Path) -> None:
    def finish(
        name: str, features: tuple[str, ...], cases: list[Case], l2: float = 0.002
    ) -> ConfidenceModel:
        model = fit(features, cases, l2)
        model.to_disk(output / f"confidence-{name}.nlpext")
        report(name, model, cases)
        return model

    rows = list(srsly.read_jsonl(ASSETS / "science_test/everyday_dev.jsonl"))
    everyday = cases_of(
        "science", search_of(read_entries(science / "passages.jsonl"), None), rows, 2
    )
    for kind, encoder in (("encoder", ENGLISH), ("static", None)):
        cases = [] if encoder else everyday
        for name, folder in (("nlpext", own_docs), ("mkdocs", mkdocs)):
            rows = list(srsly.read_jsonl(ASSETS / f"manual_questions/{name}.jsonl"))
            cases += cases_of(name, search_of(read_entries(folder), encoder), rows, None)
        cases += small_manuals("train", encoder)
        english = list(xquad(corpora, "en", encoder))
        more = (
            list(xquad(corpora, "en", encoder, 2))[::5] if encoder else xquad(corpora, "zh", None)
        )
        first = finish(f"passages-{kind}", FEATURES, [*cases, *english, *more])
        report(f"passages-{kind}", first, list(small_manuals("test", encoder)))
    # The transformers are slow, so they read a part of XQuAD.
    some = list(reranked([*cases, *english[::5]], first, Reranker.load(DEFAULT_RERANKER)))
    second = finish("passages-reranked", RERANKED_FEATURES, some, 0.005)
    some = list(verified(some, second, Reranker.load(VERIFIER)))
    finish("passages-verified", VERIFIED_FEATURES, some, 0.005)
    finish("reading", stage.FEATURES, list(read(english[::4], first)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
