from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_nlpext.coref.clusters import grouped
from spacy_nlpext.coref.metrics import conll_scores

partitions = st.dictionaries(st.integers(0, 9), st.integers(0, 3), min_size=1).map(
    lambda entities: [set(group) for group in grouped(entities, entities.values())]
)


def recall_and_precision(scores, metric):
    return scores[metric]["recall"], scores[metric]["precision"]


@pytest.mark.parametrize(
    ("gold", "found", "muc", "b_cubed", "ceaf_e"),
    [
        # The worked example of Pradhan et al. (2014), and the reference scorer's case A-2.
        ("abc defg", "ab cd fghi", (0.4, 0.4), (5 / 12, 0.5), (0.65, 1.3 / 3)),
        ("a bc def", "a de", (1 / 3, 1), (7 / 18, 1), (0.6, 0.9)),
    ],
)
def test_published_values(gold, found, muc, b_cubed, ceaf_e):
    scores = conll_scores([(gold.split(), found.split())])
    expected = {"muc": muc, "b_cubed": b_cubed, "ceaf_e": ceaf_e}
    for metric, pair in expected.items():
        assert recall_and_precision(scores, metric) == pytest.approx(pair)
    f1 = [2 * r * p / (r + p) for r, p in expected.values()]
    assert scores["conll"]["f1"] == pytest.approx(sum(f1) / 3)


@given(partitions, partitions)
def test_ceaf_finds_the_best_alignment(gold, found):
    padded = found + [set()] * len(gold)
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(gold, order, strict=True))
        for order in permutations(padded, len(gold))
    )
    expected = (best / len(gold), best / len(found))
    assert recall_and_precision(conll_scores([(gold, found)]), "ceaf_e") == pytest.approx(expected)


@given(partitions, partitions)
def test_agrees_with_scorch(gold, found):
    peer = pytest.importorskip("scorch.scores")
    assume(set().union(*gold) & set().union(*found))  # the peer fails with no mention in common
    scores = conll_scores([(gold, found)])
    for metric in ("muc", "b_cubed", "ceaf_e"):
        expected = getattr(peer, metric)(gold, found)[:2]
        assert recall_and_precision(scores, metric) == pytest.approx(expected)


def test_counts_are_pooled_over_documents():
    apart = [(["abc"], ["ab", "c"]), (["de", "f"], ["def"])]
    joined = [(["abc", "de", "f"], ["ab", "c", "def"])]
    assert conll_scores(apart)["conll"] == pytest.approx(conll_scores(joined)["conll"])


def test_singletons_can_be_left_out():
    pair = [(["ab", "c", "d"], ["ab", "e"])]
    assert conll_scores(pair, singletons=False)["conll"]["f1"] == 1
    assert conll_scores(pair)["conll"]["f1"] < 1
    assert conll_scores([(["ab"], [])])["conll"]["f1"] == 0
