from functools import cache

from spacy_nlpext.aspects.corpus import read_aspects
from tests.recipes import ASSETS, Recipe
from tests.relations.recipe import train

SAMPLE = ASSETS / "aspects/train.jsonl"


@cache
def reviewer():
    """A pipeline that knows the sample file by heart."""
    return train(read_aspects(SAMPLE), "nlpext_aspects", spans_key="aspects")


RECIPES = {"nlpext_aspects": Recipe(build=reviewer)}
