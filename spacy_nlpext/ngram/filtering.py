"""Turning lines of text or JSON into scored lines, for ``nlpext score``."""

import json
import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arrays import offsets_of
from ..core.errors import DataError
from ..formats.files import parse_json, suffix_of
from ..formats.texts import JSON_LINES
from .model import NgramModel
from .scorer import Scored, perplexity_of
from .tokenizers import Tokens
from .vocabulary import EOS, MARKERS

_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Filter:
    """The command's options. Calling it with a batch of lines gives the lines to write."""

    model: NgramModel
    jsonl: bool | None  #: None: by each file's name
    field: str
    as_json: bool
    words: bool
    scores: bool
    within: tuple[float, float]

    def __call__(self, lines: list[str], source: str, first_line: int) -> list[str]:
        """Score lines of the file `source`. A blank line of JSON Lines stays blank."""
        records = None
        sentences, bounds = lines, np.arange(len(lines) + 1)
        if self._is_jsonl(lines, source, first_line):
            records = [self._parse(line, source, n) for n, line in enumerate(lines, first_line)]
            texts = [_sentences(record.get(self.field, "")) for record in records]
            sentences, bounds = [line for text in texts for line in text], offsets_of(texts)
        tokens = self.model.tokenizer.split(sentences)
        scored = self.model.score_tokens(tokens)
        totals = np.add.reduceat(scored.totals(), bounds[:-1])
        sizes = np.add.reduceat(scored.ends - scored.starts, bounds[:-1])
        perplexities = perplexity_of(totals, sizes)
        low, high = self.within
        kept = np.flatnonzero((low <= perplexities) & (perplexities <= high))
        if not self.scores:
            return [lines[i] for i in kept.tolist()]
        rows = zip(kept.tolist(), totals[kept].tolist(), perplexities[kept].tolist(), strict=True)
        if records is None and not self.as_json:
            return [f"{total:.4f}\t{perplexity:.2f}\t{lines[i]}" for i, total, perplexity in rows]
        words = _word_scores(tokens, scored) if self.words else []
        written = []
        for i, total, perplexity in rows:
            added = f'"log10_prob": {_number(total, 4)}, "perplexity": {_number(perplexity, 2)}'
            if self.words:
                listed = (word for text in words[bounds[i] : bounds[i + 1]] for word in text)
                added += f', "words": [{", ".join(listed)}]'
            if records is None:
                written.append(f'{{"text": {_encode(lines[i])}, {added}}}')
            else:
                written.append(self._extend(lines[i], records[i], added))
        return written

    def _is_jsonl(self, lines: list[str], source: str, first_line: int) -> bool:
        if self.jsonl is not None or suffix_of(source) in JSON_LINES:
            return self.jsonl is not False
        if first_line == 1 and _RECORD.fullmatch(lines[0]):
            raise DataError("this looks like JSON Lines: say so with --jsonl, or --text", source, 1)
        return False

    def _parse(self, line: str, source: str, number: int) -> dict[str, Any]:
        if not line.strip():
            return {}
        record = parse_json(line, source, number)
        if not isinstance(record, dict) or not isinstance(record.get(self.field), str):
            cause = f'each line must be an object with a string "{self.field}" (see --field)'
            raise DataError(cause, source, number)
        return record

    def _extend(self, line: str, record: dict[str, Any], added: str) -> str:
        """Add members to a record. Its own text is kept as written unless one is replaced."""
        if not record:
            return ""
        if "log10_prob" in record or "perplexity" in record or (self.words and "words" in record):
            return _encode(record | json.loads(f"{{{added}}}"))
        return f"{line.strip()[:-1]}, {added}}}"


def _sentences(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()] or [""]


def _number(value: float, decimals: int) -> str:
    """Write a number as JSON, which has no infinity."""
    return f"{value:.{decimals}f}" if math.isfinite(value) else "null"


def _word_scores(tokens: Tokens, scored: Scored) -> list[list[str]]:
    """Return a JSON object for each word of each sentence."""
    strings, facts = tokens.strings(), scored.records().tolist()
    return [
        [
            f'{{"word": {_encode(word)}, "log10_prob": {_number(score, 4)}, '
            f'"ngram_length": {length}, "unknown": {_encode(unknown)}}}'
            for word, (score, length, unknown) in zip(
                [*strings[first:last], MARKERS[EOS]], facts[start:end], strict=True
            )
        ]
        for (first, last), start, end in zip(
            pairwise(tokens.firsts.tolist()), scored.starts, scored.ends, strict=True
        )
    ]
