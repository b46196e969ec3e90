import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_nlpext.core.errors import ModelError, NlpextError, NotTrainedError
from tests.layers.toy import save_model
from tests.pipes.neural_lm.toy import save_bert, save_gpt2

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from spacy_nlpext.pipes.neural_lm.model import NeuralLm  # noqa: E402

TEXTS = ["Owls hunt mice.", "", "a", "北京 owlets hunt", "the owl at night?"]


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    return save_gpt2(tmp_path_factory.mktemp("gpt2"))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))


def parts(source, head):
    network = getattr(transformers, head).from_pretrained(source).requires_grad_(False)
    return network, transformers.AutoTokenizer.from_pretrained(source)


def causal_scores(network, ids):
    ids = torch.tensor([network.config.bos_token_id, *ids])
    log_probs = network(ids[None, : max(len(ids) - 1, 1)]).logits[0].log_softmax(1)
    return log_probs[range(len(ids) - 1), ids[1:]].numpy() / math.log(10)


def masked_scores(network, tokenizer, text, whole_words=False):
    encoded = tokenizer(text)
    ids, words, scores = torch.tensor(encoded.input_ids), encoded.word_ids(), []
    for i in range(1, len(ids) - 1):
        masked = ids.clone()
        for j in range(i, len(ids) if whole_words else i + 1):
            masked[j] = tokenizer.mask_token_id if words[j] == words[i] else ids[j]
        scores.append(network(masked[None]).logits[0, i].log_softmax(0)[ids[i]] / math.log(10))
    return np.array(scores)


def pipeline(source, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_neural_lm", config={"model": str(source), **config})
    return nlp


def test_causal_scores_equal_transformers(gpt2):
    network, tokenizer = parts(gpt2, "AutoModelForCausalLM")
    for text, scored in zip(TEXTS, NeuralLm.load(gpt2).pieces_many(TEXTS), strict=True):
        expected = causal_scores(network, tokenizer(text).input_ids)
        np.testing.assert_allclose(scored.log10_probs, expected, atol=1e-5)


@pytest.mark.parametrize("whole_words", [False, True])
def test_masked_scores_equal_transformers(bert, whole_words):
    network, tokenizer = parts(bert, "AutoModelForMaskedLM")
    model = NeuralLm.from_bytes(NeuralLm.load(bert).to_bytes())
    for text, scored in zip(TEXTS, model.pieces_many(TEXTS, whole_words=whole_words), strict=True):
        expected = masked_scores(network, tokenizer, text, whole_words)
        np.testing.assert_allclose(scored.log10_probs, expected, atol=1e-5)


@pytest.mark.parametrize("window", [9, 32])
def test_a_long_text_has_half_a_window_of_context(gpt2, window):
    network, tokenizer = parts(gpt2, "AutoModelForCausalLM")
    text = "The quick brown fox jumps over the lazy owl, twice or more."
    ids = tokenizer(text).input_ids
    [scored] = NeuralLm.load(gpt2).pieces_many([text], window=window)
    assert len(scored.log10_probs) == len(ids) > 32
    for i, score in enumerate(scored.log10_probs):
        starts = range(max(i + 1 - window, 0), max(i - window // 2, 0) + 1)
        scores = (causal_scores(network, ids[start : i + 1])[-1] for start in starts)
        assert any(abs(score - expected) < 1e-5 for expected in scores)


def test_a_long_masked_text_is_read_in_windows(bert):
    network, tokenizer = parts(bert, "AutoModelForMaskedLM")
    words = ("the owl hunt mice at night . a owl ? " * 3).split()[:-1]
    [scored] = NeuralLm.load(bert).pieces_many([" ".join(words)], window=10)
    texts = (" ".join(words[start : start + 8]) for start in range(len(words) - 7))
    by_start = [masked_scores(network, tokenizer, text) for text in texts]
    assert len(scored.log10_probs) == len(words)
    for i, score in enumerate(scored.log10_probs):
        possible = [row[i - start] for start, row in enumerate(by_start) if 0 <= i - start < 8]
        assert np.abs(np.array(possible) - score).min() < 1e-5


def test_each_piece_goes_to_its_token(gpt2):
    nlp = pipeline(gpt2)
    doc = nlp("owl  hunt 北\n")
    scores = nlp.get_pipe("nlpext_neural_lm").engine.pieces_many([doc.text])[0].log10_probs
    # o wl | space | space+hunt | space and three bytes | newline
    expected = [part.sum() for part in np.split(scores, [2, 3, 4, 8])]
    assert [token._.log10_prob for token in doc] == pytest.approx(expected)
    assert doc[0]._.surprisal == pytest.approx(-expected[0] * math.log2(10))
    assert doc._.log10_prob == pytest.approx(scores.sum()) == doc[:]._.log10_prob
    assert doc._.perplexity == pytest.approx(10 ** -scores.mean())
    assert doc[:1]._.perplexity == pytest.approx(10 ** -scores[:2].mean())
    assert nlp("")._.log10_prob == 0 and math.isnan(nlp("")._.perplexity)


def test_sentences_can_be_scored_each_on_its_own(gpt2, bert):
    for nlp in (pipeline(gpt2, context="sentence"), pipeline(bert)):
        doc = nlp("Owls hunt. The owl hunts mice.")
        alone = [nlp(sentence.text)._.log10_prob for sentence in doc.sents]
        assert len(alone) == 2
        assert [sentence._.log10_prob for sentence in doc.sents] == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("first", [True, False])
def test_the_last_language_model_wins(gpt2, first):
    nlp = pipeline(gpt2)
    nlp.add_pipe("nlpext_ngram", **({"first": True} if first else {}))
    doc = nlp("Owls hunt mice.")
    each = [doc._.nlpext[name].log10_prob for name in nlp.pipe_names]
    assert doc._.log10_prob == each[1] != each[0]


def test_a_saved_pipeline_stands_alone(gpt2, tmp_path):
    nlp = pipeline(shutil.copytree(gpt2, tmp_path / "source"))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "source")
    loaded = spacy.load(tmp_path / "saved")
    assert loaded("Owls")._.log10_prob == nlp("Owls")._.log10_prob
    scores = loaded.evaluate([Example.from_dict(nlp.make_doc("Owls"), {})])
    assert scores["neural_perplexity"] == pytest.approx(nlp("Owls")._.perplexity)


def test_markers_and_surrogates_are_plain_text(gpt2):
    model = NeuralLm.load(gpt2)
    assert len(model.pieces_many(["<|endoftext|>"])[0].log10_probs) == 13
    assert model.score("a\ud800\0") == model.score("a\ufffd\0")


def test_threads_get_the_same_scores(gpt2):
    model = NeuralLm.load(gpt2)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.score, TEXTS * 4)) == list(map(model.score, TEXTS * 4))


