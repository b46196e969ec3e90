from functools import cache

from spacy_nlpext.relations.graphs.corpus import read_graphs
from tests.recipes import ASSETS, Recipe
from tests.relations.recipe import train

MILL = ASSETS / "graphs/mill.conllu"


@cache
def mill():
    return train(read_graphs(MILL), "nlpext_graphs")


RECIPES = {"nlpext_graphs": Recipe(build=mill)}
