"""Heads that share one encoder, each learning from its own corpus."""

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.pipeline.joined import read_gold_docs, read_joined, read_repeated
from spacy_nlpext.relations.results import arcs_of
from tests.recipes import ASSETS

pytest.importorskip("torch")
WIDTH = 32


def shared(*factories, weight=1.0):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy-nlpext.Encoder.v1", "width": WIDTH, "n_layers": 2}
    nlp.add_pipe("tok2vec", config={"model": encoder})
    listener = {"@architectures": "spacy-nlpext.Listener.v1", "width": WIDTH, "weight": weight}
    for factory in factories:
        config = {"own_parser": False} if factory == "nlpext_roles" else {}
        nlp.add_pipe(factory, config=config | {"model": {"width": 48, "tok2vec": listener}})
    return nlp


def reader(name, path):
    return spacy.registry.readers.get(f"spacy-nlpext.{name}.v1")(ASSETS / path)


def opinions(nlp):
    return list(reader("Sentiment", "sentiment/sentences.csv")(nlp))[::40]


@pytest.mark.slow
def test_each_head_learns_its_own_corpus_and_ignores_the_others():
    nlp = shared("nlpext_roles", "nlpext_coref", "nlpext_sentiment")
    roles, stories = (
        reader("Roles", "roles/train.jsonl"),
        reader("Coreference", "coref/stories.jsonl"),
    )
    corpora = [lambda nlp: list(roles(nlp))[:6], lambda nlp: list(stories(nlp))[:3], opinions]
    examples = list(read_joined(nlp, corpora))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(50):
        nlp.update(examples, sgd=optimizer)
    assert "coref" not in nlp.get_pipe("nlpext_roles").labels
    assert nlp.get_pipe("nlpext_coref").labels == ("coref",)
    scores = nlp.evaluate(Example(nlp.make_doc(e.y.text), e.y) for e in examples)
    assert min(scores[name] for name in ("phrases_f", "coref_f", "sentiment_acc")) > 0.85
    assert not len(arcs_of(nlp(examples[0].y.text), "nlpext_roles", "syntax").pairs)


def encoder_gradient(weight):
    nlp = shared("nlpext_sentiment", weight=weight)
    examples = opinions(nlp)
    nlp.initialize(lambda: examples)
    nlp.update(examples, sgd=False)
    nodes = nlp.get_pipe("tok2vec").model.walk()
    return np.concatenate([n.get_grad(k).ravel() for n in nodes for k in n.grad_names])


def test_a_listeners_weight_scales_the_encoders_gradient():
    usual = encoder_gradient(1.0)
    assert usual.any() and not encoder_gradient(0.0).any()
    np.testing.assert_allclose(encoder_gradient(4.0), 4 * usual, atol=1e-5)


def test_a_listener_needs_the_gold_tokens():
    nlp = shared("nlpext_sentiment")
    examples = opinions(nlp)
    nlp.initialize(lambda: examples)
    with pytest.raises(NlpextError, match="gold tokens"):
        nlp.update([Example(nlp.make_doc("Other words"), examples[0].y)])


def test_gold_docs_keep_their_tokens_and_hide_their_labels(tmp_path):
    nlp = spacy.blank("en")
    doc = spacy.tokens.Doc(nlp.vocab, ["well-made", "!"], [False, False], tags=["JJ", "."])
    doc.spans["sentiment"] = [Span(doc, 0, 2, "positive")]
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "a.spacy")
    twice = list(read_repeated(nlp, lambda nlp: read_gold_docs(nlp, tmp_path / "a.spacy"), 2))
    assert [[token.text for token in e.x] for e in twice] == [["well-made", "!"]] * 2
    assert not twice[0].x.has_annotation("TAG") and not twice[0].x.spans
    assert twice[0].y.spans["sentiment"][0].label_ == "positive"
    with pytest.raises(NlpextError, match="at least 1"):
        read_repeated(nlp, opinions, 0)
