"""Download corpora and turn them into plain files.

    python -m scripts.prepare CORPORA [NAME...]

With no name, every corpus of ``corpora.yml`` is prepared. One that already has its folder under
CORPORA is left alone, so CORPORA may be a read-only folder that was prepared elsewhere.
"""

import gzip
import lzma
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_nlpext.core.atomic import atomic_folder
from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.yaml import read_yaml

from . import converters, crosswoz, litbank, openstax, propbank, wikipedia
from .download import download
from .files import Converter, unchanged

CORPORA = read_yaml(Path(__file__).with_name("corpora.yml"))
#: The files of any other corpus are only compressed.
CONVERTERS: dict[str, Converter] = {
    "arc": converters.arc,
    "coarsewsd20": converters.coarsewsd20,
    "crosswoz": crosswoz.convert,
    "eltec_eng": converters.eltec,
    "entailment_bank": converters.entailment_bank,
    "ewt_propbank": propbank.convert,
    "geoquery": converters.geoquery,
    "golden_rules": converters.golden_rules,
    "gum": converters.gum,
    "hwu64": converters.hwu64,
    "ja_wikipedia_corpus": converters.japanese_words,
    "litbank": litbank.convert,
    "massive": converters.massive,
    "openstax": openstax.convert,
    "snips": converters.snips,
    "ud_chinese_gsdsimp": converters.gsdsimp,
    "uner_ewt": converters.uner_ewt,
    "wikipedia_simple": wikipedia.simple_english,
    "wikipedia_zh": wikipedia.chinese,
    "wikitext2": converters.wikitext2,
}


def prepare(corpora: Path, name: str) -> None:
    """Write the corpus `name` into a folder of that name under `corpora`, unless it is there."""
    if name not in CORPORA:
        raise DataError(f"there is no corpus {name!r}; there are {', '.join(CORPORA)}")
    if (corpora / name).is_dir():
        return
    print(f"Downloading {CORPORA[name]['about']}", flush=True)
    with TemporaryDirectory() as downloads, atomic_folder(corpora / name) as folder:
        sources = [
            download(Path(downloads, str(number)), **source)
            for number, source in enumerate(CORPORA[name]["sources"])
        ]
        for file, content in CONVERTERS.get(name, unchanged)(*sources):
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_bytes(_compress(file, content))


def _compress(name: str, content: bytes) -> bytes:
    if name.endswith(".gz"):
        return gzip.compress(content, mtime=0)
    return lzma.compress(content, preset=1) if name.endswith(".xz") else content


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        for corpus in sys.argv[2:] or CORPORA:
            prepare(Path(sys.argv[1]), corpus)
    except DataError as error:
        sys.exit(f"Error: {error}")
