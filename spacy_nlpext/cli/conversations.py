"""``nlpext conversations``: reading and deleting what an assistant's store holds."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.atomic import atomic_file
from ..core.errors import NlpextError
from .console import guarded, say

if TYPE_CHECKING:
    from ..dialogue.transcripts import Transcripts

app = typer.Typer(
    help="Export, review or delete an assistant's conversations.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Store = Annotated[
    str,
    typer.Argument(metavar="STORE", envvar="NLPEXT_STORE", help="A SQLite file or postgresql://…"),
]
Senders = Annotated[
    list[str] | None, typer.Option("--sender", help="Only this sender. It may be repeated.")
]
Days = Annotated[
    float | None, typer.Option(min=0, help="Only conversations that were active in these days.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
]


class Format(StrEnum):
    """How conversations are exported."""

    JSONL = "jsonl"
    STORIES = "stories"


@app.command()
@guarded
def export(
    store: Store,
    sender: Senders = None,
    days: Days = None,
    format: Annotated[Format, typer.Option(help="Rasa's events, or test stories.")] = Format.JSONL,
    output: Output = None,
) -> None:
    """Write whole conversations: a line of JSON for each, or Rasa's test stories.

    \b
    Example:
      nlpext conversations export conversations.db --days 7 -o week.jsonl
    """
    from ..dialogue.transcripts import stories_yaml

    with _transcripts(store, sender, days) as transcripts:
        if format is Format.STORIES:
            _write([stories_yaml(transcripts)], output)
        else:
            records = ({"sender_id": name, "events": events} for name, events in transcripts)
            _write((f"{json.dumps(one, ensure_ascii=False)}\n" for one in records), output)


@app.command()
@guarded
def review(
    store: Store,
    sender: Senders = None,
    days: Days = None,
    below: Annotated[
        float, typer.Option(min=0, max=1, help="A confidence under this is unsure.")
    ] = 0.7,
    output: Output = None,
) -> None:
    """List the messages that were refused or unsure, as Rasa YAML to correct and train on.

    \b
    Example:
      nlpext conversations review conversations.db -o to_correct.yml
    """
    from ..dialogue.transcripts import review_yaml

    with _transcripts(store, sender, days) as transcripts:
        text, count = review_yaml(transcripts, below)
    note = (
        "# Each message stands under the NLU's best guess. Correct that before you train on it.\n"
    )
    _write([note, text], output)
    say(f"Messages to review: {count:,}")


@app.command()
@guarded
def delete(store: Store, sender: Senders = None) -> None:
    """Delete all that is stored of some senders.

    \b
    Example:
      nlpext conversations delete conversations.db --sender ann
    """
    from ..dialogue.stores import open_store

    if not sender:
        raise NlpextError("name whose conversation to delete, with --sender")
    with closing(open_store(store, create=False)) as opened:
        unknown = [name for name in dict.fromkeys(sender) if not opened.delete(name)]
    say(f"Conversations deleted: {len(set(sender)) - len(unknown):,}")
    _refuse_unknown(unknown)


@contextmanager
def _transcripts(
    location: str, senders: list[str] | None, days: float | None
) -> Iterator["Transcripts"]:
    from ..dialogue.stores import open_store
    from ..dialogue.transcripts import whole_log

    since = 0.0 if days is None else time.time() - days * 24 * 3600
    with closing(open_store(location, create=False)) as store:
        named = [store.load(name) for name in senders or ()]
        _refuse_unknown([one.sender for one in named if one.conversation is None])
        names = (
            [one.sender for one in named if one.updated >= since] if named else store.senders(since)
        )
        yield ((name, whole_log(store, name)[1]) for name in names)


def _refuse_unknown(senders: list[str]) -> None:
    if senders:
        raise NlpextError(f"the store has no conversation of {', '.join(map(repr, senders))}")


def _write(texts: Iterable[str], output: Path | None) -> None:
    # In a JSON string, the escape of a lone surrogate is the right one.
    encoded = (text.encode("utf-8", "backslashreplace") for text in texts)
    if output is None:
        sys.stdout.buffer.writelines(encoded)
        sys.stdout.buffer.flush()
    else:
        with atomic_file(output) as file:
            file.writelines(encoded)
