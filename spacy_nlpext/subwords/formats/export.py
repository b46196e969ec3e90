"""Writing Hugging Face's ``tokenizer.json``."""

from typing import Any

from ...core.errors import NlpextError
from ..spec import Settings, Spec


def spec_to_json(spec: Spec) -> Settings:
    """Return the file with which tokenizers gives the same ids."""
    translates = any(part["type"] == "Translate" for part in spec.normalizers)
    odd_suffix = spec.suffix_alone or (spec.suffix and spec.cutter != "BPE")
    if spec.sentencepiece or translates or odd_suffix:
        raise NlpextError("tokenizer.json cannot describe this vocabulary exactly")
    processors = [_write_template(spec)]
    if spec.trim_offsets:
        trimming = {"add_prefix_space": spec.keep_first_space, "trim_offsets": True}
        processors.insert(0, {"type": "ByteLevel", **trimming})
    return {
        "version": "1.0",
        **_write_batching(spec),
        "added_tokens": spec.added,
        "normalizer": _nest(spec.normalizers, "normalizers"),
        "pre_tokenizer": _nest(spec.splitters, "pretokenizers"),
        "post_processor": _nest(processors, "processors"),
        "decoder": _nest(spec.decoders or [], "decoders"),
        "model": {"type": spec.cutter, **_write_model(spec)},
    }


def _nest(parts: list[Settings], key: str) -> Settings | None:
    return {"type": "Sequence", key: parts} if len(parts) > 1 else next(iter(parts), None)


def _write_model(spec: Spec) -> Settings:
    pieces = spec.pieces
    if spec.cutter == "Unigram":
        scored = list(zip(pieces, spec.scores.tolist(), strict=False))
        return {"unk_id": spec.unk_id, "vocab": scored, "byte_fallback": spec.byte_fallback}
    # tokenizers numbers added tokens on from the vocabulary, so only the last may be left out.
    trailing = list(range(len(pieces) - len(spec.unused), len(pieces)))
    outside = set(trailing if sorted(spec.unused) == trailing and all(pieces) else ())
    vocabulary = {piece: i for i, piece in enumerate(pieces) if piece and i not in outside}
    unknown = None if spec.unk_id is None else pieces[spec.unk_id]
    if spec.cutter == "WordPiece":
        return {
            "unk_token": unknown or "[UNK]",
            "continuing_subword_prefix": spec.prefix,
            "max_input_chars_per_word": spec.max_word_length,
            "vocab": vocabulary,
        }
    return {
        "dropout": None,
        "unk_token": unknown,
        "continuing_subword_prefix": spec.prefix or None,
        "end_of_word_suffix": spec.suffix or None,
        "fuse_unk": spec.fuse_unknown,
        "byte_fallback": spec.byte_fallback,
        "ignore_merges": spec.ignore_merges,
        "vocab": vocabulary,
        "merges": [[pieces[left], pieces[right]] for left, right in spec.merges[:, :2].tolist()],
    }


def _write_template(spec: Spec) -> Settings:
    def entry(item: Any, type_id: int) -> Settings:
        if item in ("A", "B"):
            return {"Sequence": {"id": item, "type_id": type_id}}
        return {"SpecialToken": {"id": spec.pieces[item], "type_id": type_id}}

    names = {spec.pieces[i]: i for i, _ in spec.single + spec.pair if i not in ("A", "B")}
    return {
        "type": "TemplateProcessing",
        "single": [entry(*slot) for slot in spec.single],
        "pair": [entry(*slot) for slot in spec.pair],
        "special_tokens": {n: {"id": n, "ids": [i], "tokens": [n]} for n, i in names.items()},
    }


def _write_batching(spec: Spec) -> Settings:
    get = spec.batching.get
    truncation = {
        "max_length": get("max_length"),
        "strategy": "LongestFirst",
        "stride": 0,
        "direction": get("truncation_side", "right").title(),
    }
    padding = {
        "strategy": {"Fixed": get("pad_to")} if get("pad_to") else "BatchLongest",
        "direction": get("padding_side", "right").title(),
        "pad_to_multiple_of": get("pad_to_multiple_of"),
        "pad_id": spec.pad_id or 0,
        "pad_type_id": 0,
        "pad_token": spec.pieces[spec.pad_id or 0],
    }
    pads = get("pad_to") or get("pad_to_multiple_of") or get("padding_side") == "left"
    return {
        "truncation": truncation if get("max_length") else None,
        "padding": padding if pads else None,
    }
