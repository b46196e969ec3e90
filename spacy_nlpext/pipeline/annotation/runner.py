"""A loaded pipeline that runs for ever in bounded memory, and gives its results as JSON."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import orjson
from spacy.attrs import DEP, LEMMA, POS, TAG
from spacy.language import Language
from spacy.tokens import Doc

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
        self._most_strings = len(nlp.vocab.strings) + _KEPT_STRINGS
        self._ours = [(name, pipe) for name, pipe in nlp.pipeline if isinstance(pipe, Annotator)]
        self._has_others = len(self._ours) < len(nlp.pipeline)

    @contextmanager
    def zone(self) -> Iterator[None]:
        """Open a block that no Doc made in it may outlive."""
        full = len(self.nlp.vocab.strings) > self._most_strings
        with self.nlp.memory_zone() if full else nullcontext():
            yield

    def run(
        self, texts: Sequence[str], convert: Callable[[str, Doc], Any], disable: Sequence[str] = ()
    ) -> list[Any]:
        """Return ``convert(text, doc)`` for each text, or the `ValueError` that it caused."""
        try:
            for text in texts:
                if len(text) > self.nlp.max_length:
                    limit = f"{self.nlp.max_length:,}"
                    raise LimitError(f"a text may have {limit} characters, got {len(text):,}")
            return list(map(convert, texts, self.nlp.pipe(texts, disable=disable)))
        except ValueError as error:
            if len(texts) == 1:
                return [error]
        half = len(texts) // 2
        return self.run(texts[:half], convert, disable) + self.run(texts[half:], convert, disable)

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
