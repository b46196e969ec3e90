"""Reading Hugging Face's ``tokenizer.json``."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.arrays import Array
from ..spec import Settings, Spec, added_token, read_settings, unsupported

_MAX_ID = 1 << 24


def spec_from_json(document: Settings) -> Spec:
    """Read a parsed file. Raises `ValueError`, naming any setting that we do not implement."""
    if not isinstance(document, dict) or not isinstance(document.get("model"), dict):
        raise ValueError("it is not a tokenizer.json: it has no model")
    version, model, added, normalizer, splitter, decoder, processor, truncation, padding = (
        read_settings(
            document,
            version="1.0",
            model=None,
            added_tokens=[],
            normalizer=None,
            pre_tokenizer=None,
            decoder=None,
            post_processor=None,
            truncation=None,
            padding=None,
        )
    )
    if version != "1.0":
        raise unsupported(f"version {version} of tokenizer.json")
    settings = _read_model(model)
    settings["added"], unused = add_tokens(settings["pieces"], added)
    for part in _flatten(processor, "processors"):
        settings |= _read_processor(part)
    pad_id = padding["pad_id"] if padding else find_pad(settings["added"])
    return Spec(
        **settings,
        normalizers=_flatten(normalizer, "normalizers"),
        splitters=_flatten(splitter, "pretokenizers"),
        decoders=_flatten(decoder, "decoders") if decoder else None,
        unused=unused,
        pad_id=pad_id,
        batching=_read_batching(truncation or {}, padding or {}),
    )


def pieces_by_id(vocabulary: dict[str, int]) -> list[str]:
    """Turn a map from piece to id into a list. An id that no piece has gets an empty one."""
    ids = vocabulary.values()
    if not all(isinstance(i, int) and 0 <= i < _MAX_ID for i in ids) or len({*ids}) < len(ids):
        raise ValueError(f"each piece needs an id of its own, from 0 to {_MAX_ID - 1}")
    pieces = [""] * (max(ids, default=-1) + 1)
    for piece, piece_id in vocabulary.items():
        pieces[piece_id] = piece
    return pieces


def merges_by_id(pairs: Iterable[Sequence[str]], ids: dict[str, int], prefix: str = "") -> Array:
    """Return `Spec.merges` for pairs of pieces, best first."""
    skip = len(prefix)
    rows: list[int] = []  # flat, as a tuple kept for each merge would set off garbage collections
    try:
        for left, right in pairs:
            rows += ids[left], ids[right], ids[left + right[skip:]]
    except KeyError as error:
        raise ValueError(f"a merge needs the piece {error}, which the vocabulary lacks") from None
    merges = np.array(rows, np.int32).reshape(-1, 3)
    return np.column_stack([merges, np.arange(len(merges), dtype=np.int32)])


def add_tokens(pieces: list[str], tokens: list[Settings]) -> tuple[list[Settings], list[int]]:
    """Append the tokens that `pieces` lacks. Return all the tokens, and the new ones' ids."""
    ids = {piece: i for i, piece in enumerate(pieces)} if tokens else {}
    n_before, added = len(pieces), {}
    for token in tokens:
        _, content, *flags = read_settings(token, **added_token(0, ""))
        if content and content not in ids:
            # As in tokenizers, the next free id counts, whatever the file says.
            ids[content] = len(pieces)
            pieces.append(content)
        if content:
            added[content] = dict(
                zip(added_token(0, ""), [ids[content], content, *flags], strict=True)
            )
    return list(added.values()), list(range(n_before, len(pieces)))


def find_pad(added: list[Settings]) -> int | None:
    """Return the id of the token that goes by a usual name for padding."""
    return next((t["id"] for t in added if t["content"] in ("<pad>", "[PAD]")), None)


def bert_template(first: int, separator: int) -> Settings:
    """Return the `Spec.single` and `Spec.pair` of BERT."""
    single = [[first, 0], ["A", 0], [separator, 0]]
    return {"single": single, "pair": [*single, ["B", 1], [separator, 1]]}


def roberta_template(first: int, separator: int) -> Settings:
    """Return the `Spec.single` and `Spec.pair` of RoBERTa."""
    single = [[first, 0], ["A", 0], [separator, 0]]
    return {"single": single, "pair": [*single, [separator, 0], ["B", 0], [separator, 0]]}


