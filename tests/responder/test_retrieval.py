import csv
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.bundle.faq_stores import faq_domains, small_stores, thirds
from spacy_nlpext.core.arrays import unit_length
from spacy_nlpext.core.errors import DataError, LimitError, NlpextError
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.responder.confidence import ConfidenceModel
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.model import Responder
from spacy_nlpext.responder.retrieval import cosines
from spacy_nlpext.responder.retrieval.numbers import numbers_of
from spacy_nlpext.responder.retrieval.search import _shortlist
from spacy_nlpext.responder.retrieval.weights import Weights
from spacy_nlpext.responder.retrieval.words import split
from spacy_nlpext.subwords.vectors import StaticVectors

FAQ = [
    ("What is the boiling point of water?", "100 degrees."),
    ("How do I reset my password?", "Follow the link."),
    ("What are your opening hours?", "Nine to five."),
]


def test_each_stored_question_gets_its_own_answer(science):
    responses = science.respond_many(entry.question.upper() for entry in science.entries)
    assert [response.text for response in responses] == [e.answer for e in science.entries]


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("At what temperature does water boil?", "100"),
        ("why's the sky blue", "scatters"),
        ("Which planet is the biggest?", "Jupiter"),
        ("how fast does light travel", "300,000"),
        ("Can you please explain what gravity is?", "attract"),
    ],
)
def test_a_paraphrase_gets_the_stored_answer(science, question, word):
    assert word in science.respond(question).text


@pytest.mark.parametrize(
    "question",
    ["What is the capital of France?", "How do I bake bread?", "xkqzvw", "Что такое осмос?", "?"],
)
def test_another_subject_gets_none(science, question):
    assert science.respond(question).text is None


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("What is the boiling point of water?", "What is the boiling point of ethanol?"),
        ("What is the boiling point of water?", "What is the boiling point of salt water?"),
        ("What is the boiling point of water?", "What is the freezing point of water?"),
        ("What is the symbol for gold?", "What is the symbol for silver?"),
        ("What is the largest planet?", "What is the smallest planet?"),
        ("Is melting an endothermic change?", "Is melting an exothermic change?"),
        ("Who won the World Cup in 2018?", "Who won the World Cup in 2014?"),
        ("Who discovered penicillin?", "When was penicillin discovered?"),
        ("Which metals are magnetic?", "Which metals aren't magnetic?"),
        ("How do I convert miles to metres?", "How do I convert metres to miles?"),
        ("Do you ship to Canada?", "Do you ship from Canada?"),
        ("Who wrote Hamlet?", "Who is Hamlet?"),
        ("What is the capital of France?", "What is the capital?"),
        ("What is the boiling point of water?", "What is the boiling point?"),
        ("What is 6 - 2?", "What is 6 / 2?"),
        ("Are you open on Monday?", "Are you open on Tuesday?"),
        ("How do I reset my password?", "How do I delete my account?"),
        ("Who are you?", "How are you?"),
        ("Where is the concert?", "How is the concert?"),
        ("Is it safe at -5 degrees?", "Is it safe at 5 degrees?"),
        ("Does it fit a 1/2 inch pipe?", "Does it fit a 2 inch pipe?"),
        ("Where is the corner shop?", "Where is the corn shop?"),
        ("水的沸点是多少？", "乙醇的沸点是多少？"),
        ("金的元素符号是什么？", "银的元素符号是什么？"),
    ],
)
def test_a_contrasting_question_does_not_get_the_stored_answer(stored, asked):
    responder = Responder.from_entries([(stored, "stored"), FAQ[2]])
    response = responder.respond(asked)
    assert response.text is None
    assert "stored" in [candidate["text"] for candidate in response.ranking]
    responder.add(asked, "its own")
    assert [responder.respond(text).text for text in (stored, asked)] == ["stored", "its own"]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("How can I track my order?", "How can I track my package?"),
        ("How many bones does an adult human have?", "How many bones are in the human body?"),
        ("Does it fit a 1/2 inch pipe?", "does it fit a ½ inch pipe"),
        ("Can I order 1,000 cups?", "can i order 1000 cups"),
        ("Why can't I log in?", "why cannot i log in"),
        ("How do I download my invoice?", "how do i downlaod my invoce"),
    ],
)
def test_a_reworded_question_gets_the_stored_answer(stored, asked):
    assert Responder.from_entries([(stored, "stored"), FAQ[2]]).respond(asked).text == "stored"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("from minus five to \u22122.5 degrees", ["-5", "-2.5"]),
        ("COVID-19 and vitamin B12", ["19", "12"]),
        ("is 6 - 2 more than 6/2", ["6-2", "6/2"]),
        ("-$1,000.00 at 9:00", ["-1000", "9"]),
        ("someone often asks", []),
        ("on Mondays at ten", ["10", "monday"]),
    ],
)
def test_numbers_keep_their_signs(text, numbers):
    assert numbers_of(text) == numbers


