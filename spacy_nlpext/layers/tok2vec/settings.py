"""The settings of the encoder, which ``docs/components/encoders.md`` describes."""

from dataclasses import dataclass
from pathlib import Path

from ...core.errors import NlpextError


@dataclass(frozen=True)
class Settings:
    """Which encoder to use, and how."""

    name: str
    width: int | None
    n_layers: int | None
    frozen_layers: int
    rate_share: float | None
    peak_rate: float
    window: int
    vocabulary: Path | None
    pretrained: Path | None
    shapes: bool
    cases: bool

    def __post_init__(self) -> None:
        for name, lowest in {"width": 1, "n_layers": 1, "rate_share": 0}.items():
            if (value := getattr(self, name)) is not None and value < lowest:
                raise NlpextError(f"the encoder's {name} must be at least {lowest}, got {value}")
        if self.cases and self.frozen_layers:
            raise NlpextError("cases = true trains the encoder's input, so no layer can be frozen")
        if self.peak_rate <= 0:
            raise NlpextError(f"the encoder's peak_rate must be above 0, got {self.peak_rate}")