def _flatten(part: Settings | None, key: str) -> list[Settings]:
    if part is None or part["type"] != "Sequence":
        return [part] if part else []
    return [leaf for child in part[key] for leaf in _flatten(child, key)]


def _read_model(model: Settings) -> Settings:
    vocabulary = model["vocab"]
    untyped = "Unigram" if "unk_id" in model else "BPE" if "merges" in model else "WordPiece"
    kind = model.get("type", untyped)
    model = {**model, "type": kind}
    if kind == "Unigram":
        _, unk_id, fallback = read_settings(model, vocab=None, unk_id=None, byte_fallback=False)
        return {
            "cutter": kind,
            "pieces": [piece for piece, _ in vocabulary],
            "scores": np.array([score for _, score in vocabulary], np.float64),
            "unk_id": unk_id,
            "byte_fallback": fallback,
            "fuse_unknown": True,
            "show_unknown": True,
        }
    if kind == "WordPiece":
        _, unknown, prefix, longest = read_settings(
            model,
            vocab=None,
            unk_token="[UNK]",
            continuing_subword_prefix="##",
            max_input_chars_per_word=100,
        )
        settings = {"prefix": prefix, "max_word_length": longest}
    elif kind == "BPE":
        _, merges, dropout, unknown, prefix, suffix, fuse, fallback, ignore = read_settings(
            model,
            vocab=None,
            merges=[],
            dropout=None,
            unk_token=None,
            continuing_subword_prefix=None,
            end_of_word_suffix=None,
            fuse_unk=False,
            byte_fallback=False,
            ignore_merges=False,
        )
        if dropout:
            raise unsupported("dropout in the file (give it to encode instead)")
        if ignore and suffix:
            raise unsupported("ignore_merges with end_of_word_suffix")
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in merges)
        settings = {
            "merges": merges_by_id(pairs, vocabulary, prefix or ""),
            "prefix": prefix or "",
            "suffix": suffix or "",
            "fuse_unknown": fuse,
            "byte_fallback": fallback,
            "ignore_merges": ignore,
        }
    else:
        raise unsupported(f"the model type {kind}")
    pieces = pieces_by_id(vocabulary)
    return {"cutter": kind, "pieces": pieces, "unk_id": vocabulary.get(unknown), **settings}


def _read_processor(part: Settings) -> Settings:
    kind = part["type"]
    if kind == "ByteLevel":
        space, trim, _ = read_settings(
            part, add_prefix_space=True, trim_offsets=True, use_regex=True
        )
        return {"trim_offsets": trim, "keep_first_space": space}
    if kind == "BertProcessing":
        first, separator = read_settings(part, cls=None, sep=None)
        return bert_template(first[1], separator[1])
    if kind == "RobertaProcessing":
        first, separator, trim, space = read_settings(
            part, cls=None, sep=None, trim_offsets=True, add_prefix_space=True
        )
        trimming = {"trim_offsets": trim, "keep_first_space": space}
        return roberta_template(first[1], separator[1]) | trimming
    if kind != "TemplateProcessing":
        raise unsupported(f"the post-processor {kind}")
    single, pair, specials = read_settings(part, single=[], pair=[], special_tokens={})
    return {
        name: [
            [item, slot["type_id"]]
            for entry in template
            for role, slot in entry.items()
            for item in ([slot["id"]] if role == "Sequence" else specials[slot["id"]]["ids"])
        ]
        for name, template in {"single": single, "pair": pair}.items()
    }


def _read_batching(truncation: Settings, padding: Settings) -> Settings:
    max_length, strategy, stride, cut_side = read_settings(
        truncation, max_length=None, strategy="LongestFirst", stride=0, direction="Right"
    )
    length, pad_side, multiple, _, pad_type, _ = read_settings(
        padding,
        strategy=None,
        direction="Right",
        pad_to_multiple_of=None,
        pad_id=0,
        pad_type_id=0,
        pad_token="",
    )
    if strategy != "LongestFirst":
        raise unsupported(f"the truncation strategy {strategy}")
    if stride or pad_type:
        raise unsupported("a truncation stride" if stride else "a pad_type_id other than 0")
    return {
        "max_length": max_length,
        "truncation_side": cut_side.lower(),
        "pad_to": length["Fixed"] if isinstance(length, dict) else None,
        "pad_to_multiple_of": multiple,
        "padding_side": pad_side.lower(),
    }
