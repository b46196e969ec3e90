"""Sphinx's settings. The source folder is the repository, so links work on the site and off it."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from spacy_nlpext import __version__

project = html_title = "spacy-nlpext"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "scripts.api_reference"]

root_doc = "docs/contents"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "NOTICE.md",
    "docs/**",
    "pipelines/*/README.md",
    "spacy_nlpext/bundled/*.md",
]
myst_heading_anchors = 4

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
napoleon_custom_sections = [("Sets", "params_style")]
add_module_names = False

html_theme = "furo"
html_show_copyright = html_copy_source = False
