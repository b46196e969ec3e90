"""How to get a small working pipeline for each factory.

A factory that needs data to start from is listed here, or in its test folder's ``recipe.py``.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import spacy

ASSETS = Path(__file__).parent.parent / "assets"
NOW = {"reference": "2027-03-01T10:00+00:00"}


@dataclass
class Recipe:
    lang: str = "en"
    config: dict = field(default_factory=dict)
    #: Arguments of the pipe's `initialize`.
    initialize: dict | None = None
    #: Returns a trained pipeline. The pipe has the factory's name, and may follow others.
    build: Callable | None = None

    def pipeline(self, factory):
        if self.build:
            return self.build()
        nlp = spacy.blank(self.lang)
        pipe = nlp.add_pipe(factory, config=self.config)
        if self.initialize:
            pipe.initialize(list, nlp=nlp, **self.initialize)
        return nlp


def recipe_of(factory):
    recipes = {
        "nlpext_segmenter": Recipe("zh"),
        "nlpext_dates": Recipe(config=NOW),
        "nlpext_nlu": Recipe(config=NOW, initialize={"data": ASSETS / "assistant/en/data"}),
        "nlpext_responder": Recipe(initialize={"data": ASSETS / "science/en.csv"}),
        "nlpext_dialogue": Recipe(initialize={"data": ASSETS / "assistant/en"}),
    }
    for path in sorted(Path(__file__).parent.rglob("recipe.py")):
        module = path.relative_to(ASSETS.parent).with_suffix("")
        recipes |= import_module(".".join(module.parts)).RECIPES
    return recipes.get(factory, Recipe())
