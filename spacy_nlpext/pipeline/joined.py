"""Corpora for a pipeline whose heads share one encoder."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.errors import NlpextError
from .docbin import read_docs

Corpus: TypeAlias = Callable[[Language], Iterable[Example]]
# Training makes several readers of one file, and each goes through it several times.
_READ: WeakKeyDictionary[Language, dict[Path, list[Example]]] = WeakKeyDictionary()


def read_joined(nlp: Language, corpora: Iterable[Corpus]) -> Iterator[Example]:
    """Yield the examples of several corpora. Each head learns from those that have its labels."""
    for corpus in corpora:
        yield from corpus(nlp)


def read_repeated(nlp: Language, corpus: Corpus, times: int) -> Iterator[Example]:
    """Yield a corpus's examples several times, so that a small corpus weighs more in an epoch."""
    if times < 1:
        raise NlpextError(f"times must be at least 1, got {times}")
    return iter(list(corpus(nlp)) * times)


def read_gold_docs(nlp: Language, path: Path | None) -> Iterator[Example]:
    """Yield an example for each Doc of a ``.spacy`` file, with the Doc's own tokens."""
    if path is None:
        return iter(())
    known = _READ.setdefault(nlp, {})
    if path not in known:
        known[path] = [Example(_tokens_of(doc), doc) for doc in read_docs(Path(path), nlp.vocab)]
    return iter(known[path])


def _tokens_of(doc: Doc) -> Doc:
    return Doc(doc.vocab, [token.text for token in doc], [bool(t.whitespace_) for t in doc])
