from functools import cache

import spacy

from spacy_nlpext.relations.roles.corpus import read_roles
from tests.recipes import ASSETS, Recipe
from tests.relations.recipe import train

SAMPLE = ASSETS / "roles/train.jsonl"


@cache
def labeller():
    """A pipeline that knows the sample file by heart."""
    samples = read_roles(SAMPLE, tokenizer=spacy.blank("en").make_doc)
    return train(samples, "nlpext_roles", spans_key="predicates")


RECIPES = {"nlpext_roles": Recipe(build=labeller)}
