"""A Sphinx extension that writes the API reference from the package's docstrings.

``docs/reference/classes.md`` and ``factories.md`` end with what `classes` and `factories` list.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from spacy.util import registry

import spacy_nlpext

#: Every stored model has these, for the storage code alone.
_STORAGE_METHODS = ("to_record", "from_record", "migrate")


def exported() -> dict[str, Any]:
    """Return the classes and functions that the package exports, by name."""
    return {name: getattr(spacy_nlpext, name) for name in spacy_nlpext.__all__}


def factories() -> dict[str, Callable[..., Any]]:
    """Return the function that makes each of our pipes, by the name that ``add_pipe`` takes."""
    registry.factories.get_entry_points()
    found = registry.factories.get_all()
    return {name: found[name] for name in sorted(found) if name.startswith("nlpext_")}


def public_methods(cls: type) -> Iterator[tuple[str, Callable[..., Any]]]:
    """Yield the methods that the reference lists. ``:meta private:`` in a docstring hides one."""
    for name, method in inspect.getmembers(cls, inspect.isroutine):
        is_ours = (getattr(method, "__module__", None) or "").startswith("spacy_nlpext")
        is_hidden = name.startswith("_") or ":meta private:" in (inspect.getdoc(method) or "")
        if is_ours and not is_hidden and name not in _STORAGE_METHODS:
            yield name, method


def _class_sections() -> Iterator[str]:
    for name, value in exported().items():
        directive = f".. autofunction:: spacy_nlpext.{name}"
        if inspect.isclass(value):
            options = (
                ":members:",
                ":inherited-members: BaseException, ValueError, object",
                f":exclude-members: {', '.join(_STORAGE_METHODS)}",
            )
            directive = "\n   ".join([f".. autoclass:: spacy_nlpext.{name}", *options])
        yield _section(name, directive)


def _factory_sections() -> Iterator[str]:
    from sphinx.ext.napoleon import Config, GoogleDocstring

    config = Config(napoleon_custom_sections=[("Sets", "params_style")], napoleon_use_param=False)
    for name, factory in factories().items():
        yield _section(name, str(GoogleDocstring(inspect.getdoc(factory) or "", config)))


def _section(name: str, content: str) -> str:
    return f"\n## `{name}`\n\n```{{eval-rst}}\n{content}\n```\n"


def _append_sections(app: Any, page: str, source: list[str]) -> None:
    writers = {"classes": _class_sections, "factories": _factory_sections}
    if writer := writers.get(page.removeprefix("docs/reference/")):
        source[0] += "".join(writer())


def setup(app: Any) -> None:
    """Sphinx's entry point."""
    app.connect("source-read", _append_sections)
