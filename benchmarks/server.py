"""``/model/parse`` under load: 64 connections from wrk, to a server held to one core (Linux).

``python -m benchmarks.server`` runs for a minute and prints wrk's own report.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import psutil

from spacy_nlpext.formats.files import read_lines

from .commands import run
from .harness import CORPORA, NLPEXT, Row, print_rows, seconds

# Every request takes the next test utterance.
SCRIPT = """
local bodies, n = {}, 0
for text in io.lines([[%s]]) do bodies[#bodies + 1] = '{"text": "' .. text .. '"}' end
function request()
  n = n + 1
  return wrk.format("POST", nil, nil, bodies[n %% #bodies + 1])
end
"""


def load(folder: Path, duration: int) -> tuple[str, float]:
    """Return wrk's report, and the processor seconds that the server spent on it."""
    (folder / "requests.lua").write_text(SCRIPT % (folder / "texts.txt"))
    first, *others = sorted(os.sched_getaffinity(0))
    with subprocess.Popen(
        [*NLPEXT, "serve", str(folder / "nlu"), "--port", "0"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, {first}),
    ) as server:
        try:
            url = next(line.split()[-1] for line in server.stderr if line.startswith("Serving"))
            options = ["-t1", "-c64", f"-d{duration}s", "--latency", "-s", folder / "requests.lua"]
            before = sum(psutil.Process(server.pid).cpu_times()[:2])
            report = subprocess.check_output(
                ["wrk", *options, f"{url}model/parse"],
                text=True,
                preexec_fn=lambda: os.sched_setaffinity(0, others or {first}),
            )
            return report, sum(psutil.Process(server.pid).cpu_times()[:2]) - before
        finally:
            server.terminate()


def rows(duration: int = 10, show: bool = False) -> list[Row]:
    import spacy

    texts = [line.split("\t")[1] for line in read_lines(CORPORA / "snips/test.tsv.gz")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "texts.txt").write_text("\n".join(texts), "utf-8")
        run(*NLPEXT, "train", "nlu", CORPORA / "snips/train.tsv.gz", "-o", folder / "nlu")
        report, spent = load(folder, duration)
        nlp = spacy.load(folder / "nlu")
    if show:
        print(report)
    nlp(texts[0])
    n_requests = int(re.search(r"(\d+) requests in", report)[1])
    direct = seconds(lambda: [nlp(text) for text in texts]) * n_requests / len(texts)
    return [Row("`/model/parse`, SNIPS", "`nlp(text)`", spent, direct, None, n_requests, "texts")]


if __name__ == "__main__":
    print_rows(rows(60, show=True))
