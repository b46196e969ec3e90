"""Timing one pipeline through the class, spaCy, the command and HTTP."""

import gc
import pickle
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

import spacy
from spacy.language import Language

from ..harness import NLPEXT, Row, command_cost, processor_seconds, seconds
from . import assistant, plain
from .features import FEATURES, Feature
from .serving import serving

PLAIN = [sys.executable, "-m", plain.__name__]
SHORT, CORPUS, LONG = "a short text", "a corpus", "one long document"
_N_SHORT = 40
_MIN_SECONDS = 0.25

#: The seconds, or megabytes, of each kind of work.
Costs = dict[str, float]
#: Different lists of texts of the same size, so that no cache has seen what is timed.
Samples = list[list[str]]


def all_rows(names: Sequence[str]) -> list[Row]:
    rows = []
    for name in names or [*FEATURES, "assistant"]:
        with tempfile.TemporaryDirectory() as folder:
            print(f"Timing {name}", file=sys.stderr)
            if name == "assistant":
                rows += assistant.rows(Path(folder))
            else:
                rows += _rows(name, FEATURES[name], Path(folder))
    return rows


def _rows(name: str, feature: Feature, folder: Path) -> Iterator[Row]:
    ours: Costs = {}
    path = folder / "ours"
    if feature.factory:
        _with_factory(feature).to_disk(path)
    elif feature.package:
        path = feature.package
    elif feature.training:
        ours["training"], _ = command_cost(*NLPEXT, "train", *feature.training, "-o", path)
    elif not (path := Path("training", name)).is_dir():
        print(f"Left out {name}: first 'spacy project run {name}'", file=sys.stderr)
        return
    nlp = spacy.load(path)
    pipe = nlp.pipeline[-1][1] if nlp.pipeline else nlp.tokenizer
    samples = _samples(feature)
    ours["saving"] = seconds(lambda: nlp.to_disk(folder / "saved"))
    ours |= _costs(path, feature.direct and feature.direct(pipe), samples, NLPEXT, folder)
    theirs: Costs = {}
    if feature.peer:
        peer_path, direct = _save_peer(feature, pipe, folder)
        theirs = _costs(peer_path, feature.direct and direct, samples, PLAIN, folder)
        if feature.peer_loads_once:
            del theirs["loading"]
    for work, cost in ours.items():
        measure = "MB" if work.startswith("peak") else "s"
        yield Row(f"{name}, {work}", feature.peer_name, cost, theirs.get(work), measure=measure)

    documents = [" ".join(texts) for texts in samples]
    nlp(documents[-1])
    linear = 10 * _mean(nlp, (text[: len(text) // 10] for text in cycle(documents[1:])))
    whole = _mean(nlp, cycle(documents))
    yield Row(f"{name}, ten times the length", "in proportion", whole, linear, target=0.7)


def _with_factory(feature: Feature) -> Language:
    if feature.factory.startswith("spacy-nlpext."):
        tokenizer = {"@tokenizers": feature.factory}
        return spacy.blank(feature.lang, config={"nlp": {"tokenizer": tokenizer}})
    nlp = spacy.load(feature.package) if feature.package else spacy.blank(feature.lang)
    nlp.add_pipe(feature.factory)
    return nlp


def _samples(feature: Feature) -> Samples:
    samples, size = [[]], 0
    for text in filter(None, feature.texts()):
        if size >= feature.n_characters:
            samples, size = [*samples, []], 0
        samples[-1].append(text)
        size += len(text)
    return samples[:-1]


def _save_peer(feature: Feature, pipe: object, folder: Path) -> tuple[Path, Callable | None]:
    """Save the peer as a pipeline. Return its folder, and its function of a list of texts."""
    nlp, direct = feature.peer(pipe, folder), feature.peer_direct
    if not isinstance(nlp, Language):
        nlp, direct = spacy.blank(feature.lang), nlp
        (folder / "pickle").write_bytes(pickle.dumps(direct))
        nlp.add_pipe("glued_peer", config={"path": str(folder / "pickle")})
    nlp.to_disk(folder / "peer")
    return folder / "peer", direct


def _mean(work: Callable, inputs: Iterator, clock: Callable = processor_seconds) -> float:
    """Return the time of one call, from enough calls for the clock to resolve."""
    gc.collect()  # one that earlier work has made due would be half of the time
    start, n_calls = clock(), 0
    while (spent := clock() - start) < _MIN_SECONDS:
        work(next(inputs))
        n_calls += 1
    return spent / n_calls


def _sizes(one: Callable, many: Callable, samples: Samples, clock=processor_seconds) -> Costs:
    one(samples[0][0])
    many(samples[0] + samples[-1])  # loads the kernels, and starts the server's worker
    pool = [text for texts in samples[1:-1:3] for text in texts]
    short = [pool[end - _N_SHORT : end] for end in range(_N_SHORT, len(pool), _N_SHORT)]
    return {
        SHORT: _mean(lambda texts: list(map(one, texts)), cycle(short), clock) / _N_SHORT,
        CORPUS: _mean(many, cycle(samples[2:-1:3]), clock),
        LONG: _mean(one, cycle([" ".join(texts) for texts in samples[3:-1:3]]), clock),
    }


def _costs(
    path: Path | str, direct: Callable | None, samples: Samples, program: list[str], folder: Path
) -> Costs:
    nlp, texts = spacy.load(path), samples[0]
    nlp(texts[0])
    costs = {"loading": _mean(lambda text: spacy.load(path)(text), cycle(texts))}
    if direct:
        for size, cost in _sizes(lambda text: direct([text]), direct, samples).items():
            costs[f"class, {size}"] = cost
    for size, cost in _sizes(nlp, lambda some: deque(nlp.pipe(some), 0), samples).items():
        costs[f"`nlp.pipe`, {size}" if size == CORPUS else f"`nlp(text)`, {size}"] = cost
    file = folder / "input.txt"
    for size, text in {SHORT: texts[0], CORPUS: "\n".join(texts), LONG: " ".join(texts)}.items():
        file.write_text(text, "utf-8")
        costs[f"command, {size}"], peak = command_cost(*program, "annotate", path, file)
        costs[f"peak memory, {size}"] = peak
    for size, cost in _served([*program, "serve", str(path), "--port", "0"], samples).items():
        costs[f"HTTP, {size}"] = cost
    return costs


def _served(command: list[str], samples: Samples) -> Costs:
    """Return the processor time of the server and its worker, under one patient client."""
    with serving(command) as (post, clock):
        return _sizes(
            lambda text: post("/annotate", text=text),
            lambda some: post("/annotate/batch", texts=some),
            samples,
            clock,
        )
