"""How questions and queries are written for the generator, which never sees a value.

"Rivers in Texas?" is read as ``river in statename qqa``: stems, then for each value its kinds and
a slot. A query is written as one word for each token, and the generator copies the slots into it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, permutations, product
from string import ascii_lowercase
from typing import Any, NamedTuple, Self

import regex
import Stemmer

from .database import Column, Database
from .templates import Template
from .tokens import name_of, names_in
from .values import Mention, ValueIndex, Words, apart

#: The word for each of a question's values, in order, and the parameter that it is bound to.
SLOTS = {f"qq{letter}": f":v{number}" for number, letter in enumerate(ascii_lowercase, 1)}
_MIN_USES = 3
_NUMBER, _TEXT = "qqnumber", "qqtext"
#: Words that may be passed over if training never showed them. Any other may change the query.
FILLERS = frozenset(
    """
    a about actually all also am an any are be been can could currently d did display do does
    exactly find for get give happen has have hello hey hi i in is it its just kindly know let like
    list ll located look m may me my need now of ok okay on our please re really return s see should
    show so some tell thank thanks that the their them there these they this those up us ve want
    was we were what whats which whose will wonder wondering would you your
    的 了 是 吗 呢 吧 啊 呀 请 问 我 你 您 们 想 知 道 告 诉 帮 查 询 一 下 看 给 列 出 都 些 什 么
    """.split()  # noqa: SIM905
)
_NO_VALUES = FILLERS | {"and", "or", "no"}


class Reading(NamedTuple):
    """A question as the generator gets it."""

    source: str
    mentions: list[Mention]
    #: The words that are neither known nor values.
    unknown: list[str]
    #: The stems of the known words that are neither values nor fillers.
    content: list[str]
    #: Whether it has no such word, and no training question was like it.
    is_vague: bool


@dataclass
class Notation:
    """What the training pairs show of a database's questions and queries."""

    lang: str
    #: The word for each token of SQL.
    codes: dict[str, str]
    #: The columns that questions name texts of. Those that share their texts are of one kind.
    kinds: dict[Column, str]
    #: Columns whose texts were mostly not meant: "Mississippi River", where "Mississippi" was.
    doubtful: set[Column]
    #: What looks like a value but was mostly mere wording: "50 states".
    wording: set[str]
    #: The stems of the other words.
    known: set[str]
    #: For a stem, the tables and columns that its questions' queries all name.
    implied: dict[str, list[str]]
    #: The words after which a question gave a text to search for with LIKE: "titles with owl".
    searches: set[str]
    #: For a stem, the tables and columns with it in their name, if its queries always have one.
    named: dict[str, list[str]] = field(default_factory=dict)
    #: For each `place_of` a number or date, the `Mention.form` of those that stood there.
    forms: dict[str, list[str]] = field(default_factory=dict)
    #: The `_outline` of each question with only fillers beside its values: "Show me Coffee".
    terse: set[str] = field(default_factory=set)

    @classmethod
    def train(cls, templates: Sequence[Template], database: Database, lang: str) -> Self:
        """Fit the notation to the pairs."""
        schema = database.schema()
        tokens = (token for one in templates for token in one.tokens if isinstance(token, str))
        self = cls(lang, _codes(tokens), {}, set(), set(), set(), {}, set())
        compared = Counter(
            column
            for template in templates
            for mention, columns in template.comparisons(schema)
            for column in columns
            if not mention.is_numeric
        )
        index = ValueIndex.of(database, compared)
        self.kinds = _kinds(index, [column for column, _ in compared.most_common()])
        self.searches = {
            template.question.key(mention.start - 1, mention.start)
            for template in templates
            for mention in template.mentions
            if "'%'" in template.tokens and not mention.is_numeric
        }
        self._learn_what_is_meant(templates, index)
        self._learn_words(templates, names_in(schema))
        for template in templates:
            for mention, place in template.places(schema):
                if mention.is_numeric:
                    self.forms[place] = sorted({mention.form, *self.forms.get(place, ())})
            if (reading := self.read(template.question, index)).is_vague:
                self.terse.add(self._outline(template.question, reading.mentions))
        return self

    def read(self, question: Words, index: ValueIndex) -> Reading:
        """Find a question's values by the database's contents, and write the rest as stems."""
        found = [one for one in index.mentions(question) if not self._is_wording(question, one)]
        found.sort(key=lambda one: bool(one.stored) and one.stored.keys() <= self.doubtful)
        mentions = apart(found)
        inside = {i for one in mentions for i in range(one.start, one.end)}
        stems = self.stems(question)
        content = [i for i, w in enumerate(question.words) if i not in inside and w not in FILLERS]
        unknown = [
            Mention(start, end, question.typed(start, end), {})
            for start, end in _runs(i for i in content if stems[i] not in self.known)
        ]
        if [question.key(one.start - 1, one.start) in self.searches for one in unknown] == [True]:
            mentions, unknown = apart([*mentions, *unknown]), []
        texts = [str(mention.value) for mention in unknown]
        known = [stems[i] for i in content if stems[i] in self.known]
        is_vague = not known and self._outline(question, mentions) not in self.terse
        return Reading(self.source(stems, mentions), mentions, texts, known, is_vague)

    def source(self, stems: Sequence[str], mentions: Sequence[Mention]) -> str:
        """Write a question's stems and values for the generator."""
        words = [stem if stem in self.known else "" for stem in stems]
        for slot, mention in reversed(list(zip(SLOTS, mentions, strict=False))):
            kinds = sorted({self.kinds[column] for column in mention.stored})
            kinds = [_NUMBER] if mention.is_numeric else kinds or [_TEXT]
            words[mention.start : mention.end] = [*kinds, slot]
        return " ".join(filter(None, words))

    def target(self, template: Template) -> str:
        """Write a query for the generator."""
        slots = {one.start: slot for slot, one in zip(SLOTS, template.mentions, strict=False)}
        return " ".join(
            self.codes[token] if isinstance(token, str) else slots[token.start]
            for token in template.tokens
        )

    def to_json(self) -> dict[str, Any]:
        """Return the notation as JSON values."""
        values = {k: sorted(v) if isinstance(v, set) else v for k, v in vars(self).items()}
        return values | {"kinds": list(self.kinds.items())}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Undo `to_json`."""
        return cls(
            str(values["lang"]),
            {token: str(code) for token, code in values["codes"].items() if token[0]},
            {(str(table), str(column)): str(kind) for (table, column), kind in values["kinds"]},
            {(table, column) for table, column in values["doubtful"]},
            set(values["wording"]),
            set(values["known"]),
            _lists(values["implied"]),
            set(values["searches"]),
            _lists(values.get("named", {})),
            _lists(values.get("forms", {})),
            set(values.get("terse", ())),
        )

    def stems(self, question: Words) -> list[str]:
        """Return the stem of each word."""
        try:  # a stemmer is cheap, and threads cannot share one
            return Stemmer.Stemmer(self.lang, 0).stemWords(question.words)
        except (KeyError, UnicodeEncodeError):  # there is none for the language
            return question.words

    def _is_wording(self, question: Words, mention: Mention) -> bool:
        context = _context(question, mention)
        return context in _NO_VALUES or context in self.wording

    def _outline(self, question: Words, mentions: Sequence[Mention]) -> str:
        """Return the kinds of a question's values, or with no value, its words."""
        return self.source([""] * len(question.words), mentions) or question.key()

    def _learn_words(self, templates: Sequence[Template], names: set[str]) -> None:
        uses: dict[str, list[set[str]]] = {}
        for template in templates:
            inside = {i for one in template.mentions for i in range(one.start, one.end)}
            stems = enumerate(self.stems(template.question))
            named = names & {name_of(token) for token in template.tokens if isinstance(token, str)}
            for stem in {stem for i, stem in stems if i not in inside}:
                uses.setdefault(stem, []).append(named)
        self.known = set(uses)
        spelling: dict[str, set[str]] = {}
        for name in names:
            for stem in self.stems(Words.of(name.replace("_", " "))):
                spelling.setdefault(stem, set()).add(name)
        for stem, queries in sorted(uses.items()):
            if stem in spelling and all(spelling[stem] & query for query in queries):
                self.named[stem] = sorted(spelling[stem])
            if len(queries) >= _MIN_USES and (always := set.intersection(*queries)):
                self.implied[stem] = sorted(always)

    def _learn_what_is_meant(self, templates: Sequence[Template], index: ValueIndex) -> None:
        """Count, by column and by text, how often what looked like a value was used as one."""
        columns: Counter[Column] = Counter()
        texts: Counter[str] = Counter()
        for template in templates:
            meant = template.mentions
            for one in index.mentions(template.question):
                is_meant = one[:2] in [other[:2] for other in meant]
                around = [m for m in meant if m.start < one.end and one.start < m.end]
                if is_meant or any(one.start <= m.start and m.end <= one.end for m in around):
                    columns.update(dict.fromkeys(one.stored, 1 if is_meant else -1))
                if is_meant or not around:
                    texts[_context(template.question, one)] += 1 if is_meant else -1
        self.doubtful = {column for column, votes in columns.items() if votes < 0}
        self.wording = {text for text, votes in texts.items() if votes < 0}


