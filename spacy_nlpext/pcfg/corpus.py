"""A treebank as spaCy examples."""

from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.paths import PathLike
from .bare_words import tree_without_stand_ins
from .treebank import read_treebank


def read_examples(
    nlp: Language, *, path: PathLike | None, encoding: str, spans_key: str
) -> Iterator[Example]:
    """Yield a one-sentence example for each tree, with gold tokens on both sides."""
    trees = read_treebank(path, encoding) if path is not None else ()
    for tree in map(tree_without_stand_ins, trees):
        words, tags = map(list, zip(*tree.tagged_words(), strict=True))
        starts: list[bool | int | None] = [True, *[False] * (len(words) - 1)]
        reference = Doc(nlp.vocab, words, tags=tags, sent_starts=list(starts))
        reference.spans[spans_key] = [
            Span(reference, start, end, label) for label, start, end in tree.brackets()[1:]
        ]
        yield Example(Doc(nlp.vocab, words, sent_starts=starts), reference)
