import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import DataError, NgramModel, NlpextError
from spacy_nlpext.ngram.repetition import repeated_shares
from tests.ngram.test_component import run

SUBJECTS = ["The council", "A local school", "My neighbour", "The new museum", "Our small team"]
ACTIONS = [
    "has decided to open a second office in the north of the city",
    "will have to wait until the end of the year for an answer",
    "said that the results were much better than expected",
    "is looking for people who can help on Saturday mornings",
    "spent most of the summer trying to find out what went wrong",
    "did not want to talk about the cost of the project",
    "was one of the first to offer free lessons to children",
    "hopes to raise enough money to repair the old bridge",
]
SAMPLE = [f"{subject} {action}." for subject in SUBJECTS for action in ACTIONS]
GOOD = [
    "She told us that the train would leave at the end of the day.",
    "Kowalczyk, who was born in Bydgoszcz, is one of the most famous members of the group.",
]
JUNK = [
    "",
    " * * * ",
    "Thank you for your help. " * 5,
    "of the us day that told leave the end She at would train the.",
    "Der Zug fährt heute leider erst am späten Abend ab.",
    "cheap, flights, hotel, best, casino, deals, online, bonus",
    "if (x[i] != y[j]) { return foo(bar, 0x1f); }",
]


@pytest.fixture(scope="module")
def model():
    return NgramModel.default()


def test_a_sample_keeps_good_text_and_drops_each_kind_of_junk(model):
    assert model.filter([*JUNK, *GOOD, GOOD[0].upper()], like=SAMPLE) == GOOD


def test_a_little_junk_in_the_sample_lets_none_through(model):
    sample = [f"{opening}{text}" for opening in ("", "Today ", "Last week ") for text in SAMPLE]
    encoded = base64.b32encode(random.Random(0).randbytes(200)).decode()
    noisy = [*sample, *JUNK[3:]]
    assert model.filter([encoded, "Wir haben morgen keine Zeit.", *GOOD], like=noisy) == GOOD


def test_a_long_unknown_word_counts_as_several(model):
    name, digest = "qzxvk", random.Random(0).randbytes(200).hex()
    texts = [f"{GOOD[0]} {word}" for word in (name, digest)]
    assert model.filter(texts, like=SAMPLE) == texts[:1]


def test_boilerplate_goes_whatever_its_perplexity(model):
    texts = [JUNK[2], GOOD[0], GOOD[0]]
    assert model.perplexity(JUNK[2]) < 500
    assert model.filter(texts, max_perplexity=500) == [GOOD[0]]
    assert model.filter(texts, max_perplexity=500, keep_repetitive=True) == texts


@pytest.mark.parametrize("percentile, n_kept", [(0.1, 1), (30, 12), (100, 40)])
def test_a_percentile_keeps_the_lowest_perplexities_in_order(model, percentile, n_kept):
    best = sorted(SAMPLE, key=model.perplexity)[:n_kept]
    assert model.filter(["", *SAMPLE], percentile=percentile) == [t for t in SAMPLE if t in best]


def test_bad_settings_are_refused(model):
    with pytest.raises(DataError, match="needs 30 texts or more, got 2"):
        model.filter(GOOD, like=[*GOOD, ""])
    with pytest.raises(NlpextError, match="percentile must be above 0"):
        model.filter(GOOD, percentile=0)
    assert model.filter([], percentile=50) == []


@given(
    st.lists(st.text("ab1", max_size=60) | st.text("abc").map(lambda text: text * 5), max_size=3)
)
def test_the_repeated_share_is_that_of_a_search(texts):
    def share(text):
        n = min(max(len(text) // 16, 8), 40)
        starts = [i for i in range(len(text) - n + 1) if text.find(text[i : i + n]) < i]
        return len({j for i in starts for j in range(i, i + n)}) / max(len(text), 1)

    assert repeated_shares(texts) == approx(list(map(share, texts)), abs=0.02)


def test_repetition_is_found_in_any_script_and_with_changing_numbers():
    pages = " ".join(f"Page {n} of 99" for n in range(10, 20))
    assert min(repeated_shares(["欢迎光临本店" * 4, pages, "ha" * 10])) > 0.7


@pytest.mark.parametrize("threads", [1, 2])
def test_the_command_filters_records_by_a_sample_of_plain_text(tmp_path, threads):
    (tmp_path / "good.txt").write_text("\n".join(SAMPLE))
    records = [json.dumps({"body": text}) for text in [*JUNK, *GOOD, *GOOD]]
    options = ["--like", tmp_path / "good.txt", "--field", "body", "--threads", threads]
    result = run("score", *options, "--no-scores", stdin="\n".join(records))
    assert result.stdout.splitlines() == records[-2:]
    assert result.stderr == (
        "Kept 2 of 11. Dropped: 4 unlike the sample, 2 empty, 2 repeated, 1 repetitive.\n"
    )


def test_the_command_takes_a_percentile_of_all_its_files(model, tmp_path):
    lines = random.Random(0).sample(SAMPLE, len(SAMPLE))
    (tmp_path / "a.txt").write_text("\n".join(lines[:9]))
    (tmp_path / "b.txt").write_text("\n".join(lines[9:]))
    result = run("score", tmp_path / "a.txt", tmp_path / "b.txt", "--percentile", 25)
    kept = [line.split("\t")[2] for line in result.stdout.splitlines()]
    assert kept == model.filter(lines, percentile=25)
    assert len(kept) == 10


def test_the_command_names_a_sample_that_is_too_small(tmp_path):
    (tmp_path / "good.txt").write_text(GOOD[0])
    result = run("score", "--like", tmp_path / "good.txt", stdin="a")
    assert result.exit_code == 1
    assert "good.txt: a sample of good text needs 30" in result.stderr


def test_a_record_whose_text_is_null_is_dropped_as_empty(tmp_path):
    lines = ['{"text": null}', '{"text": "It rained all day."}']
    (tmp_path / "crawl.jsonl").write_text("\n".join(lines))
    options = ["--percentile", "100", "--no-scores"]
    result = run("score", tmp_path / "crawl.jsonl", *options)
    assert (result.exit_code, result.stdout.splitlines()) == (0, lines[1:])
