"""The ``nlpext_nlu`` pipe."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import log
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.arrays import batches
from ..core.errors import DataError, NlpextError
from ..core.paths import PathLike
from ..pipeline.base import EnginePipe
from ..pipeline.reference import reference_of, register_reference
from ..pipeline.results import Result, ResultKind
from ..text.dates.reader import DateReader
from .data import Frame, Utterance
from .formats.docs import utterance_of
from .model import BATCH_CHARACTERS, Nlu, check_threshold
from .preparation import MAX_LENGTH
from .scoring import score_frames, spacy_label_scores


def _frame(frame: Frame, doc: Doc) -> Frame:
    """Return a copy, with lists where a `DocBin` left tuples."""
    return {**frame, **{key: list(map(dict, frame[key])) for key in ("ranking", "slots")}}


RESULTS = ResultKind(
    "nlu",
    doc={
        "intent": lambda frame, doc: frame["intent"],
        "domain": lambda frame, doc: frame["domain"],
        "frame": _frame,
    },
)
#: The names of the scores in spaCy's training table, and in a `Report`.
_SCORES = {
    "intent_acc": "intent_accuracy",
    "slots_p": "slot_precision",
    "slots_r": "slot_recall",
    "slots_f": "slot_f1",
    "frame_acc": "sentence_accuracy",
    "domain_acc": "domain_accuracy",
    "out_of_scope_r": "out_of_scope_recall",
}


class NluPipe(EnginePipe[Nlu]):
    """Gives each Doc a domain, an intent and slots.

    The model is fitted on all its examples at once, in seconds. So `update` takes no gradient
    step: it keeps the examples that are new, and the model is fitted again when next needed.
    """

    max_length = MAX_LENGTH
    engine_class = Nlu
    task = "nlu"
    results = RESULTS
    spans_key: str

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        spans_key: str,
        threshold: float | None,
        set_cats: bool,
        dates: DateReader,
    ) -> None:
        super().__init__(nlp, name, spans_key)
        self.set_cats = set_cats
        #: Reads the slots of a Doc that has no reference time or zone of its own.
        self.dates = dates
        self._threshold = None if threshold is None else check_threshold(threshold)
        self._settings: dict[str, Any] = {"lang": nlp.lang}
        self._has_own_data = False
        self._examples: dict[Utterance, None] = {}
        self._is_stale = False

    @property
    def engine(self) -> Nlu:
        """The model, fitted on every example so far."""
        if self._is_stale:
            self._engine = Nlu.train(list(self._examples), **self._settings)
            self._is_stale = False
        engine = super().engine
        if self._threshold is not None and self._threshold != engine.threshold:
            engine = self._engine = replace(engine, threshold=self._threshold)
        return engine

    @engine.setter
    def engine(self, engine: Nlu) -> None:
        self._forget_examples()
        self._engine = engine

    @property
    def has_engine(self) -> bool:
        return self._is_stale or super().has_engine

    @property
    def labels(self) -> tuple[str, ...]:
        """The intents."""
        return tuple(self.engine.intents) if self.has_engine else ()

    @property
    def threshold(self) -> float:
        """The lowest ``in_scope`` that gives an intent. A new one is saved with the model."""
        return self.engine.threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        self._threshold = check_threshold(threshold)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        encoder: str | None = "auto",
        tuning_epochs: int | None = None,
        slot_kinds: dict[str, str] | None = None,
        seed: int = 0,
    ) -> None:
        """Fit on the file or folder `data`, or else on the labelled examples.

        With neither, as under ``spacy assemble``, the model in use is kept.
        """
        self._settings.update(
            encoder=encoder, tuning_epochs=tuning_epochs, slot_kinds=slot_kinds, seed=seed
        )
        self._has_own_data = data is not None
        if data is not None:
            self.engine = Nlu.train(data, encoding=encoding, **self._settings)
        elif utterances := self._labelled(get_examples() if get_examples else ()):
            self.engine = Nlu.train(utterances, **self._settings)
            self._examples = dict.fromkeys(utterances)

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **unused: Any
    ) -> dict[str, float]:
        """Keep the new examples. The loss is the last fitted model's, on their intents.

        If the pipe was given its own `data`, the examples are other components' and are ignored.
        """
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        utterances = [] if self._has_own_data else self._labelled(examples)
        if utterances and self._engine is not None and not self._examples:
            raise NlpextError(
                f"{self.name!r} was loaded without its examples, and would forget them: call "
                "initialize with the old and the new ones, or list it in frozen_components"
            )
        self._is_stale |= any(utterance not in self._examples for utterance in utterances)
        self._examples.update(dict.fromkeys(utterances))
        if self._engine is not None:
            frames = self._engine.parse_many(utterance.text for utterance in utterances)
            for utterance, frame in zip(utterances, frames, strict=True):
                odds = {intent["name"]: intent["confidence"] for intent in frame["ranking"]}
                odds[None] = 1 - sum(odds.values())
                losses[self.name] -= log(max(odds.get(utterance.intent, 0), 1e-6))
        return losses

    def annotate(self, docs: Sequence[Doc]) -> None:
        engine = self.engine
        for batch in batches(docs, BATCH_CHARACTERS // 4):
            texts, dates = [doc.text for doc in batch], list(map(self._dates_of, batch))
            for doc, frame in zip(batch, engine.parse_batch(texts, dates), strict=True):
                self._write(doc, frame)

    def score(self, examples: Iterable[Example], **unused: Any) -> dict[str, Any]:
        """Score the frames on the examples that have an intent.

        ``spacy evaluate`` shows only spaCy's own keys. So intents are also scored under those of
        a text categorizer, and slots under those of a span categorizer, unless there is one.
        """
        docs, utterances = [], []
        for example in examples:
            if (utterance := utterance_of(example.reference, self.spans_key)) is not None:
                docs.append(example.predicted)
                utterances.append(utterance)
        frames = [Result(doc, self.name)["frame"] for doc in docs]
        metrics = score_frames(utterances, frames).metrics
        scores = {short: metrics[name] for short, name in _SCORES.items()}
        if docs and docs[0].cats.keys() <= set(self.labels):
            scores["cats_score"], scores["cats_score_desc"] = (
                scores["intent_acc"],
                "intent accuracy",
            )
            scores["cats_f_per_type"] = spacy_label_scores(metrics["intents"])
        if metrics["slots"]:
            for key in {self.spans_key, "sc"} - (docs[0].spans.keys() - {self.spans_key}):
                scores |= {f"spans_{key}_{letter}": scores[f"slots_{letter}"] for letter in "prf"}
                scores[f"spans_{key}_per_type"] = spacy_label_scores(metrics["slots"])
        return scores

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._forget_examples()
        return super().from_bytes(data)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self._forget_examples()
        return super().from_disk(path)

    def _forget_examples(self) -> None:
        self._examples, self._is_stale = {}, False

    def _register(self) -> None:
        super()._register()
        register_reference()

    def _dates_of(self, doc: Doc) -> DateReader:
        time, zone = reference_of(doc)
        if time is None and zone is None:
            return self.dates
        return replace(
            self.dates, reference=time or self.dates.reference, timezone=zone or self.dates.timezone
        )

    def _write(self, doc: Doc, frame: Frame) -> None:
        RESULTS.store(doc, self.name, frame)
        spans: list[Any] = [
            doc.char_span(
                slot["start"],
                slot["end"],
                slot["name"],
                alignment_mode="expand",
                span_id=slot["role"] or 0,
            )
            for slot in frame["slots"]
        ]
        doc.spans[self.spans_key] = spans
        if self.set_cats:
            doc.cats.update(dict.fromkeys(self.engine.intents, 0.0))
            doc.cats.update((rank["name"], rank["confidence"]) for rank in frame["ranking"])

    def _labelled(self, examples: Iterable[Example]) -> list[Utterance]:
        utterances = []
        for example in examples:
            doc = example.reference
            if (utterance := utterance_of(doc, self.spans_key)) is not None:
                utterances.append(utterance)
            elif doc.spans.get(self.spans_key):
                raise DataError(f"{doc.text!r} has slots but no intent: name one in its cats")
        return utterances
