"""The normalizers, pre-tokenizers, decoders and special tokens of each trainable algorithm."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import NlpextError
from ..formats.lists import BERT_SPECIALS, SUFFIX
from ..formats.sentencepiece import marker_decoders
from ..formats.tokenizer_json import bert_template, find_pad, roberta_template
from ..kernels.cells import MARKER
from ..patterns import published
from ..spec import Settings, Spec, added_token

ALGORITHMS = ("bpe", "char_bpe", "wordpiece", "unigram")
#: Unigram's pieces write a space as ``▁``, so a ``▁`` of the text becomes this noncharacter.
LITERAL_MARKER = "\ufdd0"

_NORMALIZERS: dict[str, list[Settings]] = {
    **{form.lower(): [{"type": form}] for form in ("NFC", "NFD", "NFKC", "NFKD")},
    "lowercase": [{"type": "Lowercase"}],
    "strip_accents": [{"type": "NFD"}, {"type": "StripAccents"}, {"type": "NFC"}],
}


def _replace(string: str, content: str) -> Settings:
    return {"type": "Replace", "pattern": {"String": string}, "content": content}


def _split(kind: str, pattern: str, behavior: str = "Isolated") -> list[Settings]:
    return [{"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": False}]


# The first of each is the default.
_KEEPING_SPACES = {
    "words": _split("Regex", published.WORDS),
    "gpt2": _split("Regex", published.GPT2),
    "gpt4": _split("Regex", published.GPT4),
    "whitespace": _split("String", " ", "MergedWithNext"),
}
_DROPPING_SPACES: dict[str, list[Settings]] = {
    "whitespace": [{"type": "WhitespaceSplit"}],
    "punctuation": [{"type": "BertPreTokenizer"}],
}
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_MARKERS = {
    "type": "Metaspace",
    "replacement": chr(MARKER),
    "prepend_scheme": "never",
    "split": False,
}
_BERT = {
    "type": "BertNormalizer",
    "clean_text": True,
    "handle_chinese_chars": True,
    "strip_accents": False,
    "lowercase": False,
}


def blank_spec(algorithm: str, normalize: str | Sequence[str], split: str | None) -> Spec:
    """Return an algorithm's settings, with no pieces yet."""
    algorithm = _choose("algorithm", algorithm, ALGORITHMS)
    names = normalize.replace(",", " ").split() if isinstance(normalize, str) else normalize
    normalizers = [
        step
        for name in names or ()
        for step in _NORMALIZERS[_choose("normalize", name, [*_NORMALIZERS])]
    ]
    splits = _KEEPING_SPACES if algorithm in ("bpe", "unigram") else _DROPPING_SPACES
    usual = "punctuation" if algorithm == "wordpiece" else next(iter(splits))
    splitters = splits[_choose(f"split for {algorithm}", split or usual, [*splits])]
    spec = Spec("BPE", [], normalizers=normalizers, splitters=splitters)
    if algorithm == "bpe":
        return replace(spec, splitters=[*splitters, _BYTES], decoders=[_BYTES])
    if algorithm == "char_bpe":
        return replace(spec, suffix=SUFFIX, decoders=[{"type": "BPEDecoder", "suffix": SUFFIX}])
    if algorithm == "wordpiece":
        return replace(
            spec,
            cutter="WordPiece",
            prefix="##",
            normalizers=[*normalizers, _BERT],
            decoders=[{"type": "WordPiece", "prefix": "##", "cleanup": True}],
        )
    to_spaces, *joining = marker_decoders(True, True)
    return replace(
        spec,
        cutter="Unigram",
        normalizers=[
            *normalizers,
            _replace(chr(MARKER), LITERAL_MARKER),
            {"type": "Prepend", "prepend": " "},
        ],
        splitters=[*splitters, _MARKERS],
        decoders=[to_spaces, _replace(LITERAL_MARKER, chr(MARKER)), *joining],
        byte_fallback=True,
        fuse_unknown=True,
    )


def with_specials(spec: Spec, names: Sequence[str] | None) -> Spec:
    """Give a blank spec its special tokens, as its first pieces. Usual names get their roles."""
    if names is None:
        names = BERT_SPECIALS if spec.cutter == "WordPiece" else ()
    pieces = names.replace(",", " ").split() if isinstance(names, str) else list(names)
    if len(set(pieces)) < len(pieces) or any(len(piece) < 2 for piece in pieces):
        raise NlpextError(f"special tokens must differ and be 2 characters or more, got {pieces}")
    unknown = next((name for name in ("<unk>", "[UNK]") if name in pieces), None)
    if unknown is None and not spec.byte_level:
        pieces.append(unknown := "[UNK]" if spec.cutter == "WordPiece" else "<unk>")
    ids = {piece: i for i, piece in enumerate(pieces)}
    added = [added_token(i, piece) for piece, i in ids.items()]
    templates: Settings = {}
    if {"[CLS]", "[SEP]"} <= ids.keys():
        templates = bert_template(ids["[CLS]"], ids["[SEP]"])
    elif {"<s>", "</s>"} <= ids.keys():
        templates = roberta_template(ids["<s>"], ids["</s>"])
    unk_id = None if unknown is None else ids[unknown]
    return replace(
        spec, pieces=pieces, added=added, unk_id=unk_id, pad_id=find_pad(added), **templates
    )


def _choose(setting: str, value: str, choices: Sequence[str]) -> str:
    name = str(value).lower().replace("-", "_")
    if name not in choices:
        raise NlpextError(f"{setting} must be one of {', '.join(choices)}, got {value!r}")
    return name
