"""Turning lines of text or JSON into scored lines, for ``nlpext score``."""

import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import DataError
from ..formats.files import parse_json, suffix_of
from ..formats.texts import JSON_LINES
from .model import NgramModel
from .quality import KEPT, ScoredTexts, score_texts
from .quality import Selector as Selector
from .scorer import Scored
from .tokenizers import Tokens
from .vocabulary import EOS, MARKERS

_SPOOLED_LINES = 1 << 10
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class TextReader:
    """Finds the texts in lines of plain text or of JSON."""

    jsonl: bool | None  #: None: by each file's name
    field: str

    def read(
        self, lines: list[str], source: str, first_line: int
    ) -> tuple[list[str], list[dict[str, Any]] | None]:
        """Return the texts of lines, and their records if they are JSON. A null text is empty."""
        if not self._is_jsonl(lines, source, first_line):
            return lines, None
        records = [self._parse(line, source, n) for n, line in enumerate(lines, first_line)]
        return [record.get(self.field) or "" for record in records], records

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
        if not isinstance(record, dict) or not isinstance(record.get(self.field, 0), str | None):
            cause = f'each line must be an object with a string "{self.field}" (see --field)'
            raise DataError(cause, source, number)
        return record


class Judged(NamedTuple):
    """A batch's texts, their verdicts and perplexities, and the line to write for each."""

    texts: list[str]
    verdicts: Array
    perplexities: Array
    lines: list[str]


@dataclass(frozen=True)
class Filter:
    """The command's options. Threads call it with batches, and `kept` takes the results."""

    model: NgramModel
    reader: TextReader
    as_json: bool
    words: bool
    scores: bool
    selector: Selector | None  #: None: every line is written

    def __call__(self, lines: list[str], source: str, first_line: int) -> Judged:
        """Score lines of the file `source`. A blank line of JSON Lines stays blank."""
        texts, records = self.reader.read(lines, source, first_line)
        batch = score_texts(self.model, texts)
        verdicts = np.zeros(len(texts), np.uint8)
        if self.selector is not None:
            verdicts = self.selector.judge(texts, batch)
        written = list(lines)
        if self.scores:
            passed = np.flatnonzero(verdicts == KEPT)
            scored_lines = self._with_scores(lines, records, batch, passed)
            for i, line in zip(passed.tolist(), scored_lines, strict=True):
                written[i] = line
        return Judged(texts, verdicts, batch.perplexities, written)

    def kept(self, batches: Iterable[Judged]) -> Iterator[list[str]]:
        """Yield the lines to write. For a percentile, they first wait in a temporary file."""
        selector = self.selector
        if selector is None or selector.percentile is None:
            for texts, verdicts, _, lines in batches:
                yield list(compress(lines, selector.keep(texts, verdicts))) if selector else lines
            return
        scores = [np.empty(0)]
        with tempfile.TemporaryFile(
            "w+", encoding="utf-8", errors="surrogatepass", newline="\n"
        ) as file:
            for texts, verdicts, perplexities, lines in batches:
                stays = selector.keep(texts, verdicts)
                file.writelines(f"{line}\n" for line in compress(lines, stays))
                scores.append(perplexities[stays])
            file.seek(0)
            chosen = compress(file, selector.in_percentile(np.concatenate(scores)))
            while lines := [line[:-1] for line in islice(chosen, _SPOOLED_LINES)]:
                yield lines

    def _with_scores(
        self,
        lines: list[str],
        records: list[dict[str, Any]] | None,
        batch: ScoredTexts,
        kept: Array,
    ) -> list[str]:
        tokens, scored, bounds, totals, _, perplexities = batch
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

    def _extend(self, line: str, record: dict[str, Any], added: str) -> str:
        """Add members to a record. Its own text is kept as written unless one is replaced."""
        if not record:
            return ""
        if "log10_prob" in record or "perplexity" in record or (self.words and "words" in record):
            return _encode(record | json.loads(f"{{{added}}}"))
        return f"{line.strip()[:-1]}, {added}}}"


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
