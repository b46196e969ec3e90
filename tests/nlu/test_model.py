import csv
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import DataError, LimitError, NlpextError, NlpextWarning
from spacy_nlpext.nlu.model import MAX_LENGTH, Nlu
from spacy_nlpext.nlu.scoring import score_frames

MONDAY = "2027-03-01T09:00+05:30"
GREET = {"intent: greet": ["hi", "hello", "hey there", "good morning", "hello friend"]}
TEXTS = ["fly to Rome on Friday", "", "is it cold in Oslo", "two", "xkqzvw", "thanks a lot", " \n"]


def slots(frame, *keys):
    return [tuple(slot[key] for key in keys or ("name", "value")) for slot in frame["slots"]]


@pytest.mark.parametrize(
    ("lang", "text", "city"),
    [
        ("en", "Help me book a flight to Beijing tomorrow", "Beijing"),
        ("zh", "帮我订一张明天去北京的机票", "北京"),
    ],
)
def test_both_languages_give_the_same_frame(demo, lang, text, city):
    frame = demo[lang].parse(text, reference=MONDAY)
    assert (frame["domain"], frame["intent"]) == ("flight", "book_flight")
    expected = {("city", "destination", city), ("date", None, "2027-03-02")}
    assert set(slots(frame, "name", "role", "value")) >= expected


def test_roles_numbers_synonyms_and_new_names(demo):
    frame = demo["en"].parse(
        "book three tickets from Tromsø to the big apple on Tuesday", reference=MONDAY
    )
    assert slots(frame, "name", "role", "value") == [
        ("tickets", None, 3),
        ("city", "origin", "Tromsø"),
        ("city", "destination", "New York"),
        ("date", None, "2027-03-02"),
    ]


def test_a_time_is_in_the_callers_zone(demo):
    frame = demo["en"].parse(
        "will it rain in Oslo today 4pm", reference="2027-03-01T09:00", timezone="+05:30"
    )
    assert ("date", "2027-03-01T16:00:00+05:30") in slots(frame)


