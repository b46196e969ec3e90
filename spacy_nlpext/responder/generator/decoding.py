"""How outputs are searched for."""

from dataclasses import dataclass

from .checks import check_number

MAX_BEAM = 1024


@dataclass(frozen=True)
class Decoding:
    """Settings of a search. Lengths count subword pieces."""

    #: Hypotheses kept at each step; 1 is greedy search.
    beam: int = 5
    #: Outputs are ranked by log-probability / length ** this.
    length_penalty: float = 1.0
    #: No run of this many pieces comes twice, unless the source repeats it too. 0 allows any
    #: repeat; None takes the shortest run that the training targets hardly ever repeat.
    no_repeat: int | None = None
    #: None sets it for each input, from its length and the training pairs.
    max_length: int | None = None
    #: Above 0, sample from the `top_k` likeliest pieces instead of searching.
    temperature: float = 0.0
    top_k: int = 40
    #: The same seed and input give the same sample.
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("beam", "top_k"):
            check_number(name, getattr(self, name), 1, MAX_BEAM)
        for name in ("length_penalty", "temperature"):
            check_number(name, getattr(self, name), whole=False)
        for name in ("no_repeat", "max_length"):
            check_number(name, getattr(self, name) or 0)
        check_number("seed", self.seed, high=(1 << 64) - 1)
