import json

import pytest
import spacy
from spacy.scorer import get_ner_prf
from typer.testing import CliRunner

from spacy_nlpext.cli.main import app
from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.ner.corpus import EntityCorpus
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.ner.scoring import score_entities
from tests.layers.tok2vec.training import trained
from tests.recipes import ASSETS

DATA = ASSETS / "ner/history.conll"


def nlpext(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_the_commands_learn_a_small_file_without_a_dev_set(tmp_path):
    nlpext("train", "ner", DATA, "-o", tmp_path / "ner", "--epochs", 50, "--n-layers", 1)
    nlpext("evaluate", tmp_path / "ner", DATA, "-o", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["score"] > 0.9 > scores["baseline_f1"]
    doc = spacy.load(tmp_path / "ner")("Marie Curie left Warsaw.")
    assert [(span.text, span.label_) for span in doc.ents] == [
        ("Marie Curie", "PER"),
        ("Warsaw", "LOC"),
    ]


def test_chinese_characters_train_on_the_segmenter_s_words(tmp_path):
    rows = "我 O|住 O|在 O|北 B-LOC|京 I-LOC||上 B-LOC|海 I-LOC|很 O|大 O"
    (tmp_path / "a.bio").write_text(rows.replace("|", "\n"), "utf-8")
    nlp = trained("ner", tmp_path / "a.bio", "zh", epochs=30, n_layers=1)
    assert [(span.text, len(span)) for span in nlp("我住在北京").ents] == [("北京", 1)]


def test_scores_equal_spacy_s():
    passages, examples = (
        read_passages(DATA),
        list(EntityCorpus(DATA, "utf-8", False)(spacy.blank("en"))),
    )
    predictions = []
    for number, example in enumerate(examples):
        doc = example.predicted
        doc.ents = [spacy.tokens.Span(doc, 0, 1 + number % 2, "PER")]
        predictions.append([(s.start_char, s.end_char, s.label_) for s in doc.ents])
    ours, theirs = score_entities(passages, predictions).metrics, get_ner_prf(examples)
    assert 0 < ours["f1"] < 1
    found = [ours["precision"], ours["recall"], ours["f1"], ours["labels"]["PER"]["f1"]]
    expected = [*(theirs[f"ents_{key}"] for key in "prf"), theirs["ents_per_type"]["PER"]["f"]]
    assert found == pytest.approx(expected)


def test_entities_that_cannot_be_learned_are_reported_and_not_taught_as_none(tmp_path):
    record = {
        "text": "Bank of Oslo in Osloby",
        "entities": [[0, 12, "ORG"], [8, 12, "LOC"], [16, 20, "LOC"]],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    with pytest.warns(NlpextWarning, match=r"(?s)\(2\).*a.jsonl:1: 'Oslo' starts.*overlaps"):
        [example] = EntityCorpus(tmp_path / "a.jsonl", "utf-8", True)(spacy.blank("en"))
    assert [token.ent_iob_ for token in example.reference] == ["B", "I", "I", "O", ""]


def test_joined_and_cut_texts_keep_their_entities(tmp_path):
    (tmp_path / "a.conll").write_text(
        DATA.read_text().replace("\n\n", "\n") * 5 + "\n" + DATA.read_text()
    )
    examples = list(EntityCorpus(tmp_path / "a.conll", "utf-8", True)(spacy.blank("en")))
    expected = [p.text[start:end] for p in read_passages(DATA) for start, end, _ in p.entities]
    assert [span.text for example in examples for span in example.reference.ents] == expected * 6
    assert max(len(example.text) for example in examples) < 1010


def test_a_file_with_no_entity_is_refused(tmp_path):
    (tmp_path / "a.conll").write_text("a\tO\n")
    with pytest.raises(DataError, match="no entity"):
        trained("ner", tmp_path / "a.conll")


def test_rejected_texts_are_left_out_with_one_warning(tmp_path):
    record = {"text": "Oslo", "spans": [{"start": 0, "end": 4, "label": "LOC"}]}
    lines = [json.dumps({**record, "answer": answer}) for answer in ("accept", "reject")]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    nlp = spacy.blank("en")
    with pytest.warns(NlpextWarning, match="a.jsonl:2: reject") as caught:
        for _ in range(2):
            [example] = EntityCorpus(tmp_path / "a.jsonl", "utf-8", True)(nlp)
    assert (len(caught), example.text) == (1, "Oslo")