def _runs(positions: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(positions), lambda item: item[1] - item[0]):
        members = [position for _, position in run]
        yield members[0], members[-1] + 1


def _context(question: Words, mention: Mention) -> str:
    """Return a value's words; for a number, which says little alone, the next word too.

    Capitals as the database has them are kept: "in" is not Indiana, but "IN" is.
    """
    typed = question.typed(mention.start, mention.end)
    if mention.start and typed in mention.stored.values() and typed != typed.lower():
        return typed
    return question.key(mention.start, mention.end + mention.is_numeric)


def _lists(values: dict[str, Any]) -> dict[str, list[str]]:
    return {key: list(map(str, texts)) for key, texts in values.items()}


def _letters(text: str) -> str:
    return regex.sub("[^a-z]", "", text.lower())[:24] or "x"


def _suffixes() -> Iterator[str]:
    for size in count():
        yield from map("".join, product(ascii_lowercase, repeat=size))


def _codes(tokens: Iterable[str]) -> dict[str, str]:
    """Give each token a word of letters: its own where it can, so that it may be copied."""
    codes: dict[str, str] = {}
    suffixes: dict[str, Iterator[str]] = {}
    taken = {*SLOTS, _NUMBER, _TEXT}
    for token in sorted(dict.fromkeys(tokens), key=lambda token: not token.isidentifier()):
        stem = _letters(token)
        unused = suffixes.setdefault(stem, _suffixes())
        codes[token] = next(stem + suffix for suffix in unused if stem + suffix not in taken)
        taken.add(codes[token])
    return codes


def _kinds(index: ValueIndex, columns: Sequence[Column]) -> dict[Column, str]:
    """Give a column the kind of an earlier one with which it shares most of its texts."""
    sizes: Counter[Column] = Counter()
    shared: Counter[tuple[Column, ...]] = Counter()
    for owners in index.columns_by_value():
        sizes.update(owners)
        shared.update(permutations(owners, 2))
    kinds: dict[Column, str] = {}
    names = _codes(f"{column} {table}" for table, column in columns)
    for table, name in columns:
        column = table, name
        alike = (c for c in kinds if 2 * shared[c, column] > min(sizes[c], sizes[column]))
        own = _letters(name) if _letters(name) not in kinds.values() else names[f"{name} {table}"]
        kinds[column] = kinds.get(next(alike, column), own)
    return kinds
