"""Base classes for this package's pipes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..bundled import bundled_languages
from ..core.errors import NlpextError, NotTrainedError
from ..core.paths import PathLike
from ..core.storage import Stored
from ..core.threads import one_blas_thread
from .folder import BUNDLED, CONFIG, UNTRAINED
from .release import credit_folder, needs_of
from .results import Result, ResultKind

E = TypeVar("E", bound=Stored)


class Annotator(Pipe):
    """A pipe that annotates Docs a batch at a time and keeps its results under its name.

    A trainable pipe lists this class before `TrainablePipe`.
    """

    #: The extensions that the pipe writes, if any.
    results: ClassVar[ResultKind | None] = None
    #: The key in ``doc.spans`` that the pipe writes, if any.
    spans_key: str | None = None
    #: The most characters that a Doc may have, if that is less than ``nlp.max_length``.
    max_length: int | None = None
    #: A pipe that multiplies no matrices sets this to False, which saves microseconds a call.
    uses_blas: ClassVar[bool] = True

    def __init__(self, nlp: Language, name: str, spans_key: str | None = None) -> None:
        for other_name, other in nlp.components:
            if spans_key is not None and spans_key in _span_keys(other) and other_name != name:
                raise NlpextError(
                    f"{name!r} and {other_name!r} would both write doc.spans[{spans_key!r}]: "
                    'give one another key, with config={"spans_key": …}'
                )
        self.vocab = nlp.vocab
        self.name = name
        self.spans_key = spans_key
        self._register()

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Write the results on a batch of Docs."""
        raise NotImplementedError

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return this pipe's result for ``nlpext annotate`` and the server.

        The values are JSON types or arrays. By default they are the Doc's extensions.
        """
        return dict(Result(doc, self.name)) if self.results is not None else {}

    def __call__(self, doc: Doc) -> Doc:
        if self.uses_blas:
            with one_blas_thread:
                self.annotate([doc])
        else:
            self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Annotate a stream. If a batch fails, only the Docs at fault reach the error handler."""
        for docs in minibatch(stream, batch_size):
            try:
                with one_blas_thread:
                    self.annotate(docs)
            except Exception:
                yield from self._one_by_one(docs)
            else:
                yield from docs

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)  # type: ignore[misc]
        self._register()

    def _register(self) -> None:
        if self.results is not None:
            self.results.register()

    def _one_by_one(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                self.annotate([doc])
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc


def _span_keys(pipe: Any) -> tuple[Any, Any]:
    """Return where our pipes and spaCy's own keep their span key."""
    cfg = getattr(pipe, "cfg", None)
    return getattr(pipe, "spans_key", None), cfg.get("spans_key") if isinstance(cfg, dict) else None


class EngineHolder(Generic[E]):
    """A pipe or tokenizer around one stored model, its `engine`.

    The attribute is not called ``model``, which spaCy takes for a thinc network.
    """

    engine_class: type[E]
    #: The TASK of ``nlpext train`` that makes the engine.
    task: ClassVar[str]
    #: The language of ``engine_class.default()``, if there is such a model.
    bundled_lang: ClassVar[str | None] = None

    vocab: Any
    #: Whether `to_disk` saves only a note in place of the model, which must be the bundled one.
    by_reference = False
    _engine: E | None = None

    @property
    def engine(self) -> E:
        """The model in use: the one trained, loaded or set, or else the bundled one."""
        if self._engine is None:
            self._engine = self.default_engine()
        return self._engine

    @engine.setter
    def engine(self, engine: E) -> None:
        self._engine = engine

    @property
    def has_engine(self) -> bool:
        """Whether `engine` has a model to give."""
        return self._engine is not None or self.vocab.lang in self.bundled_languages()

    def default_engine(self) -> E:
        """Load the bundled model, if it serves this pipeline's language."""
        lang = self.vocab.lang
        if lang == self.bundled_lang:
            return self.engine_class.default()  # type: ignore[attr-defined]
        if lang in (languages := self.bundled_languages()):
            return self.engine_class.default(lang=lang)  # type: ignore[attr-defined]
        reason = (
            f"the bundled {self.task} model is for {' or '.join(map(repr, languages))}, "
            f"not {lang!r}"
            if languages
            else f"the {self.task} component has not been trained"
        )
        raise NotTrainedError(
            f"{reason}: train one with 'nlpext train {self.task} DATA --lang {lang} "
            "--output DIR', then use spacy.load(DIR)"
        )

    def bundled_languages(self) -> list[str]:
        """Return the languages that have a bundled model.

        :meta private:
        """
        if self.bundled_lang is None:
            return []
        return sorted({self.bundled_lang, *bundled_languages(self.task)})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model in use, bundled or not, so that a saved pipeline stands alone."""
        return self.engine.to_bytes() if self.has_engine else b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        self._engine = self.engine_class.from_bytes(data) if data else None
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the model in use into a folder, or a note that there is none yet."""
        folder = Path(path)
        if folder.is_file():  # as spaCy's own tokenizer is saved
            folder.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        note = UNTRAINED if not self.has_engine else BUNDLED if self.by_reference else None
        if note is None:
            self.engine.to_disk(folder)
        else:
            (folder / note).touch()
        for stale in {UNTRAINED, BUNDLED} - {note}:
            (folder / stale).unlink(missing_ok=True)
        # This is how ``nlp.to_disk`` calls a part. It has no hook of its own for the licences.
        is_tokenizer = folder.name == "tokenizer"  # which is saved before the meta and the config
        if "vocab" in exclude and (is_tokenizer or (folder.parent / CONFIG).exists()):
            credit_folder(folder.parent, [needs_of([self])], with_meta=not is_tokenizer)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved. A model that has gone missing is an error."""
        has_note = any((Path(path) / note).exists() for note in (UNTRAINED, BUNDLED))
        self._engine = None if has_note else self.engine_class.from_disk(path)
        return self


class EnginePipe(EngineHolder[E], Annotator):
    """A pipe around one stored model, which it fits in ``initialize``."""
