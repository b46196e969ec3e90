"""A classifier of whole texts, for sentiment, topics and the like."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, batches
from ..core.errors import DataError, NlpextError
from ..core.progress import track
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import one_blas_thread
from ..layers.choice import AUTO, MAX_FEW_EXAMPLES, can_fine_tune, encoder_name
from ..learn.folds import first_folds
from .calibration import Calibration
from .data import Labelled
from .features import BATCH_CHARACTERS, Features, Featurizer
from .linear import Linear

_FOLDS = 5
#: No more folds are trained for calibration once this many texts have been held out.
_MAX_HELD_OUT = 1000
#: With fewer texts, an encoder is better left as it is.
_TUNING_SIZE = 200
#: Tuning leaves out one of this many folds, or more folds if that is still so many texts.
_TUNING_FOLDS, _TUNING_HELD_OUT = 12, 500


def check_threshold(threshold: Any) -> None:
    """Raise unless it is a probability."""
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise NlpextError(f"threshold must be from 0 to 1, got {threshold!r}")


@dataclass(frozen=True)
class Settings:
    """How a classifier is trained."""

    lang: str = "en"
    #: "auto", None or "none", or a pretrained encoder's name or folder.
    encoder: str | None = AUTO
    #: Epochs of fine-tuning it; None chooses by the size of the data.
    tuning_epochs: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise NlpextError(f"seed must not be negative, got {self.seed}")
        if self.tuning_epochs and (
            encoder_name(self.encoder, self.lang) is None or self.tuning_epochs < 0
        ):
            raise NlpextError(
                f"tuning_epochs needs an encoder and must not be negative, got {self.tuning_epochs}"
            )

    def load_featurizer(self, n_texts: int) -> Featurizer:
        """Load the vectors for so many texts. With `tuning_epochs`, "auto" is always an encoder."""
        return Featurizer.load(self.lang, self.encoder, 0 if self.tuning_epochs else n_texts)

    def tunes(self, n_texts: int) -> bool:
        """Say whether an encoder is fine-tuned on so many texts."""
        if self.tuning_epochs is None:
            has_encoder = encoder_name(self.encoder, self.lang, n_texts) is not None
            needed = MAX_FEW_EXAMPLES if self.encoder == AUTO else _TUNING_SIZE
            return has_encoder and n_texts >= needed and can_fine_tune()
        return self.tuning_epochs > 0


@dataclass(frozen=True, eq=False)
class TextClassifier(Stored):
    """Gives every text a probability for each label. No text is out of scope.

    Example:
        >>> texts = ["a lovely film", "I loved it", "a dreadful bore", "I hated it"]
        >>> model = TextClassifier.train(texts, ["good", "good", "bad", "bad"], encoder=None)
        >>> scores = model.predict("so boring and awful")
        >>> max(scores, key=scores.get)
        'bad'
    """

    kind = "textcat"

    labels: tuple[str, ...]
    #: How many of the training texts had each label (int64).
    counts: Array
    settings: Settings
    featurizer: Featurizer
    linear: Linear
    calibration: Calibration

    @property
    def multi_label(self) -> bool:
        """Whether the labels are independent, rather than summing to one."""
        return self.calibration.multi_label

    @classmethod
    def train(cls, texts: Iterable[str], labels: Iterable[object], **settings: Any) -> Self:
        """Learn from labelled texts.

        Args:
            texts: The texts.
            labels: Each text's label, or its list of labels.
            **settings: ``lang``, ``encoder`` ("auto", None, or a name or folder),
                ``tuning_epochs`` and ``seed``.

        Returns:
            The classifier.
        """
        return cls.fit(Labelled.of(texts, labels), Settings(**settings))

    @classmethod
    @one_blas_thread
    def fit(cls, data: Labelled, settings: Settings) -> Self:
        """Train on all the data, and calibrate on models that each lack a part of it.

        :meta private:
        """
        labels = data.learnable_labels()
        featurizer = settings.load_featurizer(len(data.texts))
        if featurizer.encoder is None or not settings.tunes(len(data.texts)):
            return cls._from_features(
                data, labels, settings, featurizer, featurizer.featurize_all(data.texts)
            )
        from .tuning import fine_tune

        n_folds = max(_TUNING_FOLDS, len(data.texts) // _TUNING_HELD_OUT)
        is_held = data.folds(n_folds, settings.seed) == 0
        seen = data.take(np.flatnonzero(~is_held))
        tuned = fine_tune(
            featurizer.encoder,
            seen.texts,
            seen.targets(labels),
            data.multi_label,
            settings.tuning_epochs,
            settings.seed,
        )
        featurizer = Featurizer(encoder=tuned)
        features = featurizer.featurize_all(data.texts)
        return cls._from_features(data, labels, settings, featurizer, features, is_held)

    @classmethod
    def cross_validate(
        cls, data: Labelled, n_folds: int, settings: Settings
    ) -> Iterator[tuple[Array, Self, Array]]:
        """Yield each fold's rows, a model trained without them, and its probabilities for them.

        :meta private:
        """
        folds = data.folds(n_folds, 0)
        if folds.max(initial=0) + 1 < n_folds:
            raise DataError(f"there are fewer than {n_folds} texts to fold", data.source)
        features = None
        if not settings.tunes(len(data.texts)):  # then the vectors are the same in every fold
            featurizer = settings.load_featurizer(len(data.texts))
            features = featurizer.featurize_all(data.texts)
        for fold in track(range(n_folds), "Cross-validating", n_folds):
            held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            part = data.take(kept)
            if features is None:
                model = cls.fit(part, settings)
                yield held, model, model.probabilities(data.take(held).texts)
            else:
                labels = part.learnable_labels()
                model = cls._from_features(part, labels, settings, featurizer, features.take(kept))
                scores = model.linear.scores_in_batches(features.take(held))
                yield held, model, model.calibration.probabilities(scores)

    def predict(self, text: str) -> dict[str, float]:
        """Return each label's probability.

        Args:
            text: One text, of any length.
        """
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[str]) -> list[dict[str, float]]:
        """Return `predict` of each text.

        Args:
            texts: The texts.
        """
        rows = self.probabilities(texts).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    @one_blas_thread
    def probabilities(self, texts: Iterable[str]) -> Array:
        """Return each label's probability for each text: float64 ``[texts, labels]``.

        Args:
            texts: The texts.
        """
        features = map(self.featurizer.featurize, batches(texts, BATCH_CHARACTERS))
        scores = [np.empty((0, len(self.labels)), np.float32), *map(self.linear.scores, features)]
        return self.calibration.probabilities(np.concatenate(scores))

    def choose(self, probabilities: Array, threshold: float = 0.5) -> Array:
        """Return a mask of each text's likeliest label, or if `multi_label` of its likely ones.

        Args:
            probabilities: What `probabilities` gave.
            threshold: With `multi_label`, the lowest probability at which a label is chosen.
        """
        check_threshold(threshold)
        if self.multi_label:
            return probabilities >= threshold
        return probabilities.argmax(axis=1)[:, None] == np.arange(len(self.labels))

    def to_record(self) -> Record:
        multi_label, *weights = self.calibration
        record = Record({"settings": asdict(self.settings), "multi_label": multi_label})
        record.arrays.update(counts=self.counts, calibration=np.array(weights))
        record.add_strings("labels", self.labels)
        record.add_part("viewer", self.featurizer.to_record())
        record.add_part("linear", self.linear.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        labels, featurizer = record.strings("labels"), Featurizer.from_record(record.part("viewer"))
        weights = record.array("calibration", np.float64, (2,), finite=True).tolist()
        return cls(
            tuple(labels),
            record.array("counts", np.int64, (len(labels),)),
            Settings(**record.meta["settings"]),
            featurizer,
            Linear(*Linear.parts_of(record.part("linear"), featurizer.width, len(labels))),
            Calibration(bool(record.meta["multi_label"]), *weights),
        )

    @classmethod
    def _from_features(
        cls,
        data: Labelled,
        labels: list[str],
        settings: Settings,
        featurizer: Featurizer,
        features: Features,
        is_held: Array | None = None,
    ) -> Self:
        """With `is_held`, only those texts are new to the vectors, and fit to calibrate on."""
        targets = data.targets(labels)
        if is_held is None:
            folds = data.folds(_FOLDS, settings.seed)
            parts = [folds == fold for fold in first_folds(folds, _MAX_HELD_OUT)]
        else:
            parts = [is_held]
        scores, truths = [np.empty((0, len(labels)), np.float32)], [targets[:0]]
        for part in track(parts, "Calibrating on held-out folds", len(parts)):
            held, kept = np.flatnonzero(part), np.flatnonzero(~part)
            if len(kept):
                linear = Linear.train(features.take(kept), targets[kept], settings.seed)
                scores.append(linear.scores_in_batches(features.take(held)))
                truths.append(targets[held])
        held_out = np.concatenate(scores), np.concatenate(truths)
        calibration = Calibration.fit(*held_out, data.multi_label)
        linear = Linear.train(features, targets, settings.seed)
        return cls(tuple(labels), targets.sum(axis=0), settings, featurizer, linear, calibration)
