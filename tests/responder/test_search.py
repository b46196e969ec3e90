from itertools import product

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from spacy_nlpext.responder.generator.decoding import Decoding  # noqa: E402
from spacy_nlpext.responder.generator.network import Network  # noqa: E402
from spacy_nlpext.responder.generator.packed import PackedNetwork  # noqa: E402
from spacy_nlpext.responder.generator.products import Linear  # noqa: E402
from spacy_nlpext.responder.generator.runner import DeviceNetwork, score_all  # noqa: E402
from spacy_nlpext.responder.generator.search import search_all  # noqa: E402
from spacy_nlpext.responder.generator.shape import END, Shape  # noqa: E402

SOURCE = np.array([4, 1, 4, END])  # piece 4 can only be copied


def tiny(seed, cell="gru", n_outputs=4):
    network = Network(Shape(8, cell=cell), n_outputs + 2, n_outputs)
    network.randomize(seed)
    return network.requires_grad_(False)


def packed(network):
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return PackedNetwork(network.shape, len(network.table), network.n_outputs, weights)


def search(network, limit, seeds=(0,), source=SOURCE, **settings):
    sources, limits = [source] * len(seeds), np.full(len(seeds), limit)
    return search_all(packed(network), sources, limits, Decoding(**settings), list(seeds))


@pytest.mark.parametrize("size", [(1, 2, 1), (7, 4, 3), (97, 256, 33), (200, 8192, 64)])
def test_integer_products_are_close_and_cannot_overflow(size):
    n_rows, n_inputs, n_outputs = size
    random = np.random.default_rng(0)
    x, weights = (random.standard_normal((n, n_inputs), np.float32) for n in (n_rows, n_outputs))
    bias = random.standard_normal(n_outputs, np.float32)
    x[0] = weights[0] = 1e6  # the greatest sum that there can be
    x[1:2] = weights[1:2] = 0
    lengths = np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(weights, axis=1))
    error = Linear(weights, bias)(x) - (x.astype(float) @ weights.T + bias)
    assert (abs(error) <= lengths * n_inputs**0.5 / 30_000 + 1e-6).all()


@pytest.mark.parametrize(
    "shape", [Shape(40), Shape(24, 1, 3, "lstm"), Shape(16, 3, 1, copy=False)], ids=str
)
@pytest.mark.parametrize("beam", [1, 3])
def test_the_packed_network_searches_as_torchs_does_in_any_batch(shape, beam):
    network = Network(shape, 90, 70).requires_grad_(False)
    network.randomize(0)
    random = np.random.default_rng(0)
    for weights in network.parameters():  # biases and gains start out trivial
        weights += torch.from_numpy(random.normal(0, 0.1, weights.shape))
    sources = [np.append(random.integers(1, 90, n), END) for n in (9, 1, 30, 4, 4, 0, 17)]
    limits = np.array([6, 2, 9, 3, 5, 4, 1])

    def best(searchable, rows):
        batch, seeds = [sources[row] for row in rows], [0] * len(rows)
        found = search_all(searchable, batch, limits[rows], Decoding(beam), seeds)
        return [(first.pieces.tolist(), first.log_prob) for first, *_ in found]

    rows = list(range(len(sources)))
    ours, torchs = best(packed(network), rows), best(DeviceNetwork(network), rows)
    assert ours == [(pieces, pytest.approx(log_prob, abs=5e-3)) for pieces, log_prob in torchs]
    assert ours == [best(packed(network), [row])[0] for row in rows]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("penalty", [0, 1])
def test_a_wide_beam_finds_the_best_of_all_outputs(seed, penalty):
    network = tiny(seed, ["gru", "lstm"][seed % 2])
    outputs = [np.array([*o, END]) for n in range(1, 5) for o in product([1, 2, 3, 4], repeat=n)]
    scores = score_all(network, [SOURCE] * len(outputs), outputs)
    scores /= np.array([len(output) for output in outputs]) ** penalty
    best = search(network, 4, beam=400, length_penalty=penalty)[0][0]
    assert best.pieces.tolist() == outputs[scores.argmax()][:-1].tolist()
    assert best.score == pytest.approx(scores.max(), abs=1e-3)


def test_greedy_takes_the_likeliest_piece_of_a_large_vocabulary():
    network, source = tiny(1, n_outputs=200), np.array([201, 7, END])
    pieces = search(network, 6, source=source, beam=1)[0][0].pieces.tolist()
    for step, piece in enumerate(pieces):
        options = [np.array([*pieces[:step], option]) for option in range(1, 202)]
        assert score_all(network, [source] * len(options), options).argmax() + 1 == piece


@pytest.mark.parametrize("beam", [1, 3])
def test_a_network_that_loops_repeats_no_phrase(beam):
    network = tiny(0)
    network.output_bias[END], network.switches.bias[0] = -30, 30
    for no_repeat, repeats in ((0, True), (3, False)):
        pieces = search(network, 40, beam=beam, no_repeat=no_repeat)[0][0].pieces.tolist()
        runs = list(zip(pieces, pieces[1:], pieces[2:], strict=False))
        assert (len(set(runs)) < len(runs)) == repeats


def test_samples_follow_the_networks_probabilities():
    network = tiny(2)
    drawn = [found[0].pieces[0] for found in search(network, 1, range(3000), temperature=1.0)]
    wanted = np.exp(score_all(network, [SOURCE] * 4, [np.array([i]) for i in range(1, 5)]))
    assert np.bincount(drawn, minlength=5)[1:] / 3000 == pytest.approx(
        wanted / wanted.sum(), abs=0.03
    )
