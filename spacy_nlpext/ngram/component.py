"""The ``nlpext_ngram`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.arrays import Array
from ..core.kernel import kernel
from ..formats.files import naming
from ..pipeline.base import EnginePipe
from ..pipeline.corpus import running_text_examples
from ..pipeline.lm_scores import N_WORDS, OWN, RESULTS, WITH_END
from ..pipeline.results import STAMPED
from ..pipeline.sentences import first_tokens
from ..pipeline.texts import TokenTexts
from .corpus import read_sentences, read_words
from .model import NgramModel, is_model_file

_COLUMNS = [*STAMPED, LENGTH, SPACY]
_START, _LENGTH = map(_COLUMNS.index, (IDX, LENGTH))
_STAMP_BYTES = 8 * len(STAMPED)


class NgramScorer(EnginePipe[NgramModel]):
    """Scores each sentence between its own markers, split as the model's training text was."""

    engine_class = NgramModel
    task = "ngram"
    bundled_lang = "en"
    results = RESULTS
    uses_blas = False

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self._texts = TokenTexts(nlp.vocab, _COLUMNS)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        dev: Path | None = None,
        encoding: str = "utf-8",
        order: int = 3,
        smoothing: str = "kneser_ney",
        tokenizer: str | None = None,
        lowercase: bool = False,
        normalize: str | None = None,
        k: float | None = None,
        prune: int | list[int] | str = 0,
        vocab_size: int | None = None,
        vocabulary: Path | None = None,
        keep_blank: bool = False,
        quantize: int | None = None,
        memory: int | str = "4GB",
        temp_dir: Path | None = None,
    ) -> None:
        """Train on `data`, or load it if it is a model's file. With none, keep the model in use."""
        if data is None:
            return
        if is_model_file(data):
            model = NgramModel.from_file(
                data,
                tokenizer=tokenizer,
                lowercase=lowercase,
                normalize=normalize,
                encoding=encoding,
            )
        else:
            with naming(data):
                model = NgramModel.train(
                    read_sentences(data, encoding),
                    order,
                    smoothing,
                    tokenizer=tokenizer or "words",
                    lowercase=lowercase,
                    normalize=normalize,
                    k=k,
                    dev=None if dev is None else read_sentences(dev, encoding),
                    prune=prune,
                    vocab_size=vocab_size,
                    vocabulary=None if vocabulary is None else read_words(vocabulary, encoding),
                    keep_blank=keep_blank,
                    memory=memory,
                    temp_dir=temp_dir,
                )
        self.engine = model if quantize is None else model.quantize(quantize)

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Score the Docs. A word's score goes to the token in which the word starts."""
        model = self.engine
        tokenizer = model.tokenizer
        table, bounds, pieces = self._texts.read(docs)
        texts, sentences = _sentences(docs, pieces, bounds, whole=bool(tokenizer.normalization))
        tokens = tokenizer.split_one(texts[0]) if len(texts) == 1 else tokenizer.split(texts)
        data, places = tokens.data, tokens.starts
        if not tokenizer.keeps_characters:
            data, places = data[:0], tokenizer.locate(texts, tokens)
        rows, totals = np.zeros((len(table), 3), np.float32), np.zeros((len(docs), 2))
        scores = model.marked_scores(tokens)
        _assign_scores(sentences, table, data, places, tokens.firsts, scores, rows, totals)
        stamps = table[:, : len(STAMPED)].tobytes()
        for i, (total, size) in enumerate(totals.tolist()):
            doc, start, end = docs[i], bounds[i], bounds[i + 1]
            if not size:
                total, size = model.score(""), 1
            result = total, int(size), rows[start:end].copy()
            RESULTS.store(doc, self.name, result, stamps[_STAMP_BYTES * start : _STAMP_BYTES * end])

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Return the perplexity of the examples. One with no gold sentences is one sentence."""
        lines = [
            span.text
            for doc in (example.reference for example in examples)
            for span in (doc.sents if doc.has_annotation("SENT_START") else [doc[:]])
        ]
        figures = self.engine.evaluate(lines) if any(map(str.strip, lines)) else {}
        names = ("perplexity", "perplexity_without_unknown")
        return {name: figures.get(name) for name in names}


def read_examples(nlp: Language, *, path: Path | None, encoding: str) -> Iterator[Example]:
    """Yield an example for each sentence of a corpus, and none without one."""
    return running_text_examples(nlp, read_sentences(path, encoding) if path else ())


def _sentences(
    docs: Sequence[Doc], pieces: list[str], bounds: list[int], whole: bool
) -> tuple[list[str], Array]:
    """Return the sentences of all Docs, which join to their texts, and a row (int64) for each.

    `pieces` are all tokens with their spaces, and `bounds` each Doc's part of them. A row holds
    the sentence's Doc, where that starts in the joined texts, and the sentence's first and last
    token. If `whole`, as for CCNet's models, each Doc is one sentence.
    """
    texts, n_characters = [], 0
    rows: list[int] = []
    for number, doc in enumerate(docs):
        start, end = bounds[number], bounds[number + 1]
        text = "".join(pieces[start:end])
        firsts = [0] if whole and text else first_tokens(doc, text)
        if len(firsts) == 1:
            texts.append(text)
            rows += number, n_characters, start, end - 1
        else:
            for first, stop in pairwise([*firsts, end - start]):
                texts.append("".join(pieces[start + first : start + stop]))
                rows += number, n_characters, start + first, start + stop - 1
        n_characters += len(text)
    return texts, np.array(rows, np.int64).reshape(-1, 4)


@kernel(_nrt=False)
def _assign_scores(
    sentences: Array,
    table: Array,
    data: Array,
    places: Array,
    firsts: Array,
    scores: Array,
    rows: Array,
    totals: Array,
) -> None:
    """Add each word's score to the row of its token, and to its Doc's total and number of words.

    `places` are the words' offsets in the UTF-8 `data`, or in characters if that is empty.
    """
    byte = n_characters = 0
    for i in range(len(sentences)):
        doc, base, token, last = sentences[i, 0], sentences[i, 1], sentences[i, 2], sentences[i, 3]
        if firsts[i] == firsts[i + 1]:  # whitespace that has been made a sentence of its own
            continue
        for word in range(firsts[i], firsts[i + 1] + 1):
            score = scores[word + 2 * i + 1]
            if word == firsts[i + 1]:
                token = last
            else:
                while len(data) and byte < places[word]:
                    byte, n_characters = byte + 1, n_characters + (data[byte] & 0xC0 != 0x80)
                place = np.uint64((n_characters if len(data) else places[word]) - base)
                while token < last and table[token, _START] + table[token, _LENGTH] <= place:
                    token += 1
                rows[token, OWN] += score
            rows[token, WITH_END] += score
            rows[token, N_WORDS] += 1
            totals[doc, 0] += score
            totals[doc, 1] += 1
