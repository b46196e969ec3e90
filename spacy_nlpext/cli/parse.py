"""``nlpext parse``: constituency trees."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ..core.errors import NlpextError
from .filters import Batch, Encoding, Files, Threads, read_batches, write_lines

if TYPE_CHECKING:
    from ..pcfg.grammar import Grammar
    from ..pcfg.search.pattern import TreePattern
    from ..pcfg.tree import Tree
    from ..segmenter.model import Segmenter

_BATCH_BYTES, _BATCH_TREES = 1 << 15, 1000


class _Line(NamedTuple):
    #: The file's name and the line's number.
    place: str
    trees: "list[Tree | None]"


def command(
    files: Files = None,
    model: Annotated[
        Path | None,
        typer.Option(help="A saved grammar, a pipeline's folder, or rules in NLTK's format."),
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(help="The language of the bundled grammar: en (the default) or zh."),
    ] = None,
    tokenized: Annotated[
        bool,
        typer.Option("--tokenized", help="Each line is one sentence, its words between spaces."),
    ] = False,
    draw: Annotated[bool, typer.Option("--draw", help="Draw the trees.")] = False,
    heads: Annotated[bool, typer.Option("--heads", help="Draw them with head words.")] = False,
    match: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="Show only what this Tregex pattern matches."),
    ] = None,
    trees: Annotated[
        bool, typer.Option("--trees", help="The input is trees in brackets, to search or draw.")
    ] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
) -> None:
    """Parse text into trees in brackets, a line of output for each line of input.

    A line of several sentences gives their trees side by side. A sentence outside a written
    grammar gives (()). With --match, each match gives a line: its file and line, its tree, and
    the words of each named node, between tabs.

    \b
    Examples:
      echo "The yeast is in the dough." | nlpext parse --draw
      nlpext parse --match "PP < NP=object" novel.txt
    """
    from ..pcfg.search.pattern import TreePattern

    if model is not None and lang is not None:
        raise NlpextError("--lang chooses a bundled grammar: give it or --model, not both")
    if trees and (model is not None or lang is not None or tokenized):
        raise NlpextError("--trees parses nothing, so it takes no --model, --lang or --tokenized")
    pattern = None if match is None else TreePattern(match)
    drawn = draw or heads

    def show(tree: "Tree | str | None") -> str:
        if tree is None or isinstance(tree, str):
            return tree or "(())"
        return tree.draw(heads) + "\n" if drawn else str(tree)

    if trees:
        found = _read_trees(files, encoding)
    else:
        texts = read_batches(files, encoding, _BATCH_BYTES * threads)
        found = _parse(texts, _grammar_of(model, lang, encoding), model, lang, tokenized, threads)
    for lines in found:
        if pattern is None:
            write_lines(("\n" if drawn else " ").join(map(show, line.trees)) for line in lines)
        else:
            write_lines(_matches(pattern, lines, show, drawn))


def _grammar_of(model: Path | None, lang: str | None, encoding: str) -> "Grammar":
    from ..pcfg.grammar import Grammar

    return Grammar.default(lang or "en") if model is None else Grammar.from_file(model, encoding)


def _parse(
    texts: Iterator[Batch],
    grammar: "Grammar",
    model: Path | None,
    lang: str | None,
    tokenized: bool,
    threads: int,
) -> Iterator[list[_Line]]:
    is_checked = model is not None or lang is not None
    segmenter = None if tokenized else _segmenter_of(model, grammar)
    for batch in texts:
        if not is_checked and (text := "".join(batch.lines).strip()):
            is_checked = True
            if grammar.is_foreign(text):
                raise NlpextError(
                    "the text is not in the Latin script, and the default grammar is English: "
                    "use --lang zh for Chinese, or train a grammar with "
                    "'nlpext train pcfg TREEBANK --lang CODE' and name it with --model"
                )
        if tokenized:
            lines = [[line.split()] if line.strip() else [] for line in batch.lines]
        else:
            lines = _split(batch.lines, segmenter)
        trees = iter(grammar.parse_many((words for line in lines for words in line), threads))
        yield [
            _Line(f"{batch.source}:{number}", list(islice(trees, len(line))))
            for number, line in enumerate(lines, batch.first_line)
        ]


def _read_trees(files: list[Path] | None, encoding: str) -> Iterator[list[_Line]]:
    from ..core.arrays import batches
    from ..pcfg.treebank import read_trees

    for path in files or [Path("-")]:
        lines = (_Line(f"{name}:{line}", [tree]) for name, line, tree in read_trees(path, encoding))
        yield from batches(lines, _BATCH_TREES, lambda _: 0)


def _matches(
    pattern: "TreePattern", lines: list[_Line], show: Callable[[Any], str], drawn: bool
) -> Iterator[str]:
    parsed = [(line.place, tree) for line in lines for tree in line.trees if tree is not None]
    for (place, _), found in zip(parsed, pattern.find_many(t for _, t in parsed), strict=True):
        for node, named in found:
            words = [f"{name}={_words(named.get(name, ''))}" for name in pattern.names]
            if drawn:
                yield "\t".join([place, *words]) + "\n" + show(node)
            else:
                yield "\t".join([place, show(node), *words])


def _words(node: "Tree | str") -> str:
    return node if isinstance(node, str) else " ".join(node.leaves())


def _segmenter_of(model: Path | None, grammar: "Grammar") -> "Segmenter | None":
    """Return a pipeline's own segmenter, or the bundled one for the bundled Chinese grammar."""
    own = None if model is None else model / "tokenizer" / "segmenter.nlpext"
    has_own = own is not None and own.is_file()
    if not has_own and grammar.lang != "zh":
        return None
    from ..segmenter.model import Segmenter

    return Segmenter.from_disk(own.parent) if own and has_own else Segmenter.default()


def _split(lines: list[str], segmenter: "Segmenter | None") -> list[list[list[str]]]:
    """Return the words of each sentence of each line."""
    from ..text.sentences import split_sentences
    from ..text.words import split_words_many

    texts = [split_sentences(line) for line in lines]
    sentences = [text for line in texts for text in line]
    if segmenter is None:
        words = iter(split_words_many(sentences))
    else:
        words = (list(filter(str.strip, cut)) for cut in segmenter.cut_many(sentences))
    return [[sentence for sentence in islice(words, len(line)) if sentence] for line in texts]
