"""A treebank as spaCy's examples.

A treebank is one clean sentence at a time; what a pipeline is given is not. So training joins
sentences into passages, and writes some of those as raw text: with line breaks and stray spaces,
and cut by the pipeline's own tokenizer.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..formats.conllu import Sentence, Word, read_documents
from ..pipeline.conllu import doc_of

_PASSAGE_SIZES = (1, 1, 2, 3, 4, 6)
_RAW_SHARE = 0.2
_BREAKS = ("\n", "\n", "\n", " ", "\t", "\r\n", "\n  ")
_SENTENCE_BREAKS = ("\n", "\n", " ", "\r\n", "\n\n", "\r\n\r\n")


class Treebank:
    """A corpus of CoNLL-U. With no path it is empty."""

    def __init__(self, path: Path | None, encoding: str, training: bool) -> None:
        self.path, self.encoding, self.training = path, encoding, training
        self._examples: tuple[Language, list[Example]] | None = None

    @cached_property
    def documents(self) -> list[list[Sentence]]:
        """The sentences of each document."""
        return [] if self.path is None else list(read_documents(self.path, self.encoding))

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """Yield passages to train on, or single sentences with their gold tokens to score."""
        if self._examples is None or self._examples[0] is not nlp:
            self._examples = nlp, list(self._passages(nlp) if self.training else self._singles(nlp))
        return iter(self._examples[1])

    def _singles(self, nlp: Language) -> Iterator[Example]:
        for document in self.documents:
            for sentence in document:
                words = doc_of(nlp.vocab, [sentence], annotated=False)
                yield Example(words, doc_of(nlp.vocab, [sentence]))

    def _passages(self, nlp: Language) -> Iterator[Example]:
        rng = random.Random(0)
        for document in self.documents:
            start = 0
            while start < len(document):
                end = start + rng.choice(_PASSAGE_SIZES)
                passage = [with_one_root(as_written(sentence)) for sentence in document[start:end]]
                start = end
                if rng.random() < _RAW_SHARE:
                    gold = doc_of(nlp.vocab, with_whitespace(passage, rng))
                    yield Example(nlp.make_doc(gold.text), gold)
                else:
                    gold = doc_of(nlp.vocab, passage)
                    words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
                    yield Example(Doc(nlp.vocab, words, spaces), gold)


def as_written(sentence: Sentence) -> Sentence:
    """Return a sentence whose words spell its text.

    A multiword token that its parts do not spell (French ``du``: ``de``, ``le``) becomes one
    word, annotated as the first of them that depends on a word outside it.
    """
    words: list[Word | None] = list(sentence.words)
    owners = list(range(len(words)))
    for start, end, token in sentence.contractions:
        parts = sentence.words[start:end]
        if "".join(word.form for word in parts) != token.form:
            kept = min(range(start, end), key=lambda i: _depth(sentence, i))
            words[start:end] = [None] * (end - start)
            words[kept] = sentence.words[kept]._replace(form=token.form)
            owners[start:end] = [kept] * (end - start)
    spaces = sentence.spaces()
    last_parts = {owner: i for i, owner in enumerate(owners)}
    rows = [(i, w, spaces[last_parts[i]]) for i, w in enumerate(words) if w is not None]
    return _renumbered(sentence, rows, owners)


def with_one_root(sentence: Sentence) -> Sentence:
    """Hang any later root on the first: to spaCy, each root is a sentence."""
    roots = [i for i, word in enumerate(sentence.words) if word.head == 0]
    words = list(sentence.words)
    for i in roots[1:]:
        words[i] = words[i]._replace(head=roots[0] + 1, deprel="dep")
    return replace(sentence, words=words)


def _depth(sentence: Sentence, index: int) -> int:
    depth = 0
    while head := sentence.words[index].head:
        index, depth = head - 1, depth + 1
    return depth


def with_whitespace(passage: list[Sentence], rng: random.Random) -> list[Sentence]:
    """Add whitespace tokens, each depending on the word before it."""
    rate = rng.choice((0.0, 0.1))
    result = []
    for number, sentence in enumerate(passage, 1):
        rows: list[tuple[int | None, Word, bool]] = []
        for i, (word, space) in enumerate(zip(sentence.words, sentence.spaces(), strict=True)):
            if i == len(sentence.words) - 1:
                is_parted = number < len(passage) and passage[number].starts("par")
                gap = "\n\n" if is_parted else rng.choice(_SENTENCE_BREAKS + ("",) * 6)
            else:
                gap = rng.choice(_BREAKS) if space and rng.random() < rate else ""
            # A tokenizer gives one space to the word, and makes a token of the rest.
            rows.append((i, word, gap == " " if gap else space))
            if gap:
                rows.append((None, _whitespace_after(word, i + 1, gap), False))
        result.append(_renumbered(sentence, rows, list(range(len(sentence.words)))))
    return result


def _whitespace_after(word: Word, number: int, text: str) -> Word:
    """Annotate whitespace as spaCy's own pipelines do, in the columns that `word` has."""
    return word._replace(
        form=text,
        lemma=word.lemma and text,
        upos=word.upos and "SPACE",
        xpos=word.xpos and "_SP",
        feats=None,
        head=None if word.head is None else number,
        deprel="dep",
    )


def _renumbered(
    sentence: Sentence, rows: Sequence[tuple[int | None, Word, bool]], owners: list[int]
) -> Sentence:
    """Return a sentence of `rows`: each word's former index, the word, and if a space follows.

    What depended on the former word ``i`` now depends on the former word ``owners[i]``.
    """
    numbers = {former: number for number, (former, _, _) in enumerate(rows, 1)}
    words = [
        word._replace(
            head=word.head and numbers[owners[word.head - 1]],
            misc=None if space else "SpaceAfter=No",
        )
        for _, word, space in rows
    ]
    return replace(sentence, words=words, contractions=[], empty_nodes=[])
