"""Keywords with no training, by the bundled IDF tables."""

import pickle

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext.core.errors import NotTrainedError
from spacy_nlpext.text.idf import IdfTable

ENGLISH = (
    "Officials said on Tuesday that the glacier had lost a third of its ice. Scientists who "
    "study the glacier reported that meltwater is flooding the valley, according to a statement."
)
SIMPLIFIED = "记者昨日获悉，这种疫苗已经进入临床试验。专家表示，疫苗能预防肺炎，目前没有发现问题。"
TRADITIONAL = "記者昨日獲悉，這種疫苗已經進入臨床試驗。專家表示，疫苗能預防肺炎，目前沒有發現問題。"
SEGMENTER = {"nlp": {"tokenizer": {"@tokenizers": "spacy-nlpext.Segmenter.v1"}}}


def pipeline(lang, config=None):
    nlp = spacy.blank(lang, config=config or {})
    nlp.add_pipe("nlpext_keywords", "keywords", config={"n_keywords": 4})
    return nlp


def terms(doc):
    return [term for term, _ in doc._.keywords]


def test_topic_words_come_before_the_words_of_any_report():
    found = terms(pipeline("en")(ENGLISH))
    assert found[0] == "glacier"
    assert "meltwater" in found
    assert not {"said", "tuesday", "officials", "reported", "statement"} & set(found)


def test_vectors_follow_the_formula():
    table, doc = IdfTable.default("en"), pipeline("en")("Ice, ice and water.")
    df = dict(zip(table.terms, table.df.tolist(), strict=True))
    counts = {"ice": 2, "and": 1, "water": 1}
    raw = {w: n * (np.log((1 + table.n_passages) / (1 + df[w])) + 1) for w, n in counts.items()}
    norm = np.linalg.norm(list(raw.values()))
    assert doc._.tfidf == pytest.approx({w: x / norm for w, x in raw.items()}, abs=1e-5)


@pytest.mark.parametrize("config", [SEGMENTER, None], ids=["words", "characters"])
def test_chinese_in_either_script(config):
    nlp = pipeline("zh", config)
    simplified, traditional = nlp(SIMPLIFIED), nlp(TRADITIONAL)
    assert terms(simplified)[0] == "疫苗"
    assert not {"记者", "昨日", "获悉", "表示"} & set(terms(simplified))
    assert [TRADITIONAL.index(t) for t in terms(traditional)] == [
        SIMPLIFIED.index(t) for t in terms(simplified)
    ]
    assert nlp.get_pipe("keywords").similarity(simplified, traditional) == pytest.approx(1)
    token = next(token for token in simplified if token.text.startswith("肺"))
    assert token._.tfidf == simplified._.tfidf["肺炎"]
    data = DocBin(docs=[simplified], store_user_data=True).to_bytes()
    [read] = DocBin().from_bytes(data).get_docs(nlp.vocab)
    assert terms(read) == terms(simplified)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_texts_without_words(lang):
    assert [terms(doc) for doc in pipeline(lang).pipe(["", " ", "?!", "12"])] == [[]] * 4


def test_saved_without_the_table(tmp_path):
    nlp = pipeline("en")
    expected = nlp(ENGLISH)._.keywords
    nlp.to_disk(tmp_path)
    assert not list(tmp_path.glob("keywords/*.nlpext"))
    assert spacy.load(tmp_path)(ENGLISH)._.keywords == expected
    assert pickle.loads(pickle.dumps(nlp))(ENGLISH)._.keywords == expected


def test_a_corpus_takes_the_place_of_the_table():
    nlp = pipeline("en")
    pipe = nlp.get_pipe("keywords")
    with pytest.raises(NotTrainedError, match="no corpus to search"):
        pipe.search(nlp("ice"))
    pipe.fit(nlp.pipe(["the glacier", "the valley"]))
    assert pipe.terms == ["glacier", "the", "valley"]


def test_other_languages_need_a_corpus():
    with pytest.raises(NotTrainedError, match="nlpext train keywords"):
        pipeline("de")("Der Gletscher schmilzt.")


def test_part_of_a_contraction_is_no_keyword():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_keywords")
    found = {term for term, _ in nlp("Ford won't close the plant, and Kia can't.")._.keywords}
    assert "ford" in found
    assert not found & {"wo", "ca"}
