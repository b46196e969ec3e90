"""Tokens that are matched whole before the text is cut, by the rules of ``tokenizer.json``."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, texts_of
from .characters import SPACE, WORD, characters
from .encoder import Encoded, Encoder
from .kernels.cells import START_SHIFT, SYMBOL, WIDTH_SHIFT
from .program import Program
from .spec import Settings, Spec
from .tables import program_of


class _Matcher:
    """Finds tokens in a text: the leftmost, and of those the longest."""

    def __init__(self, tokens: dict[str, Settings], allow_special: bool) -> None:
        # A special token that is not allowed still hides the shorter tokens inside it.
        self._tokens = {
            content: token if allow_special or not token["special"] else None
            for content, token in tokens.items()
            if content
        }
        self.active = any(self._tokens.values())

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self._tokens, key=len, reverse=True))))

    def split(self, text: str) -> Iterator[tuple[int, int, int | None]]:
        """Yield the start and end of each part of a text, with its id if it is a token."""
        done = 0
        for match in self.pattern.finditer(text) if self.active else ():
            token, (start, end) = self._tokens[match[0]], match.span()
            if token is None:
                continue
            if token["single_word"] and (_is(text, start - 1, WORD) or _is(text, end, WORD)):
                continue
            while token["lstrip"] and start > done and _is(text, start - 1, SPACE):
                start -= 1
            while token["rstrip"] and _is(text, end, SPACE):
                end += 1
            if done < start:
                yield done, start, None
            yield start, end, token["id"]
            done = end
        if done < len(text):
            yield done, len(text), None


def _is(text: str, i: int, flag: int) -> bool:
    return 0 <= i < len(text) and bool(characters().classes[ord(text[i])] & flag)


def normalized_contents(spec: Spec) -> dict[int, str]:
    """Return, by id, the text of the added tokens that the normalizers see."""
    tokens = [token for token in spec.added if token["normalized"]]
    if not tokens or not spec.normalizers:
        return {}
    texts = _normalize(Program(spec.normalizers), [token["content"] for token in tokens])
    return {token["id"]: text for token, (text, _, _) in zip(tokens, texts, strict=True)}


class AddedTokens:
    """Encodes texts in which added tokens, and special ones if allowed, may occur."""

    def __init__(self, spec: Spec, encoder: Encoder, allow_special: bool) -> None:
        self._spec, self._encoder = spec, encoder
        raw = {token["content"]: token for token in spec.added if not token["normalized"]}
        contents = normalized_contents(spec)
        later = {str(contents.get(t["id"], t["content"])): t for t in spec.added if t["normalized"]}
        self._raw, self._normalized = _Matcher(raw, allow_special), _Matcher(later, allow_special)
        self._must_normalize = self._normalized.active and bool(spec.normalizers)
        #: Whether there is any token to look for.
        self.active = self._raw.active or self._normalized.active

    def may_occur(self, text: str) -> bool:
        """Say, quickly, whether a text could hold a token."""
        matchers = (self._raw, self._normalized)
        return self._must_normalize or any(m.active and m.pattern.search(text) for m in matchers)

    def occurs(self, text: str) -> bool:
        """Say whether a text holds a token."""
        normalized = next(_normalize(self._normalizer, [text]))[0] if self._must_normalize else text
        parts = [*self._raw.split(text), *self._normalized.split(normalized)]
        return any(token is not None for _, _, token in parts)

    def encode(self, texts: Sequence[str], sampling: float, seeds: Array) -> Encoded:
        """Encode texts, with offsets."""
        parts = [(i, *part) for i, text in enumerate(texts) for part in self._raw.split(text)]
        plain = [texts[i][start:end] for i, start, end, token in parts if token is None]
        prepared = iter(
            _normalize(self._normalizer, plain) if self._must_normalize else _unchanged(plain)
        )

        # Each row: its text, its token or None, and its characters in the original text.
        rows: list[tuple[int, int | None, int, int]] = []
        segments, first_characters = [], []
        origins: list[tuple[Array, Array]] = [(np.empty(0, np.int64),) * 2]
        n_characters = 0
        for i, start, end, token in parts:
            if token is not None:
                rows.append((i, token, start, end))
                continue
            text, starts, ends = next(prepared)
            origins.append((start + starts, start + ends))
            for low, high, token in self._normalized.split(text):
                rows.append((i, token, start + starts[low], start + ends[high - 1]))
                if token is None:
                    segments.append(text[low:high])
                    first_characters.append(n_characters + low)
            n_characters += len(starts)

        table = np.array([(i, -1 if t is None else t, a, b) for i, t, a, b in rows], np.int64)
        owners, tokens, row_starts, _ = table.reshape(-1, 4).T
        is_text = tokens < 0
        encoder = self._bare_encoder if self._must_normalize else self._encoder
        segment_seeds = seeds[owners[is_text]] + row_starts[is_text]
        inner = encoder.encode(segments, True, sampling, segment_seeds, row_starts[is_text] == 0)

        counts = np.ones(len(rows), np.int64)
        counts[is_text] = np.diff(inner.bounds)
        ids, starts, ends = np.repeat(table.reshape(-1, 4).T[1:], counts, axis=1).astype(np.int32)
        from_text = ids < 0
        shift = np.repeat(np.array(first_characters, np.int64), counts[is_text])
        all_starts, all_ends = map(np.concatenate, zip(*origins, strict=True))
        ids[from_text], starts[from_text] = inner.ids, all_starts[shift + inner.starts]
        last = all_ends[shift + inner.ends - 1]
        ends[from_text] = np.where(inner.ends > inner.starts, last, starts[from_text])
        first_rows = np.searchsorted(owners, np.arange(len(texts) + 1))
        return Encoded(ids, np.append(0, np.cumsum(counts))[first_rows], starts, ends)

    @cached_property
    def _normalizer(self) -> Program:
        return Program(self._spec.normalizers)

    @cached_property
    def _bare_encoder(self) -> Encoder:
        spec = replace(self._spec, normalizers=[])
        return Encoder(spec, program_of(spec))


def _normalize(program: Program, texts: Sequence[str]) -> Iterator[tuple[str, Array, Array]]:
    """Yield each normalised text, and where each character and its end came from."""
    cells, bounds = program.cells_of(texts)
    starts = cells >> START_SHIFT
    ends = starts + (cells >> WIDTH_SHIFT & 0xFF)
    points = (cells & SYMBOL).astype(np.uint32)
    points[bounds[1:] - 1] = 0
    starts[bounds[1:] - 1] = ends[bounds[1:] - 1] = [len(text) for text in texts]
    for text, low, high in zip(texts_of(points, bounds), bounds[:-1], bounds[1:], strict=True):
        yield text[:-1], starts[low:high], ends[low:high]


def _unchanged(texts: Sequence[str]) -> Iterator[tuple[str, Any, Any]]:
    for text in texts:
        positions = np.arange(len(text) + 2)
        yield text, positions[:-1], positions[1:]
