"""Vocabularies kept as lists: BERT's ``vocab.txt``, and subword-nmt's codes.

``vocab.txt`` does not hold its settings. Those come from the files beside it, if there are any,
and otherwise from the pieces.
"""

import string
import warnings
from pathlib import Path

from ...core.errors import DataError, NlpextWarning
from ...formats.files import read_lines
from ..spec import Settings, Spec, added_token, unsupported
from .config import listed_tokens, read_config, special_names, token_named
from .tokenizer_json import (
    add_tokens,
    bert_template,
    find_pad,
    merges_by_id,
)

SUFFIX = "</w>"
BERT_SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


def read_bert_vocabulary(path: Path, encoding: str, lowercase: bool | None) -> Spec:
    """Read one piece a line. A line's number, from 0, is its id."""
    pieces = [line.strip(" \t") for line in read_lines(path, encoding)]
    while pieces and not pieces[-1]:
        pieces.pop()
    if "" in pieces:
        message = f"{path}:{pieces.index('') + 1}: a blank line takes up an id, as it does in BERT"
        warnings.warn(message, NlpextWarning, stacklevel=2)
    config = read_config(path)
    if config.get("never_split") or not config.get("do_basic_tokenize", True):
        raise unsupported("never_split or do_basic_tokenize in tokenizer_config.json")
    ids = {piece: i for i, piece in enumerate(pieces)}
    unknown, first, separator = (
        token_named(config, f"{role}_token", f"[{role.upper()}]") for role in ("unk", "cls", "sep")
    )
    if unknown not in ids:
        raise ValueError(f"it has no line {unknown}, so it is not a WordPiece vocabulary")
    if lowercase is None:
        words = "".join(piece for piece in pieces if piece[:1] not in "[<")
        lowercase = config.get("do_lower_case", set(string.ascii_uppercase).isdisjoint(words))
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        "strip_accents": config.get("strip_accents"),
        "lowercase": lowercase,
    }
    has_frame = first in ids and separator in ids
    return Spec(
        "WordPiece",
        pieces,
        normalizers=[normalizer],
        splitters=[{"type": "BertPreTokenizer"}],
        decoders=[{"type": "WordPiece", "prefix": "##", "cleanup": True}],
        **added_tokens(path, pieces, BERT_SPECIALS),
        **(bert_template(ids[first], ids[separator]) if has_frame else {}),
        unk_id=ids[unknown],
        prefix="##",
    )


def read_codes(path: Path, encoding: str) -> Spec:
    """Read subword-nmt's codes. They have no ids, so we number characters first, then merges."""
    version, pairs = read_merges(path, encoding)
    if version not in (None, "0.1", "0.2"):
        raise unsupported(f"version {version} of the codes")
    if not any(right.endswith(SUFFIX) for _, right in pairs):
        if any(left.startswith("Ġ") for left, _ in pairs):
            raise ValueError("these merges are byte-level: put their vocab.json beside them")
        if version is None:
            raise ValueError(f"no merge ends in {SUFFIX}, so these are not subword-nmt's codes")
    alone = version != "0.2"
    merged = [left + right for left, right in pairs]
    visible = string.ascii_letters + string.digits + string.punctuation
    letters = sorted({*visible, *"".join(piece.removesuffix(SUFFIX) for piece in merged)})
    finals = [SUFFIX] if alone else [letter + SUFFIX for letter in letters]
    parts = [part for pair in pairs for part in pair]
    pieces = list(dict.fromkeys(["<unk>", *letters, *finals, *merged, *parts]))
    return Spec(
        "BPE",
        pieces,
        merges_by_id(list(dict.fromkeys(pairs)), {piece: i for i, piece in enumerate(pieces)}),
        splitters=[{"type": "CharDelimiterSplit", "delimiter": char} for char in " \n\r"],
        decoders=[{"type": "BPEDecoder", "suffix": SUFFIX}],
        unk_id=0,
        suffix=SUFFIX,
        suffix_alone=alone,
        show_unknown=True,
    )


def read_merges(path: Path, encoding: str) -> tuple[str | None, list[tuple[str, str]]]:
    """Return the version that a file of merges declares, and its pairs."""
    version = None
    pairs: list[tuple[str, str]] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        # Only spaces part the two for certain: a piece may hold any other whitespace.
        parts = [part for part in line.split(" ") if part]
        if len(parts) != 2:
            parts = line.split()
        if not pairs and parts and "#version" in parts[0].lower():
            version = next(iter(line.partition(":")[2].split()), None)
        elif len(parts) == 2:
            pairs.append((parts[0], parts[1]))
        elif parts:
            raise DataError(
                f"a merge is two pieces with a space between: {line[:60]!r}", path, number
            )
    return version, pairs


def added_tokens(path: Path, pieces: list[str], usual: tuple[str, ...]) -> Settings:
    """Return the `Spec` fields for special and added tokens, appending to `pieces`."""
    named = [*usual, *special_names(read_config(path))]
    tokens = [added_token(0, name, lstrip=name == "<mask>") for name in named if name in pieces]
    added, unused = add_tokens(pieces, [*tokens, *listed_tokens(path, usual).values()])
    return {"added": added, "unused": unused, "pad_id": find_pad(added)}
