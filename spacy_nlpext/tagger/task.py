"""The ``tagger`` task of ``nlpext train`` and ``evaluate``."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import DataError, NlpextError
from ..formats.conllu import Sentence, read_documents, read_sentences
from ..pipeline.task import Evaluation, Report, Table, Task

if TYPE_CHECKING:
    from .scoring import Row

# A file with no ``# newdoc`` is one document, which is scored this many sentences at a time.
_MAX_SENTENCES = 500
_HEADLINES = ("las", "uas", "upos", "xpos", "lemmas", "ufeats")


def text_of(sentences: Sequence[Sentence]) -> str:
    """Return the text as it was written, with a blank line between paragraphs."""
    from .corpus import as_written

    parts: list[str] = []
    for sentence in map(as_written, sentences):
        if parts and sentence.starts("par"):
            parts[-1] = "\n\n"
        for word, space in zip(sentence.words, sentence.spaces(), strict=True):
            parts += [word.form, " " * space]
    return "".join(parts[:-1])


def _texts(path: Path, encoding: str) -> Iterator[str]:
    return (" ".join(word.form for word in s.words) for s in read_sentences(path, encoding))


def _evaluate(evaluation: Evaluation) -> Report:
    """The CoNLL 2018 scores, with the gold sentences and tokens or, if ``raw``, from the text."""
    from ..pipeline.conllu import doc_of
    from .scoring import Tally, gold_rows, predicted_rows

    nlp, raw = evaluation.nlp, evaluation.settings.get("raw", False)
    if not isinstance(raw, bool):
        raise NlpextError(f"raw must be true or false, got {raw!r}")
    size = _MAX_SENTENCES if raw else 1
    passages = [
        document[start : start + size]
        for document in read_documents(evaluation.data, evaluation.encoding)
        for start in range(0, len(document), size)
    ]
    inputs = (text_of(p) if raw else doc_of(nlp.vocab, p, annotated=False) for p in passages)
    tally, baseline = Tally(), Tally()
    golds = [gold_rows(passage, raw) for passage in passages]
    commonest = _commonest([row for gold in golds for rows in gold for row in rows])
    docs = nlp.pipe(inputs, batch_size=16 if raw else None)
    for passage, gold, doc in zip(passages, golds, docs, strict=True):
        tally.add(gold, predicted_rows(doc))
        baseline.add(gold, [_guess(*pair, commonest) for pair in zip(passage, gold, strict=True)])
    scores = {k: v for k, v in tally.scores().items() if raw or k in _HEADLINES}
    headline = next((name for name in _HEADLINES if name in scores), None)
    if headline is None:
        raise DataError("the file has none of the columns that the pipeline fills", evaluation.data)
    guessed = baseline.scores()
    metrics: dict[str, Any] = scores | {
        f"baseline_{name}": guessed[name] for name in ("upos", "lemmas", "las") if name in scores
    }
    tables = []
    for metric, label in {"upos": "tag", "las": "relation"}.items():
        if metric in scores:
            metrics[f"{label}s"] = by_label = tally.by_label(metric)
            rows = [[name, *row.values()] for name, row in by_label.items()]
            tables.append(Table(f"By {label}", [label, "gold", "f1"], rows))
    return Report(scores[headline], metrics | {"tokens": "own" if raw else "gold"}, tables)


def _commonest(rows: list["Row"]) -> dict[str, Any]:
    return {
        field: Counter(getattr(row, field) for row in rows).most_common(1)[0][0]
        for field in ("upos", "relation")
    }


def _guess(sentence: Sentence, gold: list["Row"], commonest: dict[str, Any]) -> list["Row"]:
    """The baseline: the commonest labels, the word as its lemma, the next word as its head."""
    from .scoring import ROOT

    heads = [*(row.place for row in gold[1:]), ROOT]
    return [
        row._replace(lemmas=word.form, head=head, **commonest)
        for row, word, head in zip(gold, sentence.words, heads, strict=True)
    ]


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate, settings=("raw",))
