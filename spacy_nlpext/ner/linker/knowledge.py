"""A knowledge base that ranks the entities which a name may stand for, in its context."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Array, offsets_of
from ...core.record import Record
from ...core.storage import Stored
from ...layers.encoder import Encoder
from ...learn.softmax import softmax
from .names import key_of, normalize_name, surname, without_qualifier, without_titles
from .readers import NIL, Entity

# What each piece of evidence adds to a candidate's log score.
_CONTEXT, _POPULARITY, _SAME_TYPE, _NAMED_IN_FULL = 15.0, 0.5, 2.0, 2.0
#: "No link" gains this much for each unit by which the best entity's context is less similar
#: than this. Context tells less here than between entities: a famous name turns up anywhere.
_NIL_CONTEXT, _NIL_SIMILARITY = 5.0, 0.2
#: The weight of a shortened name, and of "no link" for a name that no table lists.
_SHORTENED, _UNLISTED = 0.5, 1.0
#: A name before a past-tense verb is seldom a place. This share of a candidate's similarity to
#: the type "place" then counts against it.
_AGENT = 0.4
_MAX_CONTEXTS = 20
_TYPES = {
    **dict.fromkeys(["per", "people", "human"], "person"),
    **dict.fromkeys(["gpe", "loc", "fac", "location", "city", "state", "country"], "place"),
    **dict.fromkeys(["org", "organisation", "company"], "organization"),
}
#: What an entity of each type resembles, for tables that give no types.
_HINTS = {
    "person": "a person, a man or woman who was born",
    "place": "a place: a city, state or country",
    "organization": "an organization or company",
}


class Occurrence(NamedTuple):
    """A name in a text."""

    name: str
    #: The sentence around it.
    context: str
    #: Its entity's ID, or `NIL`, when training; a recogniser's label, or nothing, when linking.
    label: str = ""
    #: Whether a word such as "in" before it marks it as a place.
    is_located: bool = False
    #: Whether it did something, as in "Washington crossed", which places seldom do.
    is_agent: bool = False


def names_of(entity: Entity) -> Iterator[tuple[str, bool]]:
    """Yield an entity's names, and whether each is certain rather than a guessed short form."""
    for name in (entity.name, *entity.aliases):
        yield name, True
    yield without_qualifier(entity.name), True
    if _type(entity.type) in ("", "person") and (last := surname(without_qualifier(entity.name))):
        yield last, False


