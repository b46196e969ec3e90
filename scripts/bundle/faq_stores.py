"""Stores of questions with labelled queries, for fitting and judging the responder's confidence.

A domain is one of the FAQs in ``assets/faqs``, or some intents of a corpus.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from spacy_nlpext.formats.files import read_json, read_lines
from spacy_nlpext.formats.rows import read_rows
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.retrieval.words import split as split_words

FAQS = Path(__file__).parents[2] / "assets/faqs"
TEST_INTENT_DOMAINS = ("credit_cards", "auto_and_commute", "travel")
#: For each entry of a small store, how many questions about other topics it is asked.
N_ALIKE = 3


class Topic(NamedTuple):
    """An answer, the ways to ask for it, and questions that look like those but have no answer."""

    answer: str
    questions: Sequence[str]
    unanswerable: Sequence[str] = ()


class Domain(NamedTuple):
    name: str
    lang: str
    topics: list[Topic]
    #: Whether it has written answers, and a first question that is worded as in an FAQ.
    is_faq: bool = False


class Store(NamedTuple):
    entries: list[Entry]
    #: Each question with its answer, or None if that is not stored.
    queries: list[tuple[str, str | None]]


def faq_domains(split: str) -> list[Domain]:
    """Read the model-labelled FAQs of ``train``, ``test`` or ``look_alikes``."""
    columns = dict.fromkeys(("question", "answer", "paraphrases", "unanswerable"), ())
    domains = []
    for path in sorted((FAQS / split).glob("*.csv")):
        topics = [
            Topic(
                row.text("answer"),
                [row.text("question"), *row.text("paraphrases").split("|")],
                row.text("unanswerable").split("|"),
            )
            for row in read_rows(path, columns)
        ]
        domains.append(Domain(path.stem, "zh" if path.stem[:3] == "zh_" else "en", topics, True))
    return domains


def subject_domains() -> list[Domain]:
    """Read the model-labelled searches about one subject each, in which all questions are near."""
    return [
        Domain(
            path.stem, "en", [Topic(r.text("answer"), r.text("questions").split("|")) for r in rows]
        )
        for path in sorted((FAQS / "subjects").glob("*.csv"))
        for rows in [read_rows(path, {"answer": (), "questions": ()})]
    ]


def intent_topics(rows: Iterable[Sequence[str]], n_questions: int) -> list[Topic]:
    """Group (text, intent) rows. An answer is a number, which tells nothing of its question."""
    texts = defaultdict(list)
    for text, intent in rows:
        texts[intent].append(text)
    distinct = (list(dict.fromkeys(texts[intent])) for intent in sorted(texts))
    return [Topic(str(n), own[:n_questions]) for n, own in enumerate(distinct) if len(own) > 3]


def clinc_domain(corpora: Path, split: str, names: Iterable[str], n_questions: int) -> Domain:
    """Return some of CLINC150's domains as one. Its training split is in the static vectors."""
    intents = read_json(corpora / "clinc150/domains.json.gz")
    wanted = {intent for name in names for intent in intents[name]}
    rows = read_json(corpora / "clinc150/data_full.json.gz")[split]
    topics = intent_topics((row for row in rows if row[1] in wanted), n_questions)
    return Domain("clinc150", "en", topics)


def training_domains(corpora: Path) -> list[Domain]:
    """Return what the weights are fitted on. COVID-Q's licence keeps it out."""
    names = read_json(corpora / "clinc150/domains.json.gz").keys() - {*TEST_INTENT_DOMAINS}
    domains = [*faq_domains("train"), *subject_domains(), clinc_domain(corpora, "val", names, 16)]
    for locale, n_questions in (("zh-CN", 8), ("de-DE", 6)):
        rows = read_rows(corpora / f"massive/{locale}.dev.jsonl.gz", {"text": (), "intent": ()})
        pairs = ((row.text("text"), row.text("intent")) for row in rows)
        domains.append(Domain(locale, locale[:2], intent_topics(pairs, n_questions)))
    return domains


