"""The ``nlpext_textcat`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..pipeline.base import EnginePipe
from ..pipeline.corpus import examples_of
from ..pipeline.results import Result, ResultKind
from .formats import read_labelled
from .model import Settings, TextClassifier, check_threshold
from .scoring import score_labels

RESULTS = ResultKind(
    "textcat",
    doc={
        "category": lambda chosen, doc: chosen[0] if chosen else None,
        "categories": lambda chosen, doc: list(chosen),
    },
)


class TextcatPipe(EnginePipe[TextClassifier]):
    """Sets ``doc.cats``, and keeps the labels that it chose, likeliest first."""

    engine_class = TextClassifier
    task = "textcat"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, *, threshold: float) -> None:
        super().__init__(nlp, name)
        check_threshold(threshold)
        self.threshold = threshold

    @property
    def labels(self) -> tuple[str, ...]:
        """The keys that the pipe writes in ``doc.cats``."""
        return self.engine.labels if self.has_engine else ()

    def fit(self, texts: Iterable[str], labels: Iterable[object], **settings: Any) -> None:
        """Learn from texts, each with a label or a list of labels, in place of any model before."""
        self.engine = TextClassifier.train(texts, labels, **{"lang": self.vocab.lang, **settings})

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        columns: dict[str, Any] | None = None,
        encoder: str | None = "auto",
        tuning_epochs: int | None = None,
        seed: int = 0,
    ) -> None:
        """Fit on the file or folder `data`, read with the options `columns`."""
        if data is not None:
            settings = Settings(self.vocab.lang or "xx", encoder, tuning_epochs, seed)
            self.engine = TextClassifier.fit(
                read_labelled(data, encoding, **columns or {}), settings
            )

    def annotate(self, docs: Sequence[Doc]) -> None:
        engine = self.engine
        probabilities = engine.probabilities([doc.text for doc in docs])
        marks = engine.choose(probabilities, self.threshold).tolist()
        for doc, row, own in zip(docs, probabilities.tolist(), marks, strict=True):
            doc.cats.update(zip(engine.labels, row, strict=True))
            chosen = sorted(compress(engine.labels, own), key=doc.cats.__getitem__, reverse=True)
            RESULTS.store(doc, self.name, chosen)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        return {**Result(doc, self.name), "cats": {label: doc.cats[label] for label in self.labels}}

    def score(self, examples: Iterable[Example], **unused: Any) -> dict[str, Any]:
        """Score the examples that have ``cats``. With one label a text, micro F is accuracy."""
        scored = [example for example in examples if example.reference.cats]
        if not scored:
            return {"cats_micro_f": None, "cats_macro_f": None}
        truths, found = np.zeros((2, len(scored), len(self.labels)), bool)
        for row, example in enumerate(scored):
            cats = {label.casefold(): value for label, value in example.reference.cats.items()}
            chosen = Result(example.predicted, self.name)["categories"]
            truths[row] = [cats.get(label.casefold(), 0) >= 0.5 for label in self.labels]
            found[row] = [label in chosen for label in self.labels]
        metrics = score_labels(self.labels, truths, found, True).metrics
        scores = {"cats_micro_f": metrics["micro_f1"], "cats_macro_f": metrics["macro_f1"]}
        # ``spacy evaluate`` shows only these keys.
        return scores | {"cats_score": metrics["micro_f1"], "cats_score_desc": "micro F"}


def read_examples(
    nlp: Language, *, path: Path | None, encoding: str, columns: dict[str, Any]
) -> Iterator[Example]:
    """Yield an example for each labelled text, and none without a file."""
    if path is None:
        return
    data = read_labelled(path, encoding, **columns)
    nothing = dict.fromkeys((label for own in data.labels for label in own), 0.0)
    for example, labels in zip(examples_of(nlp, data.texts), data.labels, strict=True):
        example.reference.cats = nothing | dict.fromkeys(labels, 1.0)
        yield example
