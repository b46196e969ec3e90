"""Published vocabularies whose files hold neither their pattern nor their special tokens.

Their makers keep those in code. Each vocabulary is recognised by its last ordinary piece.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..patterns import published


class KnownVocabulary(NamedTuple):
    """What a vocabulary's maker adds to its pieces."""

    last_id: int
    last_piece: bytes
    pattern: str
    special_tokens: Callable[[], dict[str, int]]
    #: Whether text is put in Unicode's form NFC.
    nfc: bool = False
    bos: str | None = None
    pad: str | None = None


def _from(first: int, *groups: Iterable[str] | str) -> dict[str, int]:
    """Number tokens. In a string, spaces part them, and one without ``<`` stands for ``<|it|>``."""
    names = [name for g in groups for name in (g.split() if isinstance(g, str) else g)]
    return {name if "<" in name else f"<|{name}|>": i for i, name in enumerate(names, first)}


def _reserved(kind: str, start: int, stop: int) -> list[str]:
    return [f"{kind}reserved_special_token_{i}" for i in range(start, stop)]


_FIM = "fim_prefix fim_middle fim_suffix"


def _harmony() -> dict[str, int]:
    named = _from(199_998, "startoftext endoftext") | _from(200_002, "return constrain")
    named |= _from(200_005, "channel start end message") | _from(200_012, "call")
    free = sorted(set(range(200_000, 201_088)) - set(named.values()))
    return named | _from(200_018, "endofprompt") | {f"<|reserved_{i}|>": i for i in free}


def _llama_3() -> dict[str, int]:
    return _from(
        128_000,
        "begin_of_text end_of_text",
        _reserved("", 0, 2),
        "finetune_right_pad_id step_id start_header_id end_header_id eom_id eot_id",
        "python_tag image",
        _reserved("", 2, 246),
    )


def _llama_4() -> dict[str, int]:
    return _from(
        200_000,
        f"begin_of_text end_of_text {_FIM} header_start header_end eom eot step",
        _reserved("text_post_train_", 0, 6),
        "python_start python_end finetune_right_pad",
        _reserved("text_post_train_", 8, 69),
        "image_start image_end",
        _reserved("vision_", 0, 2),
        "tile_x_separator tile_y_separator",
        _reserved("vision_", 2, 6),
        ["image", *_reserved("vision_", 6, 7), "patch"],
        _reserved("vision_", 7, 1048),
        _reserved("reasoning_", 0, 8),
        "reasoning_thinking_start reasoning_thinking_end",
        _reserved("", 0, 904),
    )


def _qwen() -> dict[str, int]:
    return _from(151_643, "endoftext im_start im_end", (f"extra_{i}" for i in range(205)))


def _qwen_3_5() -> dict[str, int]:
    return _from(
        248_044,
        "endoftext im_start im_end object_ref_start object_ref_end box_start box_end quad_start",
        "quad_end vision_start vision_end vision_pad image_pad video_pad <tool_call> </tool_call>",
        f"{_FIM} fim_pad repo_name file_sep <tool_response> </tool_response> <think> </think>",
        "audio_start audio_end <tts_pad> <tts_text_bos> <tts_text_eod> <tts_text_bos_single>",
        "audio_pad",
    )


def _gpt2() -> dict[str, int]:
    return _from(50_256, "endoftext")


def _cl100k() -> dict[str, int]:
    return _from(100_257, "endoftext", _FIM) | _from(100_276, "endofprompt")


def _o200k() -> dict[str, int]:
    return _from(199_999, "endoftext") | _from(200_018, "endofprompt")


_BOS, _END = "<|begin_of_text|>", "<|endoftext|>"
_R50K = KnownVocabulary(50_255, b" gazed", published.GPT2, _gpt2)
_P50K = KnownVocabulary(50_280, b" " * 25, published.GPT2, _gpt2)
_CL100K = KnownVocabulary(100_255, b" Conveyor", published.CL100K, _cl100k)
_O200K = KnownVocabulary(199_997, b" cocos", published.O200K, _o200k)
#: Smallest first. One may begin with all of another, as Llama 3's does with cl100k.
VOCABULARIES = (
    _R50K,
    _P50K,
    _CL100K,
    KnownVocabulary(
        127_999, "锦".encode(), published.GPT4, _llama_3, False, _BOS, "<|finetune_right_pad_id|>"
    ),
    KnownVocabulary(151_642, "\u2f57".encode(), published.QWEN2, _qwen, nfc=True, pad=_END),
    _O200K,
    KnownVocabulary(
        199_999, b"(ge", published.O200K, _llama_4, False, _BOS, "<|finetune_right_pad|>"
    ),
    KnownVocabulary(
        248_043, "ありますか".encode(), published.QWEN3_5, _qwen_3_5, nfc=True, pad=_END
    ),
)
#: tiktoken's encodings: the name of each one's file, and its settings.
ENCODINGS = {
    "r50k_base": ("r50k_base", _R50K),
    "p50k_base": ("p50k_base", _P50K),
    "p50k_edit": (
        "p50k_base",
        _P50K._replace(special_tokens=lambda: _gpt2() | _from(50_281, _FIM)),
    ),
    "cl100k_base": ("cl100k_base", _CL100K),
    "o200k_base": ("o200k_base", _O200K),
    "o200k_harmony": ("o200k_base", _O200K._replace(special_tokens=_harmony)),
}
#: The SHA-256 of each of those files.
CHECKSUMS = {
    "r50k_base": "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
    "p50k_base": "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
    "cl100k_base": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
    "o200k_base": "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
}
#: The special tokens of a ``tekken.json`` that lists none.
TEKKEN_SPECIALS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
)
