"""The kernels against brute force and SciPy."""

from itertools import product

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import logsumexp

from spacy_nlpext.learn import svm
from spacy_nlpext.nlu.data import Entity, TrainingData, Utterance
from spacy_nlpext.nlu.delexicalization import delexicalize
from spacy_nlpext.nlu.slots.lattice import Batch, Layout, Weights, decode
from spacy_nlpext.nlu.slots.matcher import Matcher
from spacy_nlpext.nlu.slots.tagger import transition_starts
from spacy_nlpext.nlu.slots.training import allowed_tags
from spacy_nlpext.nlu.slots.units import WORD, split_units
from spacy_nlpext.text.tfidf import Rows


@given(st.lists(st.text("aZé3７去のไ +'\n", max_size=12), max_size=4))
def test_units_match_a_regular_expression(texts):
    units = split_units(texts)
    expected = [list(m.span()) for text in texts for m in regex.finditer(r"[aZé]+|\d+|\S", text)]
    assert units.bounds.tolist() == expected


def test_units_fold_case_and_width():
    first, second = split_units(["İstanbul ＷＩＦＩ ΟΔΟΣ", "istanbul wifi οδος"]).traits.reshape(
        2, 3, -1
    )
    assert first[:, WORD].tolist() == second[:, WORD].tolist()


def test_an_example_is_marked_without_its_own_values():
    examples = [
        Utterance(f"to {city}", "go", (Entity(3, 7, "city"),)) for city in ("Oslo", "Rome", "Rome")
    ]
    matcher = Matcher.train(TrainingData(examples), {"city": ["New York"]})
    texts = [*(example.text for example in examples), "to oslo", "to new york", "to New"]
    units = split_units(texts)
    shapes = delexicalize(texts, units, matcher.marks(texts, units, examples))
    assert [shape == shapes[1] for shape in shapes] == [False, True, True, True, True, False]


def test_the_svm_reaches_the_optimum(monkeypatch):
    monkeypatch.setattr(svm, "_TOLERANCE", 1e-5)
    monkeypatch.setattr(svm, "_MAX_EPOCHS", 2000)
    generator = np.random.default_rng(0)
    inputs = generator.normal(size=(30, 7)).astype(np.float32)
    classes = generator.integers(-1, 3, 30)
    rows = Rows(inputs[:, :4].ravel(), np.tile(np.arange(4, dtype=np.int32), 30), np.arange(31) * 4)
    model = svm.Svm.train(rows, 4, inputs[:, 4:].copy(), classes, 3, cost=0.5, seed=0)
    for c in range(3):

        def objective(weights, own=classes == c):
            scores = inputs @ weights
            return (
                weights @ weights / 2 + 0.5 * (np.where(own, 1 - scores, scores).clip(0) ** 2).sum()
            )

        best = inputs @ minimize(objective, np.zeros(7)).x
        assert model.scores(rows, inputs[:, 4:].copy())[:, c] == pytest.approx(best, abs=1e-2)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("repeat_cost", [0, 3])
def test_decoding_matches_a_search_of_all_slot_sets(seed, repeat_cost):
    generator = np.random.default_rng(seed)
    length, blocks = 4, np.array([[1, -1], [1, 2]], np.int32)
    sparse, dense, vectors = (
        generator.normal(size=shape).astype(np.float32)
        for shape in [(3 * length, 4), (12, 2), (length, 2)]
    )
    labels, each = np.array([0, 2]), np.arange(length + 1)
    entry_blocks = np.tile(np.arange(3, dtype=np.int32), length)
    layout = Layout(
        3 * each.astype(np.int32), entry_blocks, labels, blocks, transition_starts(labels)
    )
    zero = np.zeros(1, np.int64)
    batch = Batch(
        np.arange(length, dtype=np.int32), each, np.array([0, length]), zero, vectors, zero
    )
    transitions = allowed_tags(2).ravel()
    bounds = np.stack([each[:-1], each[1:]], 1)
    factors = np.exp(transitions, dtype=np.float64)
    priors = generator.normal(size=(length, 3)).astype(np.float32)
    costs = np.full(2, repeat_cost, np.float32)
    found, _, [log_partition] = decode(
        batch, bounds, layout, Weights(sparse, dense), transitions, factors, priors, costs
    )

    def slot_score(start, end, label):
        places = [3] if end == start + 1 else [0, *[1] * (end - start - 2), 2]
        return priors[start:end, 1].sum() + sum(
            sparse[3 * unit + block, place] + (block > 0) * dense[4 * block + place] @ vectors[unit]
            for unit, place in enumerate(places, start)
            for block in range(2 + label)
        )

    def slot_sets(start):
        if start == length:
            return [()]
        firsts = product(range(start + 1, length + 1), (0, 1))
        taken = [((start, end, label), *rest) for end, label in firsts for rest in slot_sets(end)]
        return slot_sets(start + 1) + taken

    scores = {slots: sum(slot_score(*slot) for slot in slots) for slots in slot_sets(0)}

    def with_costs(slots):
        return scores[slots] - repeat_cost * (len(slots) - len({slot[2] for slot in slots}))

    assert tuple(map(tuple, found[:, 1:].tolist())) == max(scores, key=with_costs)
    assert log_partition == pytest.approx(logsumexp(list(scores.values())), rel=1e-5)