def test_an_unsure_responder_suggests_stored_questions():
    countries = ("Canada", "Mexico", "Japan", "Norway")
    responder = Responder.from_entries([(f"Do you ship to {c}?", c) for c in countries] + FAQ)
    response = responder.respond("Do you ship?")
    assert response.text is None
    assert 2 <= len(response.suggestions) <= 3
    assert all(responder.respond(text).text in countries for text in response.suggestions)
    assert responder.respond("Who wrote Hamlet?").suggestions == ()
    assert responder.respond("Do you ship to Japan?").suggestions == ()


def test_scores_depend_on_neither_the_batch_nor_n_best(science):
    asked = ["how fast does light travel", "what do cows eat", "And 5 more?", "地球"]
    for text, together in zip(asked, science.respond_many(asked), strict=True):
        alone = science.respond(text, n_best=30).ranking
        assert alone[0]["score"] == pytest.approx(together.ranking[0]["score"], abs=1e-4)
        assert sum(one["score"] for one in together.ranking) <= 1


def test_the_shortlist_agrees_with_sorting():
    random = np.random.default_rng(0)
    answers, scores = random.integers(-1, 12, 60), random.random((20, 60), np.float32)
    keys = np.arange(80, dtype=np.uint64)
    found = _shortlist(scores.copy(), keys[60:], keys[:60], answers, 12, 5, 4)
    for own, rows in zip(scores, found, strict=True):
        by_answer = {}
        for row in np.argsort(-own):
            by_answer.setdefault(answers[row], []).append(row)
        del by_answer[-1]
        assert rows.tolist() == [[*best, -1, -1, -1][:4] for best in by_answer.values()][:5]


def test_the_cosines_agree_with_their_definitions():
    random = np.random.default_rng(0)
    asked, stored, answers, mean = (
        random.normal(0.3, size=(*shape, 8)).astype(np.float32)
        for shape in ((1,), (1, 3, 2), (1, 3), ())
    )
    sizes, shares = np.array([[2, 1, 2]]), np.float32([[0.6, 0, 0.3]])
    found = cosines.centred_cosines(asked, stored, sizes, answers, shares, mean, 2)[0]
    [ours], answers = unit_length(asked - mean), unit_length(answers[0] - mean)
    own = [unit_length(rows[:size] - mean) for rows, size in zip(stored[0], sizes[0], strict=True)]
    sums = np.stack([rows.sum(0) for rows in own])
    topics = unit_length(sums + shares.T * answers)
    left = unit_length(ours - (topics @ ours)[:, None] * topics) @ topics[:2].T
    expected = {
        "nearest": [max(rows @ ours) for rows in own],
        "centroid": unit_length(sums) @ ours,
        "answer": answers @ ours,
        "topic": topics @ ours,
        "tightness": [rows[0] @ rows[1] if len(rows) == 2 else 0.5 for rows in own],
        "residual": left.max(1, initial=0),
    }
    for name, column in zip(cosines.FEATURES, found.T, strict=True):
        assert column == pytest.approx(expected[name], abs=1e-5), name


@given(st.text("abnt ?!.,'"))
def test_plain_text_is_split_as_any_other(text):
    if any(map(str.isalpha, text)):
        assert [*split(text), "é"] == split(f"{text} é")