def test_a_value_from_a_lookup_table_alone_is_understood(demo):
    assert slots(demo["en"].parse("from nairobi"), "role", "value") == [("origin", "Nairobi")]
    frame = demo["zh"].parse("后天贵阳冷吗")
    assert (frame["intent"], slots(frame, "text")) == ("ask_weather", [("后天",), ("贵阳",)])


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        *(
            ("en", text)
            for text in ["xkqzvw", "asdf qwer zxcv", "", " \t", "?!", "play some jazz", "你好"]
        ),
        *(("zh", text) for text in ["xkqzvw", "魑魅魍魉", "放一首周杰伦的歌"]),
    ],
)
def test_gibberish_and_unrelated_text_have_no_intent(demo, lang, text):
    frame = demo[lang].parse(text)
    assert (frame["intent"], frame["domain"], frame["slots"]) == (None, None, [])
    assert frame["ranking"][0]["confidence"] == frame["confidence"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_small_project_refuses_most_questions_on_another_subject(demo, lang):
    path = Path(__file__).parents[2] / "assets" / "science" / f"{lang}.csv"
    with path.open(encoding="utf-8") as file:
        frames = demo[lang].parse_many(row["question"] for row in csv.DictReader(file))
    assert np.mean([frame["intent"] is None for frame in frames]) > 0.7


def test_a_built_in_unrelated_request_is_answered_where_it_is_in_scope():
    examples = {
        "horoscope": ["what's my horoscope", "read my horoscope", "horoscope for leo", "star sign"],
        "plumber": ["I need a plumber", "find me a plumber", "send a plumber", "a pipe has burst"],
        "greet": ["hello", "hi", "good morning", "hey there"],
    }
    model = Nlu.train([(text, intent) for intent, texts in examples.items() for text in texts])
    frames = model.parse_many(["check my horoscope", "I am looking for a plumber"])
    assert [frame["intent"] for frame in frames] == ["horoscope", "plumber"]


def test_the_threshold_moves_without_retraining(demo):
    assert demo["en"].parse("xkqzvw", threshold=0)["intent"] is not None
    assert demo["en"].parse("hello", threshold=1)["intent"] is None
    with pytest.raises(NlpextError, match="from 0 to 1"):
        demo["en"].parse("hello", threshold=50)


def test_slots_of_a_given_intent(demo):
    [slot] = demo["en"].find_slots("to Kiruna", "inform")
    assert (slot["role"], slot["text"]) == ("destination", "Kiruna")
    assert demo["en"].find_slots("to Paris", "greet") == []


def test_lookups_with_symbols_regexes_and_synonyms(train_yaml):
    model = train_yaml(
        {
            **GREET,
            "intent: teach": [
                "I teach [python](language)",
                "I teach [java](language) now",
                "we teach [go](language)",
            ],
            "intent: track": [
                "where is order [00417](code)",
                "track [31337](code) please",
                "status of [90210](code)",
            ],
            "intent: live": [
                "I live in [Holland](country)",
                "my home is [Spain](country)",
                "I live in [the UK](country:GB)",
            ],
            "lookup: language": ["c++", "f#", "rust"],
            "regex: code": [r"\b\d{5}\b"],
            "synonym: NL": ["Holland", "the Netherlands"],
        }
    )
    assert slots(model.parse("I teach c++")) == [("language", "c++")]
    assert slots(model.parse("where is 00012?")) == [("code", "00012")]
    for text, value in [("holland", "NL"), ("the Netherlands", "NL"), ("the UK", "GB")]:
        assert slots(model.parse(f"I live in {text}")) == [("country", value)]


def test_an_entity_inside_a_token_is_learned_or_reported(train_yaml):
    marked = [
        "from[3May](date)",
        "from[7June](date) on",
        "two [apple](fruit)s",
        "some [pear](fruit)s",
    ]
    with pytest.warns(NlpextWarning, match=r"nlu\.yml:6: 'apple' \(fruit\) in 'apples'"):
        model = train_yaml({"intent: say": marked, **GREET})
    assert slots(model.parse("from3May"), "text") == [("3May",)]
    assert slots(model.parse("two apples"), "text", "value") == [("apples", "apple")]


def test_groups_and_several_labels_on_one_span(train_yaml):
    def order(first, second):
        return (
            f'a [{first}]{{"entity": "size", "group": "1"}} tea and a '
            f'[{second}][{{"entity": "size", "group": "2"}}, {{"entity": "cup"}}] coffee'
        )

    model = train_yaml({"intent: order": [order("small", "large"), order("big", "tiny")], **GREET})
    assert slots(model.parse("a large tea and a small coffee"), "name", "group", "text") == [
        ("size", "1", "large"),
        ("size", "2", "small"),
        ("cup", None, "small"),
    ]


def test_a_title_that_reads_as_a_date_stays_text(train_yaml):
    songs = [f"play [{title}](song)" for title in ("Yesterday", "Help", "Blue Moon", "Jolene")]
    counts = ["turn it up by [2](steps)", "louder by [five](steps)"]
    model = train_yaml({"intent: play": songs, "intent: louder": counts})
    assert slots(model.parse("play Yesterday")) == [("song", "Yesterday")]
    assert slots(model.parse("louder by three")) == [("steps", 3)]
    model = train_yaml({"intent: louder": counts, **GREET}, slot_kinds={"steps": "text"})
    assert slots(model.parse("louder by three")) == [("steps", "three")]


@pytest.mark.parametrize("lang", ["en", "de"])
def test_one_intent_is_enough(train_yaml, lang):
    model = train_yaml(GREET, lang=lang)
    found = [frame["intent"] for frame in model.parse_many(["hello", "xkqzvw", "sell my shares"])]
    assert found == ["greet", None, None]


def test_one_example_of_each_intent_is_enough():
    with pytest.warns(NlpextWarning, match="only one example"):
        model = Nlu.train([("hello", "greet"), ("fly to [Oslo](city)", "book")])
    frames = model.parse_many(["hello", "fly to Oslo", "xkqzvw"])
    assert [frame["intent"] for frame in frames] == ["greet", "book", None]


def test_examples_with_no_intent_are_refused_afterwards():
    booking = [(f"book a flight {when}", "book") for when in ("now", "please", "for me", "soon")]
    model = Nlu.train([*booking, ("book a hotel", None), ("book a hotel please", "nlu_fallback")])
    assert model.parse("book a hotel")["intent"] is None
    assert model.parse("book a flight")["intent"] == "book"


def test_marks_alone_have_an_intent_only_if_examples_do(train_yaml):
    assert (
        train_yaml({**GREET, "intent: puzzled": ["?", "???", "what?"]}).parse("??")["intent"]
        == "puzzled"
    )


def test_domains_come_from_the_text_or_the_intents_name():
    examples = [
        {"text": f"{ask} the {domain}", "intent": "phone", "domain": domain}
        for ask in ("call", "phone number of", "ring")
        for domain in ("hotel", "museum")
    ]
    examples += [
        ("when do you open", "faq/hours"),
        ("opening hours", "faq/hours"),
        ("hi", "greet"),
        ("hey", "greet"),
    ]
    frames = Nlu.train(examples).parse_many(
        ["call the museum", "call the hotel", "opening hours", "hi"]
    )
    assert [frame["domain"] for frame in frames] == ["museum", "hotel", "faq", "greet"]


def test_training_warns_of_repeats_and_contradictions(train_yaml):
    with pytest.warns(NlpextWarning) as caught:
        train_yaml(
            {"intent: a": ["one", "One", "two", "[x](n)", "x"], "intent: b": ["two", "three"]}
        )
    repeat, intents, entities = (str(warning.message) for warning in caught)
    assert "nlu.yml:5: 'One' repeats" in repeat
    assert "nlu.yml:11: 'two' is b, but a in" in intents
    assert "nlu.yml:8: 'x' is marked otherwise" in entities


def test_training_warns_of_a_name_spelled_two_ways():
    with pytest.warns(NlpextWarning, match="example 3: the intent 'greet' and 'Greet'"):
        Nlu.train([("hi", "greet"), ("hey", "greet"), ("yo", "Greet"), ("hello", "Greet")])


def test_bad_input_is_refused(demo):
    with pytest.raises(DataError, match="no example has an intent"):
        Nlu.train([])
    with pytest.raises(DataError, match="example 1 must be"):
        Nlu.train(["hello"])
    with pytest.raises(LimitError, match="100,000"):
        demo["en"].parse("a" * (MAX_LENGTH + 1))
    with pytest.raises(TypeError, match="single string"):
        demo["en"].parse_many("hello")


@given(
    st.lists(
        st.text(st.characters(), max_size=8)
        | st.sampled_from(["to Oslo ", "明天", "\ud800", "İ", " 3 "])
    )
)
def test_any_text_gives_a_sound_frame(demo, pieces):
    text = "".join(pieces)
    frame = demo["en"].parse(text, threshold=0)
    odds = [intent["confidence"] for intent in frame["ranking"]]
    assert odds == sorted(odds, reverse=True) and 0 <= sum(odds) <= 1 + 1e-9
    assert all(
        s["text"] == text[s["start"] : s["end"]] == s["text"].strip() for s in frame["slots"]
    )
    assert all(left["end"] <= right["start"] for left, right in pairwise(frame["slots"]))
    assert json.loads(json.dumps(frame, allow_nan=False))["intent"] == frame["intent"]


def test_batches_threads_and_saving_change_nothing(demo):
    model = demo["en"]

    def parse(text):
        return model.parse(text, reference=MONDAY)

    def rounded(frames):
        return json.loads(json.dumps(frames), parse_float=lambda text: round(float(text), 6))

    alone = rounded(list(map(parse, TEXTS)))
    assert rounded(Nlu.from_bytes(model.to_bytes()).parse_many(TEXTS, reference=MONDAY)) == alone
    assert rounded(model.parse_many(TEXTS * 400, reference=MONDAY, threads=2)) == alone * 400
    with ThreadPoolExecutor(4) as pool:
        assert rounded(list(pool.map(parse, TEXTS * 20))) == alone * 20


@pytest.mark.slow
def test_the_same_data_gives_the_same_model(demo, root):
    again = Nlu.train(root / "assets/assistant/zh/data/nlu.yml", lang="zh")
    assert again.to_bytes() == demo["zh"].to_bytes()


def test_an_edited_model_is_refused(demo):
    record = demo["en"].to_record()
    for name, array in list(record.arrays.items()):
        if (
            name.startswith(("tagger/", "classifier/", "marker/"))
            and "dense" not in name
            and array.dtype != np.uint64
        ):
            record.arrays[name] = array[:-1]
            with pytest.raises(ValueError):
                Nlu.from_record(record)
            record.arrays[name] = array
    record.arrays["tagger/entry_blocks"] = record.arrays["tagger/entry_blocks"] + 1000
    with pytest.raises(ValueError, match="out of range"):
        Nlu.from_record(record)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::spacy_nlpext.core.errors.NlpextWarning")
def test_snips_scores_are_high_and_calibrated(corpus):
    from spacy_nlpext.nlu.formats.any_format import read_data

    model, dev = (
        Nlu.train(corpus("snips/train.tsv.gz")),
        read_data(corpus("snips/dev.tsv.gz")).utterances,
    )
    metrics = score_frames(dev, model.parse_many(u.text for u in dev)).metrics
    assert metrics["intent_accuracy"] > 0.98 and metrics["slot_f1"] > 0.945
    assert max(metrics["intent_calibration_error"], metrics["slot_calibration_error"]) < 0.025
