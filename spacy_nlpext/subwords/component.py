"""The ``nlpext_subwords`` pipe, and what it shares with the tokenizer."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ..core.arrays import Array
from ..pipeline.base import Annotator, EngineHolder
from ..pipeline.corpus import running_text_examples
from ..pipeline.results import STAMPED, Owner, ResultKind
from .corpus import load_or_train, read_texts
from .docs import Aligned, DocEncoder
from .model import SubwordModel
from .scorer import measure


def _piece_range(ranges: Array, owner: Owner) -> slice:
    if isinstance(owner, Token):
        return slice(*ranges[owner.i].tolist())
    if isinstance(owner, Span):
        return slice(ranges[owner.start, 0], ranges[owner.end - 1, 1]) if len(owner) else slice(0)
    return slice(None)


_GETTERS = {
    "subwords": lambda data, owner: list(data[1][_piece_range(data[2], owner)]),
    "subword_ids": lambda data, owner: data[0][_piece_range(data[2], owner)].tolist(),
}
#: The data is a Doc's ids, its pieces, and each token's range of them.
RESULTS = ResultKind("subwords", doc=_GETTERS, span=_GETTERS, token=_GETTERS)


def store(docs: Sequence[Doc], name: str, aligned: Aligned) -> None:
    """Keep each Doc's part of a batch's pieces on it."""
    ids, pieces, bounds, token_bounds, ranges, tokens = aligned
    size = len(STAMPED) * tokens.itemsize
    stamps = tokens.view(f"V{size}")[:, 0].tobytes()
    start = first = 0
    ends = zip(docs, pieces, bounds[1:].tolist(), token_bounds[1:].tolist(), strict=True)
    for doc, spelt, end, last in ends:
        data = ids[start:end], spelt, ranges[first:last]
        RESULTS.store(doc, name, data, stamps[size * first : size * last])
        start, first = end, last


def read_examples(nlp: Language, *, path: Path | None, encoding: str) -> Iterator[Example]:
    """Yield an example for each text of a corpus, and none without one."""
    return running_text_examples(nlp, read_texts(path, encoding) if path else ())


class VocabularyHolder(EngineHolder[SubwordModel]):
    """Fits and scores the vocabulary of the pipe or of the tokenizer."""

    engine_class = SubwordModel
    task = "subwords"
    bundled_lang = "en"

    def initialize(
        self,
        get_examples: Any = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        encoding: str = "utf-8",
        vocab_size: int = 32_000,
        algorithm: str = "bpe",
        special_tokens: list[str] | str | None = None,
        min_frequency: int = 2,
        normalize: list[str] | str | None = None,
        split: str | None = None,
        max_alphabet: int | None = None,
        threads: int = 1,
        extend: str | None = None,
        new_pieces: int = 1000,
        pkuseg_model: Any = None,
        pkuseg_user_dict: Any = None,
    ) -> None:
        """Train on the text in `data`, or load it if it is a vocabulary. With none, do nothing.

        With `extend`, a vocabulary's path or name, the text adds `new_pieces` to that one.
        spaCy passes the last two to the tokenizer of any Chinese pipeline.
        """
        if data is not None:
            self.engine = load_or_train(
                Path(data),
                encoding,
                extend,
                new_pieces,
                vocab_size=vocab_size,
                algorithm=algorithm,
                special_tokens=special_tokens,
                min_frequency=min_frequency,
                normalize=normalize or (),
                split=split,
                max_alphabet=max_alphabet,
                threads=threads,
            )

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Return pieces per word, bytes per piece and the unknown rate."""
        figures = measure(self.engine, (example.reference.text for example in examples))
        return {
            name: figures[name] for name in ("pieces_per_word", "bytes_per_piece", "unknown_rate")
        }


class Subwords(VocabularyHolder, Annotator):
    """Writes ``._.subwords`` and ``._.subword_ids`` on Docs, Spans and Tokens."""

    results = RESULTS

    def __init__(self, nlp: Language, name: str, by_token: bool = False) -> None:
        super().__init__(nlp, name)
        self.by_token = by_token
        self._encode = DocEncoder()

    def annotate(self, docs: Sequence[Doc]) -> None:
        store(docs, self.name, self._encode(self.engine, docs, self.by_token))
