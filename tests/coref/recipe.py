from functools import cache

from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.cli.tasks import load_task
from tests.recipes import ASSETS, Recipe


def trained(task, data, steps, lang="en"):
    """Train a task's shipped config on a small encoder, as ``nlpext train`` does."""
    overrides = {"paths.train": data, "training.max_steps": steps, "vars.n_layers": 1}
    overrides["training.optimizer.learn_rate"] = 0.004
    nlp = init_nlp(build_config(load_task(task), lang, "bilstm", overrides))
    train(nlp)
    nlp.config["paths"]["train"] = None
    return nlp


@cache
def toy():
    return trained("coref", ASSETS / "coref/stories.jsonl", 60)


RECIPES = {"nlpext_coref": Recipe(build=toy)}
