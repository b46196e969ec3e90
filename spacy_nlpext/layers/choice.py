"""Choosing what a model knows of a language beforehand: an encoder, static vectors or nothing."""

import os
from importlib.util import find_spec

from ..core.errors import ModelError
from ..core.paths import PathLike
from ..subwords.vectors import StaticVectors
from ..text.dates.locales import base_language
from .encoder import Encoder
from .pretrained import default_name

AUTO, NONE = "auto", "none"
#: The environment variable that overrules what "auto" picks, as on a machine with no network.
AUTO_VARIABLE = "NLPEXT_AUTO_ENCODER"
#: The languages of the bundled vectors.
STATIC_LANGUAGES = ("en", "zh")
#: With more examples, static vectors come close to an encoder, and are many times as fast.
MAX_FEW_EXAMPLES = 2000


def encoder_name(encoder: PathLike | None, lang: str, n_examples: int = 0) -> str | None:
    """Return the encoder that a setting stands for, or None. Nothing is loaded.

    encoder: "auto", "none", None, or a model's name or folder.
    n_examples: the size of the training set. "auto" takes the language's encoder for a small one,
        and for any language that has no bundled vectors.
    """
    if encoder == AUTO:
        encoder = os.environ.get(AUTO_VARIABLE) or AUTO
    if encoder == AUTO:
        lang = base_language(lang)
        pays = n_examples < MAX_FEW_EXAMPLES or lang not in STATIC_LANGUAGES
        return default_name(lang) if pays else None
    return None if encoder in (None, "", NONE) else str(encoder)


def can_fine_tune() -> bool:
    """Say whether the ``encoder`` extra is installed, without importing it."""
    return all(map(find_spec, ("torch", "transformers")))


def choose_vectors(
    encoder: PathLike | None, lang: str, n_examples: int = 0
) -> Encoder | StaticVectors | None:
    """Load the encoder that `encoder_name` gives, or else any bundled vectors for `lang`."""
    name = encoder_name(encoder, lang, n_examples)
    if name is None:
        return StaticVectors.default() if lang in STATIC_LANGUAGES else None
    try:
        return Encoder.load(name)
    except ModelError as error:
        raise ModelError(
            f"{str(error).rstrip('.')}. To do without an encoder, pass --encoder none "
            "(encoder=None in Python)"
        ) from error
