"""A training pair with the question's values taken out of its query."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import regex

from ...core.errors import NlpextWarning
from .database import Column, Database, QueryError, Schema
from .formats import Pair
from .tokens import compared_columns, literal, place_of, tokens_of, without_aliases
from .values import Mention, ValueIndex, Words, apart

# A text, as what stands around a value and the value: the wildcards in '%owl%'.
_PATTERN = regex.compile(r"(?s)(%*)(.*?)(%*)")
_MAX_REFUSED = 0.2
MAX_WORDS, MAX_MENTIONS = 1000, 26
T = TypeVar("T")


class Template(NamedTuple):
    """A question, and a query in which each of its values is a `Mention` instead of a token."""

    question: Words
    tokens: list[str | Mention]

    @property
    def mentions(self) -> list[Mention]:
        """The values that the query uses."""
        return apart(token for token in self.tokens if isinstance(token, Mention))

    def comparisons(self, schema: Schema) -> list[tuple[Mention, list[Column]]]:
        """Return each use of a value, with the columns that it may be compared with."""
        return self._uses(compared_columns, schema)

    def places(self, schema: Schema) -> list[tuple[Mention, str]]:
        """Return each use of a value, with its `place_of`."""
        return self._uses(place_of, schema)

    def _uses(
        self, describe: Callable[[list[str], int, Schema], T], schema: Schema
    ) -> list[tuple[Mention, T]]:
        plain = [token if isinstance(token, str) else "?" for token in self.tokens]
        return [
            (token, describe(plain, i, schema))
            for i, token in enumerate(self.tokens)
            if isinstance(token, Mention)
        ]


def templates_of(pairs: Sequence[Pair], database: Database) -> list[Template]:
    """Return a template for each pair whose query SQLite accepts, and warn of the others."""
    schema, templates, errors = database.schema(), [], []
    tokens: dict[str, list[str]] = {}
    for pair in pairs:
        question = Words.of(pair.question)
        if not 0 < len(question.words) <= MAX_WORDS:
            raise pair.error(f"a question must have from 1 to {MAX_WORDS} words")
        try:
            if pair.sql not in tokens:
                database.program(pair.sql)
                tokens[pair.sql] = without_aliases(tokens_of(pair.sql, schema), schema, database)
        except QueryError as error:
            errors.append(pair.error(str(error)))
        else:
            templates.append(_template(question, tokens[pair.sql]))
            if len(templates[-1].mentions) > MAX_MENTIONS:
                raise pair.error(f"a question may have {MAX_MENTIONS} values")
    if len(errors) > _MAX_REFUSED * len(pairs):
        errors[0].cause += f" ({len(errors)} of {len(pairs)} queries fail on {database.path})"
        raise errors[0]
    for message in dict.fromkeys(map(str, errors)):
        warnings.warn(f"{message}; it is left out", NlpextWarning, stacklevel=2)
    return templates


def _template(question: Words, tokens: list[str]) -> Template:
    texts = {token: _parts(token) for token in tokens if token[0] == "'"}
    found = ValueIndex((("", token), parts[1]) for token, parts in texts.items())
    mentions = apart(one for one in found.mentions(question) if one.stored or one.is_numeric)
    filled: list[str | Mention] = []
    for token in tokens:
        if token in texts:
            text = _text(token, texts[token], mentions)
            # A value is bound as it is stored, so "lower(name) = 'owl'" must lower it as well.
            case = [name for name in ("lower", "upper") if name in filled[-6:-3]]
            is_compared = case and filled[-2] == ")" and text != [token]
            filled += [case[0], "(", *text, ")"] if is_compared else text
        else:
            filled.append(next((one for one in mentions if _is_number(token, one.value)), token))
    return Template(question, filled)


def _parts(token: str) -> tuple[str, ...]:
    match = _PATTERN.fullmatch(token[1:-1].replace("''", "'"))
    assert match is not None
    return match.groups()


def _text(token: str, parts: tuple[str, ...], mentions: list[Mention]) -> list[str | Mention]:
    """Return a text as a value joined to what stands around it, or else as it is."""
    before, text, after = parts
    mention = next((one for one in mentions if ("", token) in one.stored), None)
    if mention is None:  # '2024-01-01', for a question about 2024
        start = regex.fullmatch(r"(\d{4}(?:-\d\d)??)(-[-\d :]*)", text)
        mention = next((one for one in mentions if start and str(one.value) == start[1]), None)
        if mention is None or start is None:
            return [token]
        after = start[2] + after
    joined: list[str | Mention] = [literal(before), "||", mention] if before else [mention]
    # A number is bound as one, and becomes a text by being joined.
    if after or not isinstance(mention.value, str):
        joined += ["||", literal(after)]
    return joined


def _is_number(token: str, value: str | float) -> bool:
    is_number = regex.fullmatch(r"-?[\d.]*\d[\d.]*(?:e[-+]?\d+)?", token)
    return bool(is_number) and not isinstance(value, str) and float(token) == value