def test_a_saved_responder_does_not_depend_on_what_is_bundled(monkeypatch):
    responder = Responder.from_entries([*FAQ, Entry(None, "Parcels are sent within two days.")])
    asked = ["when are you open", "change my password", "how soon are parcels sent"]
    saved, expected = responder.to_bytes(), responder.respond_many(asked)
    monkeypatch.delattr(Weights, "bundled")
    monkeypatch.delattr(StaticVectors, "default")
    assert Responder.from_bytes(saved).respond_many(asked) == expected


def test_stored_weights_find_their_features_by_name():
    model = ConfidenceModel(("a", "b"), np.float32([[2], [-1], [0.5]]), np.empty(0, np.float32))
    assert model.for_features(("b", "new", "a")).logits(np.float32([3, 100, 5])) == 7.5
    with pytest.raises(ValueError, match="lacks: b"):
        model.for_features(("a", "new"))


def test_a_removed_pair_leaves_no_word_in_the_file():
    responder = Responder.from_entries([*FAQ, ("Who is Zzyzx?", "Quuxley.")])
    responder.remove("4")
    assert not re.search(b"zzyzx|quuxley", responder.to_bytes().lower())


def test_an_unseen_faq_is_answered_with_calibrated_probabilities():
    graded = [
        (response.ranking[0]["score"], response.ranking[0]["text"] == gold)
        for domain in faq_domains("test")
        for store in thirds(domain)
        for responses in [Responder.from_entries(store.entries).respond_many(dict(store.queries))]
        for response, gold in zip(responses, dict(store.queries).values(), strict=True)
    ]
    scores, is_right = map(np.array, zip(*graded, strict=True))
    assert is_right[scores >= 0.5].mean() > 0.75 > 0.25 > is_right[scores < 0.5].mean()
    assert scores.mean() == pytest.approx(is_right.mean(), abs=0.08)


def test_a_store_of_three_refuses_unseen_look_alikes():
    graded = [
        (response.text, gold)
        for domain in faq_domains("look_alikes")
        for entries, queries in small_stores(domain, 3)
        for responses in [Responder.from_entries(entries).respond_many(q for q, _ in queries)]
        for response, (_, gold) in zip(responses, queries, strict=True)
    ]
    assert np.mean([text is None for text, gold in graded if gold is None]) > 0.9
    assert np.mean([text == gold for text, gold in graded if gold is not None]) > 0.75


def test_listwise_fitting_recovers_known_weights():
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(4000, 3, 2)), np.array([2.0, -1.0])
    logits = np.column_stack([rows @ weights - 1, np.zeros(len(rows))])
    chosen = (logits + random.gumbel(size=logits.shape)).argmax(1)
    is_right, groups = chosen[:, None] == np.arange(3), np.arange(len(rows)).repeat(3)
    model = ConfidenceModel.fit("ab", rows.reshape(-1, 2), is_right.ravel(), groups=groups)
    assert model.weights[:, 0] == pytest.approx([2, -1, -1], abs=0.15)


def test_questions_in_one_frame_do_not_vouch_for_another():
    responder = Responder.from_entries([("Is gold a metal?", "Yes."), ("Is iron a metal?", "Yes.")])
    assert responder.respond("Is wood a metal?").text is None


def test_chinese_needs_no_segmenter(root):
    responder = Responder.from_file(root / "assets/science/zh.csv")
    assert responder.respond("蜘蛛有多少条腿").text == "蜘蛛有八条腿。"
    assert responder.respond("法国的首都是哪里").text is None


def test_adding_and_removing_equals_building_afresh():
    changed = Responder.from_entries([("Where is the shop?", "Here."), FAQ[0]])
    changed.respond("where")
    assert changed.add(*FAQ[1], id="reset", meta={"url": "/reset"}) == "reset"
    changed.add_many(FAQ[2:])
    changed.remove("1")
    changed = pickle.loads(pickle.dumps(changed))
    ours, fresh = (r.respond("change my password") for r in (changed, Responder.from_entries(FAQ)))
    assert [x["score"] for x in ours.ranking] == pytest.approx([x["score"] for x in fresh.ranking])
    assert (ours.ranking[0]["id"], ours.ranking[0]["meta"]) == ("reset", {"url": "/reset"})
    assert changed.respond("Where is the shop?").text is None
    with pytest.raises(NlpextError, match="no entry with the id '1'"):
        changed.remove("1")


