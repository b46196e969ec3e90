"""Runs a loaded pipeline on batches of texts in bounded memory, and gives its results as JSON."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import orjson
from spacy.attrs import DEP, LEMMA, POS, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ...core.errors import LimitError
from ..base import Annotator

# Past this many new strings, what a batch adds to the vocabulary is freed after it. Not from the
# start, because spaCy's tokenizer caches no word that it meets inside a memory zone.
_KEPT_STRINGS = 100_000
_TOKEN_COLUMNS = {"tags": TAG, "pos": POS, "lemmas": LEMMA, "deps": DEP}


def to_json_line(value: Any) -> bytes:
    """Return one line of JSON. Arrays become lists, and numbers that are not finite, null."""
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, str, options)


class Runner:
    """Runs a pipeline on batches of texts. One thread at a time may use it."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._max_strings = len(nlp.vocab.strings) + _KEPT_STRINGS
        self._ours = [(name, pipe) for name, pipe in nlp.pipeline if isinstance(pipe, Annotator)]
        self._has_others = len(self._ours) < len(nlp.pipeline)
        self._max_lengths: dict[str, int] = {
            name: limit for name, pipe in self._ours if (limit := getattr(pipe, "max_length", None))
        }

    @contextmanager
    def zone(self) -> Iterator[None]:
        """Free new strings after the block, if the vocabulary is full. Keep no Doc beyond it."""
        full = len(self.nlp.vocab.strings) > self._max_strings
        with self.nlp.memory_zone() if full else nullcontext():
            yield

    def length_error(self, text: str, disable: Sequence[str] = ()) -> LimitError | None:
        """Return the error for a text that is too long for spaCy or for any component."""
        limit, reader = self.nlp.max_length, "the pipeline"
        for name, own in self._max_lengths.items():
            if own < limit and name not in disable:
                limit, reader = own, name
        if len(text) <= limit:
            return None
        return LimitError(f"{reader} reads at most {limit:,} characters, got {len(text):,}")

    def run(
        self,
        texts: Sequence[str],
        convert: Callable[[str, Doc], Any],
        disable: Sequence[str] = (),
        times: Sequence[Any] | None = None,
    ) -> list[Any]:
        """Return ``convert(text, doc)`` for each text, or the `ValueError` that it caused.

        A text that is too long is refused before any work. One that fails in a component leaves
        the batch there, so the components before it run only once. `times` has each text's
        ``doc._.reference_time``, or None.
        """
        results: list[Any] = [self.length_error(text, disable) for text in texts]
        pipes = [pipe for name, pipe in self.nlp.pipeline if name not in disable]
        accepted = [index for index, error in enumerate(results) if error is None]
        for batch in minibatch(accepted, self.nlp.batch_size):
            for index in batch:
                time = times[index] if times else None
                results[index] = _result_or_error(self._make_doc, texts[index], time)
            for pipe in pipes:
                batch = [index for index in batch if isinstance(results[index], Doc)]
                docs = self._apply(pipe, [results[index] for index in batch])
                for index, doc in zip(batch, docs, strict=True):
                    results[index] = doc
            for index in batch:
                if isinstance(results[index], Doc):
                    results[index] = _result_or_error(convert, texts[index], results[index])
        return results

    def _make_doc(self, text: str, time: Any) -> Doc:
        doc = self.nlp.make_doc(text)
        if time is not None and Doc.has_extension("reference_time"):
            doc._.reference_time = str(time)
        return doc

    def _apply(self, pipe: Any, docs: list[Doc]) -> list[Doc | ValueError]:
        """Run one component. After an error, bisect the Docs that it has not yet given back."""
        if len(docs) < 2 or not hasattr(pipe, "pipe"):
            return [_result_or_error(pipe, doc) for doc in docs]
        done: list[Doc | ValueError] = []
        with suppress(ValueError):
            for doc in pipe.pipe(docs, batch_size=self.nlp.batch_size):
                done.append(doc)
        rest = docs[len(done) :]
        half = len(rest) // 2
        return done + self._apply(pipe, rest[:half]) + self._apply(pipe, rest[half:])

    def to_json(self, text: str, doc: Doc) -> dict[str, Any]:
        """Return a Doc's tokens and every component's result.

        Of two components with the same keys the later one has them, and the earlier one's go
        under ``nlpext`` and its name.
        """
        record: dict[str, Any] = {"text": text, "tokens": [token.text for token in doc]}
        if self._has_others:
            record.update(_spacy_results(doc))
        results: dict[str, Any] = {}
        for name, pipe in reversed(self._ours):
            result = pipe.to_json(doc)
            if results.keys().isdisjoint(result):
                results = result | results
            else:
                results.setdefault("nlpext", {})[name] = result
        return record | results


def _result_or_error(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except ValueError as error:
        return error


def _spacy_results(doc: Doc) -> dict[str, Any]:
    """Return what spaCy's own components wrote."""
    results: dict[str, Any] = {
        key: [doc.vocab.strings[value] for value in doc.to_array(attribute).tolist()]
        for key, attribute in _TOKEN_COLUMNS.items()
        if len(doc) and doc.has_annotation(attribute)
    }
    if "deps" in results:
        results["heads"] = [token.head.i for token in doc]
    if doc.has_annotation("SENT_START"):
        results["sentences"] = [[sentence.start_char, sentence.end_char] for sentence in doc.sents]
    if len(doc) and doc.has_annotation("ENT_IOB"):
        results["entities"] = [
            {
                "label": span.label_,
                "text": span.text,
                "start": span.start_char,
                "end": span.end_char,
            }
            for span in doc.ents
        ]
    if doc.cats:
        results["cats"] = doc.cats
    return results
