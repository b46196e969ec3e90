"""Accuracy against speed of each encoder on EWT tagging, with and without pretraining.

    python -m scripts.evaluate.encoders corpora training/encoders --cnn DIR --bilstm DIR

Each run learns UPOS and features alone, in the same passes over the same sentences. The two
DIRs are what ``spacy pretrain`` wrote. Times are processor seconds.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import spacy
import typer

from benchmarks.harness import NLPEXT, command_cost, seconds
from spacy_nlpext.formats.conllu import read_documents
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.tagger.task import TASK, text_of

Weights = Annotated[Path | None, typer.Option(help="This encoder's pretrained weights.")]


def runs(weights: dict[str, Path | None], transformer: str) -> Iterator[tuple[str, str, list]]:
    """Yield each run's encoder, its pretraining, and the option that gives it that."""
    for encoder, path in weights.items():
        yield encoder, "none", []
        if path is not None:
            yield encoder, "spacy pretrain", ["--pretrained", path]
    yield transformer, "its own", []


def measure(folder: Path, test: Path) -> tuple[float, float]:
    """Return a pipeline's UPOS accuracy on gold tokens, and its words a second on raw text."""
    nlp = spacy.load(folder, exclude=["nlpext_sentences"])
    accuracy = TASK.evaluate(Evaluation(nlp, None, test)).score
    texts = list(map(text_of, read_documents(test)))
    n_words = sum(len(nlp.make_doc(text)) for text in texts)
    return accuracy, n_words / seconds(lambda: list(nlp.pipe(texts)))


def main(
    corpora: Path,
    output: Path,
    cnn: Weights = None,
    bilstm: Weights = None,
    transformer: str = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: float = 1,
) -> None:
    """Train a tagger on each encoder, and print the table."""
    train, test = (corpora / f"ud_english_ewt/en_ewt-ud-{s}.conllu.gz" for s in ("train", "test"))
    output.mkdir(parents=True, exist_ok=True)
    print("| Encoder | Pretraining | UPOS | Training | Words a second |\n|---|---|---|---|---|")
    for encoder, pretraining, options in runs({"cnn": cnn, "bilstm": bilstm}, transformer):
        folder = output / f"{Path(encoder).name}{'-pretrained' * bool(options)}"
        settings = ["--learn", "upos", "--encoder", encoder, "--epochs", epochs, *options]
        spent, _ = command_cost(
            *NLPEXT, "train", "tagger", train, "--output", folder, "--overwrite", *settings
        )
        accuracy, speed = measure(folder, test)
        cells = [encoder, pretraining, f"{100 * accuracy:.1f}", f"{spent:.0f} s", f"{speed:,.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
