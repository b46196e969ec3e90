"""Other toolkits' own model files, which are recognised only to say what to do instead."""

from ..core.errors import ModelError
from ..core.paths import PathLike

_FOREIGN = {
    b"mmap lm ": "this is a KenLM binary model, which only KenLM reads: load the ARPA file that "
    "build_binary made it from (to_disk then gives a binary file that loads as fast), or train "
    "on the same text with 'nlpext train ngram'",
    b"blmt": "this is an IRSTLM binary model: turn it into ARPA with 'compile-lm --text=yes'",
    b"iARPA": "this is an IRSTLM iARPA file: turn it into ARPA with 'compile-lm --text=yes'",
}


def refuse_foreign(start: bytes | bytearray, path: PathLike) -> None:
    """Raise if a file's first bytes are those of such a model."""
    for magic, cause in _FOREIGN.items():
        if start.startswith(magic):
            raise ModelError(f"{path}: {cause}")
