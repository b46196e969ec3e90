"""The numeric parts, against enumeration, finite differences and torch."""

import numpy as np
import pytest

from spacy_nlpext.core.arrays import offsets_of
from spacy_nlpext.pcfg.binarize import binarize
from spacy_nlpext.pcfg.latent.inside_outside import LEXICAL, inside, outside
from spacy_nlpext.pcfg.latent.observed import treebank_forests
from spacy_nlpext.pcfg.latent.split_merge import SplitMerge
from spacy_nlpext.pcfg.lexicon import Lexicon
from spacy_nlpext.pcfg.scorer import lstm
from spacy_nlpext.pcfg.scorer.network import Pass, add_rows, weight_shapes
from spacy_nlpext.pcfg.scorer.spans import span_posteriors
from spacy_nlpext.pcfg.treebank import clean_trees
from tests.pcfg.toy import toy_trees


def bracketings(i, j):
    if j == i + 1:
        return [[(i, j)]]
    splits = range(i + 1, j)
    return [[(i, j), *a, *b] for k in splits for a in bracketings(i, k) for b in bracketings(k, j)]


def log_scores(scores, n, trees):
    return np.array([sum(float(scores[i * n + j - 1]) for i, j in t if j > i + 1) for t in trees])


@pytest.mark.parametrize("n", [1, 2, 6])
def test_span_posteriors_against_enumeration(n):
    scores = np.random.default_rng(n).normal(0, 2, n * n).astype(np.float32)
    found = np.zeros_like(scores)
    span_posteriors(scores, np.array([0, n]), np.empty((n + 1, n + 1)), found)
    trees, expected = bracketings(0, n), np.zeros(n * n)
    weights = np.exp(log_scores(scores, n, trees))
    for tree, weight in zip(trees, weights / weights.sum(), strict=True):
        expected[[i * n + j - 1 for i, j in tree]] += weight
    assert found == pytest.approx(expected, abs=1e-4)


def test_the_lstm_is_torchs():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    theirs = torch.nn.LSTM(3, 5, bidirectional=True)
    order = np.r_[0:10, 15:20, 10:15]  # torch has the cell before the output gate

    def weight(name):
        both = [getattr(theirs, f"{name}_l0{end}").detach().numpy() for end in ("", "_reverse")]
        return np.stack([array[order].T for array in both])

    sentences = [torch.randn(n, 3) for n in (2, 5, 1, 4)]
    weights = weight("weight_ih"), weight("weight_hh"), weight("bias_ih") + weight("bias_hh")
    x, packing = torch.cat(sentences).numpy(), lstm.pack(offsets_of(sentences))
    ours = lstm.Layer(x, *map(np.ascontiguousarray, weights), packing)
    expected = torch.cat([theirs(sentence)[0] for sentence in sentences]).detach().numpy()
    assert ours.output == pytest.approx(expected, abs=1e-4)


def test_the_networks_gradients_against_finite_differences():
    random = np.random.default_rng(0)
    treebank = binarize(clean_trees(["(S (A a) (P (B b) (A a) (B b)))", "(S (P (A a)) (B b))"]))
    shapes = weight_shapes(5, 2, len(treebank.inventory.chains), 2, (4, 3, 6))
    weights = {k: random.normal(0, 0.6, shape).astype(np.float32) for k, shape in shapes.items()}
    ids, encoded = random.integers(0, 6, (6, 9)), random.normal(size=(6, 2)).astype(np.float32)
    sentences, (starts, ends, chains) = np.repeat([0, 1], [7, 3]), treebank.cells.T

    def run(weights):
        masks = np.random.default_rng(1)

        def draw(shape):
            return masks.uniform(0.5, 1, shape).astype(np.float32)

        return Pass(weights, ids, encoded, treebank.offsets, draw)

    def loss(weights):
        scored = run(weights)
        total = -np.log(scored.tags[np.arange(6), treebank.tags]).sum(dtype=float)
        total -= np.log(scored.chains(sentences, starts, ends)[np.arange(10), chains]).sum()
        gold = [treebank.cells[:7, :2].tolist()]  # the second sentence has only one bracketing
        total += np.logaddexp.reduce(log_scores(scored.scores, 4, bracketings(0, 4)))
        return total - log_scores(scored.scores, 4, gold)[0]

    gradients, d_words = run(weights).gradients(sentences, treebank.cells, treebank.tags)
    gradients["embeddings"] = np.zeros_like(weights["embeddings"])
    add_rows(d_words, ids, gradients["embeddings"])
    for name, weight in weights.items():
        step = random.normal(0, 1e-3, weight.shape).astype(np.float32)
        rise = loss({**weights, name: weight + step}) - loss({**weights, name: weight - step})
        assert rise / 2 == pytest.approx((gradients[name] * step).sum(), rel=0.03, abs=1e-5), name


@pytest.fixture(scope="module")
def learned():
    """A treebank's forest, and its grammar after no, one and two rounds."""
    treebank = binarize(clean_trees(toy_trees(40)))
    words = [word for sentence in treebank.sentences for word in sentence]
    lexicon = Lexicon.fit(words, treebank.tags, treebank.inventory.n_tags)
    observed = treebank_forests(
        treebank, lexicon.rows(lexicon.entries(treebank.sentences), treebank.tags)
    )
    learner = SplitMerge(observed, lexicon, np.random.default_rng(0))
    return observed, [learner.grammar, *(learner.round() or learner.grammar for _ in range(2))]


def test_inside_scores_against_dense_products(learned):
    observed, (*_, grammar) = learned
    (forest,) = observed.forests

    def dense(node):
        if node == 0:
            return np.ones(1)
        rule, left, right, row = forest.edges[forest.starts[node]]
        if rule == LEXICAL:
            return grammar.emissions[row, : grammar.sizes[forest.symbols[node]]].astype(float)
        block = grammar.probs[grammar.offsets[rule] : grammar.offsets[rule + 1]]
        return block.reshape(grammar.sizes[observed.rules[rule]]) @ dense(right) @ dense(left)

    below = inside(forest, grammar, np.zeros(len(forest.edges)))
    expected = [np.log(dense(root)[0]) for root in forest.roots]
    assert below.scales[forest.roots] == pytest.approx(expected, abs=1e-3)
    gradients = np.zeros_like(grammar.probs), np.zeros_like(grammar.emissions)
    assert outside(forest, grammar, below, gradients)[1] == pytest.approx(1, abs=1e-3)
    counts = np.add.reduceat(gradients[0] * grammar.probs, grammar.offsets[:-1])
    assert counts == pytest.approx(observed.rule_counts, rel=1e-3)


def test_each_round_fits_better_and_stays_a_distribution(learned):
    observed, grammars = learned
    (forest,), fits = observed.forests, []
    for grammar in grammars:
        fits.append(inside(forest, grammar, np.zeros(len(forest.edges))).scales[forest.roots].sum())
        sums = dict.fromkeys(observed.rules[:, 0].tolist(), 0)
        blocks = np.split(grammar.probs, grammar.offsets[1:-1])
        for parent, block in zip(observed.rules[:, 0].tolist(), blocks, strict=True):
            sums[parent] += block.reshape(grammar.sizes[parent], -1).sum(1)
        assert np.concatenate(list(sums.values())) == pytest.approx(1, abs=1e-3)
    assert fits[0] < fits[1] < fits[2]
