"""The ``nlpext_dialogue`` pipe."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.errors import DataError, warn_of
from ..nlu.data import TrainingData
from ..pipeline.base import EnginePipe
from .domain import NLU_FALLBACK, OUT_OF_SCOPE
from .model import Dialogue
from .phrases import is_question
from .project.reader import faq_files, read_examples

if TYPE_CHECKING:
    from ..responder.model import Responder


class DialoguePipe(EnginePipe[Dialogue]):
    """Carries an assistant's domain and policies in a pipeline.

    A Doc belongs to no conversation, so this writes nothing on it: `Assistant` does the talking.
    """

    engine_class = Dialogue
    task = "assistant"

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        encoder: str | None = None,
    ) -> None:
        """Check and learn the project in the folder `data`. With none, keep the model in use."""
        if data is not None:
            self.engine = Dialogue.train(
                data, lang=self.vocab.lang, encoding=encoding, encoder=encoder
            )

    def annotate(self, docs: Sequence[Doc]) -> None:
        self.engine  # noqa: B018 (an untrained pipe says how to train it)


def add_responder(
    nlp: Language, *, project: Path | None, faq: Path | None, encoding: str, encoder: str | None
) -> Language:
    """Add a responder for side questions, if there is anything for it to answer from."""
    files = [faq] if faq else faq_files(Path(project)) if project else []
    if files:
        pipe = nlp.add_pipe("nlpext_responder")
        pipe.initialize(list, nlp=nlp, data=files, encoding=encoding, encoder=encoder)  # type: ignore[attr-defined]
        if project:
            warn_of_shadowed_intents(pipe.engine, read_examples(Path(project), encoding))  # type: ignore[attr-defined]
    return nlp


def warn_of_shadowed_intents(responder: "Responder", data: TrainingData) -> None:
    """Name each FAQ entry that answers an intent's example, and so takes that intent's messages."""
    examples = [
        one
        for one in data.utterances
        if one.intent not in (None, NLU_FALLBACK, OUT_OF_SCOPE) and is_question(one.text)
    ]
    entries = {entry.id: entry for entry in responder.entries}
    shadows: dict[tuple[str, str | None], DataError] = {}
    responses = responder.respond_many([one.text for one in examples], n_best=1)
    for example, response in zip(examples, responses, strict=True):
        if response.text is not None and (entry := entries.get(response.ranking[0]["id"])):
            cause = f"{entry.key!r} answers {example.text!r} of the intent {example.intent!r}"
            shadows.setdefault((entry.key, example.intent), example.error(cause))
    warn_of("these FAQ entries shadow an intent", list(shadows.values()))
