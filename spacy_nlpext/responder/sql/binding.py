"""From what the generator wrote to a query with bound parameters, if it fits the question."""

from typing import Any, NamedTuple

from .database import Database, QueryError, Schema
from .notation import SLOTS, Notation, Reading
from .tokens import compared_columns, name_of, place_of, spelled
from .values import Mention


class Query(NamedTuple):
    """SQL that holds none of the question's text, and the values of its parameters."""

    sql: str
    parameters: dict[str, Any]


class Binder:
    """Turns the generator's words back into SQL for one database."""

    def __init__(self, notation: Notation, database: Database, schema: Schema) -> None:
        self._kinds, self._database, self._schema = notation.kinds, database, schema
        self._implied, self._named, self._forms = notation.implied, notation.named, notation.forms
        self._tokens = {code: token for token, code in notation.codes.items()} | SLOTS

    def query(self, written: str, reading: Reading) -> Query | None:
        """Return the query if it fits the question.

        It must compile, name what the question names and what most of its words imply, and use
        each value where one of its kind belongs.
        """
        tokens = [self._tokens.get(word, "") for word in written.split()]
        values = dict(zip(SLOTS.values(), reading.mentions, strict=False))
        if not all(tokens) or set(tokens) & set(SLOTS.values()) != values.keys():
            return None
        names = set(map(name_of, tokens))
        agree = [names.issuperset(self._implied[s]) for s in reading.content if s in self._implied]
        if 2 * sum(agree) < len(agree):
            return None
        if any(names.isdisjoint(self._named[s]) for s in reading.content if s in self._named):
            return None
        parameters: dict[str, Any] = {}
        for position, token in enumerate(tokens):
            if token in values:
                value = self._value(values[token], tokens, position)
                if value is None:
                    return None
                parameters.setdefault(token[1:], value)
        query = Query(spelled(tokens), parameters)
        try:
            self._database.program(*query)
        except QueryError:
            return None
        return query

    def _value(self, mention: Mention, tokens: list[str], position: int) -> Any:
        """Return a value as the column before it spells it, or None if it cannot be of that."""
        if mention.is_numeric:  # as a text, 05/01/2021 comes before 2015-03-10
            forms = self._forms.get(place_of(tokens, position, self._schema))
            if forms and mention.form not in forms:
                return None
        is_search = "'%'" in tokens[max(position - 2, 0) : position + 3]
        # A number after "count(name) >" is no name.
        if is_search or (mention.is_numeric and ")" in tokens[position - 2 : position]):
            return mention.value
        columns = compared_columns(tokens, position, self._schema)
        kinds = {self._kinds[column] for column in columns if column in self._kinds}
        # A state with no river is still a state: another column of the kind may have it.
        alike = [column for column in mention.stored if self._kinds[column] in kinds]
        for column in (*columns, *alike) if columns or mention.is_numeric else mention.stored:
            if column in mention.stored:
                return mention.stored[column]
        return mention.value if mention.is_numeric and not kinds else None
