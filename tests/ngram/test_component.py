import json
import math

import pytest
import spacy
from pytest import approx
from spacy.tokens import Doc
from spacy.training import Example
from typer.testing import CliRunner

from spacy_nlpext import NgramModel, SubwordModel
from spacy_nlpext.cli.main import app
from spacy_nlpext.ngram.component import read_examples
from tests.ngram.oracle import OWLS, scores_of

SENTENCES = ["Owls don't  hunt İzmir's mice.", "Cats cannot\nhunt é."]


def pipeline(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_ngram").engine = model
    return nlp


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


@pytest.fixture
def owls(tmp_path):
    NgramModel.train(OWLS, 2).to_arpa(tmp_path / "owls.arpa")
    (tmp_path / "owls.txt").write_text("\n".join(OWLS))
    return tmp_path / "owls.arpa"


@pytest.mark.parametrize(
    "name", ["whitespace", "words", "characters", "bpe", "char_bpe", "unigram"]
)
def test_each_sentence_is_scored_between_its_own_markers(name):
    is_subwords = name not in ("whitespace", "words", "characters")
    tokenizer = SubwordModel.train(OWLS * 2, 300, name, exact_size=False) if is_subwords else name
    model = NgramModel.train([*OWLS, SENTENCES[0]], tokenizer=tokenizer, lowercase=True)
    texts = ["\n " + "  ".join(SENTENCES) + " \n", "", SENTENCES[1]]
    doc, empty, last = pipeline(model).pipe(texts)
    assert [span._.log10_prob for span in doc.sents] == approx(model.score_many(SENTENCES))
    assert [span._.perplexity for span in doc.sents] == approx(
        model.perplexity_many(SENTENCES), 1e-5
    )
    assert doc._.log10_prob == approx(sum(model.score_many(SENTENCES)))
    assert doc._.perplexity == approx(model.evaluate(SENTENCES)["perplexity"])
    assert (empty._.log10_prob, last._.log10_prob) == tuple(model.score_many(texts[1:]))
    assert sum(token._.log10_prob for token in last) == approx(model.score(texts[2], eos=False))
    if name != "characters":
        assert not any(token._.log10_prob for token in doc if token.is_space)
    assert all(token._.surprisal > 0 for token in doc if token.text.lower() in ("hunt", "owls"))


def test_a_word_goes_to_the_token_in_which_it_starts():
    model = NgramModel.train(OWLS, 2)
    nlp = pipeline(model)
    owls, hunt, mice, end = scores_of(model, "owls hunt mice!")
    doc = nlp(Doc(nlp.vocab, ["owls hunt", "mice", "!"], [True, False, False]))
    assert [token._.log10_prob for token in doc] == approx([owls + hunt, mice, 0])
    assert doc[1]._.surprisal == approx(-math.log2(10**mice))
    assert doc[:1]._.perplexity == approx(10 ** -((owls + hunt) / 2))
    assert doc[1:]._.log10_prob == approx(mice + end)


def test_sentences_that_are_set_are_used():
    model = NgramModel.train(OWLS, 2)
    nlp = pipeline(model)
    words, starts = ["owls", "hunt", "\n", "mice"], [True, False, True, True]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=starts))
    assert doc._.log10_prob == approx(model.score("owls hunt") + model.score("mice"))


