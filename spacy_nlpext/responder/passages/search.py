"""Finding the passage, or the sentences of one, that answer a question.

The index shortlists passages, a confidence model scores their excerpts, and a cross-encoder, if
there is one, reads the best of those. A second and larger one, the verifier, may read the best few
again. Each stage gives the log-odds that an excerpt is right.
"""

from collections import Counter
from collections.abc import Sequence
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ...core.arrays import Array
from ...core.errors import NlpextError
from ...core.paths import PathLike
from ...core.record import Record
from ...layers.choice import AUTO, NONE
from ...layers.encoder import Encoder
from ...learn.calibration import sigmoid
from ...learn.softmax import softmax
from ...text.index import top_k
from ..confidence import ConfidenceModel
from ..decision import MAX_CONFLICT_LOGIT, Candidate
from ..entries import Entry, Question
from . import follow_ups
from .codes import names_other_code
from .excerpts import Excerpt, snippet
from .features import FEATURES, describe
from .index import PassageIndex, can_encode, heading_of, section_of, with_section
from .reranker import DEFAULT_RERANKER, VERIFIER, Reranker
from .support import describe_reranked, describe_verified, relevance_model
from .terms import Analyzer
from .writer import AnswerWriter

if TYPE_CHECKING:
    from ..retrieval.retriever import Retriever

THOROUGH = "thorough"
N_HITS, N_RERANKED, N_VERIFIED = 40, 24, 10
#: Of one passage's excerpts, the cross-encoder reads at most this many.
MAX_EXCERPTS_OF_PASSAGE = 3
_BM25_SHARPNESS = 8
_MAX_QUESTION_LENGTH, _MAX_TURNS = 2000, 8


class Ranked(NamedTuple):
    """A question's excerpts, best first."""

    excerpts: list[Excerpt]
    #: The log-odds that each is right.
    logits: Array


class Rerankers(NamedTuple):
    """The cross-encoders of a search."""

    #: Scores how relevant an excerpt is.
    reranker: Reranker | None = None
    #: Scores whether each of the best few holds the answer.
    verifier: Reranker | None = None


def load_reranker(
    name: PathLike | None, entries: Sequence[Entry], encoder: Encoder | None, lang: str
) -> Rerankers:
    """Load what a ``reranker`` setting names.

    "auto" is the default one for English passages that are too many for their encoder. Beside an
    encoder's vectors it gains little. "thorough" is the default one with the verifier.
    """
    if name == THOROUGH:
        if lang != "en":
            raise NlpextError(f"the {THOROUGH!r} reranker is for 'en', not {lang!r}")
        return Rerankers(Reranker.load(DEFAULT_RERANKER), Reranker.load(VERIFIER))
    if name == AUTO:
        is_needed = lang == "en" and encoder is not None and not can_encode(entries)
        name = DEFAULT_RERANKER if is_needed else None
    return Rerankers(None if name is None or name == NONE else Reranker.load(name))


def citation_of(entry: Entry) -> str:
    """Return where a passage is from, such as ``guide.md:12, Install > Linux``."""
    meta = entry.meta
    place = ":".join(str(meta[name]) for name in ("file", "line") if name in meta)
    source = str(meta.get("source") or ("file" in meta and place) or "")
    return ", ".join(filter(None, [source, section_of(entry), str(meta.get("url") or "")]))


