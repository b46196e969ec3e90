"""Bring UD Chinese GSDSimp, with Universal NER's names, to the bundled segmenter's words.

    python -m scripts.bundle.chinese_treebank CORPORA FOLDER

It writes ``gsd-train.conllu``, ``gsd-dev.conllu`` and ``gsd-test.conllu``. A treebank word is
first split wherever the segmenter cuts it. The pieces of each of the segmenter's words are then
merged, and the piece nearest the root gives the word its head and relation. Names go in the
MISC column, as ``NER=B-PER``.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from spacy_nlpext import Segmenter
from spacy_nlpext.core.arrays import offsets_of
from spacy_nlpext.formats.conllu import Sentence, read_sentences
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.tagger.biaffine.labels import Tag

FILES = {"train": "train.ud2", "dev": "dev", "test": "test"}
#: A name's start, end and label. Offsets count the characters that are not spaces.
Name = tuple[int, int, str]

_NOUN, _PROPN = ("NOUN", "NN", "_"), ("PROPN", "NNP", "_")
_ADVERB, _DETERMINER = ("ADV", "RB", "_"), ("DET", "DT", "_")
_BY_SUFFIX = {"SFV": ("VERB", "VV", "_"), "SFA": ("ADJ", "JJ", "_")}
_PLACE_SUFFIXES = set("省市县区镇乡村州郡府河江湖海洋山岛湾港路街站寺宫洲国城")
_FUNCTION_RELATIONS = ("cop", "aux", "aux:pass", "mark", "case", "cc")


@dataclass
class Row:
    """A labelled word. `head` counts from 1, and is 0 for the root."""

    form: str
    tag: Tag
    head: int
    relation: str
    name: str = "O"


def rows_of(sentence: Sentence) -> list[Row]:
    """Return the words of a CoNLL-U sentence."""
    return [
        Row(
            word.form,
            (word.upos or "_", word.xpos or "_", word.feats or "_"),
            word.head or 0,
            word.deprel or "_",
            word.note("NER") or "O",
        )
        for word in sentence.words
    ]


def read_rows(path: Path) -> list[list[Row]]:
    """Return the words of each sentence of a CoNLL-U file."""
    return list(map(rows_of, read_sentences(path)))


def conllu(text: str, rows: list[Row]) -> str:
    """Return a sentence as CoNLL-U."""
    lines, end = [f"# text = {text}"], 0
    for number, row in enumerate(rows, 1):
        end = text.index(row.form, end) + len(row.form)
        misc = f"NER={row.name}" + ("" if text[end : end + 1].isspace() else "|SpaceAfter=No")
        cells = number, row.form, row.form, *row.tag, row.head, row.relation, "_", misc
        lines.append("\t".join(map(str, cells)))
    return "\n".join(lines) + "\n\n"


def names_of(words: Iterable[tuple[str, str]]) -> list[Name]:
    """Return the names among words that each have a BIO tag."""
    names, end = list[Name](), 0
    for form, tag in words:
        start, end = end, end + len("".join(form.split()))
        if tag.startswith("I") and names and names[-1][1:] == (start, tag[2:]):
            start = names.pop()[0]
        if tag != "O":
            names.append((start, end, tag[2:]))
    return names


def read_names(corpora: Path, split: str) -> Iterator[list[Name]]:
    """Yield the names of each sentence of Universal NER."""
    lines = read_lines(corpora / f"uner_chinese/zh_gsdsimp-ud-{split}.iob2.gz")
    for is_sentence, block in groupby(lines, lambda line: line[:1].isdigit()):
        if is_sentence:
            yield names_of((cells[1], cells[2]) for cells in (row.split("\t") for row in block))


def usual_adverbs(sentences: Iterable[list[Row]]) -> dict[str, tuple[Tag, str]]:
    """Return the usual tag and relation of each character that is mostly an adverb."""
    counts = defaultdict[str, Counter[tuple[Tag, str]]](Counter)
    for rows in sentences:
        for row in rows:
            counts[row.form][row.tag, row.relation] += 1
    usual = {form: labels.most_common(1)[0][0] for form, labels in counts.items() if len(form) == 1}
    return {form: label for form, label in usual.items() if label[0][1] == "RB"}


def split_words(rows: list[Row], cuts: set[int], adverbs: dict[str, tuple[Tag, str]]) -> list[Row]:
    """Split words at the cuts. The last piece takes the word's place in the tree."""
    pieces, start = [], 0
    for row in rows:
        form = "".join(row.form.split())
        inner = [at for at in range(1, len(form)) if start + at in cuts]
        pieces.append([form[a:b] for a, b in pairwise([0, *inner, len(form)])])
        start += len(form)
    numbers, result = offsets_of(pieces).tolist(), []
    for row, forms, own in zip(rows, pieces, numbers[1:], strict=True):
        for form in forms[:-1]:
            if form in adverbs and row.tag[0] not in ("NOUN", "PROPN"):
                # In UD a function word has no dependents: 也 in 也是 modifies the predicate.
                head = numbers[row.head] if row.relation in _FUNCTION_RELATIONS else own
                result.append(Row(form, adverbs[form][0], head, adverbs[form][1]))
            else:
                result.append(Row(form, row.tag, own, "compound"))
        result.append(replace(row, form=forms[-1], head=numbers[row.head]))
    return result


