import pytest
import spacy
from spacy.pipeline import EntityLinker
from spacy.training.initialize import init_nlp

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.ner.linker.knowledge import Knowledge
from spacy_nlpext.ner.linker.readers import read_entities
from spacy_nlpext.ner.linker.task import TASK, link_scores
from spacy_nlpext.pipeline.task import Evaluation
from tests.core.edits import edited
from tests.recipes import ASSETS

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TABLE, LINKED = ASSETS / "linker/entities.csv", ASSETS / "linker/linked.jsonl"
TEXT = "Marie Curie left the U.S. for Paris. Paris Hilton stayed."
LINKS = [("Marie Curie", "Q7186"), ("U.S.", "Q30"), ("Paris", "Q90"), ("Paris Hilton", "NIL")]


def built(encoder, data=TABLE, lang="en", kb=None):
    return init_nlp(build_config(TASK, lang, encoder, {"paths.train": data, "vars.kb": kb}))


def links(doc):
    return [(span.text, span.kb_id_) for span in doc.ents]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path, pieces = tmp_path_factory.mktemp("bert"), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=6, num_hidden_layers=1, **sizes)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(path)
    return str(path)


@pytest.fixture(scope="module")
def nlp(tiny):
    return built(tiny)


@pytest.fixture(scope="module")
def real(hub_file):
    hub_file("sentence-transformers/all-MiniLM-L6-v2", "config.json")
    return built(None)


def test_it_is_spacys_linker_and_reads_raw_text(nlp):
    assert type(nlp.get_pipe("entity_linker")) is EntityLinker
    doc = nlp(TEXT)
    assert links(doc) == LINKS
    shown = nlp.get_pipe("nlpext_names").to_json(doc)["links"]
    assert shown[1:] == [
        {"start": 21, "end": 25, "text": "U.S.", "id": "Q30"},
        {"start": 30, "end": 35, "text": "Paris", "id": "Q90"},
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("Zorblax told us of paris green.", []),
        ("Yesterday Paris was quiet.", [("Paris", "Q90")]),
        ("Visiting Paris is dear.", [("Paris", "Q90")]),
        ("Denzel Washington acts.", [("Denzel Washington", "NIL")]),
        ("Ask Dr. MARIE  CURIE's son.", [("MARIE  CURIE", "Q7186")]),
        ("It holds quicksilver.", [("quicksilver", "Q925")]),
        ("In Washington DC.", [("Washington DC.", "Q61")]),
    ],
)
def test_names_in_running_text(nlp, text, expected):
    assert [(name.rstrip("."), id_) for name, id_ in links(nlp(text))] == [
        (name.rstrip("."), id_) for name, id_ in expected
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Washington commanded the Continental Army.", ["Q23"]),
        ("George Washington has a monument in Washington.", ["Q23", "Q61"]),
        ("Washington crossed the river with his army.", ["Q23"]),
        ("Washington wrote a letter to Congress.", ["Q23"]),
        ("Washington became the capital city in 1800.", ["Q61"]),
        ("The museums in Washington are free.", ["Q61"]),
        ("Washington was born in 1732. We flew to Washington on Monday.", ["Q23", "Q61"]),
        ("Denzel Washington acts. Washington won an Oscar.", ["NIL", "NIL"]),
        ("Mercury is toxic. Mercury orbits the Sun.", ["Q925", "Q308"]),
        ("Mercury sang in Queen. Curie discovered radium.", ["Q15869", "Q7186"]),
    ],
)
def test_context_tells_namesakes_apart(real, text, expected):
    assert [span.kb_id_ for span in real(text).ents] == expected


@pytest.mark.parametrize(("label", "expected"), [("PERSON", "Q23"), ("GPE", "Q61")])
def test_after_the_users_own_recogniser(nlp, label, expected):
    own = spacy.blank("en")
    own.add_pipe("sentencizer")
    patterns = [{"label": label, "pattern": name} for name in ("Washington", "Zorblax")]
    own.add_pipe("entity_ruler").add_patterns(patterns)
    text = "Washington, Zorblax, Paris"
    doc = nlp(own(text))
    assert links(doc) == [("Washington", expected), ("Zorblax", "NIL"), ("Paris", "Q90")]
    assert [span.label_ for span in doc.ents] == [label, label, "ENTITY"]
    own.add_pipe("entity_linker", source=nlp)
    assert links(own(text)) == links(doc)[:2]


def test_saved_and_forked(nlp, tmp_path):
    nlp.to_disk(tmp_path / "a")
    blank = spacy.util.load_model_from_config(nlp.config)
    for copy in (
        spacy.load(tmp_path / "a"),
        blank.from_bytes(nlp.to_bytes()),
    ):
        with copy.memory_zone():
            assert links(copy(TEXT)) == LINKS
        assert links(copy(TEXT)) == LINKS
    assert [links(doc) for doc in blank.pipe([TEXT, ""], n_process=2)] == [LINKS, []]


def test_an_edited_knowledge_base_is_refused(nlp, monkeypatch):
    knowledge = nlp.get_pipe("entity_linker").kb.engine
    record = knowledge.to_record()
    record.arrays["entities"] = record.arrays["entities"] + 1000
    monkeypatch.setattr(knowledge, "to_record", lambda: record)
    with pytest.raises(ModelError, match="out of range"):
        Knowledge.from_bytes(knowledge.to_bytes())


def test_linked_texts_teach_names(tiny, tmp_path):
    line = '{"text": "The City of Light", "spans": [{"start": 4, "end": 17, "label": "Q90"}]}'
    (tmp_path / "a.jsonl").write_text(line)
    nlp = built(tiny, tmp_path / "a.jsonl", kb=TABLE)
    assert links(nlp("See the City of Light, or Paris.")) == [
        ("City of Light", "Q90"),
        ("Paris", "Q90"),
    ]


def test_chinese(tiny, tmp_path):
    (tmp_path / "a.csv").write_text("id,name,aliases\nQ1,北京大学,北大\n", encoding="utf-8")
    doc = built(tiny, tmp_path / "a.csv", "zh")("他在北京大学读书。北大很美。")
    assert links(doc) == [("北京大学", "Q1"), ("北大", "Q1")]


def test_evaluation_stands_beside_the_most_frequent_link(real):
    report = TASK.evaluate(Evaluation(real, real.get_pipe("nlpext_names"), LINKED))
    assert (report.metrics["names"], report.metrics["names_in_kb"]) == (11, 9)
    assert report.score == 1 > report.metrics["baseline_f1"]


def test_scores():
    scores = link_scores(["a", "b", "c", "NIL", "NIL"], ["a", "a", "NIL", "NIL", "NIL"])
    assert scores == {"precision": 0.5, "recall": 1 / 3, "f1": 0.4, "accuracy": 0.6}


@pytest.mark.parametrize(("name", "places"), [("starts", slice(2)), ("entities", slice(None))])
def test_an_edited_name_with_no_entity_is_refused_on_loading(tiny, name, places):
    from spacy_nlpext.layers.encoder import Encoder

    knowledge = Knowledge.build(read_entities([TABLE]), [], Encoder.load(tiny))
    with pytest.raises(ModelError, match="no candidate"):
        edited(knowledge, lambda record: record.arrays[name][places].fill(0))
