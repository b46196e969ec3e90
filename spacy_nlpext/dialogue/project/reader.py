"""A project's folder: finding its files, and checking that they agree."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import DataError, NlpextWarning
from ...core.paths import PathLike
from ...formats.files import list_files, suffix_of
from ...formats.yaml import YAML_SUFFIXES, read_yaml
from ...nlu.data import TrainingData
from ...nlu.formats.any_format import read_data
from ..domain import BUILT_IN_ACTIONS, BUILT_IN_INTENTS, TWO_STAGE_FALLBACK, Domain
from ..tracking.entities import BUILT_IN_ENTITIES
from .diagnostics import Diagnostics
from .domain_reader import DOMAIN_KEYS, DomainReader
from .settings import Settings, read_settings
from .stories import Story, read_stories

_DATA_KEYS = ("version", "nlu", "rules", "stories", "responses")
_LENIENT = ("entity", "mapped intent", "listed response")


@dataclass
class Project:
    """All that an assistant is trained from."""

    domain: Domain
    rules: list[Story]
    stories: list[Story]
    nlu: TrainingData
    diagnostics: Diagnostics
    #: Where each name was defined, by its kind and the name.
    places: dict[tuple[str, str], tuple[str, int]]
    settings: Settings


def read_project(path: PathLike, encoding: str = "utf-8") -> Project:
    """Read a folder that holds a domain and ``data``. What is wrong goes into its `diagnostics`."""
    folder, diagnostics = Path(path), Diagnostics()
    domain_roots = [read_yaml(file, encoding) for file in _domain_files(folder)]
    data_roots = [read_yaml(file, encoding) for file in _data_files(folder, diagnostics)]
    for root in domain_roots:
        diagnostics.only(root, ("version", "e2e_actions", "config", *DOMAIN_KEYS), "of a domain")
    for root in data_roots:
        diagnostics.only(root, _DATA_KEYS, "of a data file")
    with_responses = [root for root in data_roots if "responses" in root]
    reader = DomainReader(domain_roots + with_responses, diagnostics)
    rules = read_stories(data_roots, "rules", diagnostics)
    stories = read_stories(data_roots, "stories", diagnostics)
    settings = read_settings(folder, encoding, diagnostics)
    project = Project(
        reader.domain, rules, stories, TrainingData(), diagnostics, reader.places, settings
    )
    with diagnostics.item():
        project.nlu = read_examples(folder, encoding)
    _check_uses(project)
    _check_definitions(project)
    return project


def read_examples(folder: Path, encoding: str) -> TrainingData:
    """Return a project's NLU data. Training the NLU reads it again, and gives the warnings."""
    _domain_files(folder)
    with warnings.catch_warnings(action="ignore", category=NlpextWarning):
        return read_data(folder / "data", encoding)


def read_tests(path: Path, encoding: str) -> list[Story]:
    """Return the test stories in a file, a folder, or a project's ``tests`` folder."""
    source = path / "tests" if (path / "tests").is_dir() else path
    diagnostics = Diagnostics()
    roots = [read_yaml(file, encoding) for file in list_files(source, YAML_SUFFIXES)]
    stories = read_stories(roots, "stories", diagnostics)
    diagnostics.report()
    if not stories:
        raise DataError("there are no stories in it", source)
    return stories


def faq_files(folder: Path) -> list[Path]:
    """Return what the responder learns from: ``faq.csv`` and its like, or a folder ``faq``."""
    return sorted(path for path in folder.iterdir() if path.name.split(".")[0].lower() == "faq")


def _domain_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise DataError("name the project's folder, which holds domain.yml and data", folder)
    files = [
        file
        for path in sorted(folder.iterdir())
        if path.name.split(".")[0] == "domain"
        and (path.is_dir() or suffix_of(path) in YAML_SUFFIXES)
        for file in list_files(path, YAML_SUFFIXES)
    ]
    if not files:
        raise DataError("the folder holds neither domain.yml nor a folder named domain", folder)
    return files


def _data_files(folder: Path, diagnostics: Diagnostics) -> list[Path]:
    if not (folder / "data").is_dir():
        raise DataError("there is no folder named data, for examples, rules and stories", folder)
    files = list_files(folder / "data", (*YAML_SUFFIXES, ".md"))
    for file in files:
        if suffix_of(file) == ".md" and file.stem.lower() != "readme":
            diagnostics.unsupported.append(DataError("Markdown training data", file))
    return [file for file in files if suffix_of(file) != ".md"]


def _check_uses(project: Project) -> None:
    domain, diagnostics = project.domain, project.diagnostics
    taught = {utterance.intent or "" for utterance in project.nlu.utterances}
    intents = {*domain.intents, *BUILT_IN_INTENTS, *taught, *(n.split("/")[0] for n in taught)}
    responses = {*domain.responses, *(name.split("/")[0] for name in domain.responses)}
    known = {
        "intent": intents,
        "mapped intent": intents,
        "slot": domain.slots,
        "placeholder": domain.slots,
        "form": {*domain.forms, TWO_STAGE_FALLBACK},
        "entity": domain.entities,
        "action": {*domain.actions, *domain.forms, *responses, *BUILT_IN_ACTIONS},
        "listed response": responses,
    }
    for kind, name, path, line in diagnostics.uses:
        if name not in known[kind]:
            called = "response" if name.startswith("utter_") else kind.split()[-1]
            cause = f"the {called} {name!r} is not in the domain"
            if kind == "placeholder":
                cause = f"the slot {name!r} is not in the domain: only an action can fill it in"
                diagnostics.note("names in responses that are no slots", cause, path, line)
            elif kind in _LENIENT:
                diagnostics.note(f"uses of {called} names that the domain lacks", cause, path, line)
            else:
                diagnostics.errors.append(DataError(cause, path, line))
        elif name == "action_send_text" and name not in domain.actions:
            diagnostics.unsupported.append(DataError(name, path, line))


def _check_definitions(project: Project) -> None:
    domain, noted, note = project.domain, project.diagnostics.warnings, project.diagnostics.note
    firsts = {u.intent: u for u in reversed(project.nlu.utterances) if u.intent}
    for intent, utterance in firsts.items():
        if not {intent, intent.split("/")[0]} & {*domain.intents, *BUILT_IN_INTENTS}:
            cause = f"the intent {intent!r} is not in the domain"
            note("intents that the domain lacks", cause, utterance.path, utterance.line)
        if "/" in intent and f"utter_{intent}" not in domain.responses:
            noted.append(utterance.error(f"the response 'utter_{intent}' is not in the domain"))
    taught = {name.split("/")[0] for name in firsts} | firsts.keys() | BUILT_IN_INTENTS
    for intent in domain.intents.keys() - taught:
        cause = f"the intent {intent!r} has no examples: only '/{intent}' gives it"
        note("intents with no examples", cause, *project.places["intent", intent])
    for name, form in domain.forms.items():
        for slot in form.required_slots:
            if slot in domain.slots and domain.question(name, slot) is None:
                cause = (
                    f"the response 'utter_ask_{slot}' is not in the domain: a default one is used"
                )
                noted.append(DataError(cause, *project.places["form", name]))
    found = {entity.name for u in project.nlu.utterances for entity in u.entities}
    for name, own in domain.slots.items():
        for entity in {m.entity for m in own.mappings} - {None, *found, *BUILT_IN_ENTITIES}:
            cause = f"no example marks the entity {entity!r}, which fills the slot {name!r}"
            note("entities that no example marks", cause, *project.places["slot", name])
