"""Feeds our parsers and loaders damaged copies of sample files, with Numba's bounds checks on.

Usage: python -m scripts.fuzz [--seconds 120] [--seed 0] [TARGET ...]

A finding is any exception but our own errors, or an input that takes too long. The first input
of each kind is kept under ``--findings``. Copy it into a test once its cause is fixed.
"""

import argparse
import copy
import faulthandler
import io
import json
import logging
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(sys.prefix) / "checked"))

import numpy as np
import xxhash

from scripts.fuzz import targets as fuzz_targets
from scripts.fuzz import tasks as fuzz_tasks
from scripts.fuzz.targets import Case
from spacy_nlpext import NlpextError
from spacy_nlpext.core.container import MAGIC, read_container, write_container

TARGETS = fuzz_targets.TARGETS | fuzz_tasks.TARGETS
SLOW_SECONDS = 30  # more than any one kernel takes to compile
WORDS = [
    *"()[]{}'\"|\\#:,;\t\n\r -*&!>%._=/0²٣中\0\x1c\x85\u0301\u2028\ufeff\u3000",
    *("null", "true", "[]", "{}", "1e999", "nan", "-inf", "-1", "9" * 5000, "\\ud800", "\n\n"),
    *("->", "-NONE-", "B-", "&a ", "*a", "<<: ", "? ", "---\n", "<s>", "</s>", "<unk>", "##"),
    *("&#0;", "&#xd800;", "%00", "%ed%a0%80", "<e1>", "</e2>", "_", "1.1", "1-2", "\\u0000"),
]
VALUES = [None, True, False, 0, 1, -1, 3, 2**31, 2**70, 1.5, float("nan"), "", "x", "\ud800"]
VALUES += [[], {}, [0], [[]], ["x", 0], {"type": "x"}]


def edit_text(text: str, rng: random.Random) -> str:
    """Insert, delete, replace or repeat a few characters, a word or a line."""
    at = rng.randrange(len(text) + 1)
    parts = list(re.finditer(rng.choice([r'"[^"]*"|\w+', r"[\d.]+", r".*\n"]), text))
    if parts and rng.random() < 0.5:
        other = rng.choice([rng.choice(WORDS), rng.choice(parts)[0], "", str(rng.randrange(99))])
        start, end = rng.choice(parts).span()
        return text[:start] + other + text[rng.choice([start, end, end]) :]
    return text[:at] + rng.choice(["", rng.choice(WORDS)]) + text[at + rng.choice([0, 1, 3, 9]) :]


def edit_bytes(data: bytes, rng: random.Random) -> bytes:
    """Change, insert or delete a byte."""
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.randbytes(rng.choice([0, 1, 1, 1])) + data[at + (rng.random() < 0.9) :]


def edit_json(node: dict | list, rng: random.Random) -> None:
    """Delete, nudge or replace one value, at any depth."""
    if not node:
        return
    keys = list(node) if isinstance(node, dict) else range(len(node))
    key, chance = rng.choice(keys), rng.random()
    if isinstance(node[key], (dict, list)) and node[key] and rng.random() < 0.9:
        edit_json(node[key], rng)
    elif chance < 0.15:
        del node[key]
    elif chance < 0.5 and isinstance(node[key], (int, float)):
        node[key] += rng.choice([-1, 1, 100])
    else:
        node[key] = copy.deepcopy(node[rng.choice(keys)] if chance < 0.6 else rng.choice(VALUES))


def edit_array(array: np.ndarray, rng: random.Random) -> np.ndarray:
    """Return a copy that is shorter, longer, or has some values that it should not."""
    if not array.size or (array.ndim and rng.random() < 0.15):
        return rng.choice([array[:-1], array[..., :-1], array[:0], np.repeat(array, 2, 0)])
    flat = array.flatten()
    extremes = [3e38, np.nan, -np.inf] if array.dtype.kind == "f" else [2**31 - 1, 0xFF, len(flat)]
    for _ in range(rng.choice([1, 1, 3, 30, 300])):
        at = rng.randrange(len(flat))
        value = rng.choice([0, 1, -1, rng.choice(flat), flat[at] + 1, flat[at - 1], *extremes])
        flat[at] = np.array(value).astype(flat.dtype)
    return flat.reshape(array.shape)


def edit(name: str, data: bytes, rng: random.Random) -> bytes:
    """Damage a file in a way that suits it. A stored model gets its checksum again."""
    if data.startswith(MAGIC):
        if rng.random() < 0.1:
            start = len(MAGIC) + 8 + int.from_bytes(data[len(MAGIC) :][:8], "little")
            body = edit_bytes(data[:start], rng) + data[start:-8]
            return body + xxhash.xxh3_64_digest(body)
        kind, version, record = read_container(bytearray(data))
        if rng.random() < 0.4 or not record.arrays:
            edit_json(record.meta, rng)
        else:
            key = rng.choice(list(record.arrays))
            record.arrays[key] = edit_array(record.arrays[key], rng)
        write_container(file := io.BytesIO(), kind, version, record)
        return file.getvalue()
    if name.endswith(".json") and rng.random() < 0.8:
        edit_json(document := json.loads(data), rng)
        return json.dumps(document).encode()
    if name.endswith(".jsonl") and rng.random() < 0.7:
        records = list(map(json.loads, data.splitlines()))
        for _ in range(rng.choice([1, 1, 2])):
            edit_json(records, rng)
        return "\n".join(map(json.dumps, records)).encode()
    for _ in range(rng.choice([1, 1, 2, 3, 5])):
        if name.endswith(".model"):
            data = edit_bytes(data, rng)
        else:
            data = edit_text(data.decode(), rng).encode()
    return data


def too_slow(*_: object) -> None:
    raise TimeoutError(f"one input took over {SLOW_SECONDS} s")


def fuzz(name: str, cases: list[Case], seconds: float, rng: random.Random, findings: Path) -> int:
    """Try a target's cases in turn, and return the number of kinds of finding."""
    for case in cases:
        case.use(case.path)
    n_tried = n_refused = 0
    seen: set[str] = set()
    for case in cases:
        sample, end = case.path.read_bytes(), time.process_time() + seconds / len(cases)
        while time.process_time() < end:
            case.path.unlink()  # some file systems flush a file that is written over
            case.path.write_bytes(edit(case.path.name, sample, rng))
            n_tried += 1
            signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
            try:
                case.use(case.path)
            except NlpextError:
                n_refused += 1
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                frame = ([f for f in frames if "spacy_nlpext" in f.filename] or frames)[-1]
                place = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
                if place not in seen:
                    seen.add(place)
                    kept = shutil.copy(case.path, findings / f"{name}-{place}-{case.path.name}")
                    print(f"{kept}: {str(error)[:200]!a}", flush=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        case.path.write_bytes(sample)
    print(f"{name}: {n_tried:,} inputs, {n_refused:,} refused, {len(seen)} findings", flush=True)
    return len(seen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=float, default=120, help="processor time for a target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--findings", type=Path, default=Path("training/fuzz"))
    options = parser.parse_args()
    options.findings.mkdir(parents=True, exist_ok=True)
    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, too_slow)
    warnings.simplefilter("ignore")
    logging.disable()
    n_findings = 0
    for name in options.targets or TARGETS:
        # After a crash, the input that caused it is still in this folder.
        with tempfile.TemporaryDirectory(dir=options.findings) as folder:
            cases, rng = list(TARGETS[name](Path(folder))), random.Random(options.seed)
            n_findings += fuzz(name, cases, options.seconds, rng, options.findings)
    sys.exit(n_findings > 0)


if __name__ == "__main__":
    main()
