import json
import pickle
import random
import re

import pytest
import spacy
from spacy.cli.train import train
from typer.testing import CliRunner

from spacy_nlpext.cli.main import app
from spacy_nlpext.formats.conllu import read_documents
from spacy_nlpext.formats.files import read_text
from spacy_nlpext.tagger.scoring import METRICS
from spacy_nlpext.tagger.task import text_of
from tests.recipes import ASSETS

pytestmark = pytest.mark.slow

SAMPLE = ASSETS / "tagger/en.conllu"
SMALL = ["--width", 48, "--n-layers", 2, "--training.optimizer.learn_rate", 0.01]
BRIEF = [*SMALL, "--epochs", 2]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger") / "model"
    arguments = ["train", "tagger", SAMPLE, "--output", folder, *SMALL, "--epochs", 80]
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    return folder


def without(columns, path):
    rows = [line.split("\t") for line in SAMPLE.read_text().splitlines()]
    blanked = [["_" if i in columns else cell for i, cell in enumerate(row)] for row in rows]
    path.write_text("\n".join(map("\t".join, blanked)))
    return path


def test_raw_text_is_cut_tagged_lemmatized_and_parsed(trained):
    doc = spacy.load(trained)("She is computing the sums. The cats don't sleep.")
    assert [len(sentence) for sentence in doc.sents] == [6, 6]
    assert (doc[2].lemma_, doc[2].pos_, doc[2].tag_) == ("compute", "VERB", "VBG")
    assert (doc[9].text, doc[9].dep_, doc[9].head.text) == ("n't", "advmod", "sleep")


def test_the_pipeline_keeps_its_cuts_pickles_and_takes_any_text(trained):
    nlp = spacy.load(trained)
    texts = ["Her e-mail, too.", "", " \n", "a\0b 🦉"]
    results = [doc.to_json() for doc in nlp.pipe(texts)]
    assert len(results[0]["tokens"]) == 5
    assert pickle.loads(pickle.dumps(nlp))(texts[0]).to_json() == results[0]


@pytest.mark.parametrize("settings", [[], ["--set", "raw"]])
def test_evaluate_reports_las_beside_a_baseline(nlpext, trained, tmp_path, settings):
    nlpext("evaluate", trained, SAMPLE, "--output", "metrics.json", *settings)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["score"] == metrics["las"] > 0.8 > metrics["baseline_las"]
    assert metrics["upos"] > 0.95
    assert metrics["tags"]["PUNCT"] == {"gold": 21, "f1": 1.0}
    assert ("sentences" in metrics) == bool(settings)


@pytest.mark.parametrize(
    ("blank", "options", "pipes", "headline"),
    [
        ({2, 4}, [], ["morphologizer", "parser"], "las"),
        ({3, 5, 6, 7}, [], ["tagger", "trainable_lemmatizer", "nlpext_sentences"], "xpos"),
        (set(), ["--learn", "upos"], ["morphologizer", "nlpext_sentences"], "upos"),
    ],
)
def test_only_heads_with_data_are_trained(nlpext, tmp_path, blank, options, pipes, headline):
    data = without(blank, tmp_path / "part.conllu")
    nlpext("train", "tagger", data, "--dev", SAMPLE, "--output", "model", *BRIEF, *options)
    names = spacy.util.load_config("model/config.cfg")["nlp"]["pipeline"]
    assert [name for name in names if name != "nlpext_whitespace"] == ["tok2vec", *pipes]
    nlpext("evaluate", "model", SAMPLE, "--output", "metrics.json")
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["score"] == metrics[headline]


@pytest.mark.parametrize(
    ("blank", "options", "message"),
    [
        (range(2, 8), [], "no upos or xpos or lemmas or dependencies to learn"),
        ({2}, ["--learn", "upos,lemmas"], "no lemmas to learn"),
        ((), ["--learn", "entities"], "cannot learn 'entities'"),
    ],
)
def test_having_nothing_to_learn_is_an_error(nlpext, tmp_path, blank, options, message):
    data = without(blank, tmp_path / "part.conllu")
    assert message in nlpext("train", "tagger", data, "-o", "model", *options, status=1).output


def test_a_chinese_sample_is_learned_by_heart_on_the_segmenter(nlpext):
    data = ASSETS / "tagger/zh.conllu"
    options = ["--lang", "zh", "--learn", "upos", *SMALL, "--epochs", 30]
    nlpext("train", "tagger", data, "--output", "model", *options)
    assert [f"{token}/{token.pos_}" for token in spacy.load("model")("他喜欢下象棋。")] == [
        *("他/PRON", "喜欢/VERB", "下/VERB", "象棋/NOUN", "。/PUNCT")
    ]


