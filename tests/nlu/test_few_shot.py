"""The parts that serve small projects, against direct computations."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from spacy_nlpext.learn.whitening import Whitening
from spacy_nlpext.nlu.calibration import Calibration, HeldOut
from spacy_nlpext.nlu.data import Entity, Utterance
from spacy_nlpext.nlu.slots.augmentation import augment
from spacy_nlpext.nlu.slots.neighbours import Neighbours


def test_whitening_gives_cosines_in_the_inverse_of_the_shrunk_covariance():
    vectors = np.random.default_rng(0).normal(size=(40, 12)).astype(np.float32)
    vectors[:, 0] *= 10
    classes = np.arange(40) % 4
    covariance = sum(np.cov(vectors[classes == c].T) for c in range(4))
    metric = np.linalg.inv(12 * covariance / np.trace(covariance) + 8 * np.eye(12))
    centred = vectors - vectors.mean(axis=0)
    products = centred @ metric @ centred.T
    found = Whitening.fit(vectors, classes, 4).transform(vectors)
    lengths = np.sqrt(products.diagonal())
    assert found @ found.T == pytest.approx(products / np.outer(lengths, lengths), abs=2e-3)


def test_neighbour_scores_match_a_search():
    known, new = np.random.default_rng(0).normal(size=(2, 30, 8)).astype(np.float32)
    blocks = np.array([0, 1, 3] * 10)
    stored = Neighbours.train(known, blocks, 4, seed=0).to_record()
    scores = Neighbours.from_record(stored, 8, 4).scores(new)
    distances = cdist(new - known.mean(axis=0), known - known.mean(axis=0), "cosine")
    for block in (1, 3):
        gain = distances[:, blocks == 0].min(axis=1) - distances[:, blocks == block].min(axis=1)
        assert scores[:, block] == pytest.approx(16 * gain + 3, abs=0.03)


def test_a_fold_sees_no_held_out_value_in_its_copies():
    cities = ["Oslo", "Rome", "Lima", "Kyiv"]
    examples = [Utterance(f"to {city}", "go", (Entity(3, 7, "city"),)) for city in cities]
    augmented = augment(examples, {}, {}, None, seed=0)
    assert any("kyiv" in copy.text.lower() for i, copy in augmented.copies if i < 3)
    originals, copies = augmented.subset([0, 1, 2])
    assert copies and not any(u.text.lower().strip(".?!") == "to kyiv" for u in originals + copies)


def test_with_easy_negatives_the_threshold_still_costs_four_percent():
    generator = np.random.default_rng(0)
    inside, outside = np.zeros((500, 1, 5)), np.zeros((100, 1, 5))
    inside[:, 0, :2] = generator.uniform(0.5, 1, (500, 2))
    nothing = np.empty(0)
    held = HeldOut(inside, np.ones((500, 1), bool), outside, outside, nothing, nothing > 0)
    calibration, threshold = Calibration.fit(held).at_fixed_cost(held)
    assert (calibration.intent_confidences(inside)[1] < threshold).sum() == 20
