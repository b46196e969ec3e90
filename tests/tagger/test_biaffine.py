"""The network and its pipe, with random weights: they must hold for any."""

from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_nlpext.core.errors import ModelError, NlpextError, NotTrainedError
from spacy_nlpext.tagger.biaffine.model import MAX_WORDS, BiaffineModel
from tests.tagger.recipe import LABELS, random_model, random_pipeline

WORDS = ["猫", "喜欢", "了", "鱼", "AI", "2027", "🐟", "，", "猫鱼猫鱼猫"]


@pytest.fixture(scope="module")
def model():
    return random_model()


@pytest.fixture
def nlp():
    return random_pipeline()


def random_sentences(*lengths):
    return [np.random.default_rng(length).choice(WORDS, length).tolist() for length in lengths]


def annotations(doc):
    return [(t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_, t.ent_iob_, t.ent_type_) for t in doc]


def test_it_scores_as_the_network_that_is_trained_does(model):
    torch = pytest.importorskip("torch")
    from scripts.pipelines.zh_network import Network

    trained = Network(model.lexicon, model.weights["characters.weight"].copy(), LABELS)
    trained.load_state_dict({k: torch.tensor(v) for k, v in model.weights.items()}, strict=False)
    features, lengths = model.lexicon.features(*random_sentences(40))[None], np.array([40])
    with torch.no_grad():
        wanted, [heads] = trained.eval()(torch.tensor(features), torch.tensor(lengths), None, None)
    found = model.network.scores(features, lengths)
    for name in ("tags", "names", "arcs"):
        np.testing.assert_allclose(getattr(found, name), getattr(wanted, name), atol=1e-3)
    relations = model.network.relations(found.dependents[0], found.heads[0, heads])
    np.testing.assert_allclose(relations, wanted.relations[0], atol=1e-3)


def test_a_sentence_is_analysed_alike_alone_and_in_a_batch(model):
    sentences = random_sentences(9, 1, 30, 8, 2)
    alone = np.hstack([model.analyze([words]) for words in sentences])
    assert np.array_equal(model.analyze(sentences), alone)


def test_variants_of_a_character_have_the_same_features(model):
    cat, traditional, fish = model.lexicon.features(["猫", "貓", "鱼"]).tolist()
    assert cat == traditional != fish


def test_the_names_are_the_best_that_spacy_can_read():
    from spacy.training import biluo_tags_to_spans

    def is_valid(numbers):
        tags = [LABELS.names[number] for number in numbers]
        try:
            spans = biluo_tags_to_spans(doc, tags)
            offsets = [(span.start_char, span.end_char, span.label_) for span in spans]
            return spacy.training.offsets_to_biluo_tags(doc, offsets) == tags
        except ValueError:
            return False

    doc = Doc(spacy.vocab.Vocab(), ["a", "b", "c"])
    valid = list(filter(is_valid, product(range(len(LABELS.names)), repeat=3)))
    for scores in np.random.default_rng(0).standard_normal((30, 3, 9), np.float32):
        best = max(valid, key=lambda numbers: scores[range(3), numbers].sum())
        assert tuple(LABELS.best_names(scores, np.array([0, 3]))) == best


@pytest.mark.parametrize("words", [[], ["猫", ""], ["猫"] * (MAX_WORDS + 1)])
def test_a_sentence_that_it_cannot_parse_is_refused(model, words):
    with pytest.raises(NlpextError, match="from 1 to 128 words"):
        model.analyze([words])


@pytest.mark.parametrize("length", [1, MAX_WORDS, MAX_WORDS + 1, 500])
def test_each_given_sentence_becomes_one_tree(nlp, length):
    first, second = random_sentences(length, 7)
    starts = [i in (0, length) for i in range(length + 7)]
    doc = nlp(Doc(nlp.vocab, first + second, sent_starts=starts))
    assert [len(sentence) for sentence in doc.sents] == [length, 7]
    for sentence in doc.sents:
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]
        assert list(sentence.root.subtree) == list(sentence)


def test_whitespace_changes_no_word(nlp):
    def of_words(doc):
        return [(t.text, t.tag_, t.head.text, t.dep_, t.ent_type_) for t in doc if not t.is_space]

    doc = nlp("\n猫喜欢\t鱼。 \n\n鱼喜欢猫。\n")
    assert of_words(doc) == of_words(nlp("猫喜欢鱼。鱼喜欢猫。"))
    assert {(t.pos_, t.dep_) for t in doc if t.is_space} == {("SPACE", "dep")}
    assert len(list(doc.sents)) == 2


def test_texts_with_no_words(nlp):
    empty, blank = nlp.pipe(["", " \n"])
    assert (len(empty), {token.pos_ for token in blank}) == (0, {"SPACE"})


def test_earlier_entities_are_kept(nlp):
    text = "猫喜欢鱼，鱼喜欢猫，猫不喜欢狗"
    assert any("鱼" in entity.text for entity in nlp(text).ents)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "FISH", "pattern": "鱼"}])
    doc = nlp(text)
    assert [e.label_ for e in doc.ents if "鱼" in e.text] == ["FISH", "FISH"]
    assert doc.has_annotation("ENT_IOB", require_complete=True)


def test_a_model_that_lacks_a_weight_is_refused(model):
    class Damaged(BiaffineModel):
        def to_record(self):
            record = super().to_record()
            del record.arrays["network/upper.bias_hh_l0"]
            return record

    with pytest.raises(ModelError, match="bias_hh_l0"):
        BiaffineModel.from_bytes(Damaged(model.lexicon, LABELS, model.weights).to_bytes())


def test_with_no_model_it_says_where_to_get_one():
    nlp = spacy.blank("zh")
    nlp.add_pipe("nlpext_biaffine")
    with pytest.raises(NotTrainedError, match="zh_nlpext_sm"):
        nlp("猫")
