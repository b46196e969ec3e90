"""Byte-level BPE kept as lists: ``vocab.json`` with ``merges.txt``, and CLIP's file of merges.

The files do not say how text is split. That is told by the pieces of a known vocabulary, by the
``tokenizer_config.json`` beside them, or by the user, and is otherwise as in GPT-2.
"""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from ..patterns import published
from ..patterns.syntax import from_tiktoken
from ..spec import BYTE_ALPHABET, Settings, Spec, unsupported
from .config import read_config, tokenizer_class
from .known import VOCABULARIES
from .lists import SUFFIX, added_tokens, read_merges
from .ranks import byte_level_splitters
from .tokenizer_json import merges_by_id, pieces_by_id, roberta_template

#: The first line of OpenAI's and OpenCLIP's file holds this.
CLIP_HEADER = "bpe_simple_vocab_16e6.txt#version"

_LIKE_GPT2 = ("", "GPT2", "Roberta", "Bart", "Longformer", "LED", "CodeGen", "GPTNeoX")
_WITH_NFC = {"Qwen2": published.QWEN2, "Qwen3_5": published.QWEN3_5}
_ROBERTA_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>", "<mask>")
_START, _END = "<|startoftext|>", "<|endoftext|>"
_CLIP_MERGES = 48_894
# GPT-2's pattern parts punctuation from the letters, digits or line end after it, and letters
# from a line end.
_NOT_GPT2 = re.compile(r"[!-&(-/:-@\[-`{-~][A-Za-z0-9Ċ]|[A-Za-z]Ċ")
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}


def read_vocabulary_and_merges(
    ids: dict[str, int], merges: Path, encoding: str, pattern: str | None
) -> Spec:
    """Read the merges that go with the contents of a ``vocab.json``."""
    is_clip = "Ġ</w>" in ids and _START in ids and _END in ids
    if "Ġ" not in ids or (not is_clip and any(piece.endswith(SUFFIX) for piece in ids)):
        raise unsupported("a vocab.json that is not byte-level (load its tokenizer.json)")
    config, pieces = read_config(merges), pieces_by_id(ids)
    pairs = read_merges(merges, encoding)[1]
    space = config.get("add_prefix_space", False)
    byte_level = _BYTE_LEVEL | {"add_prefix_space": space}
    spec = Spec(
        "BPE", pieces, merges_by_id(pairs, ids), splitters=[byte_level], decoders=[byte_level]
    )
    specials: tuple[str, ...] = (_END,)
    if is_clip:
        spec, specials = _as_clip(spec), (_START, _END)
    elif split := _pattern_of(spec, tokenizer_class(config), pattern):
        first, to_bytes = byte_level_splitters(split[0])
        spec = replace(
            spec,
            normalizers=[{"type": "NFC"}] * split[1],
            splitters=[first, to_bytes | {"add_prefix_space": space}],
        )
    elif "<s>" in ids and "</s>" in ids:
        trimming = {"trim_offsets": config.get("trim_offsets", True), "keep_first_space": space}
        spec = replace(spec, **roberta_template(ids["<s>"], ids["</s>"]), **trimming)
        specials = _ROBERTA_SPECIALS
    return replace(spec, **added_tokens(merges, pieces, specials))


def read_clip_merges(path: Path, encoding: str) -> Spec:
    """Read the file that OpenAI's CLIP and OpenCLIP ship, numbering its pieces as they do."""
    pairs = read_merges(path, encoding)[1][:_CLIP_MERGES]
    letters = sorted(BYTE_ALPHABET)
    pieces = [
        *letters,
        *(letter + SUFFIX for letter in letters),
        *map("".join, pairs),
        _START,
        _END,
    ]
    merges = merges_by_id(pairs, {piece: i for i, piece in enumerate(pieces)})
    spec = _as_clip(Spec("BPE", pieces, merges, decoders=[_BYTE_LEVEL]))
    return replace(
        spec,
        normalizers=[_ftfy_characters(), *spec.normalizers],
        splitters=byte_level_splitters(published.CLIP),
        **added_tokens(path, pieces, (_START, _END)),
    )


def _as_clip(spec: Spec) -> Spec:
    """Give a vocabulary the settings of transformers' ``CLIPTokenizer``."""
    spaces = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    return replace(
        spec,
        normalizers=[{"type": "NFC"}, spaces, {"type": "Lowercase"}],
        splitters=[byte_level_splitters(published.CLIP)[0], _BYTE_LEVEL],
        suffix=SUFFIX,
        **roberta_template(spec.pieces.index(_START), spec.pieces.index(_END)),
    )


def _ftfy_characters() -> Settings:
    """Return the changes to single characters that CLIP's makers get from ``ftfy.fix_text``."""
    wide = [*range(0xFF01, 0xFFF0), *range(0x1C4, 0x1CD), *range(0x1F1, 0x1F4), 0x132, 0x133]
    table = {
        char: unicodedata.normalize("NFKC", char)
        for char in map(chr, [*wide, *range(0xFB00, 0xFB07)])
    }
    table |= dict.fromkeys("\u02bc\u2018\u2019\u201a\u201b", "'") | {
        "\ufb05": "\u017ft",
        "\u0149": "'n",
    }
    table |= dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
    controls = [*range(9), 0x0B, *range(0x0E, 0x20), 0x7F, *range(0x206A, 0x2070), 0xFEFF]
    table |= dict.fromkeys(map(chr, [*controls, *range(0xFFF9, 0xFFFC)]), "")
    return {"type": "Translate", "table": {c: text for c, text in table.items() if c != text}}


def _pattern_of(spec: Spec, family: str, given: str | None) -> tuple[str, bool] | None:
    """Return a vocabulary's pattern and whether it takes NFC, or None if it is like GPT-2."""
    if given is not None:
        return from_tiktoken(given), family in _WITH_NFC
    for known in reversed(VOCABULARIES):
        spelt = "".join(BYTE_ALPHABET[byte] for byte in known.last_piece)
        if spec.pieces[known.last_id : known.last_id + 1] == [spelt]:
            return None if known.pattern == published.GPT2 else (known.pattern, known.nfc)
    if family in _WITH_NFC:
        return _WITH_NFC[family], True
    advice = "load its tokenizer.json, or give its pattern as pattern= (or --pattern)"
    if family not in _LIKE_GPT2:
        raise ValueError(f"the files do not say how {family}Tokenizer splits text: {advice}")
    merged = (spec.pieces[i] for i in spec.merges[:, 2].tolist())
    if stray := next(filter(_NOT_GPT2.search, merged), None):
        raise ValueError(
            f"GPT-2's pattern never gives the piece {stray!r}, so it has another: {advice}"
        )
    return None
