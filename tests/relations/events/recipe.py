import spacy

from tests.recipes import NOW, Recipe
from tests.relations.roles.recipe import labeller


def with_events(**config):
    """The toy role labeller, then dates and events."""
    nlp = spacy.util.load_model_from_config(labeller().config).from_bytes(labeller().to_bytes())
    nlp.add_pipe("nlpext_dates", config=NOW)
    nlp.add_pipe("nlpext_events", config=config)
    return nlp


TYPES = {"booking": ["book", "tell"], "noise": ["bark"]}
RECIPES = {"nlpext_events": Recipe(build=lambda: with_events(types=TYPES))}
