"""From ids back to text, all at once or as they arrive.

Every decoder that we take acts on a piece alone, given whether it is the first. So each
piece's bytes are worked out once, and decoding is joining them.
"""

import codecs
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias

from ..core.errors import NlpextError
from .added import normalized_contents
from .program import metaspace_settings
from .spec import BYTE_ALPHABET, BYTE_PIECES, Settings, Spec, read_settings, unsupported

#: Takes a piece and whether it is the first.
_Rule: TypeAlias = Callable[[str, bool], str]

_RAW = {piece: byte for byte, piece in enumerate(BYTE_PIECES)}
_FROM_ALPHABET = {ord(char): byte for byte, char in enumerate(BYTE_ALPHABET)}
_ALPHABET = frozenset(BYTE_ALPHABET)
_TIGHTENED = [(f" {text}", text) for text in (".", "?", "!", ",")] + [
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((f" {text}", text) for text in ("'s", "'ve", "'re")),
]
_ERRORS = "spacy-nlpext-keep-surrogates"


def _keep_surrogate_or_replace(error: Any) -> tuple[Any, int]:
    try:
        return codecs.lookup_error("surrogatepass")(error)
    except UnicodeError:
        return codecs.replace_errors(error)


codecs.register_error(_ERRORS, _keep_surrogate_or_replace)


class Decoder:
    """Decodes the ids of one model. Raises `ValueError` for a decoder that it does not know."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._rules: list[_Rule] = []
        self._byte_level = self._fallback = self._fused = False
        #: What is dropped once from the start of the text, and from the end of a last word.
        self._lead, self._ends_words = b"", ""
        self._verbatim = {token["id"] for token in spec.added} if spec.byte_level else set()
        self._special = {token["id"] for token in spec.added if token["special"]}
        if spec.decoders is None:
            self._rules.append(lambda piece, first: piece if first else f" {piece}")
        for part in spec.decoders or []:
            self._add(part)
        if self._byte_level and spec.suffix:  # CLIP, whose library turns the suffix into a space
            self._ends_words = spec.suffix

    @cached_property
    def _matched_as(self) -> dict[int, str]:
        """The text that added tokens match, which may hold a space that a normalizer put first."""
        return normalized_contents(self._spec)

    @cached_property
    def piece_bytes(self) -> list[bytes]:
        """What each piece adds to a text that has begun."""
        return [self._bytes_of(i, False) for i in range(len(self._spec.pieces))]

    def decode(self, ids: Iterable[int], skip_special: bool = False) -> str:
        """Return the text of some ids. Bytes that spell no character become U+FFFD."""
        stream = DecodeStream(self, skip_special)
        return stream.feed(ids) + stream.finish()

    def join(self, ids: Any, first: bool, skip_special: bool) -> tuple[bytes, bool] | None:
        """Return the bytes of some ids, and whether the last ends a word; None if none count."""
        ids = ids.tolist() if hasattr(ids, "tolist") else list(ids)
        if skip_special:
            ids = [i for i in ids if i not in self._special]
        if not ids:
            return None
        if not hasattr(ids[0], "__index__"):
            raise TypeError(f"expected ids, got {ids[0]!r:.60}: for rows of ids, use decode_many")
        n_pieces = len(self._spec.pieces)
        if min(ids) < 0 or max(ids) >= n_pieces:
            wrong = next(i for i in ids if not 0 <= i < n_pieces)
            raise NlpextError(f"ids run from 0 to {n_pieces - 1}, got {wrong}")
        parts = list(map(self.piece_bytes.__getitem__, ids))
        if first:
            parts[0] = self._bytes_of(ids[0], True).removeprefix(self._lead)
        ends_word = bool(self._ends_words) and self._spec.pieces[ids[-1]].endswith(self._ends_words)
        return b"".join(parts), ends_word

    def _bytes_of(self, piece_id: int, first: bool) -> bytes:
        piece = self._matched_as.get(piece_id) or self._spec.pieces[piece_id]
        if self._fallback and piece in _RAW:
            return bytes([_RAW[piece]])
        for rule in self._rules:
            piece = rule(piece, first)
        if self._byte_level and piece_id not in self._verbatim and _ALPHABET.issuperset(piece):
            data = piece.translate(_FROM_ALPHABET).encode("latin-1")
            return data.replace(self._ends_words.encode(), b" ") if self._ends_words else data
        return piece.encode("utf-8", "surrogatepass")

    def _add(self, part: Settings) -> None:
        kind = part.get("type")
        if kind != "Strip" and self._fused:
            raise unsupported(f"the decoder {kind} after Fuse or ByteLevel")
        if kind == "ByteLevel":
            read_settings(part, add_prefix_space=True, trim_offsets=True, use_regex=True)
            self._byte_level = self._fused = True
        elif kind == "ByteFallback":
            self._fallback = True
        elif kind == "Fuse":
            self._fused = True
        elif kind == "Replace" and "String" in part.get("pattern", {}):
            pattern, content = read_settings(part, pattern={}, content="")
            (string,) = read_settings(pattern, String="")
            self._rules.append(lambda piece, _: piece.replace(string, content))
        elif kind == "Strip" and self._fused and part.get("start") in (0, 1) and not part["stop"]:
            content, start, _ = read_settings(part, content=" ", start=0, stop=0)
            self._lead = content.encode() * start
        elif kind == "Metaspace":
            marker, scheme, _ = metaspace_settings(part)
            opening = " " if scheme == "never" else ""
            self._rules.append(
                lambda piece, first: piece.replace(marker, opening if first else " ")
            )
        elif kind == "BPEDecoder":
            (self._ends_words,) = read_settings(part, suffix="</w>")
            self._rules.append(lambda piece, _: piece.replace(self._ends_words, " "))
        elif kind == "WordPiece":
            self._rules.append(_word_piece_rule(*read_settings(part, prefix="##", cleanup=True)))
        else:
            raise unsupported(f"the decoder {kind}" if len(part) == 1 else f"the decoder {part}")


def _word_piece_rule(prefix: str, cleanup: bool) -> _Rule:
    def rule(piece: str, first: bool) -> str:
        if not first:
            piece = piece[len(prefix) :] if piece.startswith(prefix) else f" {piece}"
        for loose, tight in _TIGHTENED if cleanup else ():
            piece = piece.replace(loose, tight)
        return piece

    return rule


class DecodeStream:
    """Decodes ids as they arrive, holding back a character until all its bytes have come."""

    def __init__(self, decoder: Decoder, skip_special: bool = False) -> None:
        self._decoder, self._skip_special = decoder, skip_special
        self._first, self._space, self._pending = True, b"", b""

    def step(self, piece_id: int) -> str:
        """Return the text that one more id completes, which may be none."""
        return self.feed([piece_id])

    def feed(self, ids: Iterable[int]) -> str:
        """Return the text that some more ids complete."""
        joined = self._decoder.join(ids, self._first, self._skip_special)
        if joined is None:
            return ""
        data, ends_word = joined
        data = self._pending + self._space + data
        # The space after a word is written only once another word follows.
        self._first, self._space = False, b" " * (ends_word and data.endswith(b" "))
        data = data.removesuffix(self._space)
        text, used = codecs.utf_8_decode(data, _ERRORS, False)
        self._pending = data[used:]
        return text

    def finish(self) -> str:
        """Return U+FFFD if the stream stopped inside a character, and otherwise nothing."""
        pending, self._pending = self._pending, b""
        return pending.decode("utf-8", _ERRORS)
