"""Training a pipeline's vectors on the words that its own tokenizer finds."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vectors import Vectors

from ..core.errors import DataError
from ..core.progress import track
from ..formats.files import naming
from ..formats.texts import read_texts
from .analogies import read_analogies, score_analogies
from .word2vec import Settings, train_vectors

_CACHED_CHUNKS = 1 << 20


def word_lines(nlp: Language, texts: Iterable[str], forms: set[str] | None = None) -> Iterator[str]:
    """Yield each text's tokens with single spaces between them.

    Given a set of `forms`, it lower-cases the tokens, and adds to the set those that change.
    """

    def split(text: str) -> str:
        doc = nlp.tokenizer(text.encode(errors="replace").decode())
        words = " ".join([token.text for token in doc]).split()
        if forms is not None:
            forms.update(word for word in words if word != word.lower())
            words = list(map(str.lower, words))
        return " ".join(words)

    # spaCy's rules almost never look past a space, and most of what lies between two recurs.
    split_chunk = lru_cache(_CACHED_CHUNKS)(split)
    by_chunk = type(nlp.tokenizer) is Tokenizer
    for text in texts:
        yield " ".join(map(split_chunk, text.split())) if by_chunk else split(text)


def fit_vectors(
    nlp: Language,
    data: Path | None,
    dev: Path | None,
    encoding: str,
    lowercase: bool,
    settings: Settings,
) -> Language:
    """Give the pipeline vectors, and print their score on the analogies in `dev`."""
    if data is None:
        raise DataError("word vectors need a corpus: set paths.train")
    questions = None if dev is None else read_analogies(dev, encoding)
    texts = track(read_texts(data, encoding, by_line=True), "Reading")
    forms: set[str] | None = set() if lowercase else None
    # Outside a zone, every word of the corpus would be saved with the pipeline.
    with naming(data), nlp.memory_zone():
        words, table = train_vectors(word_lines(nlp, texts, forms), settings)
    vectors = Vectors(strings=nlp.vocab.strings, data=table, name=f"{nlp.lang}_word2vec.vectors")
    for word, row in _rows(words, forms).items():
        vectors.add(nlp.vocab.strings.add(word), row=row)
    nlp.vocab.vectors = vectors
    for lexeme in nlp.vocab:
        lexeme.rank = vectors.key2row.get(lexeme.orth, lexeme.rank)
    if questions is not None:
        metrics = score_analogies(questions, words, range(len(words)), table).metrics
        print(f"accuracy {metrics['accuracy']:.4f}  coverage {metrics['coverage']:.4f}")
    return nlp


def _rows(words: list[str], forms: set[str] | None) -> dict[str, int]:
    """Return the row of each word, and of its cased forms.

    A saved pipeline forgets that its vectors are to be found by ``LOWER``, so each form is a key.
    The word itself comes last, since ``most_similar`` names a row by its last key.
    """
    own = {word: row for row, word in enumerate(words)}
    if forms is None:
        return own
    cased = sorted({*forms, *map(str.capitalize, words), *map(str.upper, words)} - own.keys())
    return {form: own[form.lower()] for form in cased if form.lower() in own} | own
