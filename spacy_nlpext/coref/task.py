"""The ``coref`` task of ``nlpext train`` and ``evaluate``."""

from collections.abc import Iterator
from pathlib import Path

from ..pipeline.task import Evaluation, Report, Table, Task
from .clusters import grouped
from .metrics import METRICS, conll_scores
from .readers import read_chains


def _texts(path: Path, encoding: str) -> Iterator[str]:
    return (sample.text for sample in read_chains(path, encoding))


def _evaluate(evaluation: Evaluation) -> Report:
    """The CoNLL F1. The headline has the mentions given, and leaves singletons out."""
    from ..relations.scoring import predict

    pipe, samples = evaluation.component, list(read_chains(evaluation.data, evaluation.encoding))
    given, raw = (
        [pipe.partitions(e) for e in predict(evaluation.nlp, samples, pipe.group_key, is_given)]
        for is_given in (True, False)
    )
    same_text = []
    for sample, (gold, _) in zip(samples, given, strict=True):
        mentions = [mention for entity in gold for mention in entity]
        texts = [sample.text[start:end].casefold() for start, end in mentions]
        same_text.append((gold, grouped(mentions, texts)))

    metrics: dict[str, object] = {}
    details, rows = {}, []
    systems = [("", "mentions given", given), ("baseline_", "string match", same_text)]
    for prefix, title, pairs in [*systems, ("raw_", "raw text", raw)]:
        for singletons in (False, True):
            key = f"{prefix}conll_f1{'_with_singletons' * singletons}"
            details[key] = scores = conll_scores(pairs, singletons)
            metrics[key] = scores["conll"]["f1"]
            rows.append([title, "yes" if singletons else "no", *(s["f1"] for s in scores.values())])
    # With each mention as an entity of its own, B-cubed counts the mentions that match.
    alone = [[[[m] for entity in side for m in entity] for side in pair] for pair in raw]
    metrics["raw_mention_f1"] = conll_scores(alone)["b_cubed"]["f1"]  # type: ignore[arg-type]
    table = Table("F1", ["", "singletons", *METRICS, "conll"], rows)
    return Report(details["conll_f1"]["conll"]["f1"], metrics | {"details": details}, [table])


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate)
