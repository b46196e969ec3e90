"""`Nlu`: from a text to its frame of domain, intent and slots. It does not need spaCy."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from os import PathLike
from typing import Any, Self, TypeAlias

import numpy as np

from ..core.arrays import Array, batches
from ..core.errors import DataError, LimitError, NlpextError
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import map_batches, one_blas_thread
from ..layers.choice import AUTO
from ..learn.linear import Classifier
from ..text.dates.reader import BatchReader, DateReader
from ..text.dates.reference import TimeLike, ZoneLike
from .calibration import Calibration
from .data import Frame, TrainingData
from .domains import Domains
from .embedders import Embedded, Embedder, embedder_from_record, make_embedder
from .joint import Evidence, JointModel
from .preparation import MAX_LENGTH, Example, prepared
from .quantities import slot_kinds as judge_slot_kinds
from .slots.matcher import Matcher
from .slots.tagger import SlotTagger
from .temporal import read_in_context
from .training import Trainer, tune_encoder
from .values import Values

MAX_INTENTS = 2_000
BATCH_CHARACTERS = 1 << 14
_WORD = re.compile(r"[^\W_]")
_WORDLESS_FACTOR = 1e-6
_ValueReader: TypeAlias = Callable[[str, str], dict[str, Any]]


@dataclass(eq=False, repr=False)
class Nlu(Stored):
    """A joint model of domain, intent and slots. With no slots in its data, a text classifier.

    Example:
        >>> model = Nlu.train("assets/assistant/en/data", encoder=None)
        >>> frame = model.parse("Book a flight to Bergen tomorrow", reference="2027-03-01")
        >>> frame["intent"], [slot["value"] for slot in frame["slots"]]
        ('book_flight', ['Bergen', '2027-03-02'])
    """

    kind = "nlu"

    intents: Sequence[str]
    #: A text that is less likely than this to be in scope gets no intent. It can be changed.
    threshold: float
    #: The arguments of `train` that made it.
    settings: dict[str, Any]
    embedder: Embedder
    joint: JointModel
    calibration: Calibration
    domains: Domains
    values: Values
    #: Whether any example has no letter or digit, as "???" has. If not, such text is out of scope.
    reads_bare_marks: bool
    #: The entities that have a regex or a lookup table and no example. Every match is a slot.
    listed_entities: Sequence[str] = ()

    @classmethod
    @one_blas_thread
    def train(
        cls,
        data: str | PathLike[str] | TrainingData | Iterable[Example],
        *,
        lang: str = "en",
        encoder: str | None = AUTO,
        tuning_epochs: int | None = None,
        slot_kinds: Mapping[str, str] | None = None,
        seed: int = 0,
        encoding: str = "utf-8",
    ) -> Self:
        """Train on a file or folder, or on examples.

        Args:
            data: A path, or examples. An example is an `Utterance`, a dict as in JSON Lines, or a
                pair of a text (which may hold Rasa's markup) and an intent.
            lang: The language's code, which picks the encoder and the reader of dates.
            encoder: "auto", None, or a pretrained model's name or folder. "auto" downloads the
                language's encoder, except for 2,000 or more examples in English or Chinese.
            tuning_epochs: Epochs of fine-tuning the encoder. None is 3 with 2,000 examples or
                more if torch is installed, and otherwise 0.
            slot_kinds: Which entities are dates, numbers or text, where their examples mislead.
            seed: The random seed.
            encoding: The files' encoding.

        Returns:
            The model.

        Raises:
            DataError: If a file is malformed, or no example has an intent.
        """
        checked = prepared(data, encoding)
        intents = sorted({u.intent for u in checked.utterances if u.intent is not None})
        if not intents:
            raise DataError("no example has an intent")
        if len(intents) > MAX_INTENTS:
            raise LimitError(f"the data has {len(intents):,} intents; the limit is {MAX_INTENTS:,}")
        kinds = judge_slot_kinds(checked.utterances, lang, slot_kinds or {})
        embedder = make_embedder(lang, encoder, 0 if tuning_epochs else len(checked.utterances))
        folds = tune_encoder(embedder, checked.utterances, tuning_epochs, seed)
        trainer = Trainer(checked, intents, kinds, lang, embedder.for_training(), seed, folds)
        calibration, threshold = trainer.calibrate()
        joint = trainer.fit()
        rows = joint.classifier.features(trainer.texts, [""] * len(trainer.texts))
        width = len(joint.classifier.svm.sparse)
        domains = Domains.train(checked.utterances, intents, rows, width, trainer.vectors, seed)
        settings = {
            "lang": lang,
            "encoder": encoder,
            "tuning_epochs": tuning_epochs,
            "slot_kinds": dict(slot_kinds or {}),
            "seed": seed,
        }
        values = Values.train(checked, kinds)
        bare = not all(map(_WORD.search, trainer.texts))
        taken = {*intents, *(e.name for u in checked.utterances for e in u.entities)}
        listed = sorted({*checked.regexes, *checked.lookups} - taken)
        parts = embedder, joint, calibration, domains, values
        return cls(intents, threshold, settings, *parts, bare, listed)

    def parse(
        self,
        text: str,
        *,
        reference: TimeLike = None,
        timezone: ZoneLike = None,
        threshold: float | None = None,
    ) -> Frame:
        """Find a text's domain, intent and slots.

        Args:
            text: One message.
            reference: The time that "tomorrow" is counted from; None is now.
            timezone: The zone of dates and times; None is the reference's, or the machine's.
            threshold: The lowest ``in_scope`` that gives an intent; None is the model's.

        Returns:
            A dict of ``domain``, ``intent``, ``confidence``, ``in_scope``, ``ranking``, ``slots``.
        """
        return self.parse_batch([text], [self._dates(reference, timezone)], threshold)[0]

    def parse_many(
        self,
        texts: Iterable[str],
        *,
        reference: TimeLike = None,
        timezone: ZoneLike = None,
        threshold: float | None = None,
        threads: int = 1,
    ) -> list[Frame]:
        """Return each text's frame, in order. This is the fast path.

        Args:
            texts: The messages.
            reference: The time that "tomorrow" is counted from; None is now.
            timezone: The zone of dates and times; None is the reference's, or the machine's.
            threshold: The lowest ``in_scope`` that gives an intent; None is the model's.
            threads: How many batches are parsed side by side.
        """
        dates = self._dates(reference, timezone)
        parsed = map_batches(
            lambda batch: self.parse_batch(batch, [dates] * len(batch), threshold),
            batches(texts, BATCH_CHARACTERS),
            threads,
        )
        return [frame for frames in parsed for frame in frames]

    def find_slots(
        self, text: str, intent: str, *, reference: TimeLike = None, timezone: ZoneLike = None
    ) -> list[dict[str, Any]]:
        """Return the slots that a text has if it is read with this intent.

        Args:
            text: One message.
            intent: One of `intents`.
            reference: The time that "tomorrow" is counted from; None is now.
            timezone: The zone of dates and times; None is the reference's, or the machine's.
        """
        if intent not in self.intents:
            raise NlpextError(f"the model has no intent {intent!r}")
        _check_length(len(text))
        batch, number = self.embedder.embed([text]), np.array([self.intents.index(intent)])
        marks = self.joint.matcher.marks([text], batch.units)
        found = self.joint.tagger.tag(batch, marks, 0 * number, number)
        confidences = self.calibration.slot_confidences(found.certainties).tolist()
        dates = self._dates(reference, timezone)
        read = partial(self.values.read, dates=dates)
        slots = [
            self._slot(text, start, end, entity, confidence, read)
            for (_, start, end, label), confidence in zip(
                found.slots.tolist(), confidences, strict=True
            )
            for entity in self.joint.tagger.labels[label]
        ]
        return read_in_context(text, slots, self.values, dates)

    @one_blas_thread
    def parse_batch(
        self, texts: Sequence[str], dates: Sequence[DateReader], threshold: float | None = None
    ) -> list[Frame]:
        """Return the frames of one batch, reading each text's dates with a reader of its own.

        :meta private:
        """
        threshold = check_threshold(self.threshold if threshold is None else threshold)
        _check_length(max(map(len, texts), default=0))
        batch = self.embedder.embed(texts)
        evidence = self.joint.predict(batch)
        confidences, in_scope = self.calibration.intent_confidences(evidence.features)
        if not self.reads_bare_marks:
            wordless = [i for i, text in enumerate(texts) if not _WORD.search(text)]
            if wordless:
                confidences[wordless] *= _WORDLESS_FACTOR
                in_scope[wordless] *= _WORDLESS_FACTOR
        orders = np.argsort(-confidences, axis=1, kind="stable")
        each = np.arange(len(texts))[:, None]
        intents, ranked = (
            evidence.intents[each, orders].tolist(),
            confidences[each, orders].tolist(),
        )
        domains = self.domains.predict([row[0] for row in intents], evidence.rows, batch.vectors)
        names = self.intents
        frames = []
        each_text = zip(texts, domains, intents, ranked, in_scope.tolist(), strict=True)
        for text, domain, row, odds, chance in each_text:
            accepted = chance >= threshold and bool(text) and not text.isspace()
            frames.append(
                {
                    "domain": domain if accepted else None,
                    "intent": names[row[0]] if accepted else None,
                    "confidence": odds[0],
                    "in_scope": chance,
                    "ranking": [
                        {"name": names[i], "confidence": p} for i, p in zip(row, odds, strict=True)
                    ],
                    "slots": [],
                }
            )
        if len(evidence.slots):
            self._add_slots(frames, texts, dates, evidence, orders[:, 0])
        if self.listed_entities:
            self._add_listed(frames, batch, dates)
        return frames

    def _dates(self, reference: TimeLike, timezone: ZoneLike) -> DateReader:
        return DateReader(reference, timezone, lang=self.settings.get("lang"))

    def _add_slots(
        self,
        frames: Sequence[Frame],
        texts: Sequence[str],
        dates: Sequence[DateReader],
        evidence: Evidence,
        winners: Array,
    ) -> None:
        """Give each frame that has an intent the slots found under the rank that won."""
        won = evidence.slots[:, 1] == winners[evidence.slots[:, 0]]
        confidences = self.calibration.slot_confidences(evidence.certainties[won]).tolist()
        found = zip(evidence.slots[won].tolist(), confidences, strict=True)
        labels = self.joint.tagger.labels

        @cache  # dates are slow to read, and a batch has the same ones again and again
        def readers(settings: DateReader) -> tuple[DateReader, _ValueReader]:
            reader = BatchReader.like(settings)
            return reader, cache(partial(self.values.read, dates=reader))

        for i, own in groupby(found, lambda pair: pair[0][0]):
            if frames[i]["intent"] is not None:
                text, (reader, read) = texts[i], readers(dates[i])
                slots = [
                    self._slot(text, start, end, entity, confidence, read)
                    for (_, _, start, end, label), confidence in own
                    for entity in labels[label]
                ]
                frames[i]["slots"] = read_in_context(text, slots, self.values, reader)

    def _add_listed(
        self, frames: Sequence[Frame], batch: Embedded, dates: Sequence[DateReader]
    ) -> None:
        """Add the matches of `listed_entities`, the first and longest first, where no slot is."""
        found = self.joint.matcher.find_listed(batch.texts, batch.units, self.listed_entities)
        for i, matches in groupby(sorted(found, key=lambda m: (*m[:2], -m[2])), itemgetter(0)):
            slots, text, reach = frames[i]["slots"], batch.texts[i], 0
            read = partial(self.values.read, dates=dates[i])
            taken = {place for slot in slots for place in range(slot["start"], slot["end"])}
            for _, start, end, name in matches:
                if start >= reach and taken.isdisjoint(range(start, end)):
                    slots.append(self._slot(text, start, end, (name, None, None), 1.0, read))
                    reach = end
            slots.sort(key=itemgetter("start"))

    def _slot(
        self,
        text: str,
        start: int,
        end: int,
        entity: tuple[str, str | None, str | None],
        confidence: float,
        read: _ValueReader,
    ) -> dict[str, Any]:
        (name, role, group), marked = entity, text[start:end]
        value = read(name, marked)
        if isinstance(value["value"], list):  # a range, which no two frames may share
            value = value | {"value": [*value["value"]]}
        return {
            "name": name,
            "text": marked,
            "start": start,
            "end": end,
            **value,
            "role": role,
            "group": group,
            "confidence": confidence,
        }

    def to_record(self) -> Record:
        meta = {"intents": self.intents, "threshold": self.threshold, "settings": self.settings}
        record = Record(
            {**meta, "embedder_name": self.embedder.name, "bare": self.reads_bare_marks}
        )
        record.meta |= {"joins_layers": self.joint.joins_layers, "listed": self.listed_entities}
        record.add_part("embedder", self.embedder.to_record())
        record.add_part("marker", self.joint.matcher.to_record())
        record.add_part("classifier", self.joint.classifier.to_record())
        record.add_part("tagger", self.joint.tagger.to_record())
        record.add_part("calibration", self.calibration.to_record())
        record.add_part("domains", self.domains.to_record())
        record.add_part("values", self.values.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        intents = [str(intent) for intent in record.meta["intents"]]
        if not intents:
            raise ValueError("it has no intents")
        embedder = embedder_from_record(record.meta["embedder_name"], record.part("embedder"))
        joins_layers = bool(record.meta.get("joins_layers"))
        width = embedder.width + joins_layers * embedder.unit_width
        classifier = Classifier.from_record(record.part("classifier"), width, len(intents))
        matcher = Matcher.from_record(record.part("marker"))
        tagger = SlotTagger.from_record(record.part("tagger"), len(intents), embedder.unit_width)
        widths = len(classifier.svm.sparse), embedder.width
        return cls(
            intents,
            check_threshold(record.meta["threshold"]),
            dict(record.meta["settings"]),
            embedder,
            JointModel(matcher, classifier, tagger, joins_layers),
            Calibration.from_record(record.part("calibration")),
            Domains.from_record(record.part("domains"), len(intents), *widths),
            Values.from_record(record.part("values")),
            bool(record.meta["bare"]),
            [str(name) for name in record.meta.get("listed", ())],
        )


def check_threshold(threshold: float) -> float:
    """Return a threshold, if it is a probability."""
    if not isinstance(threshold, (int, float)) or not 0 <= threshold <= 1:
        raise NlpextError(f"the threshold must be a number from 0 to 1, got {threshold!r}")
    return float(threshold)


def _check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise LimitError(
            f"the text has {length:,} characters; the NLU reads at most {MAX_LENGTH:,}"
        )
