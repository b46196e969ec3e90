"""The scores of the CoNLL 2018 shared task (Zeman et al., 2018).

Words are matched by their characters, whitespace left out, and each score is an F1. Punctuation
counts, relations lose their subtypes, and only universal features are compared.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ..formats.conllu import Sentence
from ..learn.metrics import f_scores
from ..pipeline.conllu import universal_tag

#: A word's first character and the one after its last.
Place = tuple[float, float]

ROOT: Place = (-1, -1)
_UNIVERSAL_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number"),
    *("Case", "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident"),
    *("Polarity", "Person", "Polite"),
}


class Row(NamedTuple):
    """A word, as far as it is compared. None is a value that was not given."""

    place: Place
    upos: str | None
    xpos: str | None
    ufeats: frozenset[str] | None
    lemmas: str | None
    head: Place | None
    relation: str | None


#: Each metric, with the fields of a `Row` that must be right.
METRICS = {
    "upos": ("upos",),
    "xpos": ("xpos",),
    "ufeats": ("ufeats",),
    "lemmas": ("lemmas",),
    "uas": ("head",),
    "las": ("head", "relation"),
}


def gold_rows(sentences: Sequence[Sentence], as_written: bool) -> list[list[Row]]:
    """Return each sentence's rows, placed in the text `as_written` or in its syntactic words."""
    result, offset = [], 0
    for sentence in sentences:
        sizes: list[float] = [_size(word.form) for word in sentence.words]
        for start, end, token in sentence.contractions if as_written else ():
            if "".join(word.form for word in sentence.words[start:end]) != token.form:
                # Such words are not in the text, so they get places that no token can have.
                sizes[start:end] = [0.5 / (end - start)] * (end - start)
                sizes[end - 1] += _size(token.form) - 0.5
        places, offset = _places(sizes, offset)
        result.append(
            [
                Row(
                    place,
                    word.upos and universal_tag(word.upos),
                    word.xpos,
                    _universal(word.feats or ""),
                    word.lemma,
                    None if word.head is None else places[word.head - 1] if word.head else ROOT,
                    _relation(word.deprel or ""),
                )
                for place, word in zip(places, sentence.words, strict=True)
            ]
        )
    return result


def predicted_rows(doc: Doc) -> list[list[Row]]:
    """Return each sentence's rows. A word under a whitespace token counts as under its head."""
    places, _ = _places([_size(token.text) for token in doc], 0)
    result: list[list[Row]] = [[]]
    for token in doc:
        if token.is_sent_start and result[-1]:
            result.append([])
        if not token.is_space:
            head = next((above for above in token.ancestors if not above.is_space), None)
            row = Row(
                places[token.i],
                universal_tag(token.pos_) or None,
                token.tag_ or None,
                _universal(str(token.morph)) if token.has_morph() else None,
                token.lemma_ or None,
                None if not token.has_dep() else ROOT if head is None else places[head.i],
                _relation(token.dep_),
            )
            result[-1].append(row)
    return [rows for rows in result if rows]


class Tally:
    """Counts of gold, predicted and right answers, by metric and by label."""

    def __init__(self) -> None:
        self.counts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._given: dict[str, set[str]] = {"gold": set(), "predicted": set()}

    def add(self, gold: list[list[Row]], predicted: list[list[Row]]) -> None:
        """Count one text."""
        self._add_sets("sentences", *(map(_extent, side) for side in (gold, predicted)))
        truths, answers = ({r.place: r for rows in s for r in rows} for s in (gold, predicted))
        self._add_sets("words", truths, answers)
        for side, rows in (("gold", truths), ("predicted", answers)):
            for row in rows.values():
                self._given[side].update(f for f in Row._fields if _is_given(getattr(row, f)))
                self.counts["upos", row.upos or "_"][side] += 1
                self.counts["las", row.relation or "_"][side] += 1
        for place in truths.keys() & answers.keys():
            truth, answer = truths[place], answers[place]
            if truth.lemmas is None:
                answer = answer._replace(lemmas=None)
            for metric, fields in METRICS.items():
                if all(getattr(truth, field) == getattr(answer, field) for field in fields):
                    self.counts[metric,]["right"] += 1
                    if metric in ("upos", "las"):
                        self.counts[metric, getattr(truth, fields[-1]) or "_"]["right"] += 1

    def scores(self) -> dict[str, float]:
        """Return the F1 of words, of sentences, and of each column that both sides have."""
        words = self.counts["words",]
        given = self._given["gold"] & self._given["predicted"]
        return {name: _f1(self.counts[name,]) for name in ("words", "sentences")} | {
            metric: _f1(Counter({**words, "right": self.counts[metric,]["right"]}))
            for metric, fields in METRICS.items()
            if given.issuperset(fields)
        }

    def by_label(self, metric: str) -> dict[str, dict[str, float]]:
        """Return the count and F1 of each gold label of ``upos`` or ``las``, commonest first."""
        rows = {key[1]: c for key, c in self.counts.items() if key[0] == metric and key[1:]}
        ordered = sorted(rows.items(), key=lambda item: (-item[1]["gold"], item[0]))
        return {label: {"gold": c["gold"], "f1": _f1(c)} for label, c in ordered if c["gold"]}

    def _add_sets(self, name: str, gold: Iterable[Place], predicted: Iterable[Place]) -> None:
        gold, predicted = set(gold), set(predicted)
        right = len(gold & predicted)
        self.counts[name,].update(gold=len(gold), predicted=len(predicted), right=right)


def _is_given(value: object) -> bool:
    return value is not None and value != frozenset()


def _f1(counts: Counter[str]) -> float:
    return f_scores(counts["right"], counts["predicted"], counts["gold"])["f1"]


def _extent(rows: list[Row]) -> Place:
    return rows[0].place[0], rows[-1].place[1]


def _size(text: str) -> int:
    return sum(map(len, text.split()))


def _places(sizes: Sequence[float], offset: float) -> tuple[list[Place], int]:
    places = []
    for size in sizes:
        places.append((round(offset, 6), round(offset + size, 6)))
        offset += size
    return places, round(offset)


def _universal(features: str) -> frozenset[str]:
    return frozenset(f for f in features.split("|") if f.partition("=")[0] in _UNIVERSAL_FEATURES)


def _relation(label: str) -> str | None:
    return label.partition(":")[0].lower() or None
