import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.subwords.vectors import StaticVectors


@pytest.fixture(scope="module")
def vectors():
    return StaticVectors.default()


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("How much does a plane ticket cost?", "price of airfare", "How much does a cat sleep?"),
        ("wake me up at six", "set an alarm", "pass me the salt at once"),
        ("我想坐飞机", "查询航班", "米饭好吃"),
    ],
)
def test_meaning_counts_for_more_than_shared_words(vectors, text, near, far):
    embedded = vectors.embed_many([text, near, far])
    assert embedded[0] @ embedded[1] > embedded[0] @ embedded[2]


@given(st.lists(st.text(st.characters(codec=None), max_size=20), max_size=5))
def test_a_batch_equals_the_sum_of_each_text(vectors, texts):
    weights = np.arange(len(vectors)) % 3 + 1
    found = vectors.embed_many(texts, weights)
    assert found.shape == (len(texts), 128)
    for text, vector in zip(texts, found, strict=True):
        ids = np.array(vectors.subwords.encode(text), np.int32)
        total = weights[ids] @ vectors.rows(ids)
        np.testing.assert_allclose(vector, total / (np.linalg.norm(total) or 1), atol=1e-5)


def test_case_is_folded_and_unknown_scripts_are_near_nothing(vectors):
    np.testing.assert_array_equal(vectors.embed("CAFÉ"), vectors.embed("cafe"))
    assert not vectors.embed("привет").any()


def test_quantizing_keeps_the_vectors(vectors):
    floats = np.random.default_rng(0).normal(size=(len(vectors), 4))
    small = pickle.loads(pickle.dumps(StaticVectors.quantize(vectors.subwords, floats)))
    ids = np.arange(len(vectors))
    np.testing.assert_allclose(
        small.pool(ids, np.append(ids, len(ids)), unit=False), floats, atol=0.03
    )


def test_pooling_checks_its_arrays(vectors):
    for ids, offsets in (([len(vectors)], [0, 1]), ([-1], [0, 1]), ([5], [0, 2])):
        with pytest.raises(IndexError):
            vectors.pool(np.array(ids), np.array(offsets))
    with pytest.raises(NlpextError, match="weights"):
        vectors.pool(np.array([5]), np.array([0, 1]), np.ones(2))


def test_chinese_texts_lie_near_those_that_mean_the_same():
    texts = ["天气很冷", "天氣很冷", "气温太低", "天才很少"]
    cold, traditional, low, genius = StaticVectors.default().embed_many(texts)
    assert np.array_equal(cold, traditional)
    assert cold @ low > cold @ genius
