import json

import pytest
import spacy
from spacy.tokens import Span, Token
from spacy.training import Example
from spacy.util import get_words_and_spaces
from typer.testing import CliRunner

from spacy_nlpext import NlpextError, use_segmenter
from spacy_nlpext.cli.main import app

TEXT = "研究生命的起源"
LEXICON = ["研究", "研究生", "生命", "起源"]


def pipeline(kind, lang="zh", initialize=None, **settings):
    """Return a pipeline with the segmenter as its tokenizer or as a pipe, and the segmenter."""
    if kind == "tokenizer":
        tokenizer = {"@tokenizers": "spacy-nlpext.Segmenter.v1", **settings}
        nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
        nlp.config["initialize"]["tokenizer"].update(initialize or {})
        return nlp, nlp.tokenizer
    nlp = spacy.blank(lang)
    nlp.config["initialize"]["components"]["nlpext_segmenter"] = initialize or {}
    return nlp, nlp.add_pipe("nlpext_segmenter", config=settings)


def words(doc):
    return [token.text for token in doc]


@pytest.fixture(params=["tokenizer", "pipe"])
def kind(request):
    return request.param


def test_whitespace_is_kept_as_spacy_keeps_it(kind):
    nlp, _ = pipeline(kind)
    for text in ["", " ", "  研究 生命  的\t起源\n \u3000a b ", "研究 \n"]:
        doc = nlp(text)
        assert doc.text == text
        spaces = [bool(token.whitespace_) for token in doc]
        assert (words(doc), spaces) == get_words_and_spaces(words(doc), text)


def test_a_lexicon_from_the_config(kind, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(LEXICON), "utf-8")
    for source in LEXICON, str(tmp_path / "words.txt"):
        nlp, _ = pipeline(kind, initialize={"words": source})
        nlp.initialize()
        assert words(nlp(TEXT)) == ["研究生", "命", "的", "起源"]


def test_settings_and_user_words_survive_initialize_and_saving(kind, tmp_path):
    nlp, segmenter = pipeline(kind, initialize={"user_words": ["的起"]}, mode="forward")
    segmenter.add_word("源于")
    nlp.initialize()
    nlp.to_disk(tmp_path)
    assert words(spacy.load(tmp_path)(TEXT + "于")) == ["研究生", "命", "的起", "源于"]
    section = "nlp.tokenizer" if kind == "tokenizer" else "components.nlpext_segmenter"
    accurate = spacy.load(tmp_path, config={f"{section}.mode": "accurate"})
    assert words(accurate(TEXT))[:2] == ["研究", "生命"]


def test_another_language_is_told_how_to_train(kind):
    with pytest.raises(NlpextError, match="nlpext train segmenter"):
        pipeline(kind, "xx")[0]("text")


def test_the_tokenizer_cuts_a_stream():
    docs = pipeline("tokenizer")[1].pipe([TEXT, "", "a b"], batch_size=2)
    assert list(map(words, docs)) == [["研究", "生命", "的", "起源"], [], ["a", "b"]]


def test_the_pipe_carries_over_what_belongs_to_the_whole_doc():
    nlp, _ = pipeline("pipe")
    doc = nlp.make_doc(TEXT)
    doc.cats["science"], doc.user_data["id"] = 1.0, 7
    [(cut, context)] = nlp.pipe([(doc, "context")], as_tuples=True)
    assert (len(cut), cut.cats, cut.user_data, context) == (4, doc.cats, {"id": 7}, "context")


@pytest.mark.parametrize(
    "annotate",
    [
        lambda doc: setattr(doc[1], "tag_", "NN"),
        lambda doc: setattr(doc[2], "is_sent_start", True),
        lambda doc: setattr(doc, "ents", [Span(doc, 0, 2, "X")]),
        lambda doc: doc.spans.update(found=[doc[:2]]),
        lambda doc: setattr(doc[0]._, "segmenter_test", 1),
    ],
)
def test_the_pipe_refuses_to_lose_annotations(annotate):
    Token.set_extension("segmenter_test", default=None, force=True)
    nlp, _ = pipeline("pipe")
    doc = nlp.make_doc(TEXT)
    annotate(doc)
    with pytest.raises(NlpextError, match="first=True"):
        nlp(doc)


def test_the_pipe_refuses_training_unless_it_annotates():
    nlp, _ = pipeline("pipe")
    nlp.add_pipe("tagger")
    gold = {"words": ["研究", "生命", "的", "起源"], "tags": ["V", "N", "U", "N"]}
    examples = [Example.from_dict(nlp.make_doc(TEXT), gold | {"spaces": [False] * 4})]
    nlp.initialize(lambda: examples)
    with pytest.raises(NlpextError, match="annotating_components"):
        nlp.update(examples)
    assert nlp.update(examples, annotates=["nlpext_segmenter"])["tagger"] > 0
    assert nlp.evaluate(examples)["token_f"] == 1


def run(*arguments, text=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=text)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_filter(tmp_path):
    assert run("segment", text=f"{TEXT}\n\n a  b\n") == "研究 生命 的 起源\n\na b\n"
    (tmp_path / "words.txt").write_text("\n".join(LEXICON), "utf-8")
    (tmp_path / "mine.txt").write_text("命的", "utf-8")
    options = ["segment", "--model", tmp_path / "words.txt"]
    assert run(*options, "-d", "/", "--mode", "backward", text=TEXT) == "研究/生命/的/起源\n"
    assert run(*options, "--user-words", tmp_path / "mine.txt", text=TEXT) == "研究生 命的 起源\n"
    terms = json.loads(run(*options, "--search", "--json", text="研究生"))
    assert terms == [["研究生", 0, 3], ["研究", 0, 2]]


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--adapt"], ["--words", "[]"]])
def test_training_and_evaluating_by_command(tmp_path, options):
    data, output, metrics = tmp_path / "a.txt", tmp_path / "out", tmp_path / "metrics.json"
    data.write_text("研究生 命 的 起源\n我 要 一个 大杯拿铁\n", "utf-8")
    run("train", "segmenter", data, "--dev", data, "--output", output, *options)
    run("evaluate", output, data, "--output", metrics)
    assert json.loads(metrics.read_text())["score"] == 1
    assert run("segment", "--model", output, text=TEXT) == "研究生 命 的 起源\n"


def test_the_segmenter_goes_into_an_existing_pipeline(tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path)
    assert use_segmenter(nlp) is nlp
    nlp.tokenizer.add_word("生命的起源")
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("研究生命的起源。谢谢")
    assert [[t.text for t in sent] for sent in doc.sents] == [
        ["研究", "生命的起源", "。"],
        ["谢谢"],
    ]
    with pytest.raises(NlpextError, match="nlpext train segmenter"):
        use_segmenter(spacy.blank("en"))
