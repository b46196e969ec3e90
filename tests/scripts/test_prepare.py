import json
import shlex
import subprocess

import pytest
from weasel.util import load_project_config

from scripts.prepare import converters, crosswoz, litbank, wikipedia
from scripts.prepare.__main__ import CORPORA, prepare
from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.files import read_jsonl, read_text


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def converted(convert, folder):
    return {name: content.decode() for name, content in convert(folder)}


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Make a local repository the source of the corpus ``e2e``."""
    folder = write(tmp_path / "hub/owner/data", {"a/dev.csv": "mr,ref\r\n", "other.txt": "no"})

    def git(*arguments):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
        return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)

    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message=data")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'hub').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    commit = git("rev-parse", "HEAD").strip()
    source = {"repository": "owner/data", "commit": commit, "paths": ["a/*.csv"]}
    monkeypatch.setitem(CORPORA, "e2e", {"about": "A test", "sources": [source]})
    return source


def test_a_corpus_is_only_its_own_files(source, tmp_path):
    prepare(tmp_path / "corpora", "e2e")
    (file,) = (tmp_path / "corpora").rglob("*.*")
    assert (file.name, read_text(file).strip()) == ("dev.csv.gz", "mr,ref")


def test_another_commit_is_refused_and_leaves_nothing(source, tmp_path):
    source["commit"] = "0123456789" * 4
    with pytest.raises(DataError, match="cannot download"):
        prepare(tmp_path / "corpora", "e2e")
    assert not list(tmp_path.glob("corpora/*"))


def test_a_prepared_corpus_is_left_alone(source, tmp_path):
    write(tmp_path, {"corpora/e2e/mine.txt": "mine"})
    prepare(tmp_path / "corpora", "e2e")
    assert [path.name for path in (tmp_path / "corpora/e2e").iterdir()] == ["mine.txt"]


def test_each_step_prepares_the_corpora_that_it_names(root):
    for step in load_project_config(root)["commands"]:
        lines = [shlex.split(line) for line in step["script"]]
        prepared = {name for line in lines if line[2] == "scripts.prepare" for name in line[4:]}
        named = {word.split("/")[1] for line in lines for word in line if word[:8] == "corpora/"}
        assert named <= prepared <= set(CORPORA), step["name"]


def test_eltec_keeps_the_paragraphs_of_the_body(tmp_path):
    novel = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><front><p>Title</p></front><body>
        <div><head>One</head><p>It was <hi>very</hi>
        dark<note><p>Aside</p></note>.</p><p/><l>Verse</l><quote><p>{}</p></quote></div>
        </body></text></TEI>"""
    names = ["ENG18860_Hardy", "ENG18460_Reynolds", "ENG18400_Trollope"]
    write(tmp_path, {f"level1/{name}.xml": novel.format(name) for name in names})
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
    write(tmp_path, {"splits.md": listing} | content)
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
    write(tmp_path, {f"data/snips/{s}/{n}": text for s in splits for n, text in parts.items()})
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
    write(tmp_path, files | {f"{release}/worldtree_corpus_sentences_extended.json": "{}"})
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
    write(tmp_path, {f"data/CoarseWSD-20/{w}/{p}.txt": p for w in ("bank", "java") for p in parts})
    assert converted(converters.coarsewsd20, tmp_path) == {f"bank/{p}.txt.gz": p for p in parts}


def test_massive_finds_slots_whatever_the_markups_spacing(tmp_path):
    row = {"id": "7", "partition": "dev", "scenario": "alarm", "intent": "alarm_set"}
    row |= {"utt": "明天七点叫我", "annot_utt": "[date : 明天] [time : 七点] 叫我"}
    write(tmp_path, {"data/zh-CN.jsonl": json.dumps(row)})
    assert json.loads(converted(converters.massive, tmp_path)["zh-CN.dev.jsonl.gz"])[
        "entities"
    ] == [
        {"start": 0, "end": 2, "entity": "date"},
        {"start": 2, "end": 4, "entity": "time"},
    ]


def test_litbank_reads_nested_mentions(tmp_path):
    rows = [("Her", "(4|(9)"), ("aunt", "4)"), ("left", "_"), None, ("She", "(4)")]
    conll = "\n".join(f"doc\t0\t0\t{row[0]}\t{row[1]}" if row else "" for row in rows)
    mentions = ["0\t0\t0\t1\tx\tPER\tNOM", "0\t0\t0\t0\tx\tPER\tPRON", "1\t0\t1\t0\tx\tPER\tPRON"]
    standoff = "".join(f"MENTION\tT\t{mention}\n" for mention in mentions)
    write(tmp_path, {"coref/conll/1_a_brat.conll": conll, "coref/tsv/1_a_brat.ann": standoff})
    spans = json.loads(converted(litbank.convert, tmp_path)["train.jsonl.gz"])["spans"]
    assert [(s["start"], s["end"], s["cluster"], s["form"]) for s in spans] == [
        (0, 2, 0, "NOM"),
        (0, 1, 1, "PRON"),
        (3, 4, 0, "PRON"),
    ]


def test_wikipedia_keeps_the_prose_of_articles(tmp_path):
    prose = "The otter is an animal that lives in rivers. " * 6
    page = '<doc id="1" url="u" title="{0}">\n{0}\n\n{1}\n{{{{Infobox}}}}\n</doc>\n'
    pages = page.format("Otter", prose) + page.format("Category:Otters", prose * 2)
    write(tmp_path, {"AA/wiki_00": pages})
    found = converted(wikipedia.simple_english, tmp_path)["articles.jsonl.xz"]
    assert json.loads(found) == {"title": "Otter", "url": "u", "text": prose.strip()}
