"""The responder as a spaCy pipe."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer, get_current_ops, set_dropout_rate

from ..core.errors import MissingExtraError, NlpextError, NlpextWarning, NotTrainedError, require
from ..core.paths import PathLike
from ..pipeline.base import Annotator, EngineHolder
from ..pipeline.results import ResultKind
from .corpus import gold_entries, gold_pairs
from .decision import THRESHOLD
from .entries import MAX_CHARACTERS, Entry, Question, Response
from .formats import has_squad, read_entries, read_pairs
from .generation import Generation
from .generator.decoding import Decoding
from .generator.model import Attention
from .generator.vocabulary import Vocabulary
from .held_out import wants_generator
from .metrics import text_scores
from .model import Responder
from .reading.stage import choose_reader

_STREAMED_SAMPLE = 100
_CHECKPOINT = "checkpoint.nlpext"


def _attention(data: Any, doc: Doc) -> Attention | None:
    if data[2] is None:
        return None
    source, output, weights = data[2]
    return Attention(list(source), list(output), np.array(weights))


RESULTS = ResultKind(
    "responder",
    doc={
        "response": lambda data, doc: data[0],
        "responses": lambda data, doc: deepcopy(list(data[1])),
        "response_attention": _attention,
        "citation": lambda data, doc: Response(data[0], data[1]).citation,
        # Docs that were stored before there were suggestions have three fields.
        "suggestions": lambda data, doc: list(data[3]) if len(data) > 3 else [],
    },
)


class ResponderPipe(EngineHolder[Responder], Annotator, TrainablePipe):
    """Writes ``doc._.response`` and ``._.responses``; reads the Doc's history, choices, passage."""

    max_length = MAX_CHARACTERS
    engine_class = Responder
    results = RESULTS
    task = "responder"

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        *,
        always_generate: bool,
        n_best: int,
        attention: bool,
        threshold: float | None,
        half_precision: bool,
        decoding: dict[str, Any],
    ) -> None:
        Annotator.__init__(self, nlp, name)
        if unknown := decoding.keys() - {field.name for field in fields(Decoding)}:
            raise NlpextError(f"decoding has no setting {min(unknown)!r}")
        self.model, self.scorer = model, None
        self.cfg: dict[str, Any] = {}
        self._shim: Any = model.shims[0]
        self.always_generate, self.half_precision = always_generate, half_precision
        self.n_best, self.attention, self.threshold = n_best, attention, threshold
        self.decoding = Decoding(**decoding)
        self._nlp: Language | None = nlp
        if always_generate:
            self.task = "seq2seq"  # type: ignore[misc]

    @property
    def engine(self) -> Responder:
        """The responder, with the latest weights if it is being trained."""
        if self._training is not None:
            self._training.publish()
        return super().engine

    @engine.setter
    def engine(self, engine: Responder) -> None:
        self._engine, self._shim.training = engine, None
        self._place()

    @property
    def generator_vocabulary(self) -> Vocabulary | None:
        """The generator's pieces, by which the corpus reader measures pairs."""
        generator = self._engine and self._engine.generator
        return generator.vocabulary if generator else None

    @property
    def is_fitted(self) -> bool:
        """Whether `initialize` left nothing to learn, so that ``nlpext train`` takes no steps."""
        return self._engine is not None and self._engine.generation is None

    @property
    def has_reader(self) -> bool:
        """Whether the corpus reader should take a table with passages as questions about them."""
        return self._engine is not None and self._engine.reader is not None

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Respond to a batch of Docs."""
        decoding = self.decoding
        if self._training is not None and self._training.steps and not self._training.is_over:
            decoding = replace(decoding, beam=1)  # the checks on the way need only be rough
        responses = self.engine.respond_many(
            [_question(doc) for doc in docs],
            n_best=self.n_best,
            threshold=self.threshold,
            decoding=decoding,
            attention=self.attention,
        )
        for doc, (text, ranking, attention, suggestions) in zip(docs, responses, strict=True):
            result = (text, ranking, attention and tuple(attention), suggestions)
            RESULTS.store(doc, self.name, result)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the response, the ranking and, if there are any, the suggestions."""
        result = doc._.nlpext[self.name]
        suggested = {"suggestions": result.suggestions} if result.suggestions else {}
        return {"response": result.response, "responses": result.responses, **suggested}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | list[Path] | None = None,
        target: Path | None = None,
        encoding: str = "utf-8",
        encoder: str | None = "auto",
        reader: str | bool | None = None,
        reranker: str | None = "auto",
        sentences: int | None = None,
        generate: bool | str = False,
        steps: int | None = None,
        resume: Path | None = None,
    ) -> None:
        """Store the entries of `data`, or else of the examples, and set a generator up to train.

        `steps` is the length of that training. `resume` names a pipeline to go on from. `reader`
        names a pretrained one, or is true for the default; SQuAD's format implies that.
        """
        is_implied = data is not None and target is None and has_squad(data, encoding)
        reader = choose_reader(reader, is_implied, self.vocab.lang)
        if data is not None and self.always_generate:
            entries = read_pairs(data, target, encoding)
        elif data is not None:
            entries = read_entries(data, target, encoding, to_read=bool(reader))
        else:
            entries = gold_entries(get_examples()) if get_examples else []
            streamed = nlp is not None and nlp.config["training"]["max_epochs"] == -1
            if streamed and len(entries) >= _STREAMED_SAMPLE:
                raise NlpextError(
                    f"a streamed corpus shows {self.name!r} only its first examples: name the "
                    f"file as data under [initialize.components.{self.name}]"
                )
        if not entries and (not reader or self.has_engine):
            return
        if self.always_generate:
            self.engine = Responder()
        else:
            self.engine = Responder.from_entries(
                entries,
                encoder,
                reader,
                lang=self.vocab.lang,
                reranker=reranker,
                sentences=sentences,
            )
        if self.always_generate or (wants_generator(generate, entries) and _has_torch()):
            seed = nlp.config.interpolate()["training"]["seed"] if nlp else 0
            self._start_training(entries, steps, resume, seed or 0)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Without a generator there is nothing to learn."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        pairs = gold_pairs(examples)
        if pairs and self._training is None and self.engine.generation:  # sourced, or loaded
            from .training import GeneratorTraining

            self._shim.training = GeneratorTraining(
                self.engine.generation, self.engine.retriever, [], None
            )
        if self._training is not None:
            set_dropout_rate(self.model, drop)
            losses[self.name] += self.model.begin_update(pairs)[0]
            if sgd is not None:
                self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Compare the best candidates with the gold answers."""
        graded = [example for example in examples if example.reference.user_data.get("answers")]
        if not graded:
            return {}
        rankings = [example.predicted._.nlpext[self.name].responses for example in graded]
        scores = text_scores(
            [ranking[0]["text"] if ranking else "" for ranking in rankings],
            [example.reference.user_data["answers"] for example in graded],
            with_chrf=False,
        )
        names = {"exact": "exact_match", "f1": "token_f1", "bleu": "bleu"}
        return {f"response_{short}": scores[name] for short, name in names.items()}

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the responder, and while its training is under way, what resuming needs."""
        super().to_disk(path)
        if self._training is not None and self._training.steps and not self._training.is_over:
            self._training.checkpoint().to_disk(path)
        else:
            (Path(path) / _CHECKPOINT).unlink(missing_ok=True)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        return super().from_disk(path)._loaded()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        return super().from_bytes(data)._loaded()

    def __getstate__(self) -> Any:
        if self._training is not None:
            self._training.publish()
        return {**self.__dict__, "_nlp": None}

    @property
    def _training(self) -> Any:
        return self._shim.training

    def _register(self) -> None:
        super()._register()
        for name in ("history", "choices", "passage"):
            if not Doc.has_extension(name):
                Doc.set_extension(name, default=None)

    def _loaded(self) -> Self:
        if self._engine is not None:
            self.engine = self._engine
            self._convert_threshold()
        return self

    def _convert_threshold(self) -> None:
        """Turn a threshold from before release 0.3, which was a similarity, into a probability.

        It stays as far from the default, towards 0 or 1, as it was. A reader's needs no change.
        """
        retriever = self.engine.retriever
        old = retriever.old_threshold if retriever is not None else None
        if old is None or self.threshold is None or self.engine.reader is not None:
            return
        self.threshold = round(float(np.interp(self.threshold, (0, old, 1), (0, THRESHOLD, 1))), 3)
        if self._nlp is not None and self.name in self._nlp.component_names:
            self._nlp.get_pipe_config(self.name)["threshold"] = self.threshold  # for the next save

    def _place(self) -> None:
        """Put the generator on the device that spaCy uses."""
        if self._engine is not None and self._engine.generator is not None:
            ops = get_current_ops()
            if ops.device_type == "gpu":
                from ..layers.torch_utils import current_device

                self._engine.generator.device = str(current_device())
            self._engine.generator.half_precision = self.half_precision

    def _start_training(
        self, entries: list[Entry], steps: int | None, resume: Path | None, seed: int
    ) -> None:
        require("torch", "torch")
        from .training import Checkpoint, GeneratorTraining

        engine = self.engine
        if resume is None:
            shape, vocab_size = self.model.attrs["shape"], self.model.attrs["vocab_size"]
            generation = Generation.untrained(entries, shape, vocab_size, seed)
        else:
            folder = Path(resume) / self.name
            if (resumed := Responder.from_disk(folder).generation) is None:
                raise NotTrainedError(f"{folder} has no generator to go on from")
            generation = resumed
        engine.generation = generation
        self._place()
        training = self._shim.training = GeneratorTraining(
            generation, engine.retriever, entries, steps, seed
        )
        if resume is not None and (folder / _CHECKPOINT).exists():
            training.restore(Checkpoint.from_disk(folder))


def _question(doc: Doc) -> Question:
    history, choices = _given(doc, "history") or (), _given(doc, "choices") or ()
    return Question(doc.text, history, choices, _given(doc, "passage"))


def _given(doc: Doc, name: str) -> Any:
    """Read an input extension where spaCy keeps it; the getter would write its default there."""
    return doc.user_data.get(("._.", name, None, None))  # type: ignore[call-overload]


def _has_torch() -> bool:
    try:
        require("torch", "torch")
    except MissingExtraError as error:
        message = f"the responder will retrieve but not generate; {error}"
        warnings.warn(message, NlpextWarning, stacklevel=2)
        return False
    return True
