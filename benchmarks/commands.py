"""The commands: start-up, and ``nlpext annotate`` beside ``nlp.pipe`` and on two workers.

``python -m benchmarks.commands`` also prints what is timed by the clock, on a quiet machine:
start-up, two workers against one, and peak memory.
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from spacy_nlpext.formats.files import read_lines

from .harness import CORPORA, NLPEXT, Row, command_cost, compare, print_rows

PIPELINES = {
    "subwords and n-gram": (["nlpext_subwords", "nlpext_ngram"], 60_000),
    "parser": (["nlpext_pcfg"], 600),
}
PIPE = """
import collections, spacy, sys
lines = (line[:-1] for line in open(sys.argv[2], encoding="utf-8"))
collections.deque(spacy.load(sys.argv[1]).pipe(lines), maxlen=0)
"""


def run(*command: object, input: bytes = b"") -> float:
    """Run a command, and return the seconds that it took by the clock."""
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), input=input, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def prepare(folder: Path, factories: list[str], n_lines: int) -> tuple[Path, Path]:
    """Save a pipeline, and a file of novels' paragraphs."""
    import spacy

    nlp = spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory)
    pipeline, text = folder / "-".join(factories), folder / f"{n_lines}.txt"
    nlp.to_disk(pipeline)
    lines = islice(cycle(read_lines(CORPORA / "eltec_eng/train.txt.xz")), n_lines)
    # The number gives every line a word that the vocabulary has not seen.
    text.write_text("".join(f"{n} {line}\n" for n, line in enumerate(lines)), "utf-8")
    run(*NLPEXT, "annotate", pipeline, input=b"Compile the kernels.")
    return pipeline, text


def rows() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [_beside_pipe(Path(folder), name) for name in PIPELINES]


def _beside_pipe(folder: Path, name: str) -> Row:
    pipeline, text = prepare(folder, *PIPELINES[name])
    return compare(
        f"`nlpext annotate`, {name}",
        lambda: run(*NLPEXT, "annotate", pipeline, text),
        "`nlp.pipe`",
        lambda: run(sys.executable, "-c", PIPE, pipeline, text),
        repeats=1,
        target=0.8,
    )


def print_start_up() -> None:
    print("`nlpext --help`:", f"{min(run(*NLPEXT, '--help') for _ in range(3)):.2f} s")
    for command in ("segment", "encode", "score", "parse"):
        best = min(run(*NLPEXT, command, input=b"The owl hunts mice.\n") for _ in range(3))
        print(f"`nlpext {command}`, one line: {best:.2f} s")


def print_scaling(folder: Path, n_lines: int) -> None:
    pipeline, text = prepare(folder, ["nlpext_pcfg"], n_lines)
    command = [*NLPEXT, "annotate", pipeline, text, "-o", folder / "out", "--overwrite"]
    one, two = (run(*command, "--shard-size", 100, "--workers", workers) for workers in (1, 2))
    print(f"One worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f}×")


def print_memory(folder: Path) -> None:
    pipeline, _ = prepare(folder, ["nlpext_ngram"], 1)
    for n_lines in (100_000, 1_000_000):
        records = (json.dumps({"text": f"Order A{n} is late."}) for n in range(n_lines))
        (folder / "in.jsonl").write_text("\n".join(records))
        command = [*NLPEXT, "annotate", pipeline, folder / "in.jsonl", "-o", folder / f"{n_lines}"]
        _, peak = command_cost(*command)
        print(f"Peak memory on {n_lines:,} lines, each with a new word: {peak:.0f} MB")


def print_memory_on_articles(folder: Path) -> None:
    novels = " ".join(islice(read_lines(CORPORA / "eltec_eng/train.txt.xz"), 40_000))
    articles = [novels[start : start + 20_000] for start in range(0, len(novels), 20_000)]
    for n_lines in (500, 2500):
        (folder / "in.txt").write_text("\n".join(islice(cycle(articles), n_lines)), "utf-8")
        output = folder / f"articles-{n_lines}"
        _, peak = command_cost(*NLPEXT, "annotate", "blank:en", folder / "in.txt", "-o", output)
        print(f"Peak memory on {n_lines:,} articles of 20 KB: {peak:.0f} MB")


def print_compile_time(folder: Path) -> None:
    seconds, _ = command_cost("env", f"NUMBA_CACHE_DIR={folder / 'kernels'}", *NLPEXT, "compile")
    print(f"`nlpext compile`: {seconds:.0f} s of processor time")


if __name__ == "__main__":
    print_rows(rows())
    print_start_up()
    with tempfile.TemporaryDirectory() as scratch:
        print_memory(Path(scratch))
        print_memory_on_articles(Path(scratch))
        print_compile_time(Path(scratch))
        print_scaling(Path(scratch), 12_000)
