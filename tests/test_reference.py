"""The docstrings that the API reference is written from are complete, and their examples run."""

import doctest
import inspect
import re

import pytest
from spacy.language import Language

from scripts.api_reference import exported, factories, public_methods

EXPORTED, FACTORIES = exported(), factories()
#: The pretrained model that an example downloads.
MODELS = dict.fromkeys(["NeuralLm", "nlpext_neural_lm"], "openai-community/gpt2")


def missing_from(function, given=("self", "cls"), has_result=True):
    """Return the arguments, and the result, that a function's docstring leaves out."""
    text, signature = inspect.getdoc(function) or "", inspect.signature(function)
    described = re.findall(r"^    ([\w*, ]+):", text.partition("Args:")[2], re.MULTILINE)
    names = {*given, *re.findall(r"\w+", " ".join(described))}
    missing = [name for name in signature.parameters if name not in names]
    has_result &= signature.return_annotation not in (None, "None", signature.empty)
    # A summary that starts with the verb says what the result is.
    if has_result and not re.search(r"^(Return|Yield)s?\b", text, re.MULTILINE):
        missing.append("Returns")
    return missing if text else ["a docstring"]


@pytest.mark.parametrize("name", EXPORTED)
def test_an_export_describes_its_arguments_and_results(name):
    value = EXPORTED[name]
    functions = dict(public_methods(value)) if inspect.isclass(value) else {name: value}
    missing = {key: missing_from(function) for key, function in functions.items()}
    assert {key: names for key, names in missing.items() if names} == {}
    assert ">>>" in value.__doc__


@pytest.mark.parametrize("name", FACTORIES)
def test_a_factory_describes_its_settings_and_extensions(name):
    factory = FACTORIES[name]
    assert missing_from(factory, given=("nlp", "name"), has_result=False) == []
    sets = factory.__doc__.partition("Sets:")[2]
    assigns = Language.get_factory_meta(name).assigns
    assert [attribute for attribute in assigns if attribute not in sets] == []
    assert ">>>" in factory.__doc__


@pytest.mark.slow
@pytest.mark.parametrize("name", [*EXPORTED, *FACTORIES])
def test_the_examples_give_the_output_shown(name, example_folder, hub_file):
    if name in MODELS:
        hub_file(MODELS[name], "config.json")
    value = (EXPORTED | FACTORIES)[name]
    parts = [value, *(dict(public_methods(value)).values() if inspect.isclass(value) else ())]
    # A method's example goes on from its class's.
    source = "\n\n".join(inspect.getdoc(part) or "" for part in parts)
    test = doctest.DocTestParser().get_doctest(source, dict(EXPORTED), name, name, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test).failed == 0