class PassageSearch:
    """Searches the passages among a retriever's entries, and follows their changes."""

    def __init__(
        self,
        store: "Retriever",
        lang: str = "en",
        rerankers: Rerankers | None = None,
        n_sentences: int | None = None,
    ) -> None:
        if n_sentences is not None and (not isinstance(n_sentences, int) or n_sentences < 1):
            raise NlpextError(f"sentences must be a whole number from 1, got {n_sentences!r}")
        self.store, self.n_sentences = store, n_sentences
        self.reranker, self.verifier = rerankers or Rerankers()
        self.analyzer = Analyzer(lang)
        #: Writes the best excerpt anew, where that has been shown to give better answers.
        self.writer: AnswerWriter | None = None
        #: The store's rows that are indexed, with the index; None after a change.
        self._indexed: tuple[Array, PassageIndex] | None = None
        self._encoded: dict[str, Array] = {}
        self._lock: RLock = store.lock

    @property
    def index(self) -> PassageIndex:
        """The index of the current passages. The first use after a change builds it again."""
        return self._current()[1]

    def build_index(self) -> None:
        """Index the passages now, so that the first question does not wait for it."""
        self._current()

    def invalidate(self) -> None:
        """Call this, under the store's lock, before its entries change."""
        if self._indexed is not None and self._indexed[1].is_encoded:
            passages = self.passages(np.arange(len(self.index)))
            texts = (with_section(passage, passage.answer) for passage in passages)
            self._encoded = dict(zip(texts, self.index.vectors, strict=True))
        self._indexed = None

    def passages(self, places: Array) -> list[Entry]:
        """Return the passages at these places of the index."""
        return [self.store.entries[row] for row in self._current()[0][places].tolist()]

    def rank(self, question: Question, n_sentences: int | None) -> Ranked:
        """Rank excerpts of so many sentences, or whole passages, for a question."""
        text = question.text[-_MAX_QUESTION_LENGTH:]
        if not len(self.index):
            return Ranked([], np.empty(0))
        whole = self.standalone(text, question.history)
        ranked = self._rank(whole, n_sentences)
        # The "it" of "why does it rain" stands for nothing.
        is_ambiguous = whole != text and not follow_ups.is_elliptical(text)
        if is_ambiguous and ranked.logits.max(initial=-1) < 0 and self._asked_headings(text):
            return self._rank(text, n_sentences)
        return ranked

    def candidates(self, question: Question) -> list[Candidate]:
        """Propose each passage's best excerpt, with where it is from."""
        excerpts, logits = self.rank(question, self.n_sentences)
        found: dict[int, Candidate] = {}
        for excerpt, probability in zip(excerpts, sigmoid(logits).tolist(), strict=True):
            entry, details = excerpt.entry, {"citation": citation_of(excerpt.entry)}
            candidate = Candidate(excerpt.text, probability, "retrieved", entry, details)
            found.setdefault(id(entry), candidate)
        ranked = list(found.values())
        if self.writer is not None and ranked:
            text = self.standalone(question.text[-_MAX_QUESTION_LENGTH:], question.history)
            ranked[0] = self.writer.improve(text, ranked[0], self.analyzer)
        return ranked

    def standalone(self, text: str, history: Sequence[str]) -> str:
        """Rewrite a follow-up. The turns of `history` alternate, from a question on."""
        if self.analyzer.lang != "en":
            return text
        earlier, *later = *history[::2][-_MAX_TURNS:], text
        for turn in later:
            earlier = follow_ups.rewrite(turn, earlier, self._topic, self.store.static)
        return earlier

    def describe(self, text: str, n_sentences: int | None) -> tuple[list[Excerpt], Array]:
        """Return the excerpts of the passages that a text finds, with their `FEATURES`."""
        terms = list(dict.fromkeys(self.analyzer.terms(text)))
        if not terms or not len(self.index):
            return [], np.empty((0, len(FEATURES)), np.float32)
        index, static = self.index, self.store.static
        embedder = (self.store.encoder if index.is_encoded else None) or static
        vector = embedder.embed_many([text])[0]
        with self._lock:
            hits = (index := self.index).search(terms, vector, N_HITS)
            passages = self.passages(hits.places)
            before = self.passages(hits.places - 1)
        are_first = [section_of(a) != section_of(b) for a, b in zip(passages, before, strict=True)]
        return describe(text, passages, are_first, hits, index, static, n_sentences)

    def rerank(
        self, text: str, excerpts: Sequence[Excerpt], logits: Array
    ) -> tuple[list[Excerpt], Array]:
        """Have the cross-encoder read the best excerpts. Return them with `RERANKED_FEATURES`."""
        assert self.reranker is not None
        taken: Counter[int] = Counter()
        best: list[int] = []
        for i in np.argsort(-logits, kind="stable").tolist():
            taken[id(excerpts[i].entry)] += 1
            if taken[id(excerpts[i].entry)] <= MAX_EXCERPTS_OF_PASSAGE and len(best) < N_RERANKED:
                best.append(i)
        chosen, index = [excerpts[i] for i in best], self.index
        bm25 = index.bm25(list(dict.fromkeys(self.analyzer.terms(text))))
        places = top_k(bm25, N_HITS)
        texts = [with_section(one, one.answer) for one in self.passages(places)]
        relevant = relevance_model(texts, softmax(_BM25_SHARPNESS * bm25[places]), index)
        scores = self._read(self.reranker, text, chosen)
        found = text, chosen, logits[best], scores, relevant
        return chosen, describe_reranked(*found, index, self.store.static)

    def verify(
        self, text: str, excerpts: Sequence[Excerpt], features: Array, logits: Array
    ) -> tuple[list[Excerpt], Array]:
        """Have the verifier read the best of the reranked. Return them with `VERIFIED_FEATURES`."""
        assert self.verifier is not None
        best = top_k(logits, N_VERIFIED)
        chosen = [excerpts[i] for i in best]
        scores = self._read(self.verifier, f"{text.rstrip('? ')}?", chosen)
        return chosen, describe_verified(features[best], scores)

    def to_record(self) -> Record:
        """Return the settings, the index and the models."""
        rows, index = self._current()
        record = Record({"lang": self.analyzer.lang, "sentences": self.n_sentences}, {"rows": rows})
        record.add_part("index", index.to_record())
        for name in (*Rerankers._fields, "writer"):
            if (part := getattr(self, name)) is not None:
                record.add_part(name, part.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record, store: "Retriever") -> Self:
        """Undo `to_record`."""
        meta = record.meta
        parts = {n: Reranker.from_record(record.part(n)) for n in Rerankers._fields if n in meta}
        self = cls(store, meta["lang"], Rerankers(**parts), meta["sentences"])
        index = PassageIndex.from_record(record.part("index"), self.analyzer)
        rows = record.array("rows", np.int64, (len(index),), within=(0, len(store.entries)))
        self._indexed = rows, index
        self.writer = AnswerWriter.from_record(record.part("writer")) if "writer" in meta else None
        return self

    def _current(self) -> tuple[Array, PassageIndex]:
        with self._lock:
            if self._indexed is None:
                store = self.store
                found = {row: e for row, e in enumerate(store.entries) if e.question is None}
                models = self.analyzer, store.static, store.encoder
                index = PassageIndex.build(list(found.values()), *models, self._encoded)
                self._indexed, self._encoded = (np.array(list(found), np.int64), index), {}
            return self._indexed

    def _rank(self, text: str, n_sentences: int | None) -> Ranked:
        excerpts, features = self.describe(text, n_sentences)
        kind = "encoder" if self.index.is_encoded else "static"
        logits = ConfidenceModel.bundled(f"passages-{kind}").logits(features)
        if self.reranker is not None and excerpts:
            excerpts, features = self.rerank(text, excerpts, logits)
            logits = ConfidenceModel.bundled("passages-reranked").logits(features)
            if self.verifier is not None:
                excerpts, features = self.verify(text, excerpts, features, logits)
                logits = ConfidenceModel.bundled("passages-verified").logits(features)
        for i in np.flatnonzero(logits > MAX_CONFLICT_LOGIT):
            if names_other_code(text, f"{section_of(excerpts[i].entry)}\n{excerpts[i].text}"):
                logits[i] = MAX_CONFLICT_LOGIT
        order = np.argsort(-logits, kind="stable")
        return Ranked([excerpts[i] for i in order], logits[order])

    def _read(self, model: Reranker, text: str, excerpts: Sequence[Excerpt]) -> Array:
        read = (with_section(e.entry, snippet(text, e.text, self.index)) for e in excerpts)
        return model.score_many([(text, one) for one in read])

    def _asked_headings(self, text: str) -> list[set[str]]:
        """Return the terms of each heading, among the passages found, that a text has in full."""
        terms = set(self.analyzer.terms(text))
        with self._lock:
            hits = self.index.bm25(list(terms)).argsort()[-N_HITS:]
            headings = [set(self.analyzer.terms(heading_of(one))) for one in self.passages(hits)]
        return [heading for heading in headings if heading and heading <= terms]

    def _topic(self, text: str) -> str:
        """Return the words of a question that are its rarest heading, or else its rarest word."""
        single = ({term} for term in self.analyzer.terms(text))
        choices = self._asked_headings(text) or list(single)
        best = max(choices, key=lambda terms: self.index.idf(list(terms)).sum(), default=set())
        words = (word.strip("?!.,") for word in text.split())
        return " ".join(word for word in words if best.intersection(self.analyzer.terms(word)))
