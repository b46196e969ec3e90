import itertools
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
from spacy.cli.train import train

from spacy_nlpext.cli import console
from spacy_nlpext.cli.configs import _choose_encoder, build_config
from spacy_nlpext.cli.evaluate import _choose_part
from spacy_nlpext.cli.tasks import TASKS, load_task
from spacy_nlpext.core.progress import track, tracking

pytestmark = pytest.mark.slow

LINES = "owls hunt mice\ncats hunt birds\n"


@pytest.fixture
def corpus_file(nlpext):
    path = Path("my $text ${x} 文本.txt")
    path.write_text(LINES)
    return path


def error_of(result):
    notices = re.compile(r"Compiling|[\w -]+: [\d/]+(,| in) ")
    (line,) = [line for line in result.stderr.splitlines() if not notices.match(line)]
    assert line.startswith("error: ")
    assert result.stdout == ""
    return line


def test_train_then_evaluate(nlpext, corpus_file):
    result = nlpext("train", "ngram", corpus_file, "--dev", corpus_file, "--order=2", "-o", "lm")
    assert result.stdout == ""
    assert "perplexity" in result.stderr
    # KenLM's value for this model.
    assert spacy.load("lm")("owls hunt birds")._.log10_prob == pytest.approx(-1.444266, abs=1e-5)
    Path("test.txt").write_text("owls hunt voles\n")
    assert "5.236" in nlpext("evaluate", "lm", "test.txt", "--output", "scores.json").stdout
    assert json.loads(Path("scores.json").read_text())["score"] == pytest.approx(5.23626, rel=1e-5)
    again = nlpext("evaluate", "lm", "test.txt", "--output", "scores.json", status=1)
    assert "--overwrite" in error_of(again)


def test_only_a_pipeline_is_replaced_and_only_when_told(nlpext, corpus_file):
    nlpext("train", "ngram", corpus_file, "-o", "lm")
    assert "--overwrite" in error_of(nlpext("train", "ngram", corpus_file, "-o", "lm", status=1))
    nlpext("train", "ngram", corpus_file, "--order", 1, "-o", "lm", "--overwrite")
    assert spacy.load("lm").get_pipe("nlpext_ngram").engine.order == 1
    here = nlpext("train", "ngram", corpus_file, "-o", ".", "--overwrite", status=1)
    assert "not a pipeline" in error_of(here)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--order", 0], "order"),
        (["--order", "high"], "order"),
        (["--oder", 2], "no option --oder"),
        (["--trainig.seed", 2], "no section [trainig]"),
        (["--lang", "english"], "no language 'english'"),
        (["--encoder", "bert"], "does not use a pretrained encoder"),
        (["--dev", "gone.txt"], "gone.txt: no such file"),
        (["--encoding", "utf-9"], "unknown encoding"),
        (["more.txt"], "unexpected argument"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(nlpext, corpus_file, arguments, cause):
    assert cause in error_of(
        nlpext("train", "ngram", corpus_file, "-o", "lm", *arguments, status=1)
    )
    assert list(Path().iterdir()) == [corpus_file]


def test_chinese_data_needs_its_language(nlpext, root):
    data = root / "tests/chinese/sentences.txt"
    assert "--lang zh" in error_of(nlpext("train", "ngram", data, "-o", "lm", status=1))
    nlpext("train", "ngram", data, "-o", "lm", "--lang", "zh")
    assert [token.text for token in spacy.load("lm")("研究生命")] == ["研究", "生命"]


@pytest.mark.parametrize("task", TASKS)
def test_every_task_writes_a_whole_config(nlpext, task):
    config = spacy.util.load_config_from_str(nlpext("init-config", task).stdout)
    assert config["paths"]["train"] is None
    assert spacy.util.load_model_from_config(config).lang == ("zh" if task == "segmenter" else "en")


def test_a_written_config_trains_with_spacy(nlpext, corpus_file):
    Path("text.txt").write_text(LINES)
    nlpext("init-config", "ngram", "--order", 2, "--output", "lm.cfg")
    train("lm.cfg", "lm", overrides={"paths.train": "text.txt"})
    doc = spacy.load("lm/model-best")("owls hunt birds")
    assert doc._.log10_prob == pytest.approx(-1.444266, abs=1e-5)


def test_evaluate_asks_which_component(nlpext, corpus_file):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_subwords", "pieces")
    nlp.add_pipe("nlpext_ngram", "lm")
    nlp.to_disk("both")
    assert "one of pieces, lm" in error_of(nlpext("evaluate", "both", corpus_file, status=1))
    assert "perplexity" in nlpext("evaluate", "both", corpus_file, "--component", "lm").stdout
    assert "neither" in error_of(nlpext("evaluate", "gone", corpus_file, status=1))


def test_evaluate_refuses_an_option_that_it_would_ignore(nlpext, corpus_file):
    nlpext("train", "ngram", corpus_file, "-o", "lm")
    for option, value in [("--folds", 5), ("--target", corpus_file)]:
        assert option in error_of(nlpext("evaluate", "lm", corpus_file, option, value, status=1))


def test_an_infinite_perplexity_is_still_json(nlpext, corpus_file):
    nlpext("train", "ngram", corpus_file, "--smoothing", "mle", "-o", "lm")
    Path("test.txt").write_text("hunt hunt owls\n")
    nlpext("evaluate", "lm", "test.txt", "-o", "scores.json")
    assert json.loads(Path("scores.json").read_text())["score"] is None


@pytest.mark.parametrize(
    ("factories", "asked", "task"),
    [
        (["tagger", "parser"], None, "tagger"),
        (["tagger", "parser", "ner", "nlpext_ngram"], None, "ngram"),
        (["tagger", "parser", "ner", "nlpext_ngram"], "ner", "ner"),
        (["ner", "entity_linker"], None, "linker"),
    ],
)
def test_evaluate_scores_what_the_pipeline_is_for(factories, asked, task):
    nlp = spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory)
    assert _choose_part(nlp, asked).task == task


