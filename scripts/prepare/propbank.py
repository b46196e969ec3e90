"""Penn trees and semantic roles for the English Web Treebank.

PropBank's release masks every word, so its sentences are joined to those of UD English-EWT, word
by word. Each split is written as trees, as roles on spans, and as roles on head words.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from spacy_nlpext.formats.conllu import Sentence, read_sentences

from .files import SPLITS, Files, as_jsonl, as_lines

#: It has as many words in both sources, but they are shifted.
_MISALIGNED = "answers-20111106144630AAadR8l_ans-0005"
_FUNCTION_WORDS = {"case", "mark", "cc", "cop", "aux", "det"}
_TAG, _BRACKETS, _ROLESET, _FIRST_PREDICATE = 4, 5, 7, 8

Rows = list[list[str]]


class Predicate(NamedTuple):
    word: int
    roleset: str
    #: The words of a phrasal or hyphenated predicate.
    whole: tuple[int, int]
    #: Each one's first word, end and label.
    arguments: list[tuple[int, int, str]]


def convert(propbank: Path, treebank: Path) -> Files:
    for split in SPLITS:
        trees, spans, heads = [], [], []
        for sentence in read_sentences(treebank / f"en_ewt-ud-{split}.conllu"):
            if rows := _rows(propbank, sentence):
                predicates = list(_predicates(rows))
                trees.append(_tree(sentence, rows))
                spans.append(_span_record(sentence, predicates))
                heads += _head_lines(sentence, predicates)
        yield f"{split}.ptb.gz", as_lines(trees)
        yield f"{split}.roles.jsonl.gz", as_jsonl(spans)
        yield f"{split}.roles.conllu.gz", as_lines(heads)


def _rows(propbank: Path, sentence: Sentence) -> Rows | None:
    """Return PropBank's columns for the sentence's words, if it has the same words."""
    name = sentence.comments["sent_id"]
    genre, _, rest = name.partition("-")
    document, _, number = rest.rpartition("-")
    path = propbank / f"data/google/ewt/{genre}/00/{document}.xml.gold_skel"
    found = _sentences(path)[int(number) - 1 : int(number)]
    is_same = found and len(found[0]) == len(sentence.words) and name != _MISALIGNED
    return found[0] if is_same else None


@cache
def _sentences(path: Path) -> list[Rows]:
    blocks = path.read_text("utf-8").strip().split("\n\n") if path.exists() else []
    return [[line.split() for line in block.splitlines()] for block in blocks]


def _tree(sentence: Sentence, rows: Rows) -> str:
    pieces = []
    for word, row in zip(sentence.words, rows, strict=True):
        before, after = row[_BRACKETS].split("*")
        form = word.form.replace("(", "-LRB-").replace(")", "-RRB-")
        pieces.append(f"{before.replace('(', ' (')} ({row[_TAG]} {form}){after}")
    return "".join(pieces).strip().replace("(TOP", "(ROOT", 1)


def _predicates(rows: Rows) -> Iterator[Predicate]:
    words = [at for at, row in enumerate(rows) if row[_ROLESET] != "-"]
    for column, word in enumerate(words, _FIRST_PREDICATE):
        spans = []
        for at, row in enumerate(rows):
            if row[column].startswith("("):
                start, label = at, row[column].strip("(*)")
            if row[column].endswith(")"):
                spans.append((start, at + 1, label))
        own = [span for span in spans if span[2] == "V" or span[0] <= word < span[1]]
        whole = own[0][0], own[-1][1]
        yield Predicate(word, rows[word][_ROLESET], whole, [s for s in spans if s not in own])


def _span_record(sentence: Sentence, predicates: list[Predicate]) -> dict[str, Any]:
    text, starts, ends = "", [], []
    for word, has_space in zip(sentence.words, sentence.spaces(), strict=True):
        starts.append(len(text))
        ends.append(len(text) + len(word.form))
        text += word.form + " " * has_space
    spans: list[dict[str, Any]] = []
    for word, roleset, (first, end), _ in predicates:
        whole = {"whole": [starts[first], ends[end - 1]]} if end - first > 1 else {}
        spans.append({"start": starts[word], "end": ends[word], "roleset": roleset, **whole})
    places: dict[tuple[int, int], int] = {}
    relations = []
    for head, predicate in enumerate(predicates):
        for first, end, label in predicate.arguments:
            if places.setdefault((first, end), len(spans)) == len(spans):
                spans.append({"start": starts[first], "end": ends[end - 1]})
            relations.append({"head": head, "child": places[first, end], "label": label})
    name = sentence.comments["sent_id"]
    return {"id": name, "text": text.rstrip(), "spans": spans, "relations": relations}


def _head_lines(sentence: Sentence, predicates: list[Predicate]) -> list[str]:
    """Return CoNLL-U lines with a column of rolesets, and one of roles for each predicate."""
    rows = []
    for word, has_space in zip(sentence.words, sentence.spaces(), strict=True):
        misc = None if has_space else "SpaceAfter=No"
        rows.append(["_" if cell is None else str(cell) for cell in (*word[:8], None, misc)])
        rows[-1] += ["_"] * (1 + len(predicates))
    for column, predicate in enumerate(predicates, 11):
        for start, end, label in predicate.arguments:
            rows[_head(sentence, start, end)][column] = label
        rows[predicate.word][10], rows[predicate.word][column] = predicate.roleset, "V"
    kept = (key for key in ("newdoc id", "sent_id", "text") if key in sentence.comments)
    return [*(f"# {key} = {sentence.comments[key]}" for key in kept), *map("\t".join, rows), ""]


def _head(sentence: Sentence, start: int, end: int) -> int:
    """Return the word that best heads a span, among those whose own head lies outside it."""
    words = sentence.words

    def ancestors(at: int) -> list[int]:
        head = words[at].head
        return [head - 1, *ancestors(head - 1)] if head else []

    above = {at: ancestors(at) for at in range(start, end)}

    def rank(at: int) -> tuple[bool, int, bool, int]:
        relation = words[at].deprel.partition(":")[0]
        n_below = sum(at in others for others in above.values())
        return relation == "punct", len(above[at]), relation in _FUNCTION_WORDS, -n_below

    return min((at for at in above if not start < words[at].head <= end), key=rank)
