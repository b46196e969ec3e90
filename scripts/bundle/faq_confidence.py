"""Fit the weights with which the responder judges stored questions.

python -m scripts.bundle.faq_confidence corpora spacy_nlpext/bundled
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from spacy_nlpext.core.arrays import Array
from spacy_nlpext.core.progress import track
from spacy_nlpext.layers.encoder import Encoder, default_name
from spacy_nlpext.responder.confidence import ConfidenceModel
from spacy_nlpext.responder.retrieval.index import PairIndex
from spacy_nlpext.responder.retrieval.search import Searcher
from spacy_nlpext.responder.retrieval.weights import static_vectors
from spacy_nlpext.responder.retrieval.words import (
    FUNCTION_WORDS,
    WordTable,
    specificity_inputs,
    split,
)

from .faq_stores import Domain, Store, random_store, small_stores, training_domains

#: FAQs whose questions answer none of another's, and so can be stored beside any.
UNRELATED = ("knowledge", "kitchen")
N_STORES = {"clinc150": 80, "zh-CN": 12, "de-DE": 12, "zh_service": 32, "contrasts": 20}
#: FAQs that are made of look-alikes.
CONTRASTING = ("contrasts", "frames", "zh_frames")
#: Under half of the sampled questions have an answer, which would leave every probability too low.
#: So outside `CONTRASTING` those weigh more.
ANSWERABLE_WEIGHT = 1.25
#: Each FAQ is also cut into stores of these sizes.
SMALL_SIZES = (2, 3, 5)
#: Fits from different starts differ by some points, so their logits are averaged.
N_FITS = 4
N_UNITS, L2, SPECIFICITY_L2, N_ITERATIONS = 8, 7e-3, 0.1, 100


class CachedEncoder:
    """An encoder that embeds a text once, however many stores have it."""

    def __init__(self, name: str) -> None:
        self._encoder = Encoder.load(name)
        self.width = self._encoder.width
        self._vectors: dict[str, Array] = {}

    def embed_many(self, texts: Iterable[str]) -> Array:
        listed = list(texts)
        new = [text for text in dict.fromkeys(listed) if text not in self._vectors]
        self._vectors.update(zip(new, self._encoder.embed_many(new), strict=True))
        return np.stack([self._vectors[text] for text in listed])


class Sample(NamedTuple):
    """The candidates of one store's queries."""

    names: tuple[str, ...]
    #: ``[queries, candidates, features]``.
    features: Array
    is_right: Array
    #: What each query weighs in the loss.
    weights: Array


def fit_specificity(domains: Sequence[Domain]) -> ConfidenceModel:
    """Learn to tell the words by which another question differs from those of a paraphrase."""
    labelled = []
    for topic in (topic for domain in domains if domain.is_faq for topic in domain.topics):
        stored = set(split(topic.questions[0]))
        for is_other, texts in ((False, topic.questions[1:]), (True, topic.unanswerable)):
            for text in texts:
                differing = sorted((stored ^ set(split(text))) - FUNCTION_WORDS)
                labelled += [(word, is_other, 1 / len(differing)) for word in differing]
    words, labels, weights = zip(*labelled, strict=True)
    names = (*(f"vector_{d}" for d in range(static_vectors().width)), "length", "is_common")
    blank = ConfidenceModel(names, np.zeros((len(names) + 1, 1), "f4"), np.zeros(0, "f4"))
    table = WordTable.of(words, static_vectors(), blank)
    rows = specificity_inputs(table.vectors, table.lengths, table.flags)
    return ConfidenceModel.fit(names, rows, np.array(labels), np.array(weights), l2=SPECIFICITY_L2)


def sample(
    store: Store, encoder: Any, specificity: ConfidenceModel, answerable_weight: float
) -> Sample:
    """Search a store as the responder does, and label the candidates."""
    index = PairIndex(encoder)
    index.add(store.entries)
    searcher = Searcher(index, static_vectors(), specificity)
    texts, gold = zip(*store.queries, strict=True)
    rows, features = searcher.search(texts)
    answers = np.array([entry.answer for entry in store.entries], object)[rows[..., 0]]
    is_right = answers == np.array(gold, object)[:, None]
    weights = np.array([1 if answer is None else answerable_weight for answer in gold], float)
    return Sample(searcher.features, features, is_right, weights)


def training_samples(
    domains: Sequence[Domain], encoders: dict[str, Any]
) -> dict[str, list[Sample]]:
    """Return each domain's samples. Its words get the specificity learned from the others."""
    random, samples = Random(0), {}
    for domain in track(domains, "Searching stores"):
        specificity = fit_specificity([other for other in domains if other is not domain])
        padding = [
            topic
            for other in domains
            if other.name in UNRELATED and domain.is_faq and domain.lang == "en"
            if domain.name not in (*UNRELATED, *CONTRASTING)
            for topic in other.topics
        ]
        n_stores = N_STORES.get(domain.name, 16 if domain.is_faq else 32)
        n_queries = 3 * len(domain.topics) // 2 if domain.is_faq else 40
        stores = [random_store(domain, padding, n_queries, random) for _ in range(n_stores)]
        if domain.is_faq:
            stores += [store for size in SMALL_SIZES for store in small_stores(domain, size)]
        weight = 1 if domain.name in CONTRASTING else ANSWERABLE_WEIGHT
        samples[domain.name] = [
            sample(one, encoders[domain.lang], specificity, weight) for one in stores
        ]
    return samples


def fit(samples: Sequence[Sample]) -> ConfidenceModel:
    """Fit the model that gives a candidate's logit."""
    names = samples[0].names
    rows = np.concatenate([one.features.reshape(-1, len(names)) for one in samples])
    sizes = np.concatenate([[one.is_right.shape[1]] * len(one.is_right) for one in samples])
    fits = [
        ConfidenceModel.fit(
            names,
            rows,
            np.concatenate([one.is_right.ravel() for one in samples]),
            np.concatenate([one.weights for one in samples]),
            groups=np.repeat(np.arange(len(sizes)), sizes),
            n_units=N_UNITS,
            l2=L2,
            n_iterations=N_ITERATIONS,
            seed=seed,
        )
        for seed in range(N_FITS)
    ]
    linear = np.mean([one.weights[:, 0] for one in fits], 0)
    weights = np.column_stack([linear, *(one.weights[:, 1:] for one in fits)])
    return ConfidenceModel(tuple(names), weights, np.concatenate([f.output for f in fits]) / N_FITS)


def main(corpora: str, output: str) -> None:
    domains = training_domains(Path(corpora))
    folder = Path(output)
    folder.mkdir(parents=True, exist_ok=True)
    fit_specificity(domains).to_disk(folder / "confidence-words.nlpext")
    english, other = (CachedEncoder(default_name(lang)) for lang in ("en", "zh"))
    encoders = {domain.lang: english if domain.lang == "en" else other for domain in domains}
    for name, chosen in (("encoder", encoders), ("static", dict.fromkeys(encoders))):
        samples = [one for own in training_samples(domains, chosen).values() for one in own]
        fit(samples).to_disk(folder / f"confidence-faq-{name}.nlpext")


if __name__ == "__main__":
    main(*sys.argv[1:])
