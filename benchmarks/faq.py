"""How many paraphrases the responder answers, beside a threshold on the encoder's cosine.

    python -m benchmarks.faq [accuracy | speed | scale]

No store here has a domain that the bundled weights were fitted on.
"""

import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np

from scripts.bundle import faq_stores
from scripts.bundle.faq_confidence import CachedEncoder
from scripts.bundle.faq_stores import Store
from spacy_nlpext.core.arrays import Array
from spacy_nlpext.formats.files import read_json
from spacy_nlpext.layers.encoder import default_name
from spacy_nlpext.responder.decision import THRESHOLD
from spacy_nlpext.responder.model import Responder
from spacy_nlpext.responder.retrieval.retriever import Retriever

from .harness import CORPORA, Row, command_cost, compare, print_rows

REFUSED_SHARE, N_LARGE = 0.9, 200_000
#: An encoder that the weights were not fitted with.
LARGER = "all-mpnet-base-v2"


def test_sets() -> Iterator[tuple[str, str, list[Store]]]:
    """Yield each set's name, language and stores."""
    faqs = faq_stores.faq_domains("test")
    casual = [d for d in faqs if d.lang == "en" and d.name != "contrasts"]
    for name, lang, domains in (
        ("Casual FAQs", "en", casual),
        ("Minimal pairs", "en", [d for d in faqs if d.name == "contrasts"]),
        ("Chinese FAQ", "zh", [d for d in faqs if d.lang == "zh"]),
        (
            "CLINC150",
            "en",
            [faq_stores.clinc_domain(CORPORA, "test", faq_stores.TEST_INTENT_DOMAINS, 16)],
        ),
    ):
        yield name, lang, [store for domain in domains for store in faq_stores.thirds(domain)]
    yield "COVID-Q", "en", list(faq_stores.covid_q(CORPORA, "testA"))
    alike = faq_stores.faq_domains("look_alikes")
    for name, lang, domains in (
        ("Three entries", "en", casual),
        ("Three entries, look-alikes", "en", [d for d in alike if d.lang == "en"]),
        ("Three entries, Chinese", "zh", [d for d in faqs + alike if d.lang == "zh"]),
    ):
        yield name, lang, [one for domain in domains for one in faq_stores.small_stores(domain, 3)]


def ours(store: Store, encoder: CachedEncoder | None) -> list[tuple[float, bool, bool]]:
    """Return each query's score, whether its best answer is right, and whether that is offered."""
    responder = Responder(Retriever(encoder))  # type: ignore[arg-type]
    responder.add_many(store.entries)
    answers = {entry.question: entry.answer for entry in store.entries}
    responses = responder.respond_many(text for text, _ in store.queries)
    return [
        (
            best["score"],
            best["text"] == gold,
            gold in (one.text, *map(answers.get, one.suggestions)),
        )
        for one, (_, gold) in zip(responses, store.queries, strict=True)
        for best in one.ranking[:1]
    ]


def nearest(store: Store, encoder: CachedEncoder) -> list[tuple[float, bool, bool]]:
    """Return the same for the nearest stored question by the encoder's cosine."""
    stored = encoder.embed_many(entry.key for entry in store.entries)
    cosines = encoder.embed_many(text for text, _ in store.queries) @ stored.T
    return [
        (row.max(), store.entries[row.argmax()].answer == gold, False)
        for row, (_, gold) in zip(cosines, store.queries, strict=True)
    ]


def cells(results: Iterable[tuple], is_answerable: Array, is_calibrated: bool) -> list[str]:
    scores, is_right, is_offered = map(np.array, zip(*results, strict=True))

    def outcome(is_given: Array) -> str:
        answered = is_given[is_answerable]
        return (
            f"{100 * answered.mean():.1f} / {100 * is_right[is_given & is_answerable].mean():.1f}"
        )

    at_share = outcome(scores > np.quantile(scores[~is_answerable], REFUSED_SHARE))
    if not is_calibrated:
        return [at_share, "", "", "", ""]
    is_given, bins = scores >= THRESHOLD, (scores * 10).astype(int).clip(0, 9)
    error = np.abs(np.bincount(bins, scores - is_right)).sum() / len(scores)
    shares = (~is_given[~is_answerable], is_offered[is_answerable])
    return [at_share, outcome(is_given), *(f"{100 * s.mean():.1f}" for s in shares), f"{error:.3f}"]


