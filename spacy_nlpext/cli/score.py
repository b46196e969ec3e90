"""``nlpext score``: add n-gram scores to lines or JSON records, and filter by perplexity."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..bundled import bundled_model
from ..core.errors import NlpextError
from ..core.threads import map_batches
from ..formats.files import naming
from .filters import Batch, Encoding, Files, Threads, read_batches, write_lines

if TYPE_CHECKING:
    from ..ngram.filtering import Selector, TextReader


def command(
    files: Files = None,
    model: Annotated[
        Path | None,
        typer.Option(help="A KenLM or ARPA file, a stored model or a pipeline. Default: bundled."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The bundled model: en or zh. Default: by the first lines.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(help="For KenLM and ARPA files: words, characters, or a subword model."),
    ] = None,
    lowercase: Annotated[
        bool, typer.Option("--lowercase", help="For those files: lower-case the text.")
    ] = False,
    normalize: Annotated[
        str | None, typer.Option(help="For those files: treat text as ccnet or datatrove does.")
    ] = None,
    jsonl: Annotated[
        bool | None,
        typer.Option("--jsonl/--text", help="The input's format. Default: by each file's name."),
    ] = None,
    field: Annotated[
        str | None, typer.Option(help="The key of the text in JSON Lines. Default: text.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON Lines for text too.")] = False,
    words: Annotated[
        bool, typer.Option("--words", help="Write JSON with each word's score.")
    ] = False,
    like: Annotated[
        Path | None, typer.Option(help="Keep the lines as fluent as those of this sample.")
    ] = None,
    percentile: Annotated[
        float | None, typer.Option(help="Keep this percentage, with the lowest perplexity.")
    ] = None,
    min_perplexity: Annotated[float, typer.Option(help="Drop the lines below this.")] = 0,
    max_perplexity: Annotated[float, typer.Option(help="Drop the lines above this.")] = math.inf,
    keep_repetitive: Annotated[
        bool, typer.Option("--keep-repetitive", help="Keep repetitive and repeated lines.")
    ] = False,
    scores: Annotated[bool, typer.Option(help="Add the scores, or only filter.")] = True,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
) -> None:
    """Score text with an n-gram model, and keep the good lines.

    A line of text is one sentence, and is written as log10 probability, perplexity and the line,
    with tabs between. A JSON record gains log10_prob and perplexity; each line of its text is a
    sentence. Filtering also drops empty, repetitive and repeated lines.

    \b
    Examples:
      echo "The cat sat on the mat." | nlpext score
      nlpext score crawl.jsonl.gz --like good.txt > clean.jsonl
      nlpext score crawl.jsonl.gz --model en.arpa.bin --percentile 30 > head.jsonl
    """
    if not min_perplexity <= max_perplexity:
        raise NlpextError("--min-perplexity must not be above --max-perplexity")
    if not scores and (words or as_json):
        raise NlpextError("--no-scores writes lines as they are: leave out --json and --words")
    if model and lang:
        raise NlpextError("--lang chooses a bundled model: leave it out with --model")
    from ..ngram.filtering import Filter, Selector, TextReader
    from ..ngram.model import NgramModel
    from ..text.languages import is_mostly_chinese

    reader = TextReader(True if jsonl is None and field is not None else jsonl, field or "text")
    batches = read_batches(files, encoding)
    if not (model or lang):
        first = list(islice(batches, 1))
        lang = "zh" if is_mostly_chinese("\n".join(_texts(reader, first))) else "en"
        batches = chain(first, batches)
    path = model or bundled_model("ngram", str(lang))
    scorer = NgramModel.from_file(
        path, tokenizer=tokenizer, lowercase=lowercase, normalize=normalize
    )
    selector = None
    if like or percentile is not None or (min_perplexity, max_perplexity) != (0, math.inf):
        # The sample is plain text or JSON Lines by its own name.
        sample = (
            _texts(TextReader(None, reader.field), read_batches([like], encoding)) if like else None
        )
        with naming(like) if like else nullcontext():
            selector = Selector(
                scorer,
                like=sample,
                percentile=percentile,
                min_perplexity=min_perplexity,
                max_perplexity=max_perplexity,
                keep_repetitive=keep_repetitive,
            )
    chosen = Filter(scorer, reader, as_json or words, words, scores, selector)
    judged = map_batches(lambda b: chosen(b.lines, b.source, b.first_line), batches, threads)
    for lines in chosen.kept(judged):
        write_lines(lines)
    if selector is not None:
        _report(selector)


def _texts(reader: "TextReader", batches: Iterable[Batch]) -> Iterator[str]:
    for batch in batches:
        yield from reader.read(batch.lines, batch.source, batch.first_line)[0]


def _report(selector: "Selector") -> None:
    counts = selector.counts.copy()
    n_lines, n_kept = counts.total(), counts.pop("kept", 0)
    dropped = ", ".join(f"{n:,} {verdict}" for verdict, n in counts.most_common() if n)
    print(f"Kept {n_kept:,} of {n_lines:,}{dropped and '. Dropped: '}{dropped}.", file=sys.stderr)
