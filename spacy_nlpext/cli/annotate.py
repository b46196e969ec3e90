"""``nlpext annotate``: a pipeline over files, in one process or on Dask."""

import sys
import uuid
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

import typer

from ..core.atomic import atomic_file
from ..core.cluster import cluster, map_shards
from ..core.errors import DataError, NlpextError
from ..core.progress import track
from ..formats.files import list_files, path_is_stdin
from ..pipeline.annotation.inputs import FORMATS, MAX_SHARD_CHARACTERS, Shard, read_shards
from ..pipeline.annotation.job import SUFFIXES, Job
from ..pipeline.annotation.shards import REJECTS, ShardFolder
from .console import say, unwinding_on_termination
from .filters import Encoding, Files
from .outputs import Overwrite, check_output_file
from .pipelines import GpuId, Pipeline
from .workers import Scheduler, Workers

#: The exit status of a run that finished, but rejected some records.
REJECTED = 3
_LINES_PER_FILE, _LINES_PER_BATCH = 5000, 1000
# Whoever gives one of these does not mean a folder.
_FILE_ENDINGS = (".json", ".ndjson", ".txt", ".csv", ".tsv", ".gz", ".xz", ".bz2")


def command(
    pipeline: Pipeline,
    files: Files = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .jsonl file, or a folder of shards. Default: standard output."
        ),
    ] = None,
    format: Annotated[
        Literal["jsonl", "parquet", "docbin"] | None,
        typer.Option(help="Format of the shards. Default: jsonl, or by the folder's ending."),
    ] = None,
    input_format: Annotated[
        Literal["text", "jsonl", "csv", "parquet"] | None,
        typer.Option(help="Default: by each file's ending, otherwise text."),
    ] = None,
    field: Annotated[str, typer.Option(help="The field or column that holds the text.")] = "text",
    shard_size: Annotated[
        int | None,
        typer.Option(min=1, help=f"The most lines in a shard. Default: {_LINES_PER_FILE}."),
    ] = None,
    gpu_id: GpuId = -1,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Run a pipeline over text, JSON Lines, CSV or Parquet: one JSON line per record.

    A killed run that wrote to a folder goes on when you repeat the command. The exit status
    is 3 if any record was rejected.

    \b
    Examples:
      echo "Book a flight to Oslo" | nlpext annotate my_nlu
      nlpext annotate my_nlu logs.jsonl.gz --workers 8 --output out --format parquet
    """
    paths = [path for given in files or [Path("-")] for path in list_files(given, FORMATS)]
    if output is not None:
        paths = _outside(output, paths, files or [])
    for path in paths:
        if not path_is_stdin(path) and not path.exists():
            raise DataError("no such file", path)
    suffix = output.suffix.lower() if output else ".jsonl"
    chosen: str = format or next((name for name, end in SUFFIXES.items() if end == suffix), "jsonl")
    to_stream = suffix == ".jsonl"
    if output is not None and suffix in _FILE_ENDINGS and not output.is_dir():
        raise NlpextError(f"cannot write {output}: name a .jsonl file, or a folder for shards")
    if to_stream and chosen != "jsonl":
        raise NlpextError(f"--format {chosen} needs a folder to write to: name it with --output")
    job = Job(*_identify(pipeline), chosen, field, inline_rejects=to_stream, gpu_id=gpu_id)
    size = shard_size or (_LINES_PER_BATCH if to_stream else _LINES_PER_FILE)
    read = partial(read_shards, paths, input_format, field, encoding, size, eager=to_stream)
    shards: Iterable[Shard] = read()
    if output is not None:
        # Reading runs only a few shards ahead of the work, and costs little enough to do twice.
        counts = sys.stderr.isatty() and all(path.is_file() for path in paths)
        total = sum(1 for _ in read()) if counts else None
        shards = track(shards, "Annotating", total)
    if output is None or to_stream:
        check_output_file(output, overwrite)
        destination = atomic_file(output) if output else nullcontext(sys.stdout.buffer)
        with unwinding_on_termination(), cluster(workers, scheduler), destination as file:
            n_rejected = _write_stream(job, shards, file)
        where = 'the lines with an "error"'
    else:
        settings = [input_format, encoding, size, MAX_SHARD_CHARACTERS]
        # A run may go on with another GPU.
        task = {name: value for name, value in vars(job).items() if name != "gpu_id"}
        identity = {"job": task, "inputs": list(map(_stamp, paths)), "settings": settings}
        folder = ShardFolder(output, job, identity, overwrite)
        with unwinding_on_termination(), cluster(workers, scheduler):
            n_records = sum(done.n_records for done in folder.fill(shards))
        n_rejected, where = folder.gather_rejects(), str(output / REJECTS)
        earlier = f", after {folder.n_resumed:,} shards done earlier" if folder.n_resumed else ""
        say(f"Annotated {n_records:,} records into {output}{earlier}")
    if n_rejected:
        say(f"Rejected {n_rejected:,} record{'s' * (n_rejected > 1)}: see {where}")
        raise typer.Exit(REJECTED)


def _outside(output: Path, paths: list[Path], named: list[Path]) -> list[Path]:
    """Leave an earlier run's output out of an input folder, and refuse to replace an input."""
    target = output.resolve()
    for path in named:
        if not path_is_stdin(path) and output.is_dir() and path.resolve().is_relative_to(target):
            raise NlpextError(f"writing to {output} could delete {path}: choose another folder")
    return [path for path in paths if path in named or not path.resolve().is_relative_to(target)]


def _write_stream(job: Job, shards: Iterable[Shard], file: BinaryIO) -> int:
    """Write each shard as soon as it is done, and return the number of rejects."""
    n_rejected = 0
    for done in map_shards(job, shards):
        file.write(done.content)
        file.flush()
        n_rejected += len(done.rejects)
    return n_rejected


def _identify(pipeline: str) -> tuple[str, str]:
    """Return a name that workers in any folder can load, and the state of its files."""
    folder = Path(pipeline).resolve()
    if not (folder / "config.cfg").is_file():
        return pipeline, ""
    return str(folder), str(max(file.stat().st_mtime_ns for file in folder.rglob("*")))


def _stamp(path: Path) -> Any:
    """Return what changes when an input does. A pipe is never the same twice."""
    if not path.is_file():
        return uuid.uuid4().hex
    return [str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns]
