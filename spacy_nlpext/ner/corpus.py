"""Texts with entities as spaCy's examples, cut by the pipeline's own tokenizer.

A model that saw only single sentences makes mistakes at their boundaries, so training joins some.
It also cuts long texts, which would otherwise be a batch each.
"""

import random
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import filter_spans

from ..core.errors import DataError, NlpextWarning, warn_of
from ..pipeline.corpus import examples_of
from .formats import read_passages
from .passages import Passage, cut, shifted

_MAX_LENGTH = 1000
_GROUP_SIZES = (1, 1, 1, 1, 2, 4)
_BREAKS = (" ", " ", "\n", "\n\n")
# Training makes several readers of one corpus, and the first warning says it all.
_WARNED: WeakKeyDictionary[Language, set[tuple[Path, bool]]] = WeakKeyDictionary()


class EntityCorpus:
    """A corpus. With no path it is empty."""

    def __init__(self, path: Path | None, encoding: str, training: bool) -> None:
        self.path, self.encoding, self.training = path, encoding, training

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            return
        warned = _WARNED.setdefault(nlp, set())
        is_first = (self.path, self.training) not in warned
        warned.add((self.path, self.training))
        action: Any = None if is_first else "ignore"
        with warnings.catch_warnings(action=action, category=NlpextWarning):
            passages = read_passages(self.path, self.encoding)
        if self.training and not any(passage.entities for passage in passages):
            raise DataError("no entity is marked in it", self.path)
        faults: list[DataError] = []
        parts = [part for passage in passages for part in cut(passage, _MAX_LENGTH)]
        rng = random.Random(0)
        for group in _groups((part for part in parts if part.text.strip()), rng, self.training):
            yield example_of(nlp, group, rng.choice(_BREAKS), faults)
        if self.training and is_first:
            warn_of("entities that the model cannot learn", faults)


def _groups(parts: Iterable[Passage], rng: random.Random, join: bool) -> Iterator[list[Passage]]:
    remaining = iter(parts)
    while group := list(islice(remaining, rng.choice(_GROUP_SIZES) if join else 1)):
        is_short = sum(len(part.text) for part in group) <= _MAX_LENGTH
        yield from [group] if is_short else ([part] for part in group)


def example_of(
    nlp: Language, parts: list[Passage], between: str, faults: list[DataError]
) -> Example:
    """Join texts into one example, and add to `faults` each entity that it cannot hold.

    The tokens of an entity that starts or ends inside a token are left without a label, rather
    than taught as no entity. Of entities that overlap, the longest is kept.
    """
    [example] = examples_of(nlp, [between.join(part.text for part in parts)])
    gold, offset = example.reference, 0
    sources: dict[Span, Passage] = {}
    unknown: set[int] = set()
    for part in parts:
        for start, end, label in shifted(part.entities, offset):
            if (span := gold.char_span(start, end, label)) is not None:
                sources[span] = part
                continue
            around = gold.char_span(start, end, alignment_mode="expand")
            unknown.update(token.i for token in around or ())
            marked = part.text[start - offset : end - offset]
            faults.append(
                part.error(f"{marked!r} starts or ends inside a token of {str(around)!r}")
            )
        offset += len(part.text) + len(between)
    kept = filter_spans(sources)
    for span in sources.keys() - kept:
        faults.append(sources[span].error(f"{span.text!r} overlaps another entity"))
    unknown -= {token.i for span in kept for token in span}
    gold.set_ents(kept, missing=[gold[i : i + 1] for i in unknown], default="outside")
    return example
