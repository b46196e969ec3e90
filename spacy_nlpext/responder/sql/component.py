"""The ``nlpext_sql`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import get_current_ops

from ...pipeline.base import EnginePipe
from ...pipeline.results import Getter, ResultKind
from .evaluation import is_right, rows_of
from .formats import database_beside, read_pairs
from .model import Answer, SqlAnswerer


def _field(name: str, convert: Callable[[Any], Any] = deepcopy) -> Getter:
    """Read a field of an answer as the type that it had before any `DocBin`."""
    index = Answer._fields.index(name)
    return lambda data, doc: None if data[index] is None else convert(data[index])


RESULTS = ResultKind(
    "sql",
    doc={
        "sql": _field("sql"),
        "sql_parameters": _field("parameters"),
        "sql_columns": _field("columns", list),
        "sql_rows": _field("rows", lambda rows: list(map(tuple, rows))),
        "sql_truncated": _field("truncated"),
        "sql_refusal": _field("refusal"),
        "sql_candidates": _field("candidates", lambda items: deepcopy(list(items))),
    },
)


class SqlPipe(EnginePipe[SqlAnswerer]):
    """Takes a Doc as one question, and writes its query and the rows."""

    engine_class = SqlAnswerer
    task = "sql"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, database: str | None, **options: Any) -> None:
        super().__init__(nlp, name)
        self.database, self.options = database, options
        self._placed: SqlAnswerer | None = None

    @property
    def engine(self) -> SqlAnswerer:
        """The model, on the database that the config names, if it names one."""
        engine = super().engine
        if self._placed is not engine:
            if self.database is not None:
                engine.use_database(self.database)
            for generator in engine.generators:
                generator.device = _device()
            self._placed = engine
        return engine

    @engine.setter
    def engine(self, engine: SqlAnswerer) -> None:
        self._engine = engine

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        database: Path | None = None,
        encoding: str = "utf-8",
        dev: Path | None = None,
        split: str = "question",
        copy_database: bool = False,
        steps: int | None = None,
        width: int = 64,
        networks: int = 3,
    ) -> None:
        """Train on `data`; with none, keep the model. The database is by default beside `data`.

        A file's own dev part is trained on too, unless there is a `dev` corpus to score.
        """
        if data is not None:
            self.engine = SqlAnswerer.train(
                read_pairs(data, encoding, "train" if dev else "train+dev", split),
                database or self.database or database_beside(data),
                lang=self.vocab.lang,
                copy_database=copy_database,
                steps=steps,
                width=width,
                networks=networks,
                seed=(nlp and nlp.config.interpolate()["training"]["seed"]) or 0,
                device=_device(),
            )

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Answer a batch of Docs."""
        answers = self.engine.answer_many([doc.text for doc in docs], **self.options)
        for doc, answer in zip(docs, answers, strict=True):
            RESULTS.store(doc, self.name, tuple(answer))

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the extensions, with each blob in hexadecimal."""
        result = super().to_json(doc)
        if rows := result["sql_rows"]:
            result["sql_rows"] = [[c.hex() if type(c) is bytes else c for c in row] for row in rows]
        return result

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Return the execution accuracy on examples whose reference has ``user_data["sql"]``."""
        hits = []
        for example in examples:
            if sql := example.reference.user_data.get("sql"):
                run = partial(rows_of, self.engine.database, self.options["max_seconds"])
                found = example.predicted._.nlpext[self.name]
                hits.append(is_right(run(found.sql, found.sql_parameters), run(sql)))
        return {"sql_accuracy": sum(hits) / len(hits) if hits else None}


def read_examples(
    nlp: Language, *, path: Path | None, encoding: str, part: str, split: str
) -> Iterator[Example]:
    """Yield an example for each question, and none without a file."""
    for pair in read_pairs(path, encoding, part, split) if path else ():
        reference = nlp.make_doc(pair.question)
        reference.user_data["sql"] = pair.sql
        yield Example(nlp.make_doc(pair.question), reference)


def _device() -> str:
    if get_current_ops().device_type != "gpu":
        return "cpu"
    from ...layers.torch_utils import current_device

    return str(current_device())
