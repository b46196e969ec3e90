"""Annotating one shard: the work that a worker does."""

import threading
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from ...core.errors import require
from .inputs import Shard

if TYPE_CHECKING:
    from .runner import Runner

SUFFIXES = {"jsonl": ".jsonl", "parquet": ".parquet", "docbin": ".spacy"}
# spaCy counts a batch in Docs, and its networks take kilobytes for each token in one.
_BATCH_CHARACTERS = 100_000

# A cluster's worker may have several threads, and they share its one pipeline.
_lock = threading.Lock()


@dataclass(frozen=True)
class AnnotatedShard:
    """What a worker sends back for one shard."""

    #: The bytes of the shard's file.
    content: bytes
    n_records: int
    #: A line of JSON for each bad record.
    rejects: list[bytes]


@dataclass(frozen=True)
class Job:
    """What to do with every shard."""

    pipeline: str
    #: Tells one state of the pipeline's files from another, for workers that outlive a job.
    version: str = ""
    format: str = "jsonl"
    field: str = "text"
    #: Whether a bad record's line also stands in the content, in the record's place.
    inline_rejects: bool = False
    gpu_id: int = -1

    def __call__(self, shard: Shard) -> AnnotatedShard:
        with _lock:
            runner = _runner(self.pipeline, self.version, self.gpu_id)
            with runner.zone():
                return self._annotate(runner, shard)

    def _annotate(self, runner: "Runner", shard: Shard) -> AnnotatedShard:
        from ...core.arrays import batches
        from .runner import to_json_line

        records = list(shard.records(self.field))
        convert = (lambda text, doc: doc) if self.format == "docbin" else runner.to_json
        texts = batches(
            (text for _, text, _ in records if isinstance(text, str)), _BATCH_CHARACTERS
        )
        times = (meta.get("reference_time") for _, text, meta in records if isinstance(text, str))
        results = (
            result
            for batch in texts
            for result in runner.run(batch, convert, times=list(islice(times, len(batch))))
        )
        rows, rejects = [], []
        for line, text, meta in records:
            result = next(results) if isinstance(text, str) else text
            if not isinstance(result, Exception):
                try:
                    rows.append(self._row(result, meta))
                    continue
                except (TypeError, OverflowError, UnicodeError) as error:
                    result = ValueError(f"its other fields cannot be written: {error}")
            raw = shard.rows[bisect_left(shard.lines, line)]
            cause = getattr(result, "cause", None) or str(result)
            place = {"source": shard.source, "line": line}
            rejects.append(to_json_line({"error": cause, **place, "input": raw}))
            if self.inline_rejects:
                rows.append(rejects[-1])
        return AnnotatedShard(_ENCODERS[self.format](rows), len(records) - len(rejects), rejects)

    def _row(self, result: Any, meta: dict[str, Any]) -> Any:
        import orjson

        from .runner import to_json_line

        if self.format == "docbin":
            if meta:
                result.user_data["meta"] = orjson.loads(to_json_line(meta))
            return result
        return to_json_line({**result, "meta": meta} if meta else result)


@lru_cache(maxsize=1)
def _runner(pipeline: str, version: str, gpu_id: int) -> "Runner":
    from ..loading import load_pipeline
    from .runner import Runner

    return Runner(load_pipeline(pipeline, gpu_id))


def _to_docbin(docs: list[Any]) -> bytes:
    from spacy.tokens import DocBin

    return DocBin(store_user_data=True, docs=docs).to_bytes()


def _to_parquet(lines: list[bytes]) -> bytes:
    """Every shard has the same columns: the fields with no fixed type share one, as JSON."""
    import orjson

    arrow, parquet = require("pyarrow", "dask"), require("pyarrow.parquet", "dask")
    strings = arrow.list_(arrow.string())
    types = {
        **dict.fromkeys(["text", "intent", "domain", "response"], arrow.string()),
        **dict.fromkeys(["tokens", "subwords", "parses"], strings),
        **dict.fromkeys(["log10_prob", "perplexity"], arrow.float64()),
        "subword_ids": arrow.list_(arrow.int32()),
    }
    records = [orjson.loads(line) for line in lines]
    columns = {
        name: arrow.array([record.pop(name, None) for record in records], kind)
        for name, kind in types.items()
    }
    columns["meta"] = arrow.array([orjson.dumps(r.pop("meta", {})) for r in records], "string")
    columns["other"] = arrow.array(map(orjson.dumps, records), "string")
    file = arrow.BufferOutputStream()
    parquet.write_table(arrow.table(columns), file)
    return file.getvalue().to_pybytes()


_ENCODERS: dict[str, Any] = {"jsonl": b"".join, "parquet": _to_parquet, "docbin": _to_docbin}