def test_mistakes_are_named(gpt2, tmp_path):
    with pytest.raises(NlpextError, match="from 8 to 32"):
        pipeline(gpt2, window=64)("Owls")
    with pytest.raises(NlpextError, match="context"):
        pipeline(gpt2, context="line")
    with pytest.raises(ModelError, match="weights lack"):
        NeuralLm.load(save_bert(tmp_path, "BertModel"))
    german = spacy.blank("de")
    german.add_pipe("nlpext_neural_lm")
    with pytest.raises(NotTrainedError, match="model"):
        german("Guten Tag")


@pytest.mark.slow
def test_gpt2_itself_equals_transformers(hub_file):
    hub_file("openai-community/gpt2", "config.json")
    network, tokenizer = parts("openai-community/gpt2", "AutoModelForCausalLM")
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_neural_lm")
    text = "She opened the door. Nobody was there."
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids]])
    expected = network(ids, labels=ids).loss.exp().item()
    assert nlp(text)._.perplexity == pytest.approx(expected, rel=1e-4)
    halved = nlp.get_pipe("nlpext_neural_lm").engine.perplexity(text, half_precision=True)
    assert halved == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize(
    ("kind", "settings", "start"),
    [
        ("gemma2", {"final_logit_softcapping": 0.5}, 2),
        ("qwen3", {"bos_token_id": None}, 3),
        ("llama", {"bos_token_id": None, "eos_token_id": [3, 4]}, 3),
    ],
)
def test_other_causal_models_equal_transformers(tmp_path, kind, settings, start):
    save_model(tmp_path, kind, "AutoModelForCausalLM", **settings)
    network = transformers.AutoModelForCausalLM.from_pretrained(tmp_path).requires_grad_(False)
    network.config.bos_token_id = start
    model = NeuralLm.from_bytes(NeuralLm.load(tmp_path).to_bytes())
    texts = ["the owls hunt mice", "owl at night"]
    for text, scored in zip(texts, model.pieces_many(texts), strict=True):
        expected = causal_scores(network, model.subwords.encode(text))
        np.testing.assert_allclose(scored.log10_probs, expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "mpnet", "albert", "modernbert"])
def test_other_masked_models_equal_transformers(tmp_path, kind):
    network, tokenizer = parts(
        save_model(tmp_path, kind, "AutoModelForMaskedLM"), "AutoModelForMaskedLM"
    )
    [scored] = NeuralLm.load(tmp_path).pieces_many([TEXTS[0]])
    expected = masked_scores(network, tokenizer, TEXTS[0])
    np.testing.assert_allclose(scored.log10_probs, expected, atol=1e-4)


@pytest.mark.parametrize("model", ["gpt2", "bert"])
def test_torch_gives_the_same_scores_when_spacy_uses_a_gpu(model, request, monkeypatch):
    folder = request.getfixturevalue(model)
    expected = NeuralLm.load(folder).score_many(TEXTS)
    monkeypatch.setattr("spacy_nlpext.layers.pretrained._uses_gpu", lambda: True)
    found = NeuralLm.load(folder)
    assert found.network.on_gpu and found.score_many(TEXTS) == pytest.approx(expected, abs=1e-4)
