import json

import pytest
from typer.testing import CliRunner

from spacy_nlpext import SubwordModel
from spacy_nlpext.cli.main import app
from tests.subwords.samples import CORPUS

TEXT = "Owls  hunt\tmice 🦉\n\n<s> 研究\n"


def run(*arguments, text=TEXT):
    return CliRunner().invoke(app, [*map(str, arguments)], input=text)


@pytest.mark.parametrize("form", [[], ["--ids"], ["--json"]])
def test_encode_and_decode_line_for_line(form):
    encoded = run("encode", *form).stdout
    assert encoded.count("\n") == 3
    assert run("encode", "--decode", *form, text=encoded).stdout == TEXT


def test_pieces_that_hold_whitespace_come_back(tmp_path):
    SubwordModel.train([TEXT] * 2, 400, "unigram", exact_size=False).to_disk(tmp_path)
    encoded = run("encode", "--model", tmp_path).stdout
    assert "<U+0009>" in encoded
    assert run("encode", "--model", tmp_path, "--decode", text=encoded).stdout == TEXT


def test_counts():
    counts = [len(ids) for ids in SubwordModel.default().encode_many(TEXT.splitlines())]
    assert run("encode", "--count").stdout.split() == [str(n) for n in counts]
    assert run("encode", "--total", "--add-special").stdout == f"{sum(counts) + 6}\n"


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["--decode", "--ids"], "5\n5 x\n", "standard input:2: expected whole numbers"),
        (["--decode", "--ids"], "99999\n", "standard input:1: ids run from 0"),
        (["--decode"], "no-such-piece\n", "is not a piece"),
        (["--ids", "--count"], "", "choose one"),
        (["--model", "missing.json"], "", "missing.json: cannot read"),
    ],
)
def test_errors_are_one_line(arguments, text, message):
    result = run("encode", *arguments, text=text)
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.slow
def test_train_evaluate_and_export(tmp_path):
    data, trained, exported = tmp_path / "a.jsonl", tmp_path / "out", tmp_path / "tokenizer.json"
    data.write_text("\n".join(json.dumps({"text": text}) for text in CORPUS))
    options = ["--vocab-size", 250, "--algorithm", "wordpiece", "--normalize", "nfkc,lowercase"]
    assert (
        run("train", "subwords", data, "--dev", data, "--output", trained, *options).exit_code == 0
    )
    expected = SubwordModel.train(CORPUS, 250, "wordpiece", normalize=["nfkc", "lowercase"])
    assert SubwordModel.from_file(trained).to_bytes() == expected.to_bytes()

    run("encode", "--model", trained, "--export", exported)
    assert run("train", "subwords", exported, "--output", tmp_path / "loaded").exit_code == 0
    run("evaluate", tmp_path / "loaded", data, "--output", tmp_path / "metrics.json")
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["pieces"] == sum(map(len, expected.encode_many(CORPUS)))
    assert metrics["score"] == pytest.approx(min(1, metrics["words"] / metrics["pieces"]))


def test_json_lines_are_counted_by_their_text(tmp_path):
    line = json.dumps({"id": 7, "url": "https://example.org/a", "text": "Hello world", "t": "a"})
    (tmp_path / "a.jsonl").write_text(f"{line}\n\n{line}\n")
    n, n_raw = (len(SubwordModel.default().encode(text)) for text in ("Hello world", line))
    assert run("encode", tmp_path / "a.jsonl", "--total").stdout == f"{2 * n}\n"
    assert run("encode", "--total", text=line).stdout == f"{n}\n"
    assert run("encode", "--total", "--field", "t", text=line).stdout == "1\n"
    assert run("encode", "--total", "--text", text=line).stdout == f"{n_raw}\n"
    assert "standard input:2: each line" in run("encode", text=f"{line}\n{{}}").stderr


@pytest.mark.slow
def test_train_extends_a_vocabulary(trained, tmp_path):
    base, data, texts = tmp_path / "base.nlpext", tmp_path / "a.txt", ["pembrolizumab"] * 3
    trained["bpe"].to_disk(base)
    data.write_text("\n".join(texts))
    command = ["train", "subwords", data, "--extend", base, "--output", tmp_path / "out"]
    assert "does not go with extend" in run(*command, "--vocab-size", 500).stderr
    assert run(*command, "--new-pieces", 5).exit_code == 0
    assert SubwordModel.from_file(tmp_path / "out").vocab == trained["bpe"].extend(texts, 5).vocab
