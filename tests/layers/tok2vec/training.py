from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.cli.tasks import load_task


def initialized(task, data, lang="en", **settings):
    """Set a shipped config up as ``nlpext train`` does. Two underscores in a name are a dot."""
    overrides = {
        name.replace("__", ".") if "__" in name else f"vars.{name}": value
        for name, value in settings.items()
    }
    return init_nlp(build_config(load_task(task), lang, None, {"paths.train": data, **overrides}))


def trained(task, data, lang="en", **settings):
    return train(initialized(task, data, lang, **settings))[0]
