"""What every factory promises. One that is registered is tested here with no further work,
unless it needs data to start from, which goes in a recipe (recipes.py)."""

import pickle

import numpy as np
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, Token

import spacy_nlpext.registry  # noqa: F401
from spacy_nlpext.core.errors import ModelError, NotTrainedError, ResultError
from spacy_nlpext.pipeline.annotation.runner import Runner, to_json_line
from tests.recipes import recipe_of

pytestmark = pytest.mark.slow

FACTORIES = sorted(name for name in spacy.registry.factories.get_all() if name.startswith("nlpext"))
TOKEN_ATTRIBUTES = [
    *("text", "norm_", "lemma_", "tag_", "pos_", "dep_", "head", "is_sent_start"),
    *("ent_iob_", "ent_type_", "ent_kb_id_", "ent_id_"),
]
TEXTS = {
    "en": [
        "Help me book a flight to Beijing tomorrow.",
        "Why is the sky blue?",
        "",
        " \n\t ",
        "  Dogs  bark\n loudly (at 3:30).  Cats cannot; café 🦉 研究!\n",
        "The old miller, who had never left the valley, told us that the yeast was in the dough.",
    ],
    "zh": [
        "帮我订一张明天去北京的机票。",
        "",
        " \n\t ",
        " 研究  生命\n的起源，café 🦉。\u3000",
        "下象棋",
    ],
}


class Case:
    """One factory in a pipeline, and what it gives for the texts."""

    def __init__(self, factory):
        self.factory, self.recipe = factory, recipe_of(factory)
        self.texts = TEXTS[self.recipe.lang]
        self.nlp = self.recipe.pipeline(factory)
        self.pipe = self.nlp.get_pipe(factory)
        self.expected = [everything(self.nlp(text)) for text in self.texts]

    def blank(self):
        return spacy.util.load_model_from_config(self.nlp.config)

    def before(self):
        """Return a pipeline of the components that this one builds on."""
        nlp = self.blank().from_bytes(self.nlp.to_bytes())
        nlp.remove_pipe(self.factory)
        return nlp

    def add_to(self, nlp, name, **config):
        settings = dict(self.nlp.config.interpolate()["components"][self.factory])
        del settings["factory"]
        pipe = nlp.add_pipe(self.factory, name, config=settings | config)
        pipe.from_bytes(self.pipe.to_bytes()) if hasattr(pipe, "from_bytes") else None

    def check(self, docs):
        assert_close([everything(doc) for doc in docs], self.expected)


@pytest.fixture(scope="module", params=FACTORIES)
def case(request):
    return Case(request.param)


def everything(doc):
    """Return a Doc's annotations and every extension's value, as plain data."""
    owners = [doc, *doc, *(doc.sents if doc.has_annotation("SENT_START") else [doc[:]])]
    return {
        "text": doc.text,
        "tokens": [[plain(getattr(token, name)) for name in TOKEN_ATTRIBUTES] for token in doc],
        "morphs": [str(token.morph) for token in doc],
        "ents": plain(doc.ents),
        "cats": plain(doc.cats),
        "spans": {key: plain(list(group)) for key, group in doc.spans.items()},
        "results": [[plain(dict(result)) for result in o._.nlpext.values()] for o in owners]
        if doc.user_data
        else None,
    }


def plain(value):
    if isinstance(value, Span):
        return [value.start, value.end, value.label_, value.kb_id_, value.id_]
    if isinstance(value, Token):
        return value.i
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, str) or value is None or isinstance(value, (int, float)):
        return value
    return [plain(item) for item in value] if hasattr(value, "__iter__") else str(value)


def assert_close(found, expected, rel=1e-3):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_close(list(found.values()), list(expected.values()), rel)
    elif isinstance(expected, list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_close(*pair, rel)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=rel, abs=1e-4, nan_ok=True)
    else:
        assert found == expected


def test_the_six_components_are_found():
    six = ["segmenter", "subwords", "ngram", "pcfg", "nlu", "responder"]
    assert {f"nlpext_{name}" for name in six} <= set(FACTORIES)


@pytest.mark.parametrize("change", ["ents", "cats", "lemma_", "pos_", "dep_"])
def test_the_comparison_sees_every_annotation(change):
    doc = spacy.blank("en")("Owls hunt")
    before = everything(doc)
    values = {"ents": [Span(doc, 0, 1, "BIRD")], "cats": {"nature": 0.9}}
    setattr(doc if change in values else doc[0], change, values.get(change, "NOUN"))
    with pytest.raises(AssertionError):
        assert_close(everything(doc), before)