def test_another_encoder_or_language_drops_the_shipped_encoders_depth():
    def chosen(lang, encoder):
        variables = build_config(load_task("roles"), lang, encoder, {})["vars"]
        return variables["encoder"], variables["n_layers"]

    assert chosen("en", None) == ("FacebookAI/roberta-base", 6)
    assert chosen("en", "bilstm") == ("bilstm", None)
    assert "multilingual" in chosen("zh", None)[0]


@pytest.mark.parametrize(
    ("shipped", "asked", "chosen"),
    [
        ("auto", None, "auto"),
        ("auto", "auto", "auto"),
        ("auto", "none", None),
        ("auto", "bert", "bert"),
        (None, "none", None),
        ("cnn", "auto", "cnn"),
        ("bert", "none", "cnn"),
    ],
)
def test_the_encoder_may_be_auto_or_none(shipped, asked, chosen):
    variables = {"encoder": shipped}
    _choose_encoder(variables, asked, "de")
    assert variables == {"encoder": chosen}


def test_a_pipeline_that_would_not_load_is_not_saved(nlpext, corpus_file, monkeypatch):
    nlpext("train", "ngram", corpus_file, "--order", 2, "-o", "lm")
    with monkeypatch.context() as patch:
        patch.setattr("spacy_nlpext.NgramModel.to_disk", lambda self, path: None)
        result = nlpext("train", "ngram", corpus_file, "-o", "lm", "--overwrite", status=1)
    assert "would not load" in error_of(result)
    assert spacy.load("lm").get_pipe("nlpext_ngram").engine.order == 2


@pytest.mark.parametrize("command", [["train", "ngram", "-o", "lm"], ["annotate", "blank:en"]])
def test_a_gpu_needs_its_extra(nlpext, corpus_file, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert "'gpu' extra" in error_of(nlpext(*command, corpus_file, "--gpu-id", 0, status=1))


@pytest.mark.filterwarnings("always")
def test_a_files_warning_is_shown_once(nlpext):
    rows = [f"where is my {team} for order {n};{team}" for n in range(8) for team in ("fee", "box")]
    Path("tickets.csv").write_text("\n".join(["Tickets;", "Customer message;Team", *rows]))
    result = nlpext("train", "textcat", "tickets.csv", "-o", "model")
    assert result.stderr.count("taken as a title") == 1


def test_a_log_shows_steps_and_the_time_left(monkeypatch, capsys):
    clock = itertools.count(0, 10)
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with tracking(console._track_in_log):
        assert list(track(range(4), "Training")) == [0, 1, 2, 3]
    assert capsys.readouterr().err.splitlines() == [
        "Training: 1/4, 0:00:30 left",
        "Training: 2/4, 0:00:20 left",
        "Training: 4/4 in 0:00:40",
    ]
