"""The ``nlpext_keywords`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.attrs import IDS, IS_PUNCT, IS_SPACE, IS_STOP
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...bundled import bundled_languages
from ...core.arrays import Array, offsets_of
from ...core.errors import NlpextError
from ...core.progress import track
from ...core.unicode import without_surrogates
from ...formats.documents import read_documents
from ...formats.files import naming
from ...pipeline.base import EnginePipe
from ...pipeline.results import STAMPED, Result
from ...text.tfidf import Rows
from .bundled import BundledKeywords, bundled_keywords
from .extensions import BY_TERM, BY_TOKEN, RESULTS, pack
from .model import Keywords, Settings, Tokens, token_weights

if TYPE_CHECKING:
    from ...segmenter.model import Segmenter

_BATCH_DOCS = 1024


class KeywordsPipe(EnginePipe[Keywords]):
    """Weighs each Doc's terms by TF-IDF. Its methods take Docs or Spans, annotated or not.

    Until it has counted a corpus, it uses the bundled IDF table of English or Chinese. It sets
    ``doc._.keywords`` (the top terms with their weights), ``doc._.tfidf`` (the weight of each
    known term) and ``token._.tfidf`` (the weight of the token's term).

    Args:
        nlp: The pipeline.
        name: The component's name in it.
        n_keywords: How many terms ``doc._.keywords`` holds.

    Raises:
        NlpextError: If `n_keywords` is negative.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> pipe = nlp.add_pipe("nlpext_keywords")
        >>> nlp("They said on Monday that the vaccine works.")._.keywords[0][0]
        'vaccine'
    """

    engine_class = Keywords
    task = "keywords"
    results = RESULTS

    def __init__(self, nlp: Language, name: str, *, n_keywords: int) -> None:
        super().__init__(nlp, name)
        if n_keywords < 0:
            raise NlpextError(f"n_keywords must not be negative, got {n_keywords}")
        self.n_keywords = n_keywords
        self._has_character_tokens = getattr(nlp.tokenizer, "segmenter", None) == "char"

    @property
    def has_engine(self) -> bool:
        """Whether a corpus has been counted. A bundled table is not saved with a pipeline."""
        return self._engine is not None and not isinstance(self._engine, BundledKeywords)

    def default_engine(self) -> Keywords:
        """Return the bundled IDF table of the pipeline's language.

        Raises:
            NotTrainedError: If the language has none.
        """
        if self.vocab.lang in bundled_languages("idf"):
            return bundled_keywords(self.vocab.lang)
        return super().default_engine()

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
        """Count a corpus, in place of any before.

        Args:
            docs: The documents.
            ids: What `search` calls each of them; by default its position.
            **settings: ``tf``, ``ngrams``, ``attr``, ``drop_stop_words``, ``min_df`` and
                ``count_unseen``, as in `Settings`.

        Raises:
            NlpextError: If a setting is out of range, or there are no terms to count.
        """
        chosen = Settings(**settings)
        names = None if ids is None else list(map(str, ids))
        spell = self.vocab.strings.__getitem__
        self.engine = Keywords.train(self._counted(docs, chosen), spell, chosen, names)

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
        """Count a corpus in a file, as the components before this one leave it.

        Args:
            get_examples: Not used.
            nlp: The pipeline, which tokenizes the corpus.
            data: A file or folder of documents. With None, the model in use stays.
            encoding: The encoding of the files.
            unit: What a document is in plain text: ``line``, ``paragraph`` or ``file``.
            settings: The keyword arguments of `fit`.

        Raises:
            DataError: If the corpus cannot be read, or holds no terms.
        """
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
        """Turn documents into TF-IDF vectors.

        Args:
            docs: The documents.

        Returns:
            A ``scipy.sparse.csr_array`` of float32, with a row for each and a column for each of
            `terms`.
        """
        settings, tfidf = self.engine.settings, self.engine.tfidf
        rows = [tfidf.weigh(self.tokens(batch).terms(settings)[0]) for batch in _batches(docs)]
        return Rows.stack(rows).to_scipy(len(tfidf))

    def similarity(self, first: Doc | Span, second: Doc | Span) -> float:
        """Compare two texts.

        Args:
            first: A Doc or Span.
            second: Another.

        Returns:
            The cosine of their vectors, from 0 to 1.
        """
        return self.engine.similarity(self.tokens([first, second]))

    def search(self, doc: Doc | Span, k: int = 10) -> list[tuple[str | int, float]]:
        """Find the documents of the corpus that are most like a text.

        Args:
            doc: The query.
            k: The most documents to give.

        Returns:
            The id and cosine of each that shares a term with the query, best first.

        Raises:
            NotTrainedError: If no corpus has been counted.
        """
        return self.engine.search(tokens_of([doc], self.engine.settings), k)

    def tokens(self, docs: Sequence[Doc | Span]) -> Tokens:
        """Return the hashes of a batch's words, as the engine counts them."""
        docs = [self._in_words(doc) for doc in docs]
        return self._folded(tokens_of(docs, self.engine.settings), docs)

    def annotate(self, docs: Sequence[Doc]) -> None:
        engine = self.engine
        cut = list(map(self._in_words, docs)) if self._has_character_tokens else docs
        tokens, stamps = _read(cut, engine.settings, STAMPED)
        folded = self._folded(tokens, cut)
        counts, places = folded.terms(engine.settings)
        seen, every = engine.tfidf.weigh_each(counts)
        weights = np.column_stack([seen, engine.keyness(counts, every)])
        by_token = pack(
            BY_TOKEN, tokens.words, token_weights(*folded, counts.offsets, places, weights)
        )
        results = zip(
            docs,
            cut,
            _cut(stamps, tokens.offsets),
            _cut(by_token, tokens.offsets),
            _cut(pack(BY_TERM, places, *weights.T), counts.offsets),
            strict=True,
        )
        for doc, words, stamp, own_tokens, own_terms in results:
            stored = (own_tokens, own_terms, self.n_keywords)
            if words is doc:
                RESULTS.store(doc, self.name, stored, stamp)
            else:
                RESULTS.store(doc, self.name, (*stored, *(word.text for word in words)))

    def to_json(self, doc: Doc) -> dict[str, Any]:
        keywords = Result(doc, self.name)["keywords"]
        return {"keywords": [{"term": term, "weight": weight} for term, weight in keywords]}

    def _in_words(self, doc: Doc | Span) -> Doc | Span:
        """Cut a Doc of characters, as ``spacy.blank("zh")`` makes, into the table's words."""
        if not self._has_character_tokens or not isinstance(self.engine, BundledKeywords):
            return doc
        if not isinstance(doc, (Doc, Span)) or any(len(t) > 1 and not t.is_space for t in doc):
            return doc
        words = _segmenter().cut(doc.text)
        return Doc(self.vocab, words, [False] * len(words))

    def _folded(self, tokens: Tokens, docs: Sequence[Doc | Span]) -> Tokens:
        if isinstance(self.engine, BundledKeywords):
            self._share_strings(docs, self.engine.settings)
        return self.engine.fold(tokens, self.vocab.strings.__getitem__)

    def _counted(self, docs: Iterable[Doc | Span], settings: Settings) -> Iterator[Tokens]:
        for batch in _batches(docs):
            tokens = tokens_of(batch, settings)
            self._share_strings(batch, settings)
            yield tokens

    def _share_strings(self, docs: Sequence[Doc | Span], settings: Settings) -> None:
        """Let this pipeline spell the terms of Docs that another has made."""
        for doc in (doc for doc in docs if doc.vocab is not self.vocab):
            for token in doc:
                self.vocab.strings.add(getattr(token, f"{settings.attr}_"))


@cache
def _segmenter() -> "Segmenter":
    from ...segmenter.model import Segmenter

    return Segmenter.default()


def _batches(docs: Iterable[Doc | Span]) -> Iterator[list[Doc | Span]]:
    if isinstance(docs, (Doc, Span, str)):
        raise TypeError("expected an iterable of Docs, got a single one: put it in a list")
    stream = iter(docs)
    while batch := list(islice(stream, _BATCH_DOCS)):
        yield batch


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
