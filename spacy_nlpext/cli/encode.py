"""``nlpext encode``: text to subword pieces or ids, and back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NlpextError
from ..core.threads import map_batches
from ..formats.files import path_is_stdin, suffix_of
from ..formats.texts import JSON_LINES
from .filters import Batch, Encoding, Files, Lang, Threads, read_batches, write_lines
from .outputs import Overwrite, check_output_file


def command(
    files: Files = None,
    model: Annotated[
        Path | None,
        typer.Option(
            help="A vocabulary's file or folder, a pipeline, a model's name on Hugging Face, or "
            "a tiktoken encoding such as o200k_base. Default: bundled."
        ),
    ] = None,
    lang: Lang = "en",
    pattern: Annotated[
        str | None, typer.Option(help="For tiktoken's ranks of an unknown model: its pat_str.")
    ] = None,
    jsonl: Annotated[
        bool | None,
        typer.Option(
            "--jsonl/--text",
            help="The input's format. Default: by each file's name, or a pipe's first line.",
        ),
    ] = None,
    field: Annotated[
        str | None, typer.Option(help="The key of the text in JSON Lines. Default: text.")
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Ids instead of pieces.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Pieces, ids and offsets.")] = False,
    count: Annotated[bool, typer.Option("--count", help="Each line's number of pieces.")] = False,
    total: Annotated[bool, typer.Option("--total", help="The number of pieces in all.")] = False,
    decode: Annotated[
        bool, typer.Option("--decode", help="Read pieces (or --ids, --json) and write text.")
    ] = False,
    add_special: Annotated[
        bool, typer.Option("--add-special", help="Put [CLS] and the like around each line.")
    ] = False,
    allow_special: Annotated[
        bool, typer.Option("--allow-special", help="Read special tokens in the text as such.")
    ] = False,
    skip_special: Annotated[
        bool, typer.Option("--skip-special", help="Leave special tokens out of decoded text.")
    ] = False,
    dropout: Annotated[float, typer.Option(help="For BPE: the chance to skip a merge.")] = 0.0,
    alpha: Annotated[float, typer.Option(help="For Unigram: sample, with this exponent.")] = 0.0,
    seed: Annotated[int | None, typer.Option(min=0, help="Seed for --dropout and --alpha.")] = None,
    export: Annotated[
        Path | None, typer.Option(help="Write the model as a tokenizer.json, and read no text.")
    ] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
) -> None:
    """Cut each line, or each JSON record's text, into subword pieces or join them again.

    \b
    Examples:
      echo "Unbelievably quick" | nlpext encode
      nlpext encode corpus.jsonl --model o200k_base --total
      nlpext encode corpus.txt --ids | nlpext encode --ids --decode
    """
    flags = {"ids": ids, "json": as_json, "count": count, "total": total}
    form, *others = [name for name, given in flags.items() if given] or ["pieces"]
    if others:
        raise NlpextError(f"choose one of --{form} and --{others[0]}")
    if decode and (
        count or total or add_special or allow_special or dropout or alpha or jsonl or field
    ):
        raise NlpextError("--decode goes only with --ids, --json and --skip-special")
    if skip_special and not decode:
        raise NlpextError("--skip-special goes with --decode")
    if pattern is not None and model is None:
        raise NlpextError("--pattern goes with --model")
    check_output_file(export, overwrite)
    from ..subwords.filtering import Decode, Encode
    from ..subwords.model import SubwordModel

    vocabulary = (
        SubwordModel.default(lang)
        if model is None
        else SubwordModel.from_file(model, pattern=pattern)
    )
    if export is not None:
        vocabulary.to_tokenizer_json(export)
        return
    if decode:
        decoder = Decode(vocabulary, form, skip_special)
        for batch in read_batches(files, encoding):
            write_lines(decoder(batch.lines, batch.source, batch.first_line))
        return
    specials = {"add_special": add_special, "allow_special": allow_special}
    encoder = Encode(
        vocabulary, "count" if total else form, **specials, dropout=dropout, alpha=alpha, seed=seed
    )

    def work(batch: Batch) -> list[str]:
        return encoder(batch.lines, batch.first_line)

    jsonl = True if jsonl is None and field is not None else jsonl
    results = map_batches(work, _read_texts(files, encoding, jsonl, field or "text"), threads)
    if total:
        write_lines([str(sum(int(line) for lines in results for line in lines))])
    else:
        for lines in results:
            write_lines(lines)


def _read_texts(
    files: list[Path] | None, encoding: str, jsonl: bool | None, field: str
) -> Iterator[Batch]:
    """Yield the lines of plain text and the texts of records, numbered within each input."""
    from ..subwords.filtering import is_record, texts_of_records

    for path in files or [Path("-")]:
        has_records, n_texts = jsonl, 0
        if jsonl is None and not path_is_stdin(path):
            has_records = suffix_of(path) in JSON_LINES
        for batch in read_batches([path], encoding):
            texts = batch.lines
            if has_records is None and (first := next(filter(str.strip, texts), None)):
                has_records = is_record(first, field)
            if has_records:
                texts = texts_of_records(texts, field, batch.source, batch.first_line)
            yield Batch(batch.source, n_texts + 1, texts)
            n_texts += len(texts)
