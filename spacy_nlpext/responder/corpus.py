"""Entries as spaCy examples, in batches of like length. The gold answer is ``user_data``."""

import random
from collections.abc import Iterable, Iterator

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..core.paths import PathLike
from ..pipeline.corpus import read_placeholder
from .entries import Entry, source_text
from .formats import Paths, files_of, read_entries
from .generator.schedule import length_buckets
from .reading.squad import read_questions

_MAX_READ = 200


def read_examples(
    nlp: Language, *, path: Paths | None, target: PathLike | None, encoding: str, distinct: bool
) -> Iterator[Example]:
    """Yield an example for each pair, or with `distinct` for each question and all its answers."""
    if path is None:
        return
    to_read = any(getattr(pipe, "has_reader", False) for _, pipe in nlp.pipeline)
    if to_read and distinct:
        yield from _questions_to_read(nlp, path, encoding)
        return
    groups: dict[object, list[Entry]] = {}
    for index, entry in enumerate(read_entries(path, target, encoding, to_read=to_read)):
        if entry.question is not None:
            key = (entry.question, entry.history) if distinct else index
            groups.setdefault(key, []).append(entry)
    lengths = _lengths(nlp, [entries[0] for entries in groups.values()])
    for entries, length in zip(groups.values(), lengths, strict=True):
        first = entries[0]
        doc = nlp.make_doc(first.key)
        reference = doc.copy()
        reference.user_data.update(
            question=first.key, history=first.history, answers=[one.answer for one in entries]
        )
        reference.user_data["lengths"] = length
        if first.history:
            doc._.history = list(first.history)
        if distinct and first.meta.get("choices"):
            doc._.choices = first.meta["choices"]
        yield Example(doc, reference)
    if not groups:  # passages alone leave nothing to learn, but spaCy wants an example
        yield from read_placeholder(nlp)


def _questions_to_read(nlp: Language, path: Paths, encoding: str) -> Iterator[Example]:
    """Yield a sample of a reader's questions: it does not learn from them, and reads slowly."""
    questions = [asked for file in files_of(path) for asked in read_questions(file, encoding)]
    for asked in questions[:: (len(questions) - 1) // _MAX_READ + 1 or 1]:
        reference = nlp.make_doc(asked.question)
        reference.user_data["answers"] = asked.answers
        yield Example(nlp.make_doc(asked.question), reference)


def _lengths(nlp: Language, entries: list[Entry]) -> list[tuple[int, int] | None]:
    """Count each pair's pieces. Batches sorted by words would be a quarter padding."""
    for _, pipe in nlp.pipeline:
        if vocabulary := getattr(pipe, "generator_vocabulary", None):
            return vocabulary.lengths([(source_text(e.key, e.history), e.answer) for e in entries])
    return [None] * len(entries)


def gold_entries(examples: Iterable[Example]) -> list[Entry]:
    """Return the pairs in examples whose reference has ``user_data["answers"]``."""
    return [
        Entry(gold.get("question") or example.text, answer, history=tuple(gold.get("history", ())))
        for example in examples
        for gold in [example.reference.user_data]
        for answer in gold.get("answers", ())
    ]


def gold_pairs(examples: Iterable[Example]) -> list[tuple[str, str]]:
    """Return the same pairs as the generator reads them."""
    return [(source_text(e.key, e.history), e.answer) for e in gold_entries(examples)]


def batch_examples(examples: Iterable[Example], *, size: int) -> Iterator[list[Example]]:
    """Yield one pass in batches of about `size` target pieces, seeded by spaCy."""
    examples = list(examples)
    lengths = [
        example.reference.user_data.get("lengths") or (len(example),) * 2 for example in examples
    ]
    shuffler = np.random.default_rng(random.getrandbits(64))
    for batch in length_buckets(lengths, size, shuffler) if examples else ():
        yield [examples[index] for index in batch]
