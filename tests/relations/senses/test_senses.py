import gzip
import json

import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.relations.senses.readers import read_senses
from spacy_nlpext.relations.senses.task import TASK, sense_scores
from tests.coref.recipe import trained
from tests.recipes import ASSETS
from tests.relations.senses.recipe import toy

pytest.importorskip("torch")

FILES = {
    "classes_map.txt": '{"0": "bird", "1": "machine"}',
    "train.data.txt": "1\ta crane flew\n0\tcrane and crane\n",
    "train.gold.txt": "0\n1",
    "test.data.txt": "0\tcrane\n",
    "test.gold.txt": "1\n",
}


def word_folder(root, **changes):
    (root / "crane").mkdir()
    for name, text in (FILES | changes).items():
        (root / "crane" / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    return root / "crane"


def rows(samples):
    return [(s.text, *s.spans[0], s.links[0].label) for s in samples]


def test_a_corpus_a_word_and_a_file_read_alike(tmp_path):
    folder = word_folder(tmp_path)
    for path in (tmp_path, folder, folder / "train.data.txt.gz"):
        assert rows(read_senses(path)) == [
            ("a crane flew", 2, 7, "crane", "bird"),
            ("crane and crane", 0, 5, "crane", "machine"),
        ]
    assert rows(read_senses(tmp_path, split="test")) == [("crane", 0, 5, "crane", "machine")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train.gold.txt", "0\n", "1 senses for the 2 rows"),
        ("train.gold.txt", "0\n7\n", "gold.txt.gz:2: the sense '7'"),
        ("train.data.txt", "0\ta\n3\ta crane\n", "data.txt.gz:2: expected the word's index"),
        ("classes_map.txt", "[]", "expected a JSON object"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, name, text, message):
    with pytest.raises(DataError, match=message):
        list(read_senses(word_folder(tmp_path, **{name: text})))


def test_json_lines(tmp_path):
    file, span = tmp_path / "a.jsonl", {"start": 0, "end": 5}
    records = [
        {"spans": [span | {"sense": "bird"}]},
        {"spans": [span | {"label": "bird"}]},
        {"spans": [span], "relations": [{"head": 0, "label": "bird"}]},
        {"spans": [span]},
    ]
    lines = [json.dumps({"text": "Crane"} | record) for record in records]
    file.write_text("\n".join(lines[:3]))
    assert rows(read_senses(file)) == [("Crane", 0, 5, "crane", "bird")] * 3
    file.write_text("\n".join(lines))
    with pytest.raises(DataError, match=r"a\.jsonl:4: span 0 has no"):
        list(read_senses(file))


def test_scores_agree_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    gold, found = list("aaabbc"), list("abdbba")
    f1 = metrics.f1_score(gold, found, labels=list("abc"), average="macro")
    assert sense_scores(gold, found) == pytest.approx((metrics.accuracy_score(gold, found), f1))


def test_known_words_get_one_of_their_own_senses():
    doc = toy()("We sat on the bank of the river. Nothing here. CRANES lifted the steel beams.")
    assert [(s.text, s.label_) for s in doc._.senses] == [("bank", "shore"), ("CRANES", "machine")]
    assert (doc[4]._.sense, doc[3]._.sense) == ("shore", None)
    assert toy()("A bank waded through the marsh.")[1]._.sense in ("shore", "institution")
    shown = toy().get_pipe("nlpext_senses").to_json(doc)
    assert shown["senses"][0] == {"start": 14, "end": 18, "text": "bank", "sense": "shore"}


def test_given_words_are_the_only_ones():
    doc = toy().make_doc("A crane waded to the bank.")
    doc.spans["senses"] = [doc[1:2], doc[2:3]]
    assert [span.text for span in toy()(doc)._.senses] == ["crane"]


def test_evaluation_stands_beside_the_most_frequent_sense():
    nlp = toy()
    report = TASK.evaluate(Evaluation(nlp, nlp.pipeline[0][1], ASSETS / "senses/words.jsonl"))
    assert (report.score, report.metrics["baseline_accuracy"]) == (1, 0.5)
    assert report.metrics["words"]["bank"]["examples"] == 12


def test_coarsewsd(corpus):
    samples = list(read_senses(corpus("coarsewsd20"), split="test"))
    assert (len(samples), len({sample.links[0].label for sample in samples})) == (4057, 46)


def test_a_plural_shares_the_senses_of_its_word(tmp_path):
    plural = '{"text": "Banks lend.", "spans": [{"start": 0, "end": 5, "label": "institution"}]}'
    (tmp_path / "a.jsonl").write_text((ASSETS / "senses/words.jsonl").read_text() + plural)
    pipe = trained("senses", tmp_path / "a.jsonl", 2).get_pipe("nlpext_senses")
    assert sorted(pipe.cfg["commonest"]) == ["bank", "crane"]
