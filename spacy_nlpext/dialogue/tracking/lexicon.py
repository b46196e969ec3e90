"""What the examples tell about entities: their values, and the words that mark their roles."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import regex

from ...nlu.data import TrainingData
from ...text.chinese import is_han
from ...text.terms import fold
from ...text.word_lists import word_list
from ...text.word_patterns import ALPHANUMERIC, word_pattern
from ..phrases import OPEN_QUESTION

_WORD = word_pattern(letters=ALPHANUMERIC, suffix="['’][a-z]+")
ANSWER_WORDS = word_list("function_words", "answers")
_AFFIRMATIVE_WORDS = word_list("function_words", "affirmation")
_MAX_WORDS = 8
_MAX_PATTERN_SECONDS = 1.0
_DEFAULT_CUES = {
    **dict.fromkeys(
        ("origin", "from", "departure", "source"), ("from", "leaving", "departing", "从")
    ),
    **dict.fromkeys(("destination", "to", "arrival", "target"), ("to", "into", "去", "到", "往")),
}
#: How many Chinese characters before and after a value may mark its role. Elsewhere, one word does.
_BEFORE, _AFTER = 6, 2


def words_in(text: str) -> list[str]:
    """Return a text's words and Chinese characters, folded."""
    return _WORD.findall(fold(text))


def _surroundings(text: str, start: int, end: int, others: list[tuple[int, int]]) -> list[str]:
    """Return the words around a value, as far as other values: those before it, nearest first."""
    left = max([start - 60, 0, *(other for _, other in others if other <= start)])
    right = min([end + 30, *(other for other, _ in others if other >= end)])
    before = words_in(text[left:start])[::-1]
    before = ["from"] if before[:2] == ["of", "out"] else before
    after = words_in(text[end:right])[: _AFTER * (right == end + 30)]
    nearby = [*before[:1], *(word for word in before[1:_BEFORE] if is_han(word))]
    return [*nearby, *(f"+{word}" for word in after if is_han(word))]


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _fullmatch(pattern: str, text: str) -> bool:
    with suppress(TimeoutError):
        return bool(regex.fullmatch(pattern, text, regex.IGNORECASE, timeout=_MAX_PATTERN_SECONDS))
    return False


def _cues(cases: list[tuple[list[str], str | None]], frequencies: Counter[str]) -> dict[str, str]:
    """Pick the fewest words that account for the roles, so that chance neighbours stay out."""
    roles: dict[str, Counter[str | None]] = defaultdict(Counter)
    for words, role in cases:
        for word in set(words):
            roles[word][role] += 1
    usual = {word: counts.most_common(1)[0] for word, counts in roles.items()}
    pure = {w: role for w, (role, n) in usual.items() if role and n >= 0.8 * roles[w].total()}
    cues: dict[str, str] = {}
    while True:
        counts = Counter(
            w for words, role in cases for w in set(words) if role and pure.get(w) == role
        )
        worth = {w: n * n / (frequencies[w.lstrip("+")] + 1) for w, n in counts.items() if n > 1}
        if not worth:
            return cues
        best = max(sorted(worth), key=worth.__getitem__)
        cues[best] = pure.pop(best)
        cases = [(words, role) for words, role in cases if best not in words]