def covid_q(corpora: Path, split: str) -> Iterator[Store]:
    """Yield COVID-Q's training set three times, each with another third of the classes left out."""
    train, asked = (
        list(csv.reader(read_lines(corpora / f"covid_q/{name}.csv.gz")))
        for name in ("train3", split)
    )
    classes = sorted({answer for _, answer in train}, key=int)
    for third in range(3):
        gone = classes[third::3]
        entries = [Entry(question, answer) for question, answer in train if answer not in gone]
        yield Store(entries, [(text, None if gold in gone else gold) for text, gold in asked])


def thirds(domain: Domain) -> Iterator[Store]:
    """Yield three stores of one question an answer, each without another third of the answers."""
    for third in range(3):
        entries, queries = [], []
        for number, (answer, questions, unanswerable) in enumerate(domain.topics):
            place = 0 if domain.is_faq else third
            others: list[str] = [text for i, text in enumerate(questions) if i != place]
            if number % 3 == third:
                queries += [(text, None) for text in others]
            else:
                entries.append(Entry(questions[place], answer))
                queries += [(text, answer) for text in others]
                queries += [(text, None) for text in unanswerable]
        yield Store(entries, queries)


def small_stores(domain: Domain, size: int) -> Iterator[Store]:
    """Yield each topic once, in stores of `size` entries with their paraphrases and look-alikes.

    Of the questions about other topics, a store gets those that share the most words with it.
    """
    words = {text: set(split_words(text)) for topic in domain.topics for text in topic.questions}
    n_stores = -(-len(domain.topics) // size)
    for start in range(n_stores):
        topics = domain.topics[start::n_stores]
        queries: list[tuple[str, str | None]] = [
            (text, topic.answer) for topic in topics for text in topic.questions[1:]
        ]
        absent = [t for topic in domain.topics if topic not in topics for t in topic.questions]
        for topic in topics:
            own = words[topic.questions[0]]
            absent.sort(key=lambda text: len(own & words[text]) / len(own | words[text]))
            queries += [(text, None) for text in (*topic.unanswerable, *absent[-N_ALIKE:])]
            del absent[-N_ALIKE:]
        yield Store([Entry(topic.questions[0], topic.answer) for topic in topics], queries)


def random_store(domain: Domain, others: Sequence[Topic], n_queries: int, random: Random) -> Store:
    """Draw a store of any size, and up to `n_queries` of each kind for it.

    `others` are topics of unrelated subjects, which pad some stores.
    """
    topics = random.sample(domain.topics, len(domain.topics))
    size = max(round(len(topics) * random.choice((0.05, 0.15, 0.4, 0.7, 0.7, 0.85))), 1)
    padding = random.sample(others, min(random.choice((0, 0, 2, 15, 50)), len(others)))
    most = random.choice((1, 1, 1, 1, 2, 3) if domain.is_faq else (1, 1, 2, 3, 3, 3, 5, 10))
    has_answers, is_formal = (
        random.random() < (0.75 if domain.is_faq else 0.4),
        random.random() < 0.85,
    )
    twin_share = random.choice((0, 0, 0.3))  # real FAQs hold contrasting questions too
    entries, answerable, near = [], [], []
    for number, (answer, questions, unanswerable) in enumerate(topics[:size] + padding):
        text = answer if has_answers else str(number)
        first = int(domain.is_faq and is_formal)
        order = [*questions[:first], *random.sample(questions[first:], len(questions) - first)]
        n_stored = min(random.choice((most, most, random.randint(1, most))), len(order) - 1)
        entries += [Entry(question, text) for question in order[:n_stored]]
        if number < size:
            answerable += [(question, text) for question in order[n_stored:]]
            for twin in unanswerable:
                if random.random() < twin_share:
                    entries.append(Entry(twin, str(len(entries) + 200)))
                else:
                    near.append(twin)
    absent = [question for topic in topics[size:] for question in topic.questions]
    queries: list[tuple[str, str | None]] = []
    queries += random.sample(answerable, n := min(n_queries, len(answerable)))
    # A small store is asked more that it cannot answer.
    for texts, wanted in ((near, n), (absent, (n + n_queries) // (4 if near else 2))):
        queries += [(text, None) for text in random.sample(texts, min(wanted, len(texts)))]
    return Store(entries, queries)
