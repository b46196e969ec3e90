"""Makes a trained pipeline into one of the installable packages in ``pipelines/``.

The package's folder has two files that are not generated: its card, ``README.md``, and
``pipeline.cfg``. That is laid over the trained config, so it can add components and change
settings, and its ``[meta]`` goes into ``meta.json``. This script writes all the rest.

Usage: python -m scripts.pipelines.package TRAINED_PIPELINE PACKAGE_FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.pipeline import EditTreeLemmatizer
from spacy.pipeline._edit_tree_internals.edit_trees import EditTrees
from spacy.strings import StringStore
from spacy.util import load_config, load_model_from_config

from scripts.bundle.contacts import has_contact
from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.pipeline.base import EngineHolder
from spacy_nlpext.pipeline.release import prepare_folder

MAX_BYTES = 40_000_000
# spacy-nlpext is not on PyPI, where pip would look for it if it were listed as a dependency.
_PYPROJECT = """[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "{name}"
version = "{version}"
description = {description}
readme = "README.md"
license = {license}
requires-python = ">=3.11"
dependencies = ["spacy{spacy_version}"]

[project.entry-points.spacy_models]
{name} = "{name}"

[tool.setuptools]
packages = ["{name}"]

[tool.setuptools.package-data]
{name} = ["*", "*/*"]
"""
_INIT = '''"""A ready pipeline of spacy-nlpext, for ``spacy.load("{name}")``."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_path

import spacy_nlpext  # noqa: F401  (it has the components, so say at once if it is missing)


def load(**overrides: Any) -> Language:
    """Return the pipeline. It takes the arguments of ``spacy.load``, such as ``exclude``."""
    return load_model_from_path(Path(__file__).parent, **overrides)
'''


def assemble(trained: Language, settings: Path) -> Language:
    """Return the trained components among those that `settings` adds.

    The vocabulary is new, so no word of the training texts is in it.
    """
    additions = load_config(settings)
    meta = additions.pop("meta")
    nlp = load_model_from_config(trained.config.merge(additions), auto_fill=True)
    nlp.meta |= meta
    for key in trained.vocab.vectors.key2row:
        nlp.vocab.strings.add(trained.vocab.strings[key])
    nlp.vocab.vectors.from_bytes(trained.vocab.vectors.to_bytes(exclude=["strings"]))
    nlp.vocab.lookups = trained.vocab.lookups
    nlp.tokenizer.from_bytes(trained.tokenizer.to_bytes(exclude=["vocab"]))  # type: ignore[attr-defined]
    for name, pipe in nlp.components:
        if name in trained.component_names and hasattr(pipe, "from_bytes"):
            pipe.from_bytes(trained.get_pipe(name).to_bytes(exclude=["vocab"]))  # type: ignore[attr-defined]
        if isinstance(pipe, EditTreeLemmatizer):
            _keep_label_trees(pipe, trained.vocab.strings)
        for label in getattr(pipe, "labels", ()):
            if isinstance(label, str):
                nlp.vocab.strings.add(label)
    for part in (nlp.tokenizer, *(pipe for _, pipe in nlp.components)):
        if isinstance(part, EngineHolder) and part.vocab.lang in part.bundled_languages():
            part.by_reference = part.to_bytes() == part.default_engine().to_bytes()
    return nlp


def _keep_label_trees(lemmatizer: EditTreeLemmatizer, strings: StringStore) -> None:
    """Keep only the edit trees that it can predict. One with a contact detail never applies."""
    trees = [lemmatizer.trees[i] for i in range(max(lemmatizer.labels) + 1)]
    for leaf in (tree for tree in trees if "subst" in tree):
        texts = strings[leaf["orig"]], strings[leaf["subst"]]
        texts = ("\0", "\0") if any(map(has_contact, texts)) else texts
        leaf["orig"], leaf["subst"] = map(lemmatizer.vocab.strings.add, texts)
    lemmatizer.trees = EditTrees(lemmatizer.vocab.strings)
    lemmatizer.trees.from_json(trees)


def write_package(nlp: Language, folder: Path) -> None:
    """Write the package's data and code, in place of any that are there."""
    name = f"{nlp.lang}_{nlp.meta['name']}"
    if contacts := [text for text in nlp.vocab.strings if has_contact(text)]:
        raise NlpextError(f"the pipeline stores contact details, such as {contacts[:5]}")
    data = folder / name
    if data.exists():
        shutil.rmtree(data)
    nlp.to_disk(data)
    prepare_folder(data, nlp)
    (data / "__init__.py").write_text(_INIT.format(name=name), "utf-8")
    meta = json.loads((data / "meta.json").read_text("utf-8"))
    quoted = {key: json.dumps(meta[key]) for key in ("description", "license")}
    (folder / "pyproject.toml").write_text(_PYPROJECT.format(**meta | quoted | {"name": name}))
    size = sum(file.stat().st_size for file in data.rglob("*") if file.is_file())
    if size > MAX_BYTES:
        raise NlpextError(f"a ready pipeline may have {MAX_BYTES:,} bytes, and this has {size:,}")
    print(f"Wrote {data}: {size / 1e6:.1f} MB")


def main(trained: Path, folder: Path) -> None:
    write_package(assemble(spacy.load(trained), folder / "pipeline.cfg"), folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
