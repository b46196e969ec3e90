from typer.testing import CliRunner

from spacy_nlpext.cli.main import app


def test_the_examples_are_copied_and_nothing_is_replaced(tmp_path, root):
    assert CliRunner().invoke(app, ["examples", str(tmp_path)]).exit_code == 0
    for name in ("assets/science/en.csv", "configs/en.cfg"):
        assert (tmp_path / name).read_bytes() == (root / name).read_bytes()

    (tmp_path / "configs/en.cfg").write_text("mine")
    result = CliRunner().invoke(app, ["examples", str(tmp_path)])
    assert result.exit_code == 1
    assert "exists" in result.output
    assert (tmp_path / "configs/en.cfg").read_text() == "mine"
