import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from thinc.types import Ragged

from spacy_nlpext.bundled import bundled_path
from spacy_nlpext.layers import lexicon as columns
from spacy_nlpext.layers.lexicon import Lexicon

MODEL = {"@architectures": "spacy-nlpext.Encoder.v1", "width": 16, "n_layers": 1}
WORDS = ["他", "喜欢", "他", "的", "iPhone", "\n", "𠮷"]


def encoder_of(lang):
    nlp = spacy.blank(lang)
    model = nlp.add_pipe("tok2vec", config={"model": MODEL}).model
    nlp.initialize()
    return nlp, next(node for node in model.walk() if node.name == "vectors")


@pytest.mark.parametrize(
    ("word", "alike", "unlike"),
    [("法国", "德國", "法律"), ("已经", "仍然", "经济"), ("漂亮", "美丽", "月亮")],
)
def test_words_that_are_used_alike_lie_close(word, alike, unlike):
    lexicon = Lexicon.from_disk(bundled_path("lexicon-zh"))
    own, near, far = lexicon.vectors_of(lexicon.features([word, alike, unlike])[:, columns.WORD])
    assert own @ near > own @ far


def test_the_gradient_is_that_of_finite_differences():
    nlp, layer = encoder_of("zh")
    docs, random = [Doc(nlp.vocab, WORDS)], np.random.default_rng(0)
    before, backprop = layer(docs, is_train=True)
    d_rows = random.standard_normal(before.data.shape, np.float32)
    backprop(Ragged(d_rows, before.lengths))
    step = random.standard_normal(layer.get_param("E").shape, np.float32)
    layer.set_param("E", layer.get_param("E") + step)
    change = ((layer.predict(docs).data - before.data) * d_rows).sum()
    assert (layer.get_grad("E") * step).sum() == pytest.approx(change, rel=1e-3)


def test_a_chinese_pipeline_keeps_its_lexicon(tmp_path):
    nlp, _ = encoder_of("zh")
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert np.array_equal(*(own(Doc(own.vocab, WORDS)).tensor for own in (nlp, loaded)))


def test_other_languages_do_without_it():
    _, layer = encoder_of("en")
    assert layer.attrs["lexicon"].model is None
