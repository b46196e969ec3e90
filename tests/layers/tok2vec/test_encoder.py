import pickle
import shutil

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, NumpyOps, Ragged, fix_random_seed

from spacy_nlpext.core.errors import ModelError, NlpextError, NotTrainedError
from spacy_nlpext.layers.tok2vec.cnn import build_cnn
from spacy_nlpext.layers.tok2vec.factory import make_encoder

pytestmark = pytest.mark.slow

NLP = spacy.blank("en")
TEXTS = ["Owls hunt mice at night.", "", "owl", " \n", "北京 owls\x00", "mice hunt owls " * 150]
DOCS = [NLP(text) for text in TEXTS]


def encoder(name, width=8, **settings):
    fix_random_seed(0)
    return make_encoder(str(name), width, **settings).initialize(X=DOCS)


def test_a_doc_gets_the_same_rows_alone_and_in_a_batch(name):
    model = encoder(name)
    together = model.predict(DOCS)
    assert [rows.shape for rows in together] == [(len(doc), 8) for doc in DOCS]
    for doc, rows in zip(DOCS, together, strict=True):
        np.testing.assert_allclose(model.predict([doc])[0], rows, atol=1e-4)
    assert model.predict([]) == []


def test_bytes_and_pickle_keep_the_results_and_bytes_hold_no_pickle(name, monkeypatch):
    model = encoder(name)
    expected, stored = model.predict(DOCS)[0], model.to_bytes()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(DOCS)[0], expected)
    assert b"data.pkl" not in stored
    np.testing.assert_array_equal(
        make_encoder(name, 8).from_bytes(stored).predict(DOCS)[0], expected
    )


def test_listeners_learn_and_the_pipeline_loads_without_the_source(name, tmp_path):
    if name not in ("cnn", "bilstm"):
        name = str(shutil.copytree(name, tmp_path / "source"))
    fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy-nlpext.Encoder.v1", "name": name, "width": 16, "n_layers": 2}
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16}
    nlp.add_pipe("tok2vec", config={"model": model})
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}}
    )
    gold = {"owls hunt mice": ["S", "V", "O"], "mice hunt owls": ["S", "V", "O"], "": []}
    examples = [
        Example.from_dict(nlp(text, disable=nlp.pipe_names), {"tags": tags})
        for text, tags in gold.items()
    ]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "source", ignore_errors=True)
    docs = spacy.load(tmp_path / "saved").pipe(gold)
    assert [[token.tag_ for token in doc] for doc in docs] == list(gold.values())


def test_the_cnn_s_gradient_matches_finite_differences():
    fix_random_seed(0)
    lengths = NumpyOps().asarray1i([1, 7, 2, 3])
    tokens, weights, direction = np.random.normal(size=(3, 13, 6)).astype("f")
    model = build_cnn(6, 3).initialize(X=Ragged(tokens, lengths))
    gradient = model.begin_update(Ragged(tokens, lengths))[1](Ragged(weights, lengths)).data
    up, down = (
        model.predict(Ragged(tokens + step * direction, lengths)).data for step in (1e-3, -1e-3)
    )
    slope = ((up - down) * weights).sum() / 2e-3
    assert (gradient * direction).sum() == pytest.approx(slope, rel=0.02)


def test_a_long_doc_is_predicted_in_slices(name, monkeypatch):
    model = encoder(name)
    whole = model.predict(DOCS)
    monkeypatch.setattr("spacy_nlpext.layers.tok2vec.model._BATCH_TOKENS", 200)
    sliced = model.predict(DOCS)
    assert [rows.shape for rows in sliced] == [rows.shape for rows in whole]
    n_alike = len(DOCS[-1]) if name == "cnn" else 20  # the others' own windows move
    np.testing.assert_allclose(sliced[-1][:n_alike], whole[-1][:n_alike], atol=1e-4)


def test_the_cnn_sees_eight_tokens_each_way():
    model = encoder("cnn")
    plain, changed = model.predict([NLP("a " * 21), NLP("a " * 10 + "owl " + "a " * 10)])
    assert np.flatnonzero(abs(plain - changed).max(1) > 1e-4).tolist() == list(range(2, 19))


def test_an_unprojected_transformer_equals_transformers(bert):
    import transformers

    inputs = transformers.AutoTokenizer.from_pretrained(bert)("Owls hunt", return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(bert)(**inputs)[0][0].detach().numpy()
    model = encoder(bert, None)
    assert model.get_dim("nO") == 16
    expected = [states[1:3].mean(0), states[3]]
    np.testing.assert_allclose(model.predict([NLP("Owls hunt")])[0], expected, atol=1e-5)


def test_only_the_upper_layers_move_and_at_their_share_of_the_rate(bert):
    model = encoder(bert, n_layers=2, frozen_layers=1, rate_share=0.1).copy()
    shim = model.layers[0].shims[0]
    before = shim.stored.network.weights
    rows, backprop = model.begin_update(DOCS[:3])
    backprop(rows)
    model.finish_update(Adam(0.01, L2=0.0))
    moves = {key: abs(new - before[key]).max() for key, new in shim.stored.network.weights.items()}
    assert {key[:15] for key, move in moves.items() if move} == {"encoder.layer.1"}
    assert max(moves.values()) == pytest.approx(0.001, rel=0.01)  # Adam's first step is the rate


def test_a_torch_layer_takes_the_steps_of_clipped_adamw():
    torch = pytest.importorskip("torch")
    from spacy_nlpext.layers.shim import torch_layer

    torch.manual_seed(0)
    ours, theirs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    layer = torch_layer(theirs)
    layer = torch_layer(ours).from_bytes(layer.to_bytes())
    adam, oracle = Adam(0.1, L2=0.01), torch.optim.AdamW(theirs.parameters(), 0.1, eps=1e-8)
    for scale in (0.01, 30, 1):
        inputs = scale * torch.randn(4, 3)
        outputs, backprop = layer.begin_update(inputs.numpy().copy())
        d_inputs = backprop(outputs)
        layer.finish_update(adam)
        (theirs(inputs.requires_grad_()).square().sum() / 2).backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        oracle.step()
        oracle.zero_grad()
        np.testing.assert_allclose(d_inputs, inputs.grad, atol=1e-3)
    torch.testing.assert_close(ours.weight, theirs.weight)
    with pytest.raises(ModelError, match="do not fit"):
        torch_layer(torch.nn.Linear(3, 3)).from_bytes(layer.to_bytes())


def test_wrong_settings_are_named(bert, tmp_path):
    with pytest.raises(NlpextError, match="width must be at least 1"):
        make_encoder("cnn", 0)
    with pytest.raises(NlpextError, match="cannot freeze 4"):
        encoder(bert, frozen_layers=4)
    with pytest.raises(NlpextError, match="for cnn or bilstm"):
        make_encoder(str(bert), pretrained=tmp_path)
    with pytest.raises(ModelError, match="cannot load the encoder"):
        encoder(tmp_path)
    with pytest.raises(NotTrainedError):
        make_encoder(str(bert), 8).predict(DOCS)


def test_the_pipeline_s_vectors_are_used_and_must_stay():
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("owls", np.ones(5, "f"))
    doc = nlp("owls hunt")
    model = make_encoder("cnn", 8).initialize(X=[doc])
    before = model.predict([doc])[0]
    nlp.vocab.set_vector("owls", -np.ones(5, "f"))
    assert not np.allclose(model.predict([doc])[0], before)
    with pytest.raises(ModelError, match="vectors of width 5"):
        model.predict(DOCS)
