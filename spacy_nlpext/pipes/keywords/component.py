"""The ``nlpext_keywords`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import IDS, IS_PUNCT, IS_SPACE, IS_STOP
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...core.arrays import Array, offsets_of
from ...core.errors import NlpextError
from ...core.progress import track
from ...core.unicode import without_surrogates
from ...formats.documents import read_documents
from ...formats.files import naming
from ...pipeline.base import EnginePipe
from ...pipeline.results import STAMPED, Result
from ...text.tfidf import Rows
from .extensions import BY_TERM, BY_TOKEN, RESULTS, pack
from .model import Keywords, Settings, Tokens, token_weights

_BATCH_DOCS = 1024


class KeywordsPipe(EnginePipe[Keywords]):
    """Weighs each Doc's terms by TF-IDF. Its methods take Docs or Spans, annotated or not."""

    engine_class = Keywords
    task = "keywords"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, *, n_keywords: int) -> None:
        super().__init__(nlp, name)
        if n_keywords < 0:
            raise NlpextError(f"n_keywords must not be negative, got {n_keywords}")
        self.n_keywords = n_keywords

    @property
    def terms(self) -> list[str]:
        """The term of each column of `transform`."""
        return self.engine.terms

    @property
    def idf(self) -> Array:
        """The inverse document frequency of each column (float32)."""
        return self.engine.tfidf.idf

    def fit(
        self, docs: Iterable[Doc | Span], ids: Sequence[str] | None = None, **settings: Any
    ) -> None:
        """Count a corpus, in place of any before. `search` calls its documents by their `ids`."""
        chosen = Settings(**settings)
        names = None if ids is None else list(map(str, ids))
        spell = self.vocab.strings.__getitem__
        self.engine = Keywords.train(self._batches(docs, chosen, True), spell, chosen, names)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        unit: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        """Count the corpus `data`, as the components before this one leave it."""
        if data is None:
            return
        if nlp is None:
            raise NlpextError("to read a corpus, initialize needs the pipeline: give nlp=nlp")
        documents = list(read_documents(data, encoding, unit))
        docs = self.docs_of(nlp, [document.text for document in documents])
        ids = [document.id for document in documents]
        with naming(data):
            self.fit(track(docs, "Counting", len(ids)), ids, **settings or {})

    def docs_of(self, nlp: Language, texts: Sequence[str]) -> Iterable[Doc]:
        """Return the Docs of texts of any length, as the components before this one leave them."""
        names = nlp.pipe_names
        later = names[names.index(self.name) :] if self.name in names else []
        tokenized = (nlp.tokenizer(without_surrogates(text)) for text in texts)
        return nlp.pipe(tokenized, disable=later)

    def transform(self, docs: Iterable[Doc | Span]) -> Any:
        """Return a row of weights for each Doc, as a ``scipy.sparse.csr_array`` of float32."""
        settings, tfidf = self.engine.settings, self.engine.tfidf
        rows = [tfidf.weigh(tokens.terms(settings)[0]) for tokens in self._batches(docs, settings)]
        return Rows.stack(rows).to_scipy(len(tfidf))

    def similarity(self, first: Doc | Span, second: Doc | Span) -> float:
        """Return the cosine of two Docs' vectors, from 0 to 1."""
        return self.engine.similarity(tokens_of([first, second], self.engine.settings))

    def search(self, doc: Doc | Span, k: int = 10) -> list[tuple[str | int, float]]:
        """Return the id and cosine of the corpus's `k` nearest documents, best first."""
        return self.engine.search(tokens_of([doc], self.engine.settings), k)

    def annotate(self, docs: Sequence[Doc]) -> None:
        engine = self.engine
        tokens, stamps = _read(docs, engine.settings, STAMPED)
        counts, places = tokens.terms(engine.settings)
        weights = np.column_stack(engine.tfidf.weigh_each(counts))
        by_token = pack(
            BY_TOKEN, tokens.words, token_weights(*tokens, counts.offsets, places, weights)
        )
        results = zip(
            docs,
            _cut(stamps, tokens.offsets),
            _cut(by_token, tokens.offsets),
            _cut(pack(BY_TERM, places, *weights.T), counts.offsets),
            strict=True,
        )
        for doc, stamp, own_tokens, own_terms in results:
            RESULTS.store(doc, self.name, (own_tokens, own_terms, self.n_keywords), stamp)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        keywords = Result(doc, self.name)["keywords"]
        return {"keywords": [{"term": term, "weight": weight} for term, weight in keywords]}

    def _batches(
        self, docs: Iterable[Doc | Span], settings: Settings, to_spell: bool = False
    ) -> Iterator[Tokens]:
        if isinstance(docs, (Doc, Span, str)):
            raise TypeError("expected an iterable of Docs, got a single one: put it in a list")
        stream = iter(docs)
        while batch := list(islice(stream, _BATCH_DOCS)):
            tokens = tokens_of(batch, settings)
            if to_spell:
                for doc in (doc for doc in batch if doc.vocab is not self.vocab):
                    for token in doc:
                        self.vocab.strings.add(getattr(token, f"{settings.attr}_"))
            yield tokens


def tokens_of(docs: Sequence[Doc | Span], settings: Settings) -> Tokens:
    """Return the hashes of a batch's tokens, with 0 for punctuation and whitespace."""
    return _read(docs, settings, [])[0]


def _read(docs: Sequence[Doc | Span], settings: Settings, more: list[int]) -> tuple[Tokens, Array]:
    """Return the tokens and `more` attributes of theirs: most of the cost is in each call."""
    flags = [IS_PUNCT, IS_SPACE, IS_STOP] if settings.drop_stop_words else [IS_PUNCT, IS_SPACE]
    columns: list[int | str] = list(map(int, [*more, IDS[settings.attr.upper()], *flags]))
    try:
        arrays = [doc.to_array(columns) for doc in docs]  # type: ignore[union-attr]
    except AttributeError:
        raise TypeError("expected Docs or Spans: make them with nlp.make_doc(text)") from None
    table = np.concatenate(arrays or [np.empty((0, len(columns)), np.uint64)])
    words, first, *others = table.T[len(more) :]
    is_term = sum(others, first) == 0
    if settings.attr == "lemma" and not words[is_term].all():
        raise NlpextError("the terms are lemmas, and a Doc has none: put a lemmatizer before it")
    return Tokens(words * is_term, offsets_of(arrays)), table[:, : len(more)]


def _cut(rows: Array, offsets: Array) -> list[bytes]:
    """Return each Doc's rows as bytes, which are cheaper than arrays and hold no batch alive."""
    data = rows.tobytes()
    bounds = offsets * (len(data) // max(len(rows), 1))
    return [data[start:end] for start, end in pairwise(bounds.tolist())]
