from functools import cache
from pathlib import Path

from tests.coref.recipe import trained
from tests.recipes import ASSETS, Recipe


@cache
def toy():
    return trained("senses", ASSETS / "senses/words.jsonl", 20)


def build():
    """A pipeline that knows words of the contract's texts."""
    return trained("senses", Path(__file__).with_name("everyday.jsonl"), 6)


RECIPES = {"nlpext_senses": Recipe(build=build)}
