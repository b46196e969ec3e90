"""The size of a network, and the piece ids that mean the same in every vocabulary."""

from dataclasses import dataclass

from ...core.errors import NlpextError
from .checks import check_number

#: Ends every source and target, and is what the decoder reads first.
END = 0
#: Fills a batch's shorter rows.
PADDING = -1
#: The heads of attention. One more points at the piece to copy.
N_HEADS = 4
#: The gate's log-odds in a network that does not copy.
NEVER_COPY = 80.0
MISFIT = "the generator is damaged: its weights do not fit its shape"


@dataclass(frozen=True)
class Shape:
    """What a config chooses of the network."""

    width: int = 256
    encoder_depth: int = 2
    decoder_depth: int = 2
    cell: str = "gru"
    copy: bool = True

    def __post_init__(self) -> None:
        if self.cell not in ("gru", "lstm"):
            raise NlpextError(f"cell must be 'gru' or 'lstm', got {self.cell!r}")
        for name in ("width", "encoder_depth", "decoder_depth"):
            check_number(name, getattr(self, name))
        if self.width % 8 or not 8 <= self.width <= 4096:
            raise NlpextError(f"width must be a multiple of 8 up to 4096, got {self.width}")
        for depth in (self.encoder_depth, self.decoder_depth):
            if not 1 <= depth <= 16:
                raise NlpextError(f"a depth must be from 1 to 16, got {depth}")
