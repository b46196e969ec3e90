"""Model files that are recognised only to say what to do instead."""

from ..core.errors import ModelError
from ..core.paths import PathLike
from .kenlm_format import MAGIC

_FOREIGN = {
    MAGIC: "this is a KenLM binary model, which NgramModel.from_file maps from a plain file: "
    "unpack it first if it is compressed",
    b"blmt": "this is an IRSTLM binary model: turn it into ARPA with 'compile-lm --text=yes'",
    b"iARPA": "this is an IRSTLM iARPA file: turn it into ARPA with 'compile-lm --text=yes'",
}


def refuse_foreign(start: bytes | bytearray, path: PathLike) -> None:
    """Raise if a file's first bytes are those of such a model."""
    for magic, cause in _FOREIGN.items():
        if start.startswith(magic):
            raise ModelError(f"{path}: {cause}")
