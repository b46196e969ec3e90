"""Builds the wheel of a demo pipeline, with a card of its scores.

Usage: python -m scripts.package PIPELINE OUTPUT_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import spacy
from spacy.cli.package import package
from spacy.language import Language

from spacy_nlpext import __version__
from spacy_nlpext.cli.tasks import load_task
from spacy_nlpext.pipeline.release import prepare_folder
from spacy_nlpext.pipeline.task import Evaluation

#: For each trained component: its data, the folds to cross-validate with, and the metrics.
SCORED = {
    "nlpext_nlu": ("assets/assistant/{}/data", 5, ["intent_accuracy", "slot_f1"]),
    "nlpext_responder": ("assets/science_test/{}.csv", None, ["answered", "precision"]),
}
CARD = """# {name}

The demo pipeline of spacy-nlpext: {components}. Load it with `spacy.load("{name}")`.
It is under CC BY-SA 4.0, as the bundled models in it are. Their cards are in `LICENSES_SOURCES`.

Its NLU knows flights and the weather, and its responder school science. Both were trained and
scored on small, model-labelled sets: the NLU by five-fold cross-validation, the responder on
twenty of its questions in other words.{toys}

| Metric | Score |
|---|---|
{rows}
"""
TOYS = " Its vocabulary, language model and grammar are toys, learned from a few dozen sentences."


def measure(nlp: Language) -> dict[str, float]:
    """Return the scores of the components that were trained from assets/."""
    scores = {}
    for name, (data, folds, metrics) in SCORED.items():
        pipe = nlp.get_pipe(name)
        evaluation = Evaluation(nlp, pipe, Path(data.format(nlp.lang)), folds=folds)
        report = load_task(pipe.task).evaluate(evaluation)
        scores |= {f"{pipe.task}_{metric}": report.metrics[metric] for metric in metrics}
    return scores


def main(pipeline: str, output: str) -> None:
    nlp = spacy.load(pipeline)
    scores = measure(nlp)
    nlp.meta |= {
        "name": "nlpext_demo",
        "version": __version__,
        "description": "Every layer of spacy-nlpext, for flights, the weather and school science.",
        "license": "CC BY-SA 4.0",
        "performance": scores,
    }
    card = CARD.format(
        name=f"{nlp.lang}_nlpext_demo",
        components=", ".join(f"`{name}`" for name in nlp.pipe_names),
        toys=TOYS * (nlp.lang == "zh"),
        rows="\n".join(f"| {name} | {score:.3f} |" for name, score in scores.items()),
    )
    with tempfile.TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        prepare_folder(Path(folder), nlp)
        Path(folder, "README.md").write_text(card, "utf-8")
        Path(output).mkdir(exist_ok=True)
        package(Path(folder), Path(output), create_sdist=False, create_wheel=True, force=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