def accuracy() -> None:
    print(
        "| Set | Method | At 90 % refused: answered / right | By default: answered / right "
        "| Refused | Answered or suggested | Calibration error |\n|---|---|---|---|---|---|---|"
    )
    encoders = {lang: CachedEncoder(default_name(lang)) for lang in ("en", "zh")}
    larger = CachedEncoder(LARGER)
    for name, lang, stores in test_sets():
        is_answerable = np.array([gold is not None for one in stores for _, gold in one.queries])
        for label, method, encoder in (
            ("cosine", nearest, encoders[lang]),
            ("`auto`", ours, encoders[lang]),
            ("`none`", ours, None),
            *([(f"`{LARGER}`", ours, larger)] if lang == "en" else []),
        ):
            results = [row for store in stores for row in method(store, encoder)]  # type: ignore[operator]
            print(
                "|", " | ".join([name, label, *cells(results, is_answerable, method is ours)]), "|"
            )


def rows() -> list[Row]:
    """Time batches, with no encoder, beside scikit-learn's nearest question."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    clinc = read_json(CORPORA / "clinc150/data_full.json.gz")
    asked = [text for text, _ in clinc["test"][::3]]
    topics = [topic for domain in faq_stores.faq_domains("test") for topic in domain.topics]
    found = []
    for pairs in ([(topic.questions[0], topic.answer) for topic in topics], clinc["train"]):
        responder = Responder.from_entries(map(tuple, pairs), encoder=None)
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32)
        by_term = vectorizer.fit_transform([question for question, _ in pairs]).T.tocsr()
        responder.respond_many(asked[:9])
        found.append(
            compare(
                f"Batches, {len(pairs):,} pairs",
                lambda responder=responder: responder.respond_many(asked),
                "scikit-learn",
                lambda v=vectorizer, m=by_term: (v.transform(asked) @ m).toarray().argmax(1),
                target=1,
                amount=len(asked),
                unit="questions",
            )
        )
    return found


def build_large(path: str) -> None:
    """Store distinct pairs made of CLINC150's requests, and time the first answers."""
    texts = [text for text, _ in read_json(CORPORA / "clinc150/data_full.json.gz")["train"]]
    random = Random(0)
    pairs = [
        (f"{random.choice(texts)} for item {n}", " ".join(random.choices(texts, k=2)))
        for n in range(N_LARGE)
    ]
    Responder.from_entries(pairs[:9], encoder=None).respond("Load the kernels.")
    times = [time.process_time()]
    responder = Responder.from_entries(pairs)
    times.append(time.process_time())
    responder.respond("where is my card")
    times.append(time.process_time())
    responder.to_disk(path)
    del responder, pairs
    times.append(time.process_time())
    responder = Responder.from_disk(path)
    times.append(time.process_time())
    responder.respond("where is my card")
    times.append(time.process_time())
    steps = ("building", "the first answer", "saving", "loading", "its first answer")
    report = ", ".join(f"{n} {t:.2f} s" for n, t in zip(steps, np.diff(times), strict=True))
    Path(path).with_suffix(".txt").write_text(report)


def scale() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.nlpext"
        code = f"from benchmarks.faq import build_large; build_large({str(path)!r})"
        peak = command_cost(sys.executable, "-c", code)[1]
        print(f"{N_LARGE:,} pairs: {path.with_suffix('.txt').read_text()}; peak {peak:,.0f} MB")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "speed": lambda: print_rows(rows()), "scale": scale}
    for part in sys.argv[1:] or parts:
        parts[part]()
