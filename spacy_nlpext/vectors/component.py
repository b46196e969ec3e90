"""Training a pipeline's vectors on the words that its own tokenizer finds."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vectors import Vectors

from ..core.errors import DataError
from ..core.progress import track
from ..core.texts import read_texts
from .analogies import read_analogies, score_analogies
from .word2vec import Settings, train_vectors

_CACHED_CHUNKS = 1 << 20


def word_lines(nlp: Language, texts: Iterable[str], lowercase: bool = True) -> Iterator[str]:
    """Yield each text's tokens with single spaces between them."""

    def split(text: str) -> str:
        doc = nlp.tokenizer(text.encode(errors="replace").decode())
        return " ".join(" ".join([token.text for token in doc]).split())

    # spaCy's rules cut what lies between two spaces without looking further, and most of it recurs.
    split_chunk = lru_cache(_CACHED_CHUNKS)(split)
    by_chunk = type(nlp.tokenizer) is Tokenizer
    for text in texts:
        line = " ".join(map(split_chunk, text.split())) if by_chunk else split(text)
        yield line.lower() if lowercase else line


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
    try:
        with nlp.memory_zone():  # or every word of the corpus would be saved with the pipeline
            words, table = train_vectors(word_lines(nlp, texts, lowercase), settings)
    except DataError as error:
        raise DataError(error.cause, error.path or data, error.line) from None
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings,
        data=table,
        keys=[nlp.vocab.strings.add(word) for word in words],
        name=f"{nlp.lang}_{settings.algorithm}.vectors",
        attr="LOWER" if lowercase else "ORTH",
    )
    for lexeme in nlp.vocab:
        lexeme.rank = nlp.vocab.vectors.key2row.get(lexeme.orth, lexeme.rank)
    if questions is not None:
        metrics = score_analogies(questions, words, range(len(words)), table).metrics
        print(f"accuracy {metrics['accuracy']:.4f}  coverage {metrics['coverage']:.4f}")
    return nlp