class Knowledge(Stored):
    """Entities with a vector each, and for each name, its entities and their weights."""

    kind = "knowledge"

    def __init__(self, record: Record, encoder: Encoder) -> None:
        self._record, self._encoder = record, encoder
        #: The entities' IDs. The first is `NIL`.
        self.ids = record.strings("ids")
        self._types = record.strings("types")
        self._rows = {key: row for row, key in enumerate(record.strings("keys"))}
        size = len(self.ids)
        self.vectors = record.array("vectors", np.float16, (size, encoder.width), finite=True)
        self._counts = record.array("counts", np.float32, (size,), within=(0, np.inf))
        self._entities = record.array("entities", np.int32, within=(0, size))
        shape = self._entities.shape
        self._weights = record.array("weights", np.float32, shape, within=(1e-6, np.inf))
        self._starts = record.offsets("starts", len(self._entities), len(self._rows))
        self._commonest = record.array("commonest", np.int32, (len(self._rows),), within=(0, size))
        if len(self._types) != size:
            raise ValueError("the entities do not have one type each")
        # `rank` compares a name's candidates, and needs an entity among any two.
        n_options = np.diff(self._starts)
        nil_rows = self._starts.searchsorted(np.flatnonzero(self._entities == 0), "right")
        if not n_options.all() or not np.diff(nil_rows).all():
            raise ValueError(f"a name has no candidate, or has {NIL} twice")

    @classmethod
    def build(
        cls,
        entities: Sequence[Entity],
        documents: Sequence[Sequence[Occurrence]],
        encoder: Encoder,
    ) -> Self:
        """Join a table's entities with what linked texts show of their names and contexts."""
        everyone = {NIL: Entity(NIL, "")} | {entity.id: entity for entity in entities}
        weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        contexts: dict[str, dict[str, None]] = defaultdict(dict)
        for document in documents:
            for name, context, id_, *_ in document:
                everyone.setdefault(id_, Entity(id_, name_from_id(id_) or name))
                uses[key_of(name)][id_] += 1
                contexts[id_][context] = None
            # A name means one thing throughout a document, so each document counts once.
            for key, id_ in dict.fromkeys((key_of(o.name), o.label) for o in document):
                weights[key][id_] += 1
        certain = set()
        for entity in everyone.values():
            for key, is_certain in sorted({(key_of(n), c) for n, c in names_of(entity)}):
                weights[key][entity.id] += 1 if is_certain else _SHORTENED
                certain |= {key} if is_certain else set()
        weights.pop("", None)
        for key in weights.keys() - certain:
            weights[key][NIL] += _UNLISTED

        numbers = {id_: number for number, id_ in enumerate(everyone)}
        commonest = [
            max(row, key=lambda id_: (uses[key][id_], row[id_] >= 1, everyone[id_].count))
            for key, row in weights.items()
        ]
        record = Record()
        record.add_strings("ids", list(everyone))
        record.add_strings("types", [_type(entity.type) for entity in everyone.values()])
        record.add_strings("keys", list(weights))
        rows = list(weights.values())
        record.arrays |= {
            "vectors": _vectors(list(everyone.values()), contexts, encoder),
            "counts": np.array([entity.count for entity in everyone.values()], np.float32),
            "starts": offsets_of(rows),
            "entities": np.array([numbers[id_] for row in rows for id_ in row], np.int32),
            "weights": np.array([weight for row in rows for weight in row.values()], np.float32),
            "commonest": np.array([numbers[id_] for id_ in commonest], np.int32),
        }
        return cls(record, encoder)

    def commonest(self, name: str) -> str:
        """Return the name's most frequent link, whatever the context: the baseline."""
        row = self._rows.get(key_of(name))
        return NIL if row is None else self.ids[self._commonest[row]]

    def rank(self, document: Sequence[Occurrence]) -> list[list[tuple[int, float]]]:
        """Return each name's entities (places in `ids`) and their probabilities, best first.

        Those less likely than `NIL` are left out.
        """
        options = self._options_in(document)
        unclear = [i for i, (entities, _) in enumerate(options) if len(entities) > 1]
        kinds = {i: _kind(document[i]) for i in unclear}
        # Each candidate resembles the name itself, so the sentence is also read without it.
        readings = {
            i: (document[i].context, document[i].context.replace(document[i].name, ""))
            for i in unclear
        }
        hints = [_HINTS[kind] for kind in kinds.values() if kind in _HINTS]
        agents = {i for i in unclear if document[i].is_agent and not kinds[i]}
        hints += [_HINTS["place"]] if agents else []
        texts = list(dict.fromkeys(chain(*readings.values(), hints)))
        vectors = dict(zip(texts, self._encoder.embed_many(texts), strict=True))
        for i in unclear:
            (entities, scores), kind = options[i], kinds[i]
            own, is_entity = self.vectors[entities].astype(np.float32), entities > 0
            similarity = own @ np.mean([vectors[text] for text in readings[i]], 0)
            for_nil = _NIL_CONTEXT * (_NIL_SIMILARITY - similarity[is_entity].max())
            if kind in _HINTS:
                # A recogniser tends to give a name one label everywhere: trust it less.
                similarity += own @ vectors[_HINTS[kind]] * (0.25 if document[i].label else 1)
            elif i in agents:
                similarity -= own @ vectors[_HINTS["place"]] * _AGENT
            behind = similarity[is_entity].max() - similarity
            scores += np.where(is_entity, -_CONTEXT * behind, for_nil)
            scores += [_SAME_TYPE * (self._types[entity] == kind != "") for entity in entities]
        return [_ranked(*option) for option in options]

    def to_record(self) -> Record:
        record = Record(arrays=dict(self._record.arrays))
        record.add_part("encoder", self._encoder.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        own = {name: array for name, array in record.arrays.items() if "/" not in name}
        return cls(Record(arrays=own), Encoder.from_record(record.part("encoder")))

    def _options_in(self, document: Sequence[Occurrence]) -> list[tuple[Array, Array]]:
        """Return each name's `_options`, favouring those that the document names in full."""
        options = [self._options(occurrence.name) for occurrence in document]
        in_full = defaultdict(set)
        for occurrence, (entities, _) in zip(document, options, strict=True):
            name = without_titles(occurrence.name)
            if last := surname(name):
                in_full[key_of(last)].update(entities.tolist())
            elif without_qualifier(name) != name and entities.any():
                in_full[key_of(without_qualifier(name))].update(entities.tolist())
        for i, (entities, scores) in enumerate(options):
            if document[i].is_located or not (
                named := in_full[key_of(without_titles(document[i].name))]
            ):
                continue
            # After "Denzel Washington", "Washington" may be someone who is not listed.
            if named == {0} and len(entities) > 1 and 0 not in entities:
                entities, scores = np.append(entities, 0), np.append(scores, scores.max())
            options[i] = entities, scores + [_NAMED_IN_FULL * (e in named) for e in entities]
        return options

    def _options(self, name: str) -> tuple[Array, Array]:
        """Return the entities that have a name, and their log scores out of context."""
        row = self._rows.get(key_of(name), self._rows.get(key_of(without_titles(name))))
        if row is None:
            return np.zeros(1, np.int32), np.zeros(1)
        part = slice(*self._starts[row : row + 2])
        entities = self._entities[part]
        popularity = np.log1p(self._counts[entities], dtype=np.float64)
        behind = np.where(entities, popularity.max() - popularity, 0)
        return entities, np.log(self._weights[part]) - _POPULARITY * behind


def name_from_id(id_: str) -> str:
    """Return the name that an ID such as a Wikipedia title spells, or nothing for ``Q42``."""
    is_code = " " not in id_ and "_" not in id_ and any(map(str.isdigit, id_))
    return "" if is_code else id_.rpartition("/wiki/")[2].replace("_", " ")


def _kind(occurrence: Occurrence) -> str:
    """Return the type that a title, a recogniser or a preposition suggests, if any."""
    if without_titles(occurrence.name).split() != occurrence.name.split():
        return "person"
    return _type(occurrence.label) or ("place" if occurrence.is_located else "")


def _type(label: str) -> str:
    return _TYPES.get(normalize_name(label), normalize_name(label))


def _vectors(
    entities: Sequence[Entity], contexts: dict[str, dict[str, None]], encoder: Encoder
) -> Array:
    """Return unit vectors halfway between each description and the mean of its contexts."""
    vectors = encoder.embed_many(
        f"{entity.name}: {entity.description or entity.type}".rstrip(": ") for entity in entities
    )
    chosen: list[list[str]] = [[]]
    chosen += [list(contexts.get(e.id, ()))[:_MAX_CONTEXTS] for e in entities[1:]]
    texts = list(dict.fromkeys(text for part in chosen for text in part))
    embedded = dict(zip(texts, encoder.embed_many(texts), strict=True))
    for vector, part in zip(vectors, chosen, strict=True):
        if part:
            vector += np.mean([embedded[text] for text in part], 0)
            vector /= np.linalg.norm(vector)
    return vectors.astype(np.float16)


def _ranked(entities: Array, scores: Array) -> list[tuple[int, float]]:
    probabilities = softmax(scores)
    order = np.argsort(-scores, kind="stable")
    ranked = entities[order].tolist()
    wanted = ranked[: ranked.index(0)] if 0 in ranked else ranked
    return list(zip(wanted, probabilities[order].tolist(), strict=False))
