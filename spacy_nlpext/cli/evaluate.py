"""``nlpext evaluate``: a component's score in its field's own metrics."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import orjson
import typer

from ..core.atomic import atomic_file
from ..core.errors import DataError, NlpextError
from ..pipeline.task import Evaluation, Report, Table
from .configs import parse_value
from .console import say
from .filters import Encoding
from .outputs import Overwrite, check_output_file
from .pipelines import Code, Pipeline, import_code
from .tasks import SPACY_TASKS, TASKS, load_task

if TYPE_CHECKING:
    from spacy.language import Language

# A figure that is not finite, such as an unsmoothed model's perplexity, becomes null.
_JSON = (
    orjson.OPT_INDENT_2
    | orjson.OPT_APPEND_NEWLINE
    | orjson.OPT_SERIALIZE_NUMPY
    | orjson.OPT_NON_STR_KEYS
)


def command(
    pipeline: Pipeline,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Test data, in a training format.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the metrics here, as JSON.")
    ] = None,
    component: Annotated[
        str | None, typer.Option(help="Which component to score, if there are several.")
    ] = None,
    target: Annotated[Path | None, typer.Option(help="The file parallel to DATA.")] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate on DATA with this many folds.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting of the task's scorer."),
    ] = None,
    fail_under: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="Exit with status 1 if the score is lower: 1 fails on any story."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a pipeline on held-out data. In the JSON, "score" is the headline figure.

    \b
    Example:
      nlpext evaluate my_nlu test.yml --output metrics.json
    """
    if not data.exists():
        raise DataError("no such file or folder", data)
    check_output_file(output, overwrite)

    from ..pipeline.loading import load_pipeline

    import_code(code)
    nlp = load_pipeline(pipeline)
    scored = _choose_part(nlp, component)
    task = load_task(scored.task)
    for option, given in {"folds": folds, "target": target}.items():
        if given is not None and option not in task.options:
            raise NlpextError(f"{scored.task} is not scored with --{option}: leave it out")
    values = {}
    for setting in settings or []:
        name, _, value = setting.partition("=")
        values[name.replace("-", "_")] = parse_value(value or "true")
    if unknown := values.keys() - set(task.settings):
        known = ", ".join(task.settings) or "none"
        raise NlpextError(f"{scored.task} has no setting {min(unknown)!r}; its settings: {known}")
    report = task.evaluate(Evaluation(nlp, scored.component, data, encoding, target, folds, values))
    if output is not None:
        metrics = {"score": report.score, **report.metrics}
        with atomic_file(output) as file:
            file.write(orjson.dumps(metrics, option=_JSON))
    _print(report)
    if fail_under is not None and not 0 <= report.score <= 1:
        raise NlpextError(f"--fail-under needs a score from 0 to 1, which {scored.task} lacks")
    if fail_under is not None and report.score < fail_under:
        say(f"error: the score is {report.score:.4f}, and --fail-under asks for {fail_under:g}")
        raise typer.Exit(1)


class _Part(NamedTuple):
    """Something in a pipeline that a task can score."""

    name: str
    task: str
    component: Any
    #: With no ``--component``, only the parts of the lowest rank are considered.
    rank: int


def _parts(nlp: "Language") -> Iterator[_Part]:
    """Yield the parts, ranked so that what builds on others comes before them."""
    for name, pipe in nlp.pipeline:
        if (task := getattr(pipe, "task", None)) in TASKS:
            yield _Part(name, task, pipe, 0 if task == "assistant" else 1)
        elif task := SPACY_TASKS.get(nlp.get_pipe_meta(name).factory):
            yield _Part(name, task, pipe, 2 if task == "linker" else 3)
    if nlp.vocab.vectors.size:
        yield _Part("vectors", "vectors", nlp.vocab.vectors, 4)
    if (task := getattr(nlp.tokenizer, "task", None)) in TASKS:
        yield _Part("tokenizer", task, nlp.tokenizer, 5)


def _choose_part(nlp: "Language", name: str | None) -> _Part:
    """Return the part with this name or task, or the one that the pipeline is for."""
    parts = list(_parts(nlp))
    if not parts:
        raise NlpextError("the pipeline has no nlpext component to score: use spacy evaluate")
    if name is None:
        lowest = min(part.rank for part in parts)
        matches = [part for part in parts if part.rank == lowest]
    else:
        matches = [p for p in parts if p.name == name] or [p for p in parts if p.task == name]
    # Tags, lemmas and dependencies are several pipes with one report.
    if len(matches) != 1 and {part.task for part in matches} != {"tagger"}:
        names = ", ".join(part.name for part in parts)
        raise NlpextError(f"say what to score with --component: one of {names}")
    return matches[-1]


def _print(report: Report) -> None:
    import rich.table
    from rich.console import Console

    figures = [[k, v] for k, v in report.metrics.items() if isinstance(v, (int, float))]
    console = Console(markup=False, emoji=False, highlight=False)
    for table in [Table("", ["metric", "value"], figures), *report.tables]:
        drawn = rich.table.Table(title=table.title, title_justify="left")
        for column in table.columns:
            drawn.add_column(column, overflow="fold")
        for row in table.rows:
            drawn.add_row(
                *(f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
            )
        if table.rows:
            console.print(drawn)
