import json

import pytest
import spacy
import typer
from typer.testing import CliRunner

from spacy_nlpext import Grammar, NlpextError
from spacy_nlpext.cli import evaluate, parse, train
from spacy_nlpext.core.errors import NlpextWarning
from tests.pcfg.toy import RULES, SENTENCE, TREE, toy_trees


def run(module, *arguments, text=None):
    app = typer.Typer()
    extra = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(context_settings=extra)(module.command)
    result = CliRunner().invoke(app, list(map(str, arguments)), text, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_output_lines_match_input_lines():
    lines = run(parse, text="Go. It doesn't matter.\n\nStop!\n").splitlines()
    assert [line.count("(ROOT") for line in lines] == [2, 0, 1]
    assert "(VBZ does) (RB n't)" in lines[0]


def test_drawing():
    assert run(parse, "--draw", text="Go.").split("\n")[:2] == [
        "ROOT ─ S ┬ VP ─ VB Go",
        "         └ . .",
    ]


@pytest.mark.slow
def test_a_written_grammar(tmp_path):
    rules = tmp_path / "toy.pcfg"
    rules.write_text(RULES)
    run(train, "pcfg", rules, "--output", tmp_path / "out")
    for model in (rules, tmp_path / "out"):
        output = run(parse, "--model", model, "--tokenized", text="hunts .\nthe the\n")
        assert output == "(S (VP (Verb hunts)) (Stop .))\n(())\n"


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--method", "parent"], ["--rounds", "1", "--epochs", "4"]])
def test_train_and_evaluate(tmp_path, options):
    data, output, metrics = tmp_path / "toy.ptb", tmp_path / "out", tmp_path / "metrics.json"
    data.write_text("\n".join(toy_trees(60)))
    run(train, "pcfg", data, "--dev", data, "--output", output, *options)
    assert f"(ROOT {spacy.load(output)(' '.join(SENTENCE))[:]._.parse_string})" == TREE
    assert "By label" in run(evaluate, output, data, "--output", metrics)
    assert json.loads(metrics.read_text())["score"] > 0.95


@pytest.mark.parametrize("text", ["\n我喜欢看电影。", "Я люблю кино."])
def test_text_in_another_script_is_refused(text):
    with pytest.raises(NlpextError, match="--lang"):
        run(parse, text=text)


def test_lang_chooses_a_bundled_grammar():
    assert run(parse, "--lang", "en", text="Zoë read 红楼梦 twice.").startswith("(ROOT (S")
    with pytest.raises(NlpextError, match="is for 'en' or 'zh', not 'de'"):
        run(parse, "--lang", "de", text="Eulen jagen.")


def test_the_bundled_grammar_warns_of_another_script_after_saving_too():
    grammar = Grammar.from_bytes(Grammar.default().to_bytes())
    with pytest.warns(NlpextWarning, match="another script"):
        grammar.parse(["我", "喜欢", "电影"])


def test_match_gives_a_line_for_each_match(tmp_path):
    text, trees = tmp_path / "text.txt", tmp_path / "trees.ptb"
    text.write_text("Go.\nStop. The yeast is in the dough.\n")
    options = "--match", "PP < NP=object ?< ADVP=how"
    found = "\t(PP (IN in) (NP (DT the) (NN dough)))\tobject=the dough\thow=\n"
    assert run(parse, text, *options) == f"{text}:2{found}"
    trees.write_text(run(parse, text))
    assert run(parse, trees, "--trees", *options) == f"{trees}:2{found}"
    assert "PP ┬ IN in" in run(parse, "--trees", "--draw", *options, text=trees.read_text())