def test_the_segmenter_takes_up_the_treebanks_words(nlpext, tmp_path):
    rows = [
        f"{i}\t{word}\t_\tX" for i, word in enumerate(["他", "喜", "欢", "New", "York", "。"], 1)
    ]
    (tmp_path / "zh.txt").write_text("\n".join([*rows, "", ""]) * 20, encoding="utf-8")
    nlpext("train", "tagger", "zh.txt", "--lang", "zh", "--output", "model", *BRIEF)
    assert [token.text for token in spacy.load("model")("他喜欢。")] == ["他", "喜", "欢", "。"]


def test_raw_scores_are_those_of_the_official_script(nlpext, trained, corpus, tmp_path):
    udeval = pytest.importorskip("udtools.udeval")
    text = read_text(corpus("ud_english_ewt/en_ewt-ud-dev.conllu.gz"))
    # Words inside a multiword token are matched by their forms there, and by their places here.
    blocks = [block for block in text.split("\n\n")[:300] if not re.search(r"\n\d+-\d+\t", block)]
    (tmp_path / "gold.conllu").write_text("\n\n".join([*blocks, ""]), encoding="utf-8")
    nlpext("evaluate", trained, "gold.conllu", "--output", "metrics.json", "--set", "raw")
    docs = spacy.load(trained).pipe(map(text_of, read_documents("gold.conllu")))
    written = "".join(as_conllu(sentence) for doc in docs for sentence in doc.sents)
    (tmp_path / "found.conllu").write_text(written, encoding="utf-8")
    kind = {"multiple_roots_okay": True}
    sides = (udeval.load_conllu_file(f"{side}.conllu", kind) for side in ("gold", "found"))
    official = {name.lower(): score.f1 for name, score in udeval.evaluate(*sides).items()}
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    for name in ("words", "sentences", *METRICS):
        assert metrics[name] == pytest.approx(official[name])


def as_conllu(sentence):
    numbers = {t: i for i, t in enumerate((t for t in sentence if not t.is_space), 1)}
    lines = []
    for t, number in numbers.items():
        head = next((numbers[above] for above in t.ancestors if above in numbers), 0)
        cells = [
            number,
            t.text,
            t.lemma_,
            t.pos_,
            t.tag_,
            str(t.morph) or "_",
            head,
            t.dep_.lower(),
        ]
        lines.append("\t".join(map(str, [*cells, "_", "_\n"])))
    return "".join([*lines, "\n"]) if lines else ""


def test_patchy_and_tangled_annotations_train(nlpext, tmp_path):
    rng = random.Random(0)
    lines = []
    for _ in range(150):
        forms = rng.choices(["a", "b-c", "can", "not", "New York", "_", "."], k=rng.randint(1, 7))
        order = rng.sample(range(1, len(forms) + 1), len(forms))
        heads = {word: rng.choice([0, *order[:i], *order[:i]]) for i, word in enumerate(order)}
        blank = rng.choice([0, 0, 0.3, 1])
        for number, form in enumerate(forms, 1):
            cells = [form, "NOUN", "NN", "A=B", heads[number], rng.choice(["obj", "nmod"])]
            cells = ["_" if rng.random() < blank else cell for cell in cells]
            misc = rng.choice(["_", "_", "SpaceAfter=No"])
            lines.append("\t".join(map(str, [number, form, *cells, "_", misc])))
        lines.append("")
    (tmp_path / "odd.conllu").write_text("\n".join(lines))
    nlpext("train", "tagger", "odd.conllu", "--dev", "odd.conllu", "-o", "model", *BRIEF)
    assert spacy.load("model")("a can")[0].tag_ == "NN"


def test_one_word_is_enough(nlpext, tmp_path):
    (tmp_path / "one.conllu").write_text("1\tWent\tgo\tVERB\tVBD\t_\t0\troot\t_\t_\n")
    nlpext("train", "tagger", "one.conllu", "--output", "model", *BRIEF)
    assert spacy.load("model")("Went")[0].lemma_ == "go"


def test_spacy_train_takes_the_config(nlpext):
    nlpext("init-config", "tagger", "--output", "config.cfg")
    settings = {"paths.train": str(SAMPLE), "vars.epochs": 2, "vars.width": 16}
    train("config.cfg", "out", overrides=settings)
    assert spacy.load("out/model-best")("Owls hunt.").has_annotation("DEP")
