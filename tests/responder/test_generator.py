import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import LimitError, ModelError, NlpextError
from spacy_nlpext.responder.generator.decoding import Decoding
from spacy_nlpext.responder.generator.facts import FactChecker
from spacy_nlpext.responder.generator.shape import Shape
from spacy_nlpext.responder.generator.vocabulary import Vocabulary
from spacy_nlpext.responder.model import Responder
from tests.core.edits import edited
from tests.responder import toy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary.train(*zip(*toy.records(), strict=True), 400)


@given(st.text(st.characters(exclude_characters="\x01", exclude_categories=["Cs"])))
def test_any_text_decodes_to_itself(vocabulary, text):
    assert vocabulary.decode(vocabulary.encode_many([text])[0]) == text


@pytest.mark.parametrize("name", ["Qwyx Diner", "Jorvik", "Blue Fox Inn"])
def test_an_unseen_name_is_copied_exactly(describer, name):
    response = describer.respond(f"name[{name}], food[Greek], area[riverside]")
    assert response.text == f"{name} serves Greek food by the river."
    assert response.ranking[0]["source"] == "generated"


def test_the_checker_drops_unstated_facts_and_counts_errors():
    checker = FactChecker.train(toy.records(600))
    source = "name[Cotto], food[Thai], area[centre]"
    texts = [f"Cotto serves Thai food{end}." for end in (" in town", "", " by the river")]
    assert checker.count_errors([(source, text) for text in texts]) == [0, 1, 1]
    assert [pair[0] for pair in checker.clean([(source, text) for text in texts[:2]])] == [
        source,
        "name[Cotto], food[Thai]",
    ]
    assert FactChecker.train(toy.counting()) is None


@pytest.mark.parametrize("decoding", [Decoding(1), Decoding(4), Decoding(temperature=1.5)])
def test_the_batch_changes_no_output(describer, decoding):
    texts = [source for source, _ in toy.records(6)]
    long = "name[" + "Very Long " * 40 + "Name], food[Thai]"
    together = describer.respond_many([long, *texts], decoding=decoding)[1:]
    assert [r.text for r in together] == [
        describer.respond(t, decoding=decoding).text for t in texts
    ]


def test_sampling_follows_its_seed(translator):
    def sample(seed):
        return translator.respond("eins zwei .", decoding=Decoding(temperature=3, seed=seed)).text

    assert sample(1) == sample(1)
    assert len({sample(seed) for seed in range(8)}) > 1


def test_a_long_input_is_translated_to_its_end(translator):
    response = translator.respond("drei eins vier fünf . " * 100 + "zwei .", attention=True)
    assert response.text == "three one four five . " * 100 + "two ."
    assert response.attention.weights.shape == (502, 603)


def test_blank_and_strange_inputs_keep_their_places(translator):
    responses = translator.respond_many(["", "eins .", " \n", "🦉\ud800\0 研究", "zwei ."])
    assert [r.text for r in responses[:3]] + [responses[4].text] == [None, "one .", None, "two ."]


def test_attention_has_a_distribution_for_each_output_piece(translator):
    source, output, weights = translator.respond("vier eins drei .", attention=True).attention
    assert (source, output) == (
        ["vier", "eins", "drei", ".", "</s>"],
        ["four", "one", "three", "."],
    )
    np.testing.assert_allclose(weights.sum(1), 1, atol=1e-4)


def test_choices_are_ranked_by_likelihood(translator):
    assert (
        translator.respond("zwei drei .", choices=["one five .", "two three ."]).text
        == "two three ."
    )


def test_threads_and_a_loaded_copy_give_the_same(describer):
    texts = [source for source, _ in toy.records(8)]
    copy = Responder.from_bytes(describer.to_bytes())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy.respond, texts)) == list(map(describer.respond, texts))


def test_a_trained_model_generates_without_torch(translator, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert Responder.from_bytes(translator.to_bytes()).respond("zwei eins .").text == "two one ."


def test_float32_agrees_with_half_precision(translator):
    copy = Responder.from_bytes(translator.to_bytes())
    copy.generator.half_precision = False
    pairs = toy.counting(20)
    np.testing.assert_allclose(
        copy.score_many(pairs)[0], translator.score_many(pairs)[0], atol=0.15
    )


def test_the_same_seed_gives_the_same_model(trainer):
    saved = [trainer(toy.records(40), 4, seed=seed, dropout=0.1).to_bytes() for seed in (1, 1, 2)]
    assert saved[0] == saved[1] != saved[2]


def test_an_lstm_learns(trainer):
    responder = trainer(toy.counting(), 120, shape=Shape(32, 1, 1, "lstm"))
    assert responder.respond("vier zwei eins .").text == "four two one ."


def test_a_pair_too_long_to_train_on_is_refused(trainer):
    with pytest.raises(LimitError, match="split it"):
        trainer([("a b " * 1100, "c d " * 1100)], 2, vocab_size=260)


def test_weights_that_do_not_fit_are_refused(translator):
    record = translator.to_record()
    record.arrays["generator/weights/keys.weight"] = np.zeros((3, 3), np.float32)
    with pytest.raises(ModelError, match="do not fit"):
        Responder.from_record(record).respond("eins")


@pytest.mark.parametrize(
    "make", [lambda: Shape(cell="rnn"), lambda: Shape(30), lambda: Decoding(0)]
)
def test_bad_settings_are_named(make):
    with pytest.raises(NlpextError, match=r"must be .*, got"):
        make()


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [
        ("habits", "growth", float("nan")),
        ("habits", "growth", "1"),
        ("habits", "longest_target", -1),
        ("habits", "no_repeat", 2**70),
        ("shape", "encoder_depth", 1.5),
    ],
)
def test_edited_settings_are_a_model_error(translator, part, name, value):
    with pytest.raises(ModelError, match=name):
        edited(translator, lambda record: record.meta["generator"][part].update({name: value}))


def test_weights_that_overflow_are_a_model_error(translator):
    model = edited(translator, lambda record: record.arrays["generator/weights/table"].fill(3e38))
    with pytest.raises(ModelError, match="damaged"):
        model.respond("one two")