def merge_words(rows: list[Row], words: list[str], names: list[Name]) -> list[Row]:
    """Merge the rows that make up each word, and put the names on the words."""
    bounds, ends = offsets_of(words).tolist(), offsets_of([row.form for row in rows]).tolist()
    groups = [range(ends.index(start), ends.index(end)) for start, end in pairwise(bounds)]
    numbers = [0, *(number for number, group in enumerate(groups, 1) for _ in group)]
    tags, result = _name_tags(bounds, names), []
    for word, group, span, name in zip(words, groups, pairwise(bounds), tags, strict=True):
        top = rows[min(reversed(group), key=lambda i: _depth(rows, i))]
        tag, relation = top.tag, top.relation
        if len(group) > 1:
            is_name = any(span == found[:2] for found in names)
            tag, relation = _merged_labels([rows[i] for i in group], top, is_name)
        result.append(Row(word, tag, numbers[top.head], relation, name))
    return result


def _depth(rows: list[Row], index: int) -> int:
    return 1 + _depth(rows, rows[index].head - 1) if rows[index].head else 0


def _merged_labels(parts: list[Row], top: Row, is_name: bool) -> tuple[Tag, str]:
    """The treebank tags a suffix as a particle, and makes it the head of its stem."""
    first, upos = parts[0].tag[0], top.tag[0]
    if is_name or (first == "PROPN" and parts[-1].form in _PLACE_SUFFIXES):
        return _PROPN, top.relation
    if upos == "PART":
        return _BY_SUFFIX.get(top.tag[1], _NOUN), top.relation
    if first == "DET" and top.tag[1] == "NNB" and top.relation in ("clf", "nmod", "det"):
        return _DETERMINER, "det"
    if first == "ADP" and upos == "PRON" and top.relation == "obl":
        return _ADVERB, "advmod"
    return top.tag, top.relation


def _name_tags(bounds: list[int], names: list[Name]) -> list[str]:
    """A name that is only part of a word is dropped. Any other grows to whole words."""
    tags = ["O"] * (len(bounds) - 1)
    for start, end, label in names:
        covered = [i for i, (a, b) in enumerate(pairwise(bounds)) if a < end and start < b]
        is_whole = len(covered) > 1 or (start in bounds and end in bounds)
        if is_whole and tags[covered[0]] == "O":
            for i in covered:
                tags[i] = f"{'B' if i == covered[0] else 'I'}-{label}"
    return tags


def cut(segmenter: Segmenter, texts: list[str]) -> list[list[str]]:
    """Return the words of each text, without its spaces."""
    return [" ".join(words).split() for words in segmenter.cut_many(texts)]


def main(corpora: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    treebank = {
        split: list(read_sentences(corpora / f"ud_chinese_gsdsimp/zh_gsdsimp-ud-{name}.conllu.gz"))
        for split, name in FILES.items()
    }
    adverbs = usual_adverbs(map(rows_of, treebank["train"]))
    for split, sentences in treebank.items():
        texts = [sentence.comments["text"] or "" for sentence in sentences]
        columns = texts, sentences, cut(Segmenter.default(), texts), read_names(corpora, split)
        blocks, counts = [], Counter[str]()
        for text, sentence, words, names in zip(*columns, strict=True):
            pieces = split_words(rows_of(sentence), set(offsets_of(words).tolist()), adverbs)
            rows = merge_words(pieces, words, names)
            blocks.append(conllu(text, rows))
            kept = set(names) & set(names_of((row.form, row.name) for row in rows))
            counts.update(words=len(rows), names=len(names), unchanged_names=len(kept))
        (folder / f"gsd-{split}.conllu").write_text("".join(blocks), encoding="utf-8")
        print(split, dict(counts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
