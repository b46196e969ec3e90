"""The tasks that ``train``, ``init-config`` and ``evaluate`` know."""

from pkgutil import resolve_name
from typing import Annotated

import typer

from ..core.errors import NlpextError
from ..pipeline.task import Task

TASKS = {
    "segmenter": "segmenter.task:TASK",
    "subwords": "subwords.task:TASK",
    "ngram": "ngram.task:TASK",
    "pcfg": "pcfg.task:TASK",
    "nlu": "nlu.task:TASK",
    "responder": "responder.task:TASK",
    "seq2seq": "responder.task:SEQ2SEQ",
    "assistant": "dialogue.task:TASK",
    "tagger": "tagger.task:TASK",
    "ner": "ner.task:TASK",
    "textcat": "textcat.task:TASK",
    "keywords": "pipes.keywords.task:TASK",
    "multiword": "pipes.multiword.task:TASK",
    "vectors": "vectors.task:TASK",
    "relations": "relations.task:TASK",
    "roles": "relations.roles.task:TASK",
    "graphs": "relations.graphs.task:TASK",
    "aspects": "aspects.task:TASK",
    "senses": "relations.senses.task:TASK",
    "coref": "coref.task:TASK",
    "linker": "ner.linker.task:TASK",
    "sql": "responder.sql.task:TASK",
}

#: The task that scores each of spaCy's own factories. Our components name theirs in ``task``.
SPACY_TASKS = {
    "tagger": "tagger",
    "morphologizer": "tagger",
    "trainable_lemmatizer": "tagger",
    "parser": "tagger",
    "nlpext_biaffine": "tagger",
    "ner": "ner",
    "entity_linker": "linker",
}

TaskName = Annotated[str, typer.Argument(metavar="TASK", help=f"One of {', '.join(TASKS)}.")]


def load_task(name: str) -> Task:
    """Import a task by its name."""
    if name not in TASKS:
        raise NlpextError(f"there is no task {name!r}: choose one of {', '.join(TASKS)}")
    return resolve_name(f"spacy_nlpext.{TASKS[name]}")