def test_initialize_fits_only_on_named_data(tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("nlpext_ngram")
    nlp.initialize(lambda: [Example(nlp.make_doc("x y z"), nlp.make_doc("x y z"))])
    assert "the" in pipe.engine
    (tmp_path / "a.txt").write_text("Owls hunt.")
    (tmp_path / "b.jsonl").write_text('{"text": "Cats\\nsleep"}\n')
    (tmp_path / "lexicon").write_text("Owls AW L Z\n\nsleep S L IY P\n")
    pipe.initialize(data=tmp_path)
    assert pipe.engine.to_bytes() == (
        NgramModel.train(["Owls hunt.", "Cats", "sleep"], tokenizer="words").to_bytes()
    )
    pipe.initialize(data=tmp_path, vocabulary=tmp_path / "lexicon")
    assert pipe.engine.vocab[3:] == ("Owls", "sleep")


def test_spacy_reports_perplexity():
    nlp = pipeline(NgramModel.train(OWLS, 2))
    scores = nlp.evaluate([Example(*(nlp.make_doc("owls hunt voles") for _ in range(2)))])
    assert scores["perplexity"] == approx(5.23626, abs=1e-5)
    assert 1 < scores["perplexity_without_unknown"] < scores["perplexity"]


@pytest.mark.slow
@pytest.mark.parametrize("data", ["owls.txt", "owls.arpa"])
def test_train_and_evaluate(owls, tmp_path, data):
    test, output, metrics = tmp_path / "test.txt", tmp_path / "out", tmp_path / "metrics.json"
    test.write_text("owls hunt voles\n\n")
    trained = run("train", "ngram", tmp_path / data, "--order", 2, "--dev", test, "-o", output)
    assert trained.exit_code == 0, trained.output
    assert run("evaluate", output, test, "--output", metrics).exit_code == 0
    assert json.loads(metrics.read_text())["score"] == approx(5.23626, abs=1e-5)
    assert run("score", test, "--model", output).stdout.startswith(
        "-2.8761\t5.24\towls hunt voles\n"
    )


def test_dev_text_that_spacy_would_refuse_is_scored(tmp_path):
    (tmp_path / "dev.jsonl").write_text('{"text": "owls hunt \\ud800"}')
    model = NgramModel.train(OWLS, 2)
    nlp = pipeline(model)
    nlp.max_length = 9
    examples = read_examples(nlp, path=tmp_path / "dev.jsonl", encoding="utf-8")
    log10 = model.score("owls hunt") + model.score("voles")
    assert nlp.evaluate(examples)["perplexity"] == approx(10 ** (-log10 / 5))
    assert nlp.max_length == 9


def test_training_on_nothing_names_the_file(tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    result = run("train", "ngram", tmp_path / "empty.txt", "--output", tmp_path / "out")
    assert result.exit_code == 1
    assert "empty.txt: there is no text" in result.stderr


def test_score_keeps_a_line_for_each_line_or_filters(owls):
    text = "owls hunt birds\r\n\nvoles\tvoles"
    assert run("score", "--model", owls, stdin=text).stdout.splitlines() == [
        "-1.4443\t2.30\towls hunt birds",
        "-1.0078\t10.18\t",
        "-3.3001\t12.59\tvoles\tvoles",
    ]
    limits = ["--min-perplexity", 11, "--max-perplexity", 13, "--no-scores"]
    assert run("score", "--model", owls, *limits, stdin=text).stdout == "voles\tvoles\n"


def test_score_adds_to_json_records(owls, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"id": 1.10, "text": "owls hunt birds\\n\\nowls hunt voles"} \n\n'
        '{"perplexity": 0, "text": "owls hunt voles"}\n'
    )
    assert run("score", tmp_path / "in.jsonl", "--model", owls).stdout.splitlines() == [
        '{"id": 1.10, "text": "owls hunt birds\\n\\nowls hunt voles", '
        '"log10_prob": -4.3204, "perplexity": 3.47}',
        "",
        '{"perplexity": 5.24, "text": "owls hunt voles", "log10_prob": -2.8761}',
    ]


def test_score_lists_words_as_valid_json(tmp_path):
    NgramModel.train(OWLS, 2, "mle").to_disk(tmp_path / "mle")
    record = json.loads(run("score", "--model", tmp_path / "mle", "--words", stdin='owls "').stdout)
    assert (record["text"], record["log10_prob"], record["perplexity"]) == ('owls "', None, None)
    assert [list(word.values()) for word in record["words"][:2]] == [
        ["owls", -0.301, 2, False],
        ['"', None, 1, True],
    ]


def test_score_splits_text_for_an_arpa_file(owls):
    options = ["--model", owls, "--tokenizer", "words", "--lowercase"]
    assert run("score", *options, stdin="Owls hunt!").stdout == "-2.8761\t5.24\tOwls hunt!\n"


@pytest.mark.parametrize(
    "options, stdin, cause",
    [
        (
            ["--jsonl"],
            '{"text": "a"}\n{"text": 1}',
            "standard input:2: each line must be an object",
        ),
        (["--field", "body"], '{"text": "a"}', 'a string "body"'),
        (["--jsonl"], "{", "not valid JSON"),
        ([], '{"text": "a"}', "looks like JSON Lines"),
        (["--min-perplexity", 9, "--max-perplexity", 1], "a", "must not be above"),
        (["--lowercase"], "a", "stores its own tokenizer"),
    ],
)
def test_score_names_what_is_wrong(options, stdin, cause):
    result = run("score", *options, stdin=stdin)
    assert result.exit_code == 1
    assert cause in result.stderr
