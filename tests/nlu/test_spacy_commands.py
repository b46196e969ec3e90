"""spaCy's own commands on the NLU's config and pipeline."""

import pytest
import spacy
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.tokens import DocBin

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.nlu.task import TASK

pytestmark = pytest.mark.filterwarnings("ignore::spacy_nlpext.core.errors.NlpextWarning")


def test_debug_data_counts_the_examples(tmp_path, capsys):
    for name, count in (("train", 120), ("dev", 7)):
        rows = (f"{name} {'ab'[i % 2]} {i},{'ab'[i % 2]}" for i in range(count))
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,intent", *rows]))
    paths = {f"paths.{name}": tmp_path / f"{name}.csv" for name in ("train", "dev")}
    build_config(TASK, "en", "none", paths).to_disk(tmp_path / "config.cfg")
    debug_data(tmp_path / "config.cfg", silent=False)
    assert "120 training docs\n7 evaluation docs" in capsys.readouterr().out


def test_evaluate_shows_the_scores_of_intents_and_slots(demo, tmp_path):
    nlp = spacy.blank("en")
    right, wrong = nlp("weather in Bergen"), nlp("weather in Oslo")
    right.cats, wrong.cats = {"ask_weather": 1.0}, {"greet": 1.0}
    right.spans["slots"] = [right.char_span(11, 17, "city")]
    DocBin(docs=[right, wrong]).to_disk(tmp_path / "test.spacy")
    nlp.add_pipe("nlpext_nlu").engine = demo["en"]
    nlp.to_disk(tmp_path / "model")
    shown = evaluate(str(tmp_path / "model"), tmp_path / "test.spacy")
    assert [shown[key] for key in ("cats_score", "spans_sc_p", "spans_sc_r")] == [0.5, 0.5, 1]
    assert shown["cats_f_per_type"]["ask_weather"]["r"] == 1
