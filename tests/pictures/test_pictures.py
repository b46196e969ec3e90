from itertools import pairwise
from xml.etree import ElementTree

import pytest
import spacy

from spacy_nlpext import Segmenter, pictures
from spacy_nlpext.core.errors import LimitError, NlpextError

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = '<script>alert("&")</script>'


def elements(picture, tag):
    return list(ElementTree.fromstring(str(picture)).iter(SVG + tag))


def texts(picture):
    return [element.text for element in elements(picture, "text")]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    for factory in ("nlpext_subwords", "nlpext_ngram", "nlpext_pcfg"):
        nlp.add_pipe(factory)
    return nlp


def test_a_node_stands_above_and_amid_its_words():
    picture = pictures.draw_tree("(S (NP (DT The) (NN owl)) (VP (VBZ hunts) at (NP night)))")
    place = {e.text: (float(e.get("x")), float(e.get("y"))) for e in elements(picture, "text")}
    words = [place[word] for word in ["The", "owl", "hunts", "at", "night"]]
    assert all(a[0] < b[0] and a[1] == b[1] for a, b in pairwise(words))
    assert place["hunts"][0] < place["VP"][0] < place["night"][0]
    assert place["S"][1] < place["VP"][1] < place["VBZ"][1] < place["hunts"][1]
    assert len(elements(picture, "polyline")) == 11


def test_a_parsed_sentence_is_drawn_with_its_own_brackets(nlp):
    (sentence,) = nlp("Bring a friend (today).").sents
    assert texts(pictures.draw_tree(sentence))[-len(sentence) :] == [t.text for t in sentence]


def test_the_lattice_shows_the_words_not_chosen():
    segmenter = Segmenter.from_words(["研究", "研究生", "生命", "起源"])
    picture = pictures.draw_lattice("研究生命的起源", segmenter)
    assert texts(picture) == [*"研究生命的起源", "研究", "生命"]
    assert 'aria-label="研究生 / 命 / 的 / 起源"' in str(picture)


def test_the_lattice_wraps_and_keeps_symbols_whole():
    symbols = ["👨‍👩‍👧", "🇨🇳", "👍🏽", "iPhone"]
    picture = pictures.draw_lattice(f"我们{'和'.join(symbols)}研究生命的起源。" * 4, width=320)
    assert [text for text in texts(picture) if text in symbols] == symbols * 4
    assert int(ElementTree.fromstring(str(picture)).get("width")) <= 320


def test_dependencies_show_each_arc_and_tag(nlp):
    parse = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "obj"], "pos": ["NOUN", "VERB", "NOUN"]}
    doc = spacy.tokens.Doc(nlp.vocab, ["Owls", "hunt", "mice"], **parse)
    drawn = texts(pictures.draw_dependencies(doc))
    assert drawn == ["nsubj", "obj", "Owls", "hunt", "mice", "NOUN", "VERB", "NOUN"]


def test_strips_wrap_and_show_each_value(nlp):
    doc = nlp("The owl  hunts mice. " * 8)
    picture = pictures.draw_surprisal(doc, width=300)
    assert texts(picture)[:2] == ["The", f"{doc[0]._.surprisal:.1f}"]
    assert int(ElementTree.fromstring(str(picture)).get("width")) <= 305
    assert texts(pictures.draw_subwords(doc.text))[1::2] == list(map(str, doc._.subword_ids))
    assert texts(pictures.draw_subwords("a the 研"))[::2] == [
        "a",
        "␣the",
        "␣研(1/3)",
        "研(2/3)",
        "研(3/3)",
    ]


def test_the_confusion_matrix_counts_the_mistakes():
    matrix = {"labels": ["greet", "bye"], "counts": [[5, 2], [0, 7]]}
    picture = pictures.draw_confusion({"confusion_matrix": matrix})
    tips = [element.text for element in elements(picture, "title")]
    assert tips == ["greet taken for greet: 5", "greet taken for bye: 2", "bye taken for bye: 7"]


def test_stronger_attention_is_darker():
    cells = elements(pictures.draw_attention((["a", "b"], ["c"], [[0.0, 1.0]])), "rect")[-2:]
    assert [cell.get("fill") for cell in cells] == ["#ffffff", "#1565c0"]
    with pytest.raises(NlpextError, match="attention = true"):
        pictures.draw_attention(None)


def test_curves_rise_and_fall():
    nlp = spacy.blank("en")
    with pytest.raises(NlpextError, match="no curves"):
        pictures.draw_curves(nlp)
    nlp.meta["training_history"] = [
        {"step": step, "losses": {"net": 9 - step}, "scores": {"f": step / 9}} for step in range(4)
    ]
    score, loss = (
        [float(point.split(",")[1]) for point in line.get("points").split()]
        for line in elements(pictures.draw_curves(nlp), "polyline")
    )
    assert score == sorted(score, reverse=True)
    assert loss == sorted(loss)


def test_a_users_text_stays_text(nlp):
    text = f"{MARKUP} \0\x1b 研究"
    for picture in [
        pictures.draw_tree(f"({MARKUP.replace('(', '').replace(')', '')} <b>)"),
        pictures.draw_lattice(text),
        pictures.draw_subwords(text),
        pictures.draw_surprisal(nlp(text)),
        pictures.draw_attention(([text], [text], [[1]])),
        pictures.draw_confusion({"confusion_matrix": {"labels": [text], "counts": [[1]]}}),
    ]:
        tags = {e.tag.removeprefix(SVG) for e in ElementTree.fromstring(str(picture)).iter()}
        assert tags <= {"svg", "rect", "text", "title", "polyline"}


def test_saving(tmp_path):
    picture = pictures.draw_tree("(NP 研究)")
    picture.save(tmp_path / "tree.svg")
    picture.save(tmp_path / "tree.html")
    assert ElementTree.parse(tmp_path / "tree.svg").getroot().tag == f"{SVG}svg"
    assert 'charset="utf-8"' in (tmp_path / "tree.html").read_text("utf-8")
    assert str(picture) in picture._repr_html_()
    with pytest.raises(NlpextError, match=r"\.svg or \.html"):
        picture.save(tmp_path / "tree.png")


def test_a_picture_too_large_to_read_is_refused():
    with pytest.raises(LimitError, match="draw a part"):
        pictures.draw_lattice("的" * 60_000)
