"""Semantic roles and aspect sentiment, beside the bare encoder that they run on.

    python -m benchmarks.roles [FOLDER]

FOLDER (training) holds the pipelines of the workflow steps ``roles`` and ``aspects``. The other
side is as in `benchmarks.relations`.
"""

import sys
from itertools import islice
from pathlib import Path

from spacy_nlpext.aspects.corpus import read_aspects
from spacy_nlpext.relations.roles.corpus import read_roles

from .harness import CORPORA, Row, print_rows
from .relations import N_TEXTS, pipeline_rows


def rows(folder: Path = Path("training")) -> list[Row]:
    """Time the pipelines that have been trained."""
    corpora = {
        "roles": read_roles(CORPORA / "up_ewt_srl/en_ewt-up-test.conllu.gz"),
        "aspects": read_aspects(CORPORA / "mams_absa/test.xml.gz"),
    }
    if absent := [task for task in corpora if not (folder / task).is_dir()]:
        print(f"skipped, until 'spacy project run' has made: {', '.join(absent)}", file=sys.stderr)
    return [
        row
        for task, samples in corpora.items()
        if task not in absent
        for row in pipeline_rows(task, folder, list(islice(samples, N_TEXTS)))
    ]


if __name__ == "__main__":
    print_rows(rows(*map(Path, sys.argv[1:])))
