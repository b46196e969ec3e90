"""How a treebank grammar is trained."""

from dataclasses import dataclass
from importlib.util import find_spec

from ..core.errors import NlpextError, require

METHODS = ("latent", "parent", "plain")
_TUNE_EPOCHS = 2
_TUNING_LIBRARIES = ("torch", "transformers")


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `Grammar.train`."""

    #: "latent" learns subcategories; "parent" and "plain" count rules, and parse exactly.
    method: str = "latent"
    #: Rescore the best trees with a model of head-word dependencies.
    lexicalize: bool = False
    seed: int = 0

    #: Counted rules: how many labels a symbol names, its own first. "plain" is 1, "parent" 2.
    vertical: int | None = None
    #: Counted rules: how many siblings a long rule remembers. "plain" is all, "parent" 2.
    horizontal: int | None = None

    #: Latent: rounds of splitting every category in two.
    rounds: int = 4
    #: Latent: how many grammars to train and multiply.
    grammars: int = 2
    #: Latent: passes of the span scorer over the treebank. By default, more for a small one.
    epochs: int | None = None
    #: Latent: a pretrained encoder for the span scorer, by its hub name or folder.
    encoder: str | None = None
    #: Latent: passes that then fine-tune the encoder. By default 2, or 0 without torch.
    tune_epochs: int | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise NlpextError(f"method must be one of {', '.join(METHODS)}, got {self.method!r}")
        for name, low, high in [
            ("vertical", 1, 4),
            ("horizontal", 0, 100),
            ("rounds", 0, 6),
            ("grammars", 1, 16),
            ("epochs", 1, 1000),
            ("tune_epochs", 0, 1000),
            ("seed", 0, 2**63),
        ]:
            value = getattr(self, name)
            if value is None and name in ("vertical", "horizontal", "epochs", "tune_epochs"):
                continue
            if not isinstance(value, int) or not low <= value <= high:
                raise NlpextError(f"{name} must be a whole number, {low} to {high}; got {value!r}")
        if self.method == "latent" and (self.vertical, self.horizontal) != (None, None):
            raise NlpextError("vertical and horizontal need the method 'parent' or 'plain'")
        if self.method != "latent" and self.encoder is not None:
            raise NlpextError("an encoder needs the method 'latent'")
        if self.tune_epochs and self.encoder is None:
            raise NlpextError("tune_epochs needs an encoder to fine-tune")

    def chosen_tune_epochs(self) -> int:
        """Return how many passes fine-tune the encoder. Raise now if they would lack a library."""
        if self.tune_epochs is None:
            can_tune = self.encoder is not None and all(map(find_spec, _TUNING_LIBRARIES))
            return _TUNE_EPOCHS if can_tune else 0
        for library in _TUNING_LIBRARIES if self.tune_epochs else ():
            require(library, "encoder")
        return self.tune_epochs

    @property
    def orders(self) -> tuple[int, int | None]:
        """The vertical and horizontal order of counted rules."""
        vertical, horizontal = (2, 2) if self.method == "parent" else (1, None)
        return self.vertical or vertical, horizontal if self.horizontal is None else self.horizontal
