"""A ready pipeline of spacy-nlpext, for ``spacy.load("en_nlpext_sm")``."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_path

import spacy_nlpext  # noqa: F401  (it has the components, so say at once if it is missing)


def load(**overrides: Any) -> Language:
    """Return the pipeline. It takes the arguments of ``spacy.load``, such as ``exclude``."""
    return load_model_from_path(Path(__file__).parent, **overrides)
