import numpy as np
import pytest

from spacy_nlpext.learn.calibration import Prior, fit_logistic, fit_softmax, sigmoid
from spacy_nlpext.learn.folds import assign_folds, first_folds


def test_a_logistic_fit_agrees_with_scikit_learn():
    linear_model = pytest.importorskip("sklearn.linear_model")
    rng = np.random.default_rng(0)
    features, counts = rng.normal(size=(200, 3)), rng.uniform(0.5, 2, 200)
    truths = rng.random(200) < sigmoid(features @ [2.0, -1.0, 0.3])
    ours = fit_logistic(features, truths, Prior([0] * 3, [1] * 3), sample_weights=counts)
    peer = linear_model.LogisticRegression(fit_intercept=False, tol=1e-8)
    assert ours == pytest.approx(peer.fit(features, truths, counts).coef_[0], abs=1e-3)


def test_a_softmax_of_two_is_a_logistic_of_their_difference():
    rng = np.random.default_rng(0)
    features, prior = rng.normal(size=(200, 2, 2)), Prior([1, -1], [2, 2])
    differences = features[:, 0] - features[:, 1]
    first = rng.random(200) < sigmoid(differences @ [2.0, -0.5])
    weights = fit_softmax(features, np.stack([first, ~first], 1), prior)
    assert weights == pytest.approx(fit_logistic(differences, first, prior), abs=1e-3)


def test_with_no_data_a_fit_is_its_prior():
    prior = Prior([3, -2], [1, 1])
    assert fit_logistic(np.empty((0, 2)), np.empty(0, bool), prior).tolist() == [3, -2]
    assert fit_softmax(np.empty((0, 4, 2)), np.empty((0, 4), bool), prior).tolist() == [3, -2]


def test_folds_are_stratified_and_keep_duplicates_together():
    folds = assign_folds("abcdefaz", "xxxyyyxw", 3, min_groups=2)
    assert sorted(folds[:3]) == sorted(folds[3:6]) == [0, 1, 2]
    assert folds[6] == folds[0]
    assert folds[7] == -1
    assert [len(first_folds(folds, n)) for n in (1, 4, 100)] == [1, 2, 3]
