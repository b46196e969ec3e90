"""Test scores of the NLU and its peers: ``python -m benchmarks.nlu.accuracy --help``."""

import time
import warnings
from statistics import mean

import typer

from spacy_nlpext.nlu.model import Nlu
from spacy_nlpext.nlu.scoring import score_frames

from .corpora import first_of_each_intent, language_of, splits
from .peers import EncoderLogistic, TfidfCrf

FIGURES = (
    "intent_accuracy",
    "intent_accuracy_without_refusal",
    "slot_f1",
    "sentence_accuracy",
    "domain_accuracy",
    "out_of_scope_recall",
    "intent_calibration_error",
    "slot_calibration_error",
)
PEERS = {"tfidf-crf": TfidfCrf, "logistic": EncoderLogistic}


def main(
    corpora: list[str] = typer.Argument(  # noqa: B008
        None, help="snips, hwu64, clinc150, crosswoz, or a locale of MASSIVE such as de-DE."
    ),
    encoder: str = typer.Option("auto", help="auto, none, or an encoder's name."),
    peer: str = typer.Option("", help="Score tfidf-crf or logistic instead."),
    shots: int = typer.Option(0, help="Train on only this many examples of each intent."),
    samples: int = typer.Option(0, help="Average so many random samples, in place of the first."),
) -> None:
    """Print a Markdown row for each corpus."""
    warnings.simplefilter("ignore")
    print(f"| corpus | {' | '.join(FIGURES)} | training |\n{'|---' * (len(FIGURES) + 2)}|")
    for corpus in corpora or ("snips", "hwu64", "clinc150", "crosswoz"):
        (train, test), lang, runs, seconds = splits(corpus), language_of(corpus), [], []
        for seed in range(1, samples + 1) or [0]:
            some = first_of_each_intent(train, shots, seed) if shots else train
            start = time.process_time()
            model = PEERS[peer](some, lang) if peer else Nlu.train(some, lang=lang, encoder=encoder)
            seconds.append(time.process_time() - start)
            runs.append(score_frames(test, model.parse_many([u.text for u in test])).metrics)
        cells = [
            "" if runs[0][key] is None else f"{100 * mean(run[key] for run in runs):.2f}"
            for key in FIGURES
        ]
        print(f"| {corpus} | {' | '.join(cells)} | {mean(seconds):.1f} s |", flush=True)


if __name__ == "__main__":
    typer.run(main)
