import json
import zipfile

import pytest
import srsly

from scripts.prepare import converters, crosswoz
from scripts.prepare.__main__ import ALL, prepare
from spacy_nlpext.formats.files import read_jsonl, read_text


def archive(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "repository.zip", "w") as file:
        for name, content in files.items():
            file.writestr(f"repo-0123/{name}", content)
    return folder


def converted(convert, folder):
    return {name: content.decode() for name, content in convert(folder)}


def test_every_corpus_has_a_download(root):
    assets = srsly.read_yaml(root / "project.yml")["assets"]
    assert {asset["dest"].split("/")[2] for asset in assets} == set(ALL)


def test_only_absent_corpora_are_prepared(tmp_path):
    names = ["trainset.csv", "devset.csv", "testset_w_refs.csv"]
    archive(tmp_path / "downloads/e2e", dict.fromkeys(names, "mr,ref\n"))
    (tmp_path / "corpora/gum").mkdir(parents=True)
    missing = prepare(tmp_path / "downloads", tmp_path / "corpora")
    assert set(missing) == set(ALL) - {"e2e", "gum"}
    assert sorted(path.name for path in (tmp_path / "corpora").iterdir()) == ["e2e", "gum"]
    assert read_text(tmp_path / "corpora/e2e/devset.csv.gz") == "mr,ref\n"


def test_eltec_keeps_the_paragraphs_of_the_body(tmp_path):
    novel = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><front><p>Title</p></front><body>
        <div><head>One</head><p>It was <hi>very</hi>
        dark<note><p>Aside</p></note>.</p><p/><l>Verse</l><quote><p>{}</p></quote></div>
        </body></text></TEI>"""
    names = ["ENG18860_Hardy", "ENG18460_Reynolds", "ENG18400_Trollope"]
    archive(tmp_path, {f"level1/{name}.xml": novel.format(name) for name in names})
    assert converted(converters.eltec, tmp_path) == {
        "train.txt.xz": "It was very dark.\nENG18400_Trollope\n",
        "test.txt.xz": "It was very dark.\nENG18860_Hardy\n",
    }


def test_gum_follows_the_official_splits(tmp_path):
    listing = (
        "# Splits\n\n## dev\n\n  * GUM_bio_a\n  * GUM_reddit_x\n\n## test\n\n  * GUM_news_b\n\n"
        "## test2\n\n  * GENTLE_poetry_c\n\n## train\n\n  * GUM_news_ie9\n"
    )
    trees = "(ROOT\n  (NP (NN One)))\n\n(ROOT\n  (NP\n    (NN Two)))\n"
    names = ["GUM_bio_a", "GUM_news_b", "GUM_news_ie9"]
    layers = {"const/{}.ptb": trees, "dep/{}.conllu": "1\tOne\n"}
    content = {path.format(name): text for path, text in layers.items() for name in names}
    archive(tmp_path, {"splits.md": listing} | content)
    files = converted(converters.gum, tmp_path)
    assert files["dev.ptb.gz"] == "(ROOT (NP (NN One)))\n(ROOT (NP (NN Two)))\n"
    assert files["dev.conllu.xz"] == "1\tOne\n\n"
    assert files["docs.tsv"].splitlines()[1:] == [
        "GUM_news_ie9\tnews\ttrain\t2",
        "GUM_bio_a\tbio\tdev\t2",
        "GUM_news_b\tnews\ttest\t2",
    ]


def test_snips_joins_its_three_files(tmp_path):
    parts = {"label": "Play\n", "seq.in": "play  jazz \n", "seq.out": "O B-genre \n"}
    splits = ("train", "dev", "test")
    archive(tmp_path, {f"data/snips/{s}/{n}": text for s in splits for n, text in parts.items()})
    assert converted(converters.snips, tmp_path)["dev.tsv.gz"] == "Play\tplay jazz\tO B-genre\n"


def test_entailment_bank_unpacks_its_fields(tmp_path):
    row = {
        "id": "q1",
        "input": "$proof$ ; $question$ = Why ; how? ; $answer$ = Heat",
        "output": "$proof$ = sent1 -> hypothesis; ",
    }
    files = {
        f"data/processed_data/angles/task_1/{split}.jsonl": json.dumps(row)
        for split in ("train", "dev", "test")
    }
    release = "data/public_dataset/entailment_trees_emnlp2021_data_v2/supporting_data"
    archive(tmp_path, files | {f"{release}/worldtree_corpus_sentences_extended.json": "{}"})
    assert json.loads(converted(converters.entailment_bank, tmp_path)["dev.jsonl.gz"]) == {
        "id": "q1",
        "question": "Why ; how?",
        "answer": "Heat",
        "proof": "sent1 -> hypothesis; ",
    }


@pytest.mark.parametrize("split", ["train", "test"])
def test_crosswoz_labels_equal_the_prepared_ones(corpus, split):
    for _, row in read_jsonl(corpus(f"crosswoz/{split}.jsonl.gz")):
        expected = {key: row[key] for key in ("text", "domain", "intent", "entities")}
        assert crosswoz.label(row["text"], row["acts"]) == expected


def test_coarsewsd_keeps_a_folder_for_each_small_word(tmp_path):
    parts = ["classes_map", "train.data", "train.gold", "test.data", "test.gold"]
    files = {f"data/CoarseWSD-20/{w}/{p}.txt": f"{p}\n" for w in ("bank", "java") for p in parts}
    archive(tmp_path / "downloads/coarsewsd20", files)
    prepare(tmp_path / "downloads", tmp_path / "corpora")
    (word,) = (tmp_path / "corpora/coarsewsd20").iterdir()
    assert (word.name, read_text(word / "test.gold.txt.gz")) == ("bank", "test.gold\n")
