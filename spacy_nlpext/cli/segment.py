"""``nlpext segment``: Chinese text in, words out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .filters import Encoding, Files, Threads, read_batches, write_lines

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter


def command(
    files: Files = None,
    model: Annotated[
        Path | None,
        typer.Option(help="A saved segmenter, a pipeline's folder, or a word list (jieba's too)."),
    ] = None,
    mode: Annotated[
        str | None,
        typer.Option(help="forward, backward, bidirectional, unigram or accurate."),
    ] = None,
    user_words: Annotated[
        list[Path] | None, typer.Option(help="A list of words to keep whole. May be repeated.")
    ] = None,
    protect: Annotated[
        bool | None, typer.Option(help="Keep Latin words, numbers, URLs and addresses whole.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Also give the parts of words, and their compounds.")
    ] = False,
    delimiter: Annotated[str, typer.Option("--delimiter", "-d", help="Put between words.")] = " ",
    as_json: Annotated[
        bool, typer.Option("--json", help="Write JSON: [word, start, end] for each word.")
    ] = False,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
) -> None:
    """Cut each line into words, with the bundled Chinese model or your own.

    \b
    Example:
      echo 研究生命的起源 | nlpext segment
    """
    import json

    from ..core.threads import map_batches

    segmenter = _load(model, encoding)
    segmenter.mode = mode or segmenter.mode
    segmenter.protect = segmenter.protect if protect is None else protect
    for path in user_words or []:
        segmenter.load_words(path, encoding=encoding)

    def segment(lines: list[str]) -> list[str]:
        if as_json:
            found = segmenter.search_many(lines) if search else map(segmenter.tokenize, lines)
            return [json.dumps(words, ensure_ascii=False) for words in found]
        if search:
            return [delimiter.join(w[0] for w in words) for words in segmenter.search_many(lines)]
        return [delimiter.join(filter(str.strip, words)) for words in segmenter.cut_many(lines)]

    batches = (batch.lines for batch in read_batches(files, encoding))
    for results in map_batches(segment, batches, threads):
        write_lines(results)


def _load(path: Path | None, encoding: str) -> "Segmenter":
    from ..core.container import MAGIC
    from ..formats.files import open_bytes
    from ..segmenter.model import Segmenter

    if path is None:
        return Segmenter.default()
    if path.is_dir() or path.suffix == ".nlpext":
        return Segmenter.from_disk(path)
    with open_bytes(path) as file:
        is_ours = file.read(len(MAGIC)) == MAGIC
    return Segmenter.from_disk(path) if is_ours else Segmenter.from_file(path, encoding=encoding)
