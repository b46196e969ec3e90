"""SQL as a list of tokens, spelled one way, so that like queries look alike to a network.

Names and keywords are in lower case, and a qualifier keeps its full stop: ``city.``, ``name``.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import regex

from .database import Column, Database, QueryError, Schema, folded

_TOKEN = regex.compile(
    r"""(?sx) --[^\n]* | /\*.*?\*/
    | ( [xX]?'(?:[^']|'')*' | (?:"(?:[^"]|"")*" | `[^`]*` | \[[^]]*\] | [^\W\d][\w$]*) \.?
      | (?:(?<=[=<>(,]\s*)-)? (?:0[xX]\w+ | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | ->>? | <[=><] | >[=>] | [!=]= | \|\| | [^\s;] )"""
)
_SYNONYMS = {"==": "=", "<>": "!="}
_KEYWORDS = frozenset(
    """all and as asc between by case cast collate cross desc distinct else end escape except exists
    from glob group having in inner intersect is join left like limit natural not null offset on or
    order outer over partition recursive select then union using when where with
    """.split()  # noqa: SIM905
)


def tokens_of(sql: str, schema: Schema) -> list[str]:
    """Split a query. A word in double quotes is a text unless it names something, as in SQLite."""
    found = [token for token in _TOKEN.findall(sql) if token]
    names = names_in(schema) | {name_of(b) for a, b in pairwise(found) if a.lower() == "as"}
    tokens = []
    for token in found:
        if token[0] == '"' and token[-1] != "." and name_of(token) not in names:
            tokens.append(literal(token[1:-1].replace('""', '"')))
        else:
            tokens.append(token if token[-1] == "'" else _SYNONYMS.get(token, folded(token)))
    return tokens


def names_in(schema: Schema) -> set[str]:
    """Return the names of all tables and columns."""
    return {*schema, *(column for columns in schema.values() for column in columns)}


def name_of(token: str) -> str:
    """Return the name that a token spells, without quotes or a qualifier's full stop."""
    name = folded(token.removesuffix("."))
    return name[1:-1].replace('""', '"') if name[:1] in ('"', "`", "[") else name


def literal(text: str) -> str:
    """Return a text as SQL."""
    return "'" + text.replace("'", "''") + "'"


def spelled(tokens: Sequence[str]) -> str:
    """Join tokens into a query as a person would write it."""
    parts = []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        is_call = token == "(" and before.isidentifier() and before not in _KEYWORDS
        is_joined = is_call or before == "(" or token in (")", ",") or _is_qualifier(before)
        parts += ["" if is_joined else " ", token.upper() if token in _KEYWORDS else token]
    return "".join(parts)


def without_aliases(tokens: list[str], schema: Schema, database: Database) -> list[str]:
    """Call each table by its own name, wherever SQLite then compiles the same program."""
    program = database.program(spelled(tokens))
    for alias, table in dict(_aliases(tokens, schema)).items():
        renamed: list[str] = []
        for token in tokens:
            if token == alias and table in renamed[-2:]:
                del renamed[len(renamed) - (renamed[-1] == "as") :]
            else:
                renamed.append(f"{table}." if token == f"{alias}." else token)
        with suppress(QueryError):
            if database.program(spelled(renamed)) == program:
                tokens = renamed
    return tokens


def compared_columns(tokens: Sequence[str], position: int, schema: Schema) -> list[Column]:
    """Return the columns that the last one named before a token may be."""
    tables = {name_of(alias): name_of(table) for alias, table in _aliases(tokens, schema)}
    named = [name for name in dict.fromkeys(map(name_of, tokens)) if name in schema]
    for i in reversed(range(1, position)):
        if tokens[i] in ("select", "where", "having", "limit", "when"):
            break
        column, before = name_of(tokens[i]), name_of(tokens[i - 1])
        owner = tables.get(before, before) if _is_qualifier(tokens[i - 1]) else None
        owners = [owner] if owner in schema else named
        if found := [(table, column) for table in owners if column in schema[table]]:
            return found
    return []


def place_of(tokens: Sequence[str], position: int, schema: Schema) -> str:
    """Return the name of a value's column, if any, and ``||`` if the value only starts a text."""
    columns = compared_columns(tokens, position, schema)
    return (columns[0][1] if columns else "") + "||" * ("||" in tokens[position + 1 : position + 2])


def _aliases(tokens: Sequence[str], schema: Schema) -> Iterator[tuple[str, str]]:
    for i in range(1, len(tokens) - 1):
        if name_of(tokens[i]) in schema and tokens[i - 1] in ("from", "join", ","):
            alias = tokens[i + 1 + (tokens[i + 1] == "as")]
            if alias.isidentifier() and alias not in _KEYWORDS:
                yield alias, tokens[i]


def _is_qualifier(token: str) -> bool:
    return token.endswith(".") and not token.lstrip("-")[0].isdigit()
