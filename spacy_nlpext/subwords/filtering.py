"""The lines that ``nlpext encode`` writes."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.errors import DataError, NlpextError
from ..formats.files import parse_json
from .kernels.lists import lists_of
from .model import SubwordModel


def is_record(line: str, field: str) -> bool:
    """Say whether a line is a JSON object with a text."""
    try:
        return bool(texts_of_records([line], field, "", 1))
    except DataError:
        return False


def texts_of_records(lines: list[str], field: str, source: str, first_line: int) -> list[str]:
    """Return the text of each line of JSON that is not blank."""
    texts = []
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        record = parse_json(line, source, number)
        if not isinstance(record, dict) or not isinstance(record.get(field), str):
            cause = f'each line must be an object with a string "{field}" (see --field and --text)'
            raise DataError(cause, source, number)
        texts.append(record[field])
    return texts


class Encode:
    """Turns lines of text into lines of pieces, ids, counts or JSON."""

    def __init__(self, model: SubwordModel, form: str, **options: Any) -> None:
        self._model, self._form, self._options = model, form, options
        names = list(map(str, range(len(model)))) if form == "ids" else _written(model)
        self._names = np.array(names, object)

    def __call__(self, lines: list[str], first_line: int) -> list[str]:
        as_json = self._form == "json"
        encoded = self._model.encode_flat(lines, as_json, first=first_line - 1, **self._options)
        if self._form == "count":
            return list(map(str, np.diff(encoded.bounds).tolist()))
        if not as_json:
            return list(map(" ".join, lists_of(self._names, encoded.ids, encoded.bounds)))
        ids = encoded.ids.tolist()
        offsets = np.column_stack([encoded.starts, encoded.ends]).tolist()
        rows = zip(
            self._model.spell(lines, encoded), pairwise(encoded.bounds.tolist()), strict=True
        )
        return [
            json.dumps(
                {"pieces": pieces, "ids": ids[a:b], "offsets": offsets[a:b]}, ensure_ascii=False
            )
            for pieces, (a, b) in rows
        ]


class Decode:
    """Turns what `Encode` wrote back into text."""

    def __init__(self, model: SubwordModel, form: str, skip_special: bool) -> None:
        self._model, self._form, self._skip_special = model, form, skip_special
        self._ids = {name: i for i, name in enumerate(_written(model))}

    def __call__(self, lines: list[str], source: str, first_line: int) -> list[str]:
        texts = []
        for number, line in enumerate(lines, first_line):
            try:
                texts.append(self._model.decode(self._read(line), self._skip_special))
            except NlpextError as error:
                raise DataError(str(error), source, number) from None
        return texts

    def _read(self, line: str) -> list[int]:
        try:
            if self._form == "pieces":
                return [self._ids[name] for name in line.split()]
            if self._form == "json":
                return [int(i) for i in json.loads(line)["ids"]] if line.strip() else []
            return [int(i) for i in line.strip().strip("[]").replace(",", " ").split()]
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            if self._form == "pieces":
                raise NlpextError(f"{error} is not a piece; to read ids, add --ids") from None
            wanted = 'an object with "ids"' if self._form == "json" else "whole numbers"
            raise NlpextError(f"expected {wanted}, got {line[:60]!r}") from None


def _written(model: SubwordModel) -> list[str]:
    """Return the pieces with any whitespace in them escaped, so that spaces part them."""
    return [
        piece
        if piece.isprintable() and " " not in piece
        else "".join(f"<U+{ord(char):04X}>" if char.isspace() else char for char in piece)
        for piece in model.vocab
    ]
