"""Training the joint model, and calibrating it on folds that it has not seen."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import regex

from ..core.arrays import Array
from ..core.errors import NlpextError
from ..core.progress import track
from ..layers.choice import can_fine_tune
from ..learn.folds import assign_folds, first_folds
from ..learn.linear import Classifier
from ..text.dates.locales import base_language
from .calibration import Calibration, HeldOut
from .checks import text_key
from .data import TrainingData, Utterance
from .delexicalization import delexicalize
from .embedders import Embedded, Embedder, EncoderEmbedder
from .joint import UNKNOWN_WORDS, Evidence, JointModel
from .negatives import LANGUAGES, N_GIBBERISH, gibberish, unrelated_texts
from .slots.augmentation import augment
from .slots.matcher import Matcher, listed_values
from .slots.tagger import SlotTagger
from .slots.training import labelled_spans, train_tagger
from .slots.units import split_units

_FOLDS = 6
#: No more folds are trained once this many examples have been held out.
_MAX_HELD_OUT = 3000
#: With this many examples, finding dates first doubles the time of a parse and gains little.
_MAX_EXAMPLES_WITH_DATES = 3000
#: With fewer examples, the one fold that tuning leaves would be too small to calibrate on.
_TUNING_SIZE, _TUNING_FOLDS, _TUNING_EPOCHS = 2000, 10, 3
#: The texts of gibberish to learn from. An encoder gives gibberish a vector like any other text's.
_N_NONSENSE, _N_FEW_SHOT_NONSENSE = 10, 60
#: With fewer examples, the classifier also learns from unrelated requests.
_SMALL = 2000
#: A request may be in scope if it is nearer to an example than this share of the examples are.
_NEAR = 0.25
_EPOCHS, _FOLD_EPOCHS = 8, 4
#: An encoder reads this many copies of a small project's examples, divided by its layers.
_MAX_COPY_LAYERS = 5400
#: With few examples and an encoder: the weights of a text's vector and of the prototypes. The
#: multilingual encoder is the weaker, so the words count for more beside it.
_ENGLISH_WEIGHTS, _OTHER_WEIGHTS = (1.6, 0.35), (1.1, 0.15)
_NAME_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}[\p{Lo}\p{M}]*")


def intent_folds(utterances: Sequence[Utterance], n_folds: int, seed: int) -> Array:
    """Deal each intent's texts out to the folds, with all copies of a text in one.

    An intent's only text is in none (-1).
    """
    keys = [text_key(utterance.text) for utterance in utterances]
    return assign_folds(keys, [u.intent or "" for u in utterances], n_folds, seed, min_groups=2)


def tune_encoder(
    embedder: Embedder, utterances: Sequence[Utterance], epochs: int | None, seed: int
) -> Array | None:
    """Fine-tune an encoder, if there is one and `epochs` or else the size of the data says so.

    Returns the folds to calibrate on: one, which the encoder was not tuned on.
    """
    if epochs is None:
        pays = isinstance(embedder, EncoderEmbedder) and len(utterances) >= _TUNING_SIZE
        epochs = _TUNING_EPOCHS * (pays and can_fine_tune())
    if not epochs:
        return None
    if not isinstance(embedder, EncoderEmbedder) or epochs < 0:
        raise NlpextError(f"tuning_epochs needs an encoder and must not be negative, got {epochs}")
    from .tuning import fine_tune

    folds = np.where(intent_folds(utterances, _TUNING_FOLDS, seed) == 0, 0, -1)
    seen = [utterance for utterance, fold in zip(utterances, folds, strict=True) if fold]
    fine_tune(embedder, seen, epochs, seed)
    return folds


class Trainer:
    """Fits models on checked data, or on a part of it."""

    def __init__(
        self,
        data: TrainingData,
        intents: Sequence[str],
        kinds: Mapping[str, str],
        lang: str,
        embedder: Embedder,
        seed: int,
        folds: Array | None = None,
    ) -> None:
        self.data, self.intents, self.embedder, self.seed = data, intents, embedder, seed
        size, self.lang, self.language = len(data.utterances), lang, base_language(lang)
        self.quantities = sorted(set(kinds.values())) if size < _MAX_EXAMPLES_WITH_DATES else []
        self.is_small, max_copies = size < _SMALL, None
        #: Whether there is an encoder that was not fine-tuned.
        self.is_frozen = isinstance(embedder, EncoderEmbedder) and folds is None
        self.is_few_shot = self.is_frozen and self.is_small
        if isinstance(embedder, EncoderEmbedder):
            max_copies = max(_MAX_COPY_LAYERS // embedder.encoder.n_layers, size // 2)
        self.folds = intent_folds(data.utterances, _FOLDS, seed) if folds is None else folds
        self.texts = [utterance.text for utterance in data.utterances]
        self.listed = listed_values(data)
        self.augmented = augment(data.utterances, self.listed, kinds, max_copies, seed)
        embedded = embedder.embed(self.texts)
        self.vectors, self.inputs = embedded.vectors, self._inputs(embedded)
        # With one or two intents, nothing else shows the classifier a text that is none of them.
        n_nonsense = _N_FEW_SHOT_NONSENSE if self.is_few_shot else _N_NONSENSE
        self.nonsense = gibberish(self.texts, n_nonsense, random.Random(seed + 1))
        unrelated = unrelated_texts(
            self.language, self.texts, random.Random(seed), to_learn=self.is_small
        )
        self.unrelated = embedder.embed(unrelated)
        if max_copies:  # all at once, so that the first fold is no slower than the others
            embedder.embed([copy.text for _, copy in self.augmented.copies])
        self.numbers: dict[str | None, int] = {intent: i for i, intent in enumerate(intents)}
        self.classes = np.array([self.numbers.get(u.intent, -1) for u in data.utterances], np.int64)

    def fit(self, fold: int | None = None) -> JointModel:
        """Train without one fold of the examples and unrelated requests, or for good on all."""
        epochs, kept, negatives = _EPOCHS, np.arange(len(self.texts)), self._negatives
        if fold is not None:
            epochs, kept = _FOLD_EPOCHS, kept[self.folds != fold]
            negatives = negatives[negatives % _FOLDS != fold]
        examples = [self.data.utterances[i] for i in kept]
        own = replace(self.data, utterances=examples)
        matcher = Matcher.train(own, self.listed, self.quantities, self.lang)
        originals, copies = self.augmented.subset(kept.tolist())
        added = [(text, -1) for text in self.nonsense]
        added += [(self.unrelated.texts[i], -1) for i in negatives]
        if self.is_small:
            added += [(u.text, self.numbers.get(u.intent, -1)) for u in copies if self._is_bare(u)]
        if self.is_few_shot:
            names = (" ".join(_NAME_WORD.findall(intent)).lower() for intent in self.intents)
            added += [(name, number) for number, name in enumerate(names) if name]
        tagger = train_tagger(
            originals,
            copies,
            self.intents,
            matcher,
            self.embedder,
            few_shot=self.is_few_shot,
            epochs=epochs,
            seed=self.seed,
        )
        return JointModel(matcher, self._classifier(kept, added, matcher), tagger, self.is_frozen)

    def _classifier(
        self, kept: Array, added: Sequence[tuple[str, int]], matcher: Matcher
    ) -> Classifier:
        """Train on the examples at these indices, and on more texts with their classes."""
        examples = [self.data.utterances[i] for i in kept]
        more, classes = zip(*added, strict=True)
        texts = [*(example.text for example in examples), *more]
        units = split_units(texts)
        weights = self.embedder.weight, 0.0
        if self.is_few_shot:
            weights = _ENGLISH_WEIGHTS if self.language == "en" else _OTHER_WEIGHTS
        return Classifier.train(
            texts,
            delexicalize(texts, units, matcher.marks(texts, units, examples)),
            np.concatenate([self.inputs[kept], self._inputs(self.embedder.embed(more))]),
            np.append(self.classes[kept], classes),
            len(self.intents),
            vector_weight=weights[0],
            prototype_weight=weights[1],
            seed=self.seed,
        )

    def _is_bare(self, copy: Utterance) -> bool:
        """Say whether a text is only a number or a listed value, as an answer to a question is."""
        text = copy.text.rstrip(".?!")
        return text.isdecimal() or text.lower() in self._listed_forms

    @cached_property
    def _listed_forms(self) -> set[str]:
        return {value.lower() for values in self.listed.values() for value in values}

    def _inputs(self, batch: Embedded) -> Array:
        return batch.joined_vectors() if self.is_frozen else batch.vectors

    def calibrate(self) -> tuple[Calibration, float]:
        """Return the calibration and the threshold."""
        held = HeldOut(*map(np.concatenate, zip(*self._held_out(), strict=True)))
        calibration = Calibration.fit(held)
        if self.language not in LANGUAGES:
            return calibration.at_fixed_cost(held)
        return calibration, calibration.best_threshold(held)

    @cached_property
    def _negatives(self) -> Array:
        """The indices of the unrelated requests to learn from: those far from every example."""
        if not self.is_small:
            return np.empty(0, np.int64)
        among_examples = self.vectors @ self.vectors.T
        np.fill_diagonal(among_examples, -1)
        similarity = (self.unrelated.vectors[N_GIBBERISH:] @ self.vectors.T).max(axis=1)
        is_far = similarity < np.quantile(among_examples.max(axis=1), _NEAR)
        return N_GIBBERISH + np.flatnonzero(is_far)

    def _held_out(self) -> Iterator[HeldOut]:
        folds = self.folds
        for fold in track(first_folds(folds, _MAX_HELD_OUT), "Calibrating on held-out folds"):
            model = self.fit(fold)
            held = np.flatnonzero(folds == fold)
            evidence = model.predict(self.embedder.embed([self.texts[i] for i in held]))
            inside = self.classes[held] >= 0
            outside = model.predict(self.unrelated).features
            unseen = outside[fold::_FOLDS] if self.is_small else outside
            if self.language not in LANGUAGES and inside.any():
                # Every word of an English request is unknown, which is no sign of its subject.
                usual = np.quantile(evidence.features[inside, 0, UNKNOWN_WORDS], 0.75)
                unknown = outside[N_GIBBERISH:, :, UNKNOWN_WORDS]
                np.minimum(unknown, usual, out=unknown)
            yield HeldOut(
                evidence.features[inside],
                (evidence.intents == self.classes[held, None])[inside],
                np.concatenate([unseen, evidence.features[~inside]]),
                outside[:N_GIBBERISH],
                *_judge_slots([self.data.utterances[i] for i in held], evidence, model.tagger),
            )


def _judge_slots(
    utterances: Sequence[Utterance], evidence: Evidence, tagger: SlotTagger
) -> tuple[Array, Array]:
    """Return the certainty of each slot under the best intent, and whether it is right."""
    first = evidence.slots[:, 1] == 0
    right = [
        (start, end, tagger.labels[label]) in labelled_spans(utterances[text])
        for text, _, start, end, label in evidence.slots[first].tolist()
    ]
    return evidence.certainties[first], np.array(right, bool)
