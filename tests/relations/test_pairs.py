"""Candidates, marks, decisions and the scorer, each beside a plain version."""

from itertools import combinations, product
from math import exp, log

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

torch = pytest.importorskip("torch")

from spacy_nlpext.relations import candidates, network  # noqa: E402
from spacy_nlpext.relations.decisions import decide  # noqa: E402
from spacy_nlpext.relations.finder import gold_spans, spans_of  # noqa: E402
from spacy_nlpext.relations.layer import Layer  # noqa: E402
from spacy_nlpext.relations.passages import marked  # noqa: E402
from spacy_nlpext.relations.shape import POOLINGS, Shape  # noqa: E402
from spacy_nlpext.relations.training import TrainableScorers, arc_loss  # noqa: E402

VOCAB = spacy.blank("en").vocab


@st.composite
def docs_with_spans(draw):
    tokens = draw(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=10))
    words = [f"w{i}" if kind else " " for i, (_, kind) in enumerate(tokens)]
    doc = Doc(VOCAB, words, sent_starts=[i == 0 or start for i, (start, _) in enumerate(tokens)])
    every = list(combinations(range(len(doc) + 1), 2))
    bounds = draw(st.sets(st.sampled_from(every), max_size=5)) if every else ()
    return doc, [doc[start:end] for start, end in sorted(bounds)]


def listed(found):
    return sorted(tuple(map(tuple, pair)) for pair in found.spans[found.pairs].tolist())


@given(docs_with_spans())
def test_candidates(case):
    doc, spans = case
    words = [doc[token.i : token.i + 1] for token in doc if not token.is_space]

    def plain(pairs, reach=0):
        return sorted(
            ((a.start, a.end), (b.start, b.end))
            for a, b in pairs
            if sum(
                t.is_sent_start for t in doc[min(a.start, b.start) + 1 : max(a.start, b.start) + 1]
            )
            <= reach
        )

    for reach in (0, 1):
        found = candidates.span_pairs(doc, spans, reach)
        assert listed(found) == plain(combinations(spans, 2), reach)
    assert listed(candidates.token_pairs(doc)) == plain(product(words, words))
    assert listed(candidates.span_token_pairs(doc, spans)) == plain(product(spans, words))
    assert listed(candidates.single_spans(doc, spans)) == plain((span, span) for span in spans)
    near = [(a, b) for i, b in enumerate(spans) for a in spans[:i][-2:]]
    assert listed(candidates.earlier_spans(doc, spans, 2)) == plain(near, 99)
    edges = [(a, b) for a, b in product(words, words) if 0 <= b.start - a.start < 3]
    assert listed(candidates.span_edges(doc, 3)) == plain(edges)


def test_pairs_grow_in_proportion_to_an_endless_sentence():
    doc = Doc(VOCAB, ["word"] * 1000)
    assert candidates.sentence_edges(doc).tolist() == [0, 250, 500, 750, 1000]
    assert len(candidates.token_pairs(doc).pairs) == 4 * 250**2


@given(docs_with_spans(), st.sampled_from(["head", "pair"]))
def test_a_marked_span_holds_its_words_and_its_marks(case, mark):
    doc, spans = case
    instance = Layer(candidates.span_token_pairs).instance(doc, spans)
    rows = []
    for passage, placed in marked(instance, mark) if len(instance.pairs) else ():
        rows += placed.rows.tolist()
        assert (placed.spans[placed.pairs] == instance.pairs[placed.rows]).all()
        texts = [[t.text for t in passage[start:end]] for start, end, _, _ in placed.bounds]
        for words, (start, end) in zip(texts, instance.spans[placed.spans], strict=True):
            assert [w for w in words if w not in "@#"] == [t.text for t in doc[start:end]]
        head, child = placed.pairs[0]
        assert texts[head][0] == texts[head][-1] == "@"
        assert mark == "head" or head == child or texts[child][0] == texts[child][-1] == "#"
    assert sorted(rows) == list(range(len(instance.pairs)))


@given(docs_with_spans(), st.booleans())
def test_found_spans_never_cross(case, nested):
    doc, spans = case
    kept = []
    for span in spans:  # the scores are equal, so the earlier wins
        overlaps = [other for other in kept if other.end > span.start]
        if all(nested and (o.end >= span.end or o.start == span.start) for o in overlaps):
            kept.append(span)
    assert spans_of(doc, gold_spans(spans), nested) == kept


PAIRS = st.lists(st.tuples(st.integers(-40, 40), st.integers(0, 3), st.booleans()), min_size=1)


@given(PAIRS, st.sampled_from(["any", "best", "some"]))
def test_losses_and_decisions(pairs, rule):
    scores, children, is_gold = map(torch.tensor, zip(*pairs, strict=True))
    loss, kept = 0.0, set()
    if rule != "best":
        loss = sum(log(1 + exp(-score if gold else score)) for score, _, gold in pairs)
        kept = {row for row, pair in enumerate(pairs) if pair[0] > 0}
    for child in set(children.tolist()) if rule != "any" else ():
        own = [(score, row, gold) for row, (score, c, gold) in enumerate(pairs) if c == child]
        total, right = (sum(exp(s) for s, _, gold in own if gold or every) for every in (1, 0))
        loss += log((1 + total) / (right or 1)) if rule == "best" else log(total / (right or total))
        if rule == "some" or max(own)[0] > 0:
            kept.add(max(own)[1])
    scores = scores.double().requires_grad_()
    found = arc_loss(rule, scores, children, is_gold)
    assert found.item() == pytest.approx(loss, abs=1e-6)
    assert torch.autograd.grad(found, scores)[0].isfinite().all()
    is_kept, probabilities = decide(rule, scores.detach().numpy(), children.numpy(), 0.5)
    assert set(np.flatnonzero(is_kept)) == kept
    assert 0 <= probabilities.min() <= probabilities.max() <= 1 + 1e-6


def test_pairs_score_alike_in_slices_and_alone_and_in_training(monkeypatch):
    random = np.random.default_rng(0)
    shape = Shape([("a", False), ("b", True)], ["x"], [], list(POOLINGS), 2, 0.0, 1)
    pair_network = network.PairNetwork.random({"main": shape}, 6, 8)
    for array in pair_network.scorers["main"].weights.values():
        array[:] = random.normal(0, 0.5, array.shape)
    tokens = random.normal(size=(7, 6)).astype("f4")
    bounds, types = np.array([[i, i + 2, 0, 7] for i in range(5)]), random.integers(2, size=5)
    pairs, features = random.integers(5, size=(20, 2)), random.integers(32, size=(20, 2))

    def scores(scorer):
        spans = scorer.spans(scorer.ops.constant(tokens), bounds, types)
        return scorer.arcs(spans, pairs, features), scorer.labels(spans, pairs, features)

    together = scores(pair_network.scorers["main"])
    monkeypatch.setattr(network, "_SLICE", 1)
    trained = scores(TrainableScorers(pair_network).scorers()["main"])
    for found, expected in zip(trained, together, strict=True):
        np.testing.assert_allclose(found.detach(), expected, atol=1e-4, rtol=1e-4)
