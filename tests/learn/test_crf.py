from itertools import pairwise, product

import numpy as np
import pytest

from spacy_nlpext.learn.chain import allowed_transitions, forward_backward, viterbi
from spacy_nlpext.learn.crf import Crf, Features

# O, B, I: I follows only B or I.
BIO = allowed_transitions(np.array([[1, 1, 0], [1, 1, 1], [1, 1, 1]]), np.array([1, 1, 0]))


def all_paths(scores, transitions):
    edge = scores.shape[1]
    return {
        path: sum(float(scores[t, label]) for t, label in enumerate(path))
        + sum(float(transitions[pair]) for pair in pairwise([edge, *path, edge]))
        for path in product(range(edge), repeat=len(scores))
    }


@pytest.mark.parametrize("seed", range(12))
def test_inference_agrees_with_brute_force(seed):
    random = np.random.default_rng(seed)
    length = 1 + seed % 5
    scores = random.normal(0, 3, (length, 3)).astype(np.float32)
    scores[-1, 1] = -np.inf
    transitions = (BIO + random.normal(size=(4, 4))).astype(np.float32)
    paths = all_paths(scores, transitions)
    log_partition = np.logaddexp.reduce(list(paths.values()))
    expected, pairs = np.zeros((length, 3)), np.zeros((4, 4))
    for path, score in paths.items():
        expected[range(length), path] += np.exp(score - log_partition)
        for pair in pairwise([3, *path, 3]):
            pairs[pair] += np.exp(score - log_partition)

    twice, offsets = np.vstack([scores, scores]), np.array([0, length, length, 2 * length])
    assert viterbi(twice, offsets, transitions).tolist() == [*max(paths, key=paths.get)] * 2
    factors, sums = np.exp(transitions, dtype=np.float64), np.zeros((4, 4))
    posterior = np.empty((length, 3))
    assert forward_backward(scores, factors, posterior, sums) == pytest.approx(
        log_partition, abs=1e-4
    )
    np.testing.assert_allclose(posterior, expected, atol=1e-5)
    np.testing.assert_allclose(sums * factors, pairs, atol=1e-5)


def one_feature_each(ids, length):
    ids = np.asarray(ids, np.int32)
    return Features(ids, np.arange(len(ids) + 1), np.arange(0, len(ids) + 1, length))


def test_training_learns_what_only_the_transitions_can_tell():
    # Feature 1 starts a chunk; feature 2 goes on with one, and is outside if there is none.
    ids = np.random.default_rng(0).integers(3, size=1200)
    labels = np.zeros(len(ids), np.int32)
    for t, feature in enumerate(ids):
        labels[t] = feature if feature < 2 or (t % 6 and labels[t - 1]) else 0
    features = one_feature_each(ids, 6)
    crf, again = (Crf.blank(3, BIO).fit(features, labels, margin=1, dropout=0.1) for _ in "12")
    assert (crf.weights == again.weights).all()
    assert (viterbi(crf.weights[ids], features.offsets, crf.transitions) == labels).all()


def test_bad_training_data_is_refused():
    with pytest.raises(ValueError, match="not allowed"):
        Crf.blank(1, BIO).fit(one_feature_each([0, 0], 2), np.array([0, 2]))
    with pytest.raises(ValueError, match="out of range"):
        Crf.blank(1, BIO).fit(one_feature_each([0, 1], 2), np.array([0, 0]))
