"""``nlpext train``: ``spacy train`` on a shipped config, straight from the user's files."""

import gc
import io
import sys
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.cluster import cluster
from ..core.errors import DataError, ModelError
from ..core.threads import one_blas_thread
from ..pipeline.task import Task
from .configs import Encoder, Lang, build_config, parse_overrides
from .console import say, unwinding_on_termination
from .filters import Encoding
from .outputs import Overwrite, check_output_pipeline
from .pipelines import Code, GpuId, import_code
from .tasks import TaskName, load_task
from .workers import Scheduler, Workers

if TYPE_CHECKING:
    from thinc.api import Config

_MAX_SAMPLED_TEXTS = 200


def command(
    context: typer.Context,
    task: TaskName,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The training file or folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the pipeline.")],
    dev: Annotated[Path | None, typer.Option(help="Held-out data to tune and report on.")] = None,
    target: Annotated[Path | None, typer.Option(help="The file parallel to DATA.")] = None,
    dev_target: Annotated[Path | None, typer.Option(help="The file parallel to --dev.")] = None,
    lang: Lang = None,
    encoder: Encoder = None,
    encoding: Encoding = "utf-8",
    gpu_id: GpuId = -1,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    code: Code = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a pipeline from your own files. It loads with spacy.load.

    Any other option overrides the config that init-config shows: --order 5 sets order under
    [vars], and --training.seed 1 sets seed under [training].

    \b
    Examples:
      nlpext train nlu data/nlu.yml --output my_nlu
      nlpext train ngram corpus.txt.gz --order 5 --output my_lm
    """
    paths = {"train": data, "dev": dev, "target": target, "dev_target": dev_target}
    inputs = {f"paths.{name}": path for name, path in paths.items() if path is not None}
    for path in inputs.values():
        if not (path.is_file() or path.is_dir()):
            raise DataError("no such file or folder", path)
    settings = parse_overrides(context.args)
    check_output_pipeline(output, overwrite)
    chosen = load_task(task)
    import_code(code)
    overrides: dict[str, Any] = {**inputs, "vars.encoding": encoding}
    config = build_config(chosen, lang, encoder, overrides | settings)
    if config["nlp"]["lang"] == "en":
        _refuse_chinese(chosen, data, encoding)

    from ..pipeline.folder import replacing_pipeline
    from ..pipeline.loading import config_errors

    with (
        unwinding_on_termination(),
        one_blas_thread,
        cluster(workers, scheduler),
        replacing_pipeline(output) as folder,
        redirect_stdout(sys.stderr),
        config_errors(),
    ):
        _train(config, folder, gpu_id)
        _check_loads(folder)
    say(f"Saved the pipeline to {output}")


def _check_loads(folder: Path) -> None:
    from ..pipeline.loading import load_pipeline

    gc.collect()  # the trained pipeline makes room for the loaded one
    try:
        load_pipeline(str(folder))
    except Exception as error:
        cause = str(error).removeprefix(f"{folder} does not load: ").replace(str(folder), "…")
        raise ModelError(
            f"the trained pipeline would not load, so is not saved: {cause}"
        ) from error
    gc.collect()  # Windows cannot move a file that is mapped


def _refuse_chinese(task: Task, data: Path, encoding: str) -> None:
    from ..text.languages import is_mostly_chinese

    sample = " ".join(
        text[:1000] for text in islice(task.texts(data, encoding), _MAX_SAMPLED_TEXTS)
    )
    if is_mostly_chinese(sample):
        raise DataError("the text is mostly Chinese: add --lang zh", data)


class _TrainingLog(io.StringIO):
    """Passes the log to standard error as it then stands, which a progress bar takes over.

    spaCy's notes are left out: they name a temporary folder, and a learning rate that a fitted
    model does not have.
    """

    def write(self, text: str) -> int:
        notes = ("Pipeline: [", "Initial learn rate", "Saved pipeline to")
        return len(text) if any(note in text for note in notes) else sys.stderr.write(text)


def _train(config: "Config", folder: Path, gpu_id: int) -> None:
    """Train, and leave the best pipeline in `folder`."""
    import shutil

    import spacy
    import srsly
    from spacy.training.initialize import init_nlp
    from spacy.training.loop import DIR_MODEL_BEST, train

    from ..pipeline.loading import use_gpu
    from ..pipeline.logger import HISTORY
    from ..pipeline.release import prepare_folder

    use_gpu(gpu_id)
    fitted = config["initialize"]["components"].values()
    if config["training"]["max_steps"] == 1 and fitted and all(own.get("data") for own in fitted):
        config["training"]["max_epochs"] = -1  # no component needs the corpus as Docs: stream it
    nlp = init_nlp(config, use_gpu=gpu_id)
    if nlp.pipeline and all(getattr(pipe, "is_fitted", False) for _, pipe in nlp.pipeline):
        config["training"]["max_steps"] = nlp.config["training"]["max_steps"] = 1
    # A model fitted in `initialize` has no checkpoints to choose from, so it is saved once.
    checkpoints = None if config["training"]["max_steps"] == 1 else folder / ".checkpoints"
    if checkpoints:
        checkpoints.mkdir()
    train(nlp, checkpoints, use_gpu=gpu_id, stdout=_TrainingLog(), stderr=sys.stderr)
    if checkpoints:
        for entry in (checkpoints / DIR_MODEL_BEST).iterdir():
            entry.rename(folder / entry.name)
        shutil.rmtree(checkpoints)
        meta = srsly.read_json(folder / "meta.json")
        srsly.write_json(folder / "meta.json", meta | {HISTORY: nlp.meta.get(HISTORY, [])})
    else:
        training = nlp.config.interpolate()["training"]
        prepare = spacy.registry.resolve({"call": training["before_to_disk"]})["call"]
        (prepare(nlp) if prepare else nlp).to_disk(folder)
    prepare_folder(folder, nlp)
