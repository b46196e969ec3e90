"""The ``linker`` task of ``nlpext train`` and ``evaluate``."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...core.errors import DataError, NlpextError
from ...learn.metrics import f_scores
from ...pipeline.task import Evaluation, Report, Table, Task
from .readers import NIL, read_linked, read_sources


def link_scores(gold: Sequence[str], found: Sequence[str]) -> dict[str, float]:
    """Return the precision, recall and F1 of the links, and the accuracy with `NIL` as a class."""
    right = [wanted for wanted, given in zip(gold, found, strict=True) if wanted == given]
    n_right, n_gold, n_found = (len(ids) - ids.count(NIL) for ids in (right, gold, found))
    return f_scores(n_right, n_found, n_gold) | {"accuracy": len(right) / len(gold)}


def _texts(path: Path, encoding: str) -> Iterator[str]:
    entities, samples = read_sources(path, None, encoding)
    yield from (f"{entity.name} {entity.description}" for entity in entities)
    yield from (sample.text for sample in samples)


def _evaluate(evaluation: Evaluation) -> Report:
    """Link the given names. One whose entity is not in the knowledge base should get no link."""
    from spacy.pipeline import EntityLinker

    from .kb import ContextKnowledgeBase, examples_of

    nlp = evaluation.nlp
    pipes = [evaluation.component, *(pipe for _, pipe in nlp.pipeline)]
    linker = next((pipe for pipe in pipes if isinstance(pipe, EntityLinker)), None)
    if linker is None or not isinstance(linker.kb, ContextKnowledgeBase):
        raise NlpextError(
            "the pipeline has no linker from 'nlpext train linker': use spacy evaluate"
        )
    knowledge = linker.kb.engine
    known = set(knowledge.ids)
    gold, found, commonest = [], [], []
    for sample in read_linked(evaluation.data, evaluation.encoding):
        for example in examples_of(nlp, sample):
            gold += [e.kb_id_ if e.kb_id_ in known else NIL for e in example.reference.ents]
            found += [e.kb_id_ for e in linker(example.predicted).ents]
            commonest += [knowledge.commonest(e.text) for e in example.reference.ents]
    if not gold:
        raise DataError("the texts have no name to link", evaluation.data)
    ours, baseline = link_scores(gold, found), link_scores(gold, commonest)
    counts = {"names": len(gold), "names_in_kb": len(gold) - gold.count(NIL)}
    metrics = ours | {f"baseline_{key}": baseline[key] for key in ("f1", "accuracy")} | counts
    rows = [["linker", *ours.values()], ["most frequent link", *baseline.values()]]
    return Report(ours["f1"], metrics, [Table("Names given", ["", *ours], rows)])


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate)
