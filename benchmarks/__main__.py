"""Runs the benchmarks and prints one table, the row furthest from its target first.

Usage: python -m benchmarks [NAME ...]
"""

import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from spacy_nlpext import NlpextError

from . import __path__ as folder
from .harness import Row, print_rows, rows_of

#: These measure accuracy, or need a file of their own, and are run by themselves.
_UNTIMED = (
    "pcfg_accuracy",
    *("__main__", "harness", "event_accuracy", "ngram_filter", "posseg", "small_data"),
    *("segmenter_accuracy", "segmenter_languages", "segmenter_names"),
)
NAMES = [module.name for module in pkgutil.iter_modules(folder) if module.name not in _UNTIMED]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)!r}: choose from {', '.join(NAMES)}")
    rows: list[Row] = []
    absent = []
    for name in names or NAMES:
        print(f"Running {name}", file=sys.stderr)
        # A process each, so that no benchmark finds another's caches or memory.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            try:
                found = process.submit(rows_of, name).result()
            except (ImportError, OSError, NlpextError) as error:  # a peer or a corpus is missing
                absent.append(f"{name} did not run: {error}")
                continue
        print(*found, sep="\n", file=sys.stderr)  # the whole run is long
        rows += found
    print_rows(rows)
    sys.exit("\n".join(absent) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
