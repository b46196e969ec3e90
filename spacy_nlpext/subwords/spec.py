"""What defines a subword model, whichever trainer or file it came from.

Normalizers, pre-tokenizers (`splitters`) and decoders are flat lists of settings as
``tokenizer.json`` spells them, so a model is exported as it is held. `program` and `decoder` say
which ones work.
"""

from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias

import numpy as np

from ..core.arrays import Array
from ..core.record import Record

Settings: TypeAlias = dict[str, Any]

#: The algorithms, by their names in ``tokenizer.json``.
CUTTERS = ("BPE", "WordPiece", "Unigram")
#: The cache keeps an id in 22 bits.
MAX_VOCABULARY = 1 << 22


def _byte_alphabet() -> str:
    visible = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
    stand_ins = iter(range(0x100, 0x200))
    return "".join(chr(byte if byte in visible else next(stand_ins)) for byte in range(256))


#: The visible character that stands for each byte in a byte-level piece, as in GPT-2.
BYTE_ALPHABET = _byte_alphabet()
#: The pieces that an unknown character's bytes fall back on.
BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]


def added_token(piece_id: int, content: str, **settings: bool) -> Settings:
    """Return the settings of a token that is matched whole; by default, a special one."""
    defaults = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"id": piece_id, "content": content, **defaults, "special": True, **settings}


_USUAL_TOKEN = added_token(0, "")


@dataclass(frozen=True, eq=False)
class Spec:
    """A vocabulary, and every setting that decides how text maps to it."""

    #: The algorithm: one of `CUTTERS`.
    cutter: str
    #: The pieces by id, with the added tokens.
    pieces: list[str]
    #: Each merge's left, right and resulting piece, and its rank (int32, n × 4).
    merges: Array = field(default_factory=lambda: np.empty((0, 4), np.int32))
    #: For Unigram, the log-probabilities of the pieces that it cuts into (float64).
    scores: Array = field(default_factory=lambda: np.empty(0))
    normalizers: list[Settings] = field(default_factory=list)
    splitters: list[Settings] = field(default_factory=list)
    #: None: pieces are decoded as they are, with a space between them.
    decoders: list[Settings] | None = None
    #: Tokens that are matched whole, before the text is cut.
    added: list[Settings] = field(default_factory=list)
    #: Other pieces that the algorithm never picks.
    unused: list[int] = field(default_factory=list)
    #: SentencePiece's user-defined symbols.
    symbols: list[int] = field(default_factory=list)
    #: What ``add_special`` gives for one text and for two: each item is an id, "A" or "B",
    #: with its type id.
    single: list[list[Any]] = field(default_factory=lambda: [["A", 0]])
    pair: list[list[Any]] = field(default_factory=lambda: [["A", 0], ["B", 1]])
    unk_id: int | None = None
    pad_id: int | None = None
    #: What marks a piece as going on with a word (``##``), or as ending one (``</w>``).
    prefix: str = ""
    suffix: str = ""
    #: Whether the suffix starts as a symbol of its own, not as part of the last character.
    suffix_alone: bool = False
    fuse_unknown: bool = False
    #: Whether an unknown piece is shown as its text, as SentencePiece shows it.
    show_unknown: bool = False
    byte_fallback: bool = False
    #: Whether a word that is a piece skips the merges.
    ignore_merges: bool = False
    max_word_length: int = 100
    #: Whether to score and round as the SentencePiece library does.
    sentencepiece: bool = False
    #: Whether offsets leave out a piece's spaces; `keep_first_space` spares the text's first.
    trim_offsets: bool = False
    keep_first_space: bool = False
    #: The defaults of `SubwordModel.batch`.
    batching: Settings = field(default_factory=dict)

    @property
    def byte_level(self) -> bool:
        """Whether pieces are spelt in `BYTE_ALPHABET`."""
        return any(splitter["type"] == "ByteLevel" for splitter in self.splitters)

    def check(self) -> None:
        """Raise `ValueError` unless every setting has its type, and every id is a piece's."""
        if self.cutter not in CUTTERS:
            raise ValueError(f"there is no model type {self.cutter!r}")
        plain = {f.name: f.default for f in fields(self) if isinstance(f.default, (int, str))}
        read_settings({name: getattr(self, name) for name in plain}, **plain)
        for token in self.added:
            if [token[name] for name in _USUAL_TOKEN] != read_settings(token, **_USUAL_TOKEN):
                raise ValueError("an added token lacks a setting")
        ids = [token["id"] for token in self.added] + self.unused + self.symbols
        ids += [item for item, _ in self.single + self.pair if item not in ("A", "B")]
        ids += [piece_id for piece_id in (self.unk_id, self.pad_id) if piece_id is not None]
        merged = self.merges[:, :3]
        ids += [int(merged.min()), int(merged.max())] if len(merged) else []
        if not all(isinstance(i, int) and 0 <= i < len(self.pieces) for i in ids):
            raise ValueError("it names an id that is not in the vocabulary")
        if {item for item, _ in self.single if isinstance(item, str)} != {"A"}:
            raise ValueError("the template for one text must hold A, and not B")
        if not all(_is_size(type_id) for _, type_id in self.single + self.pair):
            raise ValueError("a template's type ids must be whole numbers")
        for name, value in self.batching.items():
            if not (
                value in ("left", "right") if "side" in name else value is None or _is_size(value)
            ):
                raise ValueError(f"{name} cannot be {value!r:.60}")
        if not 0 <= self.merges[:, 3].min(initial=0) <= self.merges.max(initial=0) < 1 << 30:
            raise ValueError("a merge's rank is out of range")
        if len(self.scores) > len(self.pieces) or not np.abs(self.scores).max(initial=0) < 1e30:
            raise ValueError("the scores do not fit the pieces, or are not finite")

    def to_record(self) -> Record:
        """Return the spec as arrays and JSON."""
        meta = {f.name: getattr(self, f.name) for f in fields(self)}
        record = Record(meta, {name: meta.pop(name) for name in ("merges", "scores")})
        record.add_strings("pieces", meta.pop("pieces"))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return what `to_record` stored."""
        return cls(
            pieces=record.strings("pieces"),
            merges=record.array("merges", np.int32, (None, 4)),
            scores=record.array("scores", np.float64),
            **record.meta,
        )


def _is_size(value: Any) -> bool:
    return isinstance(value, int) and 0 <= value < 1 << 31


def unsupported(what: str) -> ValueError:
    """Return the error for a setting that would change the ids and is not implemented."""
    return ValueError(f"{what} is not supported")


def read_settings(part: Settings, **defaults: Any) -> list[Any]:
    """Return a part's values for these names. A name that nothing reads is refused.

    A value must be of its default's type, unless that is None.
    """
    if unknown := part.keys() - defaults.keys() - {"type"}:
        raise unsupported(f"the setting {min(unknown)!r} of {part.get('type', 'the file')}")
    values = []
    for name, default in defaults.items():
        value = part.get(name, default)
        value = default if value is None and not default else value
        if default is not None and type(value) is not type(default):
            raise ValueError(f"{name} must be a {type(default).__name__}, got {value!r:.60}")
        values.append(value)
    return values
