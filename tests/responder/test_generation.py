import random
from dataclasses import replace

import pytest

from spacy_nlpext.responder.entries import as_entries
from spacy_nlpext.responder.formats import read_entries
from spacy_nlpext.responder.held_out import can_generalize
from spacy_nlpext.responder.model import Responder
from tests.responder import toy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def greeter(trainer):
    rng = random.Random(0)
    names = {"".join(rng.choices("abdeiklmnorstu", k=5)).capitalize() for _ in range(300)}
    pairs = [(f"Please greet {name} for me.", f"Hello, {name}!") for name in sorted(names)]
    return trainer(pairs, 300, always_generate=False)


def test_a_generator_that_has_learned_a_rule_may_answer(greeter):
    loaded = Responder.from_bytes(greeter.to_bytes())
    responses = loaded.respond_many(
        f"Please greet {name} for me." for name in ("Marta", "Oskar", "Linus")
    )
    given = [r for r in responses if r.text]
    assert len(given) >= 2
    assert {r.text for r in given} <= {"Hello, Marta!", "Hello, Oskar!", "Hello, Linus!"}
    assert {r.ranking[0]["source"] for r in given} == {"generated"}


@pytest.mark.parametrize("text", ["What is the capital of France?", "Book a table for me."])
def test_it_does_not_answer_on_another_subject_however_confident(greeter, text):
    copy = Responder.from_bytes(greeter.to_bytes())
    copy.generation.thresholds = replace(copy.generation.thresholds, confidence=0.0)
    assert copy.respond(text).text is None


def test_a_removed_answer_does_not_come_back_from_the_network(greeter):
    copy = Responder.from_bytes(greeter.to_bytes())
    taught = [e for e in copy.entries[:12] if copy.generate_many([e.key])[0][0].text == e.answer]
    copy.remove(*(entry.id for entry in taught))
    assert taught
    assert not any(copy.respond(entry.key).text == entry.answer for entry in taught)


def test_a_generator_that_only_memorises_never_answers(trainer, root):
    entries = read_entries(root / "assets/science/en.csv")[:120]
    responder = trainer(entries, 60, always_generate=False, generate=True)
    assert responder.generation.thresholds is None
    assert responder.respond("What is the boiling point of ethanol?").text is None


def test_no_generator_is_trained_for_an_faq(root):
    assert Responder.train(read_entries(root / "assets/science/en.csv")).generator is None


def test_answers_that_recombine_or_copy_could_be_generated():
    sums = [(f"What is {i} plus one?", f"It is {i + 1}.") for i in range(300)]
    orders = [(f"Where is order {i}?", f"Order {i} is on its way.") for i in range(300)]
    found = [
        can_generalize(as_entries(pairs)) for pairs in (toy.counting(), orders, orders[:50], sums)
    ]
    assert found == [True, True, False, False]
