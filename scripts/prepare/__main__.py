"""Usage: python -m scripts.prepare DOWNLOADS CORPORA

A corpus that already has its folder under CORPORA is left alone, so CORPORA may be a read-only
folder that was prepared elsewhere.
"""

import gzip
import lzma
import sys
from pathlib import Path

from spacy_nlpext.core.atomic import atomic_folder

from . import crosswoz
from .converters import CONVERTERS
from .download import Converter

ALL: dict[str, Converter] = {**CONVERTERS, "crosswoz": crosswoz.convert}


def prepare(downloads: Path, corpora: Path) -> list[str]:
    """Prepare each corpus that is not there yet. Return those whose download is missing."""
    missing = []
    for corpus, convert in ALL.items():
        if (corpora / corpus).is_dir():
            continue
        try:
            with atomic_folder(corpora / corpus) as folder:
                for name, content in convert(downloads / corpus):
                    (folder / name).parent.mkdir(exist_ok=True)
                    (folder / name).write_bytes(_compress(name, content))
            print(f"Prepared {corpora / corpus}")
        except FileNotFoundError:
            missing.append(corpus)
    return missing


def _compress(name: str, content: bytes) -> bytes:
    if name.endswith(".gz"):
        return gzip.compress(content, mtime=0)
    return lzma.compress(content) if name.endswith(".xz") else content


if __name__ == "__main__":
    if absent := prepare(*map(Path, sys.argv[1:])):
        sys.exit(
            f"No download of {', '.join(absent)}: run 'spacy project assets', or name a folder "
            "of prepared files with --vars.corpora"
        )
