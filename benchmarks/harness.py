"""Timing ours beside a peer, in one run.

Times are processor seconds of this process and its children. At one thread that equals the
clock on a quiet machine; it also charges a peer for any extra threads.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

#: The folder of prepared corpora.
CORPORA = Path(os.environ.get("NLPEXT_CORPORA", "corpora"))
NLPEXT = [sys.executable, "-m", "spacy_nlpext"]

# A child starts from its parent's peak memory, so a small process stands between.
_COST = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def processor_seconds() -> float:
    """Return the processor time used so far by this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object]) -> float:
    """Return the processor time that one call takes."""
    start = processor_seconds()
    work()
    return processor_seconds() - start


def command_cost(*command: object, given: str = "") -> tuple[float, float]:
    """Run a command on an input. Return its processor seconds and peak memory in MB (on Linux)."""
    done = subprocess.run(
        [sys.executable, "-c", _COST, *map(str, command)],
        input=given,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise OSError(done.stderr)
    spent, peak = map(float, done.stdout.split())
    return spent, peak


@dataclass(frozen=True)
class Row:
    """One comparison: the seconds that we and a peer took for the same work."""

    name: str
    peer: str
    our_seconds: float
    #: None if no peer does this work.
    peer_seconds: float | None
    #: The ratio aimed for.
    target: float | None = None
    #: How much work it was, in `unit`, to show a rate instead of a time.
    amount: float | None = None
    unit: str = ""
    #: ``MB`` if the two figures are memory.
    measure: str = "s"

    @property
    def ratio(self) -> float:
        """How many times faster, or smaller, we are. With no peer, the row sorts last."""
        return float("inf") if self.peer_seconds is None else self.peer_seconds / self.our_seconds

    def _show(self, spent: float) -> str:
        if self.amount:
            return f"{self.amount / spent:,.1f} {self.unit}/s"
        return f"{spent:,.0f} MB" if self.measure == "MB" else f"{spent:.3g} s"

    def __str__(self) -> str:
        if self.peer_seconds is None:
            return f"| {self.name} | {self._show(self.our_seconds)} | | | |"
        target = f"{self.target:g}×" if self.target else ""
        return (
            f"| {self.name} | {self._show(self.our_seconds)} | {self.peer} "
            f"{self._show(self.peer_seconds)} | {self.ratio:.2f}× | {target} |"
        )


def compare(
    name: str,
    ours: Callable[[], object],
    peer_name: str,
    peer: Callable[[], object],
    *,
    repeats: int = 3,
    target: float | None = None,
    amount: float | None = None,
    unit: str = "",
) -> Row:
    """Run the two in turns, and keep the best time of each."""
    turns = [(seconds(ours), seconds(peer)) for _ in range(repeats)]
    our_seconds, peer_seconds = map(min, zip(*turns, strict=True))
    return Row(name, peer_name, our_seconds, peer_seconds, target, amount, unit)


def print_rows(rows: list[Row]) -> None:
    """Print a Markdown table, the row furthest from its target first."""
    print("| Work | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for row in sorted(rows, key=lambda row: row.ratio / (row.target or 1)):
        print(row)


def rows_of(name: str) -> list[Row]:
    """Run the benchmark module of this name."""
    rows = import_module(f"benchmarks.{name}").rows()
    return [replace(row, name=f"{name}: {row.name}") for row in rows]