def test_the_latest_answer_to_a_question_is_given():
    responder = Responder.from_entries(FAQ)
    latest = responder.add(FAQ[2][0], "Ten to six.")
    asked = [FAQ[2][0], "when are you open"]
    assert [response.text for response in responder.respond_many(asked)] == ["Ten to six."] * 2
    responder.remove(latest)
    assert responder.respond(FAQ[2][0]).text == "Nine to five."


def test_an_empty_store_answers_nothing():
    responder = Responder.from_entries(FAQ[:1])
    responder.remove("1")
    assert Responder.from_bytes(responder.to_bytes()).respond("Hello?") == (None, [], None, ())


def test_a_passage_must_hold_what_is_asked(science):
    responder = Responder.from_entries(Entry(None, entry.answer) for entry in science.entries)
    assert "Mendeleev" in responder.respond("Who created the periodic table?").text
    assert responder.respond("What is the chemical symbol for silver?").text is None


def test_earlier_turns_complete_a_question(science):
    history = ["What is the chemical symbol for gold?", "The chemical symbol for gold is Au."]
    assert science.respond("And for iron?", history=history).text.endswith("Fe.")
    assert science.respond("And for silver?", history=history).text is None
    assert "scatters" in science.respond("Why is the sky blue?", history=history).text


def test_earlier_turns_choose_between_equal_questions():
    responder = Responder.from_entries(
        Entry("Why?", answer, history=(turn,))
        for turn, answer in (("I like rain.", "It is cool."), ("I hate trains.", "They are late."))
    )
    assert responder.respond("Why?", history=["I hate trains"]).text == "They are late."
    assert responder.respond("Why?", history=["I like rain"]).text == "It is cool."


def test_choices_are_ranked_with_their_evidence(science):
    response = science.respond(
        "Which organ filters waste out of blood?", choices=["lungs", "kidneys", "skin", ""]
    )
    best = response.ranking[0]
    assert (response.text, best["source"], best["meta"]) == (
        "kidneys",
        "choice",
        {"topic": "human body"},
    )
    assert sum(choice["score"] for choice in response.ranking) == pytest.approx(1)


@given(st.text(st.characters()), st.lists(st.text(max_size=8), max_size=2))
def test_any_text_gets_an_answer_or_none(science, text, others):
    for response in (science.respond(text, history=others), science.respond(text, choices=others)):
        assert all(0 <= candidate["score"] <= 1 for candidate in response.ranking)


def test_bad_input_is_refused(science):
    with pytest.raises(LimitError, match="1,000,000"):
        science.respond("a" * 1_000_001)
    with pytest.raises(TypeError, match="single string"):
        science.respond_many("Why?")
    with pytest.raises(DataError, match="not blank"):
        Responder.from_entries([("Why?", " ")])
    with pytest.raises(DataError, match="JSON"):
        Responder.from_entries([Entry("Why?", "So.", meta={"when": object()})])


def test_an_encoder_is_stored_with_the_entries(hub_file):
    hub_file("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    responder = Responder.from_bytes(Responder.from_entries(FAQ, "all-MiniLM-L6-v2").to_bytes())
    assert responder.respond("At what temperature does water boil?").text == "100 degrees."
    assert responder.respond("What is the boiling point of ethanol?").text is None
    responder.add("Who wrote Hamlet?", "Shakespeare.")
    for text in ("How do I delete my account?", "Who is Hamlet?", "What is the boiling point?"):
        assert responder.respond(text).text is None
    assert responder.respond("can't remember my password").text == "Follow the link."
    assert (
        responder.respond("Water boils at", choices=["nine", "100 degrees"]).text == "100 degrees"
    )


def test_covid_questions_find_their_class(corpus):
    train, test = (
        [tuple(row) for row in csv.reader(read_lines(corpus(f"covid_q/{name}.csv.gz")))]
        for name in ("train3", "testB")
    )
    responses = Responder.from_entries(train).respond_many(question for question, _ in test)
    assert (
        np.mean([r.ranking[0]["text"] == row[1] for r, row in zip(responses, test, strict=True)])
        > 0.66
    )