@dataclass
class Lexicon:
    """Each table is by entity."""

    #: From a value's words, with spaces between them, to its canonical form.
    values: dict[str, dict[str, Any]]
    #: From a nearby word to the role that it marks.
    cues: dict[str, dict[str, str]]
    #: The intents whose examples have the entity, the one that gives it most plainly first.
    intents: dict[str, list[str]]
    #: The words of the examples that stand outside entities.
    plain_words: list[str]
    #: The intents of which over a tenth of the examples are open questions.
    asking: list[str] = field(default_factory=list)
    #: By intent, the words of its examples that stand outside entities.
    intent_words: dict[str, list[str]] = field(default_factory=dict)
    #: The project's regular expressions that all the examples of their entity match.
    patterns: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._plain = frozenset(self.plain_words)
        self._intent_words = {name: frozenset(own) for name, own in self.intent_words.items()}
        try:
            self._patterns = {
                name: [regex.compile(pattern, regex.IGNORECASE) for pattern in own]
                for name, own in self.patterns.items()
            }
        except regex.error as error:
            raise ValueError(f"a pattern is malformed: {error}") from None

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        """Collect from the examples, lookup tables and synonyms."""
        values: dict[str, dict[str, Any]] = defaultdict(dict)
        cases: dict[str, list[tuple[list[str], str | None]]] = defaultdict(list)
        shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        plain: Counter[str] = Counter()
        by_intent: dict[str, set[str]] = defaultdict(set)
        spelled: dict[str, set[str]] = defaultdict(set)
        for utterance in data.utterances:
            text, spans = utterance.text, [(e.start, e.end) for e in utterance.entities]
            bounds = [0, *(bound for span in spans for bound in span), len(text)]
            for start, end in zip(bounds[::2], bounds[1::2], strict=True):
                plain.update(words := words_in(text[start:end]))
                by_intent[utterance.intent or ""].update(words)
            for start, end, name, role, _, value in utterance.entities:
                key = " ".join(words_in(text[start:end]))
                spelled[name].add(text[start:end])
                values[name][key] = (
                    values[name].get(key, text[start:end]) if value is None else value
                )
                shares[name][utterance.intent or ""].append((end - start) / len(text))
                cases[name].append((_surroundings(text, start, end, spans), role))
        synonyms = {" ".join(words_in(form)): value for form, value in data.synonyms.items()}
        for name, own in values.items():
            own.update({" ".join(words_in(p)): p for p in data.lookups.get(name, ())} | own)
            known = set(map(str, own.values()))
            own.update((key, v) for key, v in synonyms.items() if key in own or v in known)
        cues = {name: _cues(own, plain) for name, own in cases.items()}
        for name, own_cases in cases.items():
            for role in {role for _, role in own_cases if role}:
                cues[name] = dict.fromkeys(_DEFAULT_CUES.get(role.lower(), ()), role) | cues[name]
        intents = {
            name: sorted(filter(None, own), key=lambda intent: -sum(s * s for s in own[intent]))
            for name, own in shares.items()
        }
        totals = Counter(utterance.intent for utterance in data.utterances)
        questions = Counter(u.intent for u in data.utterances if OPEN_QUESTION.search(u.text))
        asking = [name for name, count in questions.items() if name and 10 * count > totals[name]]
        intent_words = {name: sorted(own) for name, own in by_intent.items()}
        patterns = {
            name: own
            for name, own in data.regexes.items()
            if all(any(_fullmatch(pattern, text) for pattern in own) for text in spelled[name])
        }
        return cls(dict(values), cues, intents, sorted(plain), asking, intent_words, patterns)

    def answer_words(self, entities: list[str], intents: list[Any]) -> list[frozenset[str]]:
        """Return the words that may stand around these entities, also in these intents."""
        if not self._intent_words:  # a model of release 0.2.0
            return [ANSWER_WORDS, self._plain]
        plainest = [own[0] for name in entities if (own := self.intents.get(name))]
        named = dict.fromkeys([*plainest, *intents, "inform"])
        return [ANSWER_WORDS, *(self._intent_words[n] for n in named if n in self._intent_words)]

    def only_affirms(self, text: str, intent: str) -> bool:
        """Say whether each word of a text belongs to a plain yes, or to an intent's examples."""
        known = _AFFIRMATIVE_WORDS | self._intent_words.get(intent, frozenset())
        return all(word in known or word.replace("’", "'") in known for word in words_in(text))

    def matches_pattern(self, name: str, text: str) -> bool:
        """Say whether a text is all of a match for one of an entity's regular expressions."""
        return any(_fullmatch(pattern.pattern, text) for pattern in self._patterns.get(name, ()))

    def has_shape_of(self, name: str, text: str) -> bool:
        """Say whether a text fits an entity's patterns, or has a digit if all its values have."""
        if name in self._patterns:
            return self.matches_pattern(name, text)
        known = self.values.get(name)
        return _has_digit(text) or not known or not all(map(_has_digit, known))

    def is_numeric(self, name: str) -> bool:
        """Say whether all the known values of an entity with no pattern are whole numbers."""
        known = self.values.get(name)
        return bool(known and name not in self._patterns and all(map(str.isdecimal, known)))

    def find_matches(self, text: str, names: Iterable[str]) -> Iterator[dict[str, Any]]:
        """Yield the whole words of a text that these entities' regular expressions match."""
        for name in names:
            for pattern in self._patterns.get(name, ()):
                with suppress(TimeoutError):
                    for match in pattern.finditer(text, timeout=_MAX_PATTERN_SECONDS):
                        start, end = match.span()
                        beside = text[start - 1 : start] + text[end : end + 1]
                        if match[0] and not any(c.isascii() and c.isalnum() for c in beside):
                            yield {"entity": name, "value": match[0], "start": start, "end": end}

    def find(self, text: str, names: Collection[str]) -> Iterator[dict[str, Any]]:
        """Yield the known values of these entities in a text, the longest at each place."""
        matches = list(_WORD.finditer(text))
        words, start = [fold(match[0]) for match in matches], 0
        while start < len(words):
            for end in range(min(start + _MAX_WORDS, len(words)), start, -1):
                key = " ".join(words[start:end])
                name = next((name for name in names if key in self.values[name]), None)
                if name is not None and (end - start == len(words) or not self.is_plain(key)):
                    place = {"start": matches[start].start(), "end": matches[end - 1].end()}
                    yield {"entity": name, "value": self.values[name][key], **place}
                    break
            start = end

    def word_spans(self, text: str, start: int, end: int) -> list[tuple[int, int, bool]]:
        """Return where the words of a span are, and whether each is one of `ANSWER_WORDS`."""
        words = _WORD.finditer(text, start, end)
        return [
            (word.start(), word.end(), fold(word[0]).replace("’", "'") in ANSWER_WORDS)
            for word in words
        ]

    def knows(self, name: str, text: str) -> bool:
        """Say whether a text is a known value of an entity."""
        return " ".join(words_in(text)) in self.values.get(name, ())

    def is_plain(self, text: str) -> bool:
        """Say whether all of a text's words are known outside entities, as in "good morning"."""
        words = words_in(text)
        # Chinese characters make new words, so those that are known say nothing of a pair.
        return not (words[1:] and is_han(words[0])) and self._plain.issuperset(words)

    def marked_roles(
        self, text: str, entity: dict[str, Any], entities: list[dict[str, Any]]
    ) -> list[str]:
        """Return the roles that the words around an entity mark, by the nearest word first."""
        cues, spans = (
            self.cues.get(entity["entity"], {}),
            [(e["start"], e["end"]) for e in entities],
        )
        around = _surroundings(text, entity["start"], entity["end"], spans)
        return [cues[word] for word in around if word in cues]
