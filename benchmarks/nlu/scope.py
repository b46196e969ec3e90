"""Refusing MASSIVE's other domains: ``python -m benchmarks.nlu.scope --help``.

The 18 domains are dealt into three groups for large projects, each held out in turn, and into six
for small ones, each a project in turn. Slots are left out.
"""

import warnings
from dataclasses import replace

import numpy as np
import typer

from spacy_nlpext.nlu.data import Utterance
from spacy_nlpext.nlu.model import Nlu

from .corpora import LOCALES, first_of_each_intent, language_of, splits


def refusals(train: list[Utterance], test: list[Utterance], lang: str) -> list[float]:
    """Return the shares refused: in scope, out of scope, and the latter at a cost of 5 %."""
    model, domains = Nlu.train(train, lang=lang), {u.domain for u in train}
    chances = np.array([frame["in_scope"] for frame in model.parse_many(u.text for u in test)])
    is_inside = np.array([u.domain in domains for u in test])
    inside, outside = chances[is_inside], chances[~is_inside]
    refused = inside < model.threshold, outside < model.threshold
    return [own.mean() for own in (*refused, outside < np.quantile(inside, 0.05))]


def main(
    locales: list[str] = typer.Argument(None, help="Locales of MASSIVE, such as de-DE."),  # noqa: B008
    shots: int = typer.Option(10, help="The examples of each intent, drawn at random."),
) -> None:
    """Print a Markdown row for each locale and size of project."""
    warnings.simplefilter("ignore")
    print(
        "| locale | domains | in scope refused | others refused | at 5 % |\n|---|---|---|---|---|"
    )
    for locale in locales or LOCALES:
        train, test = splits(locale)
        train = [replace(u, entities=()) for u in first_of_each_intent(train, shots, seed=1)]
        domains = sorted({str(u.domain) for u in train})
        small = [set(domains[i::6]) for i in range(6)]
        large = [set(domains) - set(domains[i::3]) for i in range(3)]
        for projects in (small, large):
            parts = ([u for u in train if u.domain in own] for own in projects)
            shares = np.mean([refusals(part, test, language_of(locale)) for part in parts], axis=0)
            cells = " | ".join(f"{100 * share:.1f}" for share in shares)
            print(f"| {locale} | {len(projects[0])} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
