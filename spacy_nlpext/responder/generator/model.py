"""The generator as stored: a vocabulary and arrays. Generating on a CPU needs no torch."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from ...core.arrays import Array, batches, offsets_of, utf8
from ...core.errors import ModelError, require
from ...core.record import Record
from ...core.storage import Stored
from .decoding import Decoding
from .facts import FactChecker
from .lengths import LengthModel
from .packed import PackedNetwork
from .search import Searchable, search_all
from .shape import Shape
from .vocabulary import Vocabulary

_BATCH_CHARACTERS = 1 << 18
_N_SAMPLES, _SAMPLE_TEMPERATURE = 10, 0.6


class Attention(NamedTuple):
    """Where the decoder looked: row i of `weights` sums to 1 over `source`, for `output[i]`."""

    source: list[str]
    output: list[str]
    weights: Array


@dataclass(frozen=True)
class Output:
    """A generated text."""

    text: str
    #: The natural logarithm of its probability.
    log_prob: float
    #: The geometric mean of its pieces' probabilities.
    confidence: float
    attention: Attention | None = None


def _runner() -> ModuleType:
    require("torch", "torch")
    from . import runner

    return runner


class Generator(Stored):
    """A recurrent encoder-decoder with attention and a copy gate, from text to text."""

    kind = "generator"

    def __init__(
        self, shape: Shape, vocabulary: Vocabulary, lengths: LengthModel, weights: dict[str, Array]
    ) -> None:
        self.shape, self.vocabulary, self.lengths, self.weights = (
            shape,
            vocabulary,
            lengths,
            weights,
        )
        #: Reads facts back from an output, if the sources are records of facts.
        self.checker: FactChecker | None = None
        #: The torch device to compute on. It is not stored: a model loads on any.
        self.device = "cpu"
        #: Whether to train and score in bfloat16 on a CPU that has it.
        self.half_precision = True
        self._built: tuple[Any, Any, Any] = (None, None, None)
        self._packed: tuple[Any, Any] = (None, None)

    @classmethod
    def untrained(
        cls, pairs: Sequence[tuple[str, str]], shape: Shape, vocab_size: int, seed: int = 0
    ) -> Self:
        """Fit the vocabulary to (source, target) texts, and draw the first weights."""
        runner = _runner()
        texts, target_texts = zip(*pairs, strict=True)
        vocabulary = Vocabulary.train(texts, target_texts, vocab_size)
        sources, targets = vocabulary.encode_many(texts), vocabulary.encode_many(target_texts)
        runner.attention_cells(sources, targets)  # refuses a pair that is too long, before any work
        weights = runner.first_weights(shape, len(vocabulary), vocabulary.n_outputs, seed)
        counts = np.bincount(np.concatenate(targets), minlength=vocabulary.n_outputs) + 1
        weights["output_bias"] = np.log(counts / counts.mean(), dtype=np.float32)
        weights["table"] = _random_indexing(weights["table"], sources, targets, seed)
        generator = cls(shape, vocabulary, LengthModel.fit(texts, sources, targets), weights)
        generator.checker = FactChecker.train(pairs)
        return generator

    def generate_many(
        self, texts: Iterable[str], decoding: Decoding | None = None, *, attention: bool = False
    ) -> list[list[Output]]:
        """Return each text's outputs, best first. A blank text has none.

        With `attention`, the best output carries its attention weights.
        """
        decoding = decoding or Decoding()
        if decoding.no_repeat is None:
            decoding = replace(decoding, no_repeat=self.lengths.no_repeat)
        results: list[list[Output]] = []
        for batch in batches(texts, _BATCH_CHARACTERS):
            split = [self.lengths.parts(text.strip()) if text.strip() else [] for text in batch]
            parts = [part for text_parts in split for part in text_parts]
            outputs = iter(self._generate(parts, decoding, attention) if parts else ())
            results += [_joined(list(islice(outputs, len(text_parts)))) for text_parts in split]
        return results

    def score_many(self, pairs: Sequence[tuple[str, str]]) -> tuple[Array, Array]:
        """Return each target's log-probability given its source, and its number of pieces."""
        pieces = self.vocabulary.encode_many([text for pair in pairs for text in pair])
        log_probs = _runner().score_all(self._network(), pieces[::2], pieces[1::2])
        return log_probs, np.array([len(target) for target in pieces[1::2]])

    def to_record(self) -> Record:
        """Return the generator's settings and float32 weights."""
        record = Record({"shape": asdict(self.shape), "habits": asdict(self.lengths)})
        record.add_part("vocabulary", self.vocabulary.to_record())
        record.add_part("weights", Record({}, self.weights))
        if self.checker is not None:
            record.add_part("checker", self.checker.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        stored = record.part("weights")
        weights = {
            name: stored.array(name, np.float32, array.shape, finite=True)
            for name, array in stored.arrays.items()
        }
        shape = Shape(**record.meta["shape"])
        vocabulary = Vocabulary.from_record(record.part("vocabulary"))
        stored.array("table", np.float32, (len(vocabulary), shape.width))
        generator = cls(shape, vocabulary, LengthModel(**record.meta["habits"]), weights)
        if "checker" in record.meta:
            generator.checker = FactChecker.from_record(record.part("checker"))
        return generator

    def build_network(self) -> Any:
        """Return a torch network with a copy of the weights, on the generator's device."""
        parts = self.shape, self.vocabulary, self.weights
        return _runner().build_network(*parts, self.device, self.half_precision)

    def _network(self) -> Any:
        network, weights, place = self._built
        if weights is not self.weights or place != (self.device, self.half_precision):
            network = self.build_network()
            self._built = network, self.weights, (self.device, self.half_precision)
        return network

    def _searchable(self) -> Searchable:
        if self.device != "cpu":
            return _runner().DeviceNetwork(self._network())
        network, weights = self._packed
        if weights is not self.weights:
            sizes = len(self.vocabulary), self.vocabulary.n_outputs
            network = PackedNetwork(self.shape, *sizes, self.weights)
            self._packed = network, self.weights
        return network

    def _generate(self, texts: list[str], decoding: Decoding, attend: bool) -> list[list[Output]]:
        network, vocabulary = self._searchable(), self.vocabulary
        sources = vocabulary.encode_many(texts)
        limits = np.array([decoding.max_length or self.lengths.limit(len(s)) for s in sources])
        seeds = [xxh3_64_intdigest(utf8(text).data, decoding.seed) for text in texts]
        found = search_all(network, sources, limits, decoding, seeds)
        if not all(found):  # weights can be finite and still overflow
            raise ModelError("the generator is damaged: it gives no output any probability")
        checker = self.checker if decoding.beam > 1 and not decoding.temperature else None
        if checker is not None:  # a beam's outputs tend to share their mistakes
            copies = np.repeat(np.arange(len(texts)), _N_SAMPLES)
            sampling = replace(decoding, beam=1, temperature=_SAMPLE_TEMPERATURE)
            own_seeds = [seed ^ number for seed in seeds for number in range(_N_SAMPLES)]
            repeated = [sources[index] for index in copies.tolist()]
            samples = search_all(network, repeated, limits[copies], sampling, own_seeds)
            found = [hypotheses[: decoding.beam] for hypotheses in found]
            for index, sample in zip(copies.tolist(), samples, strict=True):
                found[index] += sample
        results, best = [], []
        for text, hypotheses in zip(texts, found, strict=True):
            if checker is None:
                hypotheses = hypotheses[: decoding.beam]
            written = [vocabulary.decode(hypothesis.pieces) for hypothesis in hypotheses]
            order = checker.rank(text, written) if checker else range(len(written))
            outputs: dict[str, Output] = {}
            for index in order:
                outputs.setdefault(written[index], _output(written[index], hypotheses[index]))
            results.append(list(outputs.values())[: decoding.beam])
            best.append(hypotheses[order[0]].pieces)
        if attend:
            for i, weights in enumerate(_runner().attend_all(self._network(), sources, best)):
                labels = vocabulary.labels(sources[i]), vocabulary.labels(best[i])
                results[i][0] = replace(results[i][0], attention=Attention(*labels, weights))
        return results


def _output(text: str, hypothesis: Any) -> Output:
    per_piece = hypothesis.log_prob / (len(hypothesis.pieces) + 1)
    return Output(text, hypothesis.log_prob, min(math.exp(per_piece), 1.0))


def _random_indexing(table: Array, sources: list[Array], targets: list[Array], seed: int) -> Array:
    """Bring the embeddings of pieces that share training pairs together (random indexing).

    A word then starts out near its translation, which the tied output layer can use at once.
    """
    from scipy.sparse import csr_array

    rows = [np.concatenate(pair) for pair in islice(zip(sources, targets, strict=True), 100_000)]
    pieces = np.concatenate(rows)
    ones = np.ones(len(pieces), np.float32)
    counts = csr_array((ones, pieces, offsets_of(rows)), shape=(len(rows), len(table)))
    signs = np.random.default_rng(seed).standard_normal((len(rows), table.shape[1]), np.float32)
    contexts = counts.T @ (signs - signs.mean(0))
    contexts /= np.linalg.norm(contexts, axis=1, keepdims=True) + 1e-6
    return 0.4 * table + 0.5 * contexts


def _joined(parts: list[list[Output]]) -> list[Output]:
    """Return the outputs for a text, given those for each of its parts."""
    if len(parts) < 2:
        return parts[0] if parts else []
    best = [outputs[0] for outputs in parts]
    maps = [output.attention for output in best if output.attention]
    attention = None
    if maps:
        from scipy.linalg import block_diag

        attention = Attention(
            [label for part in maps for label in part.source],
            [label for part in maps for label in part.output],
            block_diag(*(part.weights for part in maps)),
        )
    text, log_prob = " ".join(one.text for one in best), sum(one.log_prob for one in best)
    return [Output(text, log_prob, min(one.confidence for one in best), attention)]