def test_any_text_keeps_its_spelling_and_gives_json(case):
    runner = Runner(case.nlp)
    for text in case.texts:
        doc = case.nlp(text)
        assert doc.text == text
        assert to_json_line(runner.to_json(text, doc)).startswith(b'{"text":')


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_the_batch_changes_nothing(case, batch_size):
    pairs = case.nlp.pipe(zip(case.texts, "abcdef"), as_tuples=True, batch_size=batch_size)  # noqa: B905
    docs, contexts = zip(*pairs, strict=True)
    case.check(docs)
    assert "abcdef".startswith("".join(contexts))


def test_two_processes(case):
    case.check(case.nlp.pipe(case.texts, n_process=2, batch_size=2))


def test_pickle(case):
    case.check(pickle.loads(pickle.dumps(case.nlp)).pipe(case.texts))
    case.check(pickle.loads(pickle.dumps(case.nlp(text))) for text in case.texts)


def test_bytes(case):
    case.check(case.blank().from_bytes(case.nlp.to_bytes()).pipe(case.texts))


def test_disk(case, tmp_path):
    case.nlp.to_disk(tmp_path / "my 模型")
    case.check(spacy.load(tmp_path / "my 模型").pipe(case.texts))
    models = list(tmp_path.rglob("*.nlpext"))
    assert bool(models) == hasattr(case.pipe, "engine")
    for model in models:
        whole = model.read_bytes()
        model.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(ModelError, match=model.name):
            spacy.load(tmp_path / "my 模型")
        model.write_bytes(whole)


def test_docbin(case):
    def through_docbin(store_user_data):
        data = DocBin(docs=case.nlp.pipe(case.texts), store_user_data=store_user_data).to_bytes()
        return list(DocBin().from_bytes(data).get_docs(spacy.blank(case.recipe.lang).vocab))

    case.check(through_docbin(True))
    bare = through_docbin(False)[0]
    for owner, name in extensions(case, bare):
        with pytest.raises(ResultError, match="store_user_data"):
            owner._.get(name)


def test_changed_tokens_never_give_a_stale_value(case):
    doc = case.nlp(case.texts[0])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    for owner, name in extensions(case, doc):
        with pytest.raises(ResultError, match="tokens have changed"):
            owner._.get(name)
    assert len(doc) == len(case.expected[0]["tokens"]) - 1


def extensions(case, doc):
    kind = getattr(case.pipe, "results", None)
    owners = {Doc: doc, Span: doc[:], Token: doc[0]} if kind else {}
    return [(owner, name) for cls, owner in owners.items() for name in kind.getters(cls)]


def test_memory_zones(case):
    nlp = case.blank().from_bytes(case.nlp.to_bytes())
    for _ in range(2):
        with nlp.memory_zone():
            case.check(nlp.pipe(case.texts))
    case.check(nlp.pipe(case.texts))


def test_initialize_keeps_the_model(case):
    nlp = case.blank().from_bytes(case.nlp.to_bytes())
    nlp.initialize()
    case.check(nlp.pipe(case.texts))


def test_twice_under_two_names(case):
    nlp = case.before()
    case.add_to(nlp, "first")
    has_spans = getattr(case.pipe, "spans_key", None)
    if has_spans:
        with pytest.raises(ValueError, match="spans_key"):
            case.add_to(nlp, "second")
    case.add_to(nlp, "second", **({"spans_key": "other"} if has_spans else {}))
    doc = nlp(case.texts[0])
    assert [token.text for token in doc] == [token[0] for token in case.expected[0]["tokens"]]
    if case.expected[0]["results"]:
        expected = case.expected[0]["results"][0]
        assert_close(everything(doc)["results"][0], [*expected, expected[-1]])


def test_without_a_model_it_says_how_to_train(case):
    if not (hasattr(case.pipe, "engine") and hasattr(case.pipe, "task")):
        pytest.skip("the component has no model to train")
    if case.factory == "nlpext_multiword":
        pytest.skip("the component merges numbers with no model")
    nlp = spacy.blank("de")
    nlp.add_pipe(case.factory)
    with pytest.raises(NotTrainedError, match=f"nlpext train {case.pipe.task}"):
        nlp("Guten Tag")


@pytest.fixture(scope="module")
def english():
    return pytest.importorskip("en_core_web_sm").load()


def test_beside_a_spacy_pipeline(case, english: Language):
    if case.recipe.lang != "en":
        pytest.skip("the component is not for English")
    before = [doc.to_json() for doc in english.pipe(case.texts)]
    case.add_to(english, case.factory)
    try:
        docs = list(english.pipe(case.texts))
    finally:
        english.remove_pipe(case.factory)
    for doc, plain_doc in zip(docs, before, strict=True):
        assert {key: doc.to_json()[key] for key in plain_doc} == plain_doc
        assert bool(everything(doc)["results"]) == bool(case.expected[0]["results"])
