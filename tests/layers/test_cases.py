import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.layers.cases import segments_of
from tests.layers.toy import save_model


def pipeline(folder, **settings):
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy-nlpext.Encoder.v1", "name": str(folder), **settings}
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": encoder}}
    )
    return nlp


def test_each_piece_has_its_words_case():
    words = ["owls", "Owls", "OWL", "\n", "iOwl", "\n\n", "the", "7"]
    spans = np.array([[0, 2], [2, 4], [4, 5], [5, 5], [5, 6], [6, 6], [6, 7], [7, 8]])
    assert segments_of(words, spans, 8).tolist() == [0, 0, 1, 1, 2, 3, 4, 0]


@pytest.mark.parametrize("cases", [False, True])
def test_an_uncased_encoder_learns_capitals_only_with_cases(tmp_path, cases):
    folder = save_model(tmp_path, "bert", hidden_dropout_prob=0.0)
    nlp = pipeline(folder, cases=cases, rate_share=1.0, window=8)
    # The capital is on the next word, and the text is longer than a window.
    texts = {"the owl " * 4 + "the Owl": "A", "the owl " * 4 + "the owl": "B"}
    examples = [
        Example.from_dict(nlp.make_doc(text), {"tags": [""] * 8 + [tag, ""]})
        for text, tag in texts.items()
    ]
    batch = [*examples, examples[0]]  # two alike with opposite tags would cancel out
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    encode = nlp.get_pipe("tagger").model.get_ref("tok2vec").predict
    np.testing.assert_array_equal(*encode([example.x for example in examples]))
    for _ in range(3):
        nlp.update(batch, sgd=optimizer)
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    docs = [example.x for example in examples]
    first, second = loaded.get_pipe("tagger").model.get_ref("tok2vec").predict(docs)
    assert (not np.array_equal(first[8], second[8])) == cases
    in_training, _ = nlp.get_pipe("tagger").model.get_ref("tok2vec").begin_update(docs)
    np.testing.assert_allclose(in_training, [first, second], atol=0.05)


def test_cases_need_segments_and_a_trainable_input(tmp_path):
    with pytest.raises(NlpextError, match="no layer can be frozen"):
        pipeline(tmp_path, cases=True, frozen_layers=1)
    nlp = pipeline(save_model(tmp_path, "distilbert"), cases=True)
    with pytest.raises(NlpextError, match="encoder with segments"):
        nlp.get_pipe("tagger").model.get_ref("tok2vec").initialize()
