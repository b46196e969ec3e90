"""``nlpext parse``: constituency trees."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import NlpextError
from .filters import Encoding, Files, Threads, read_batches, write_lines

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter

_BATCH_BYTES = 1 << 15


def command(
    files: Files = None,
    model: Annotated[
        Path | None,
        typer.Option(help="A saved grammar, a pipeline's folder, or rules in NLTK's format."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The language of the bundled grammar. Default: en.")
    ] = None,
    tokenized: Annotated[
        bool,
        typer.Option("--tokenized", help="Each line is one sentence, its words between spaces."),
    ] = False,
    draw: Annotated[bool, typer.Option("--draw", help="Draw the trees.")] = False,
    heads: Annotated[bool, typer.Option("--heads", help="Draw them with head words.")] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
) -> None:
    """Parse text into trees in brackets, a line of output for each line of input.

    A line of several sentences gives their trees side by side. A sentence outside a written
    grammar gives (()).

    \b
    Example:
      echo "The yeast is in the dough." | nlpext parse --draw
    """
    from ..pcfg.grammar import Grammar

    if model is not None and lang is not None:
        raise NlpextError("--lang chooses a bundled grammar: give it or --model, not both")
    grammar = Grammar.default(lang or "en") if model is None else Grammar.from_file(model, encoding)
    is_checked = model is not None or lang is not None
    segmenter = None if tokenized or model is None else _segmenter_of(model)
    for batch in read_batches(files, encoding, _BATCH_BYTES * threads):
        if not is_checked and (text := "".join(batch.lines).strip()):
            is_checked = True
            if grammar.is_foreign(text):
                raise NlpextError(
                    "the text is not in the Latin script, and the default grammar is English: "
                    "choose a bundled grammar with --lang (there is one for en), or train one "
                    "with 'nlpext train pcfg TREEBANK --lang CODE' and name it with --model"
                )
        if tokenized:
            lines = [[line.split()] if line.strip() else [] for line in batch.lines]
        else:
            lines = _split(batch.lines, segmenter)
        trees = grammar.parse_many((words for line in lines for words in line), threads)
        drawn = draw or heads
        shown = (
            "(())" if tree is None else tree.draw(heads) + "\n" if drawn else str(tree)
            for tree in trees
        )
        write_lines(("\n" if drawn else " ").join(islice(shown, len(line))) for line in lines)


def _segmenter_of(model: Path) -> "Segmenter | None":
    """Return the segmenter that a pipeline has as its tokenizer, if it has one."""
    if not (model / "tokenizer" / "segmenter.nlpext").is_file():
        return None
    from ..segmenter.model import Segmenter

    return Segmenter.from_disk(model / "tokenizer")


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
