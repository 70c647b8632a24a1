"""Sphinx's settings. The manual is Markdown, and the API reference comes from the docstrings."""

import equisolve

project = "equisolve"
release = equisolve.__version__
author = "The equisolve developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["templates"]
exclude_patterns = ["templates"]
default_role = "py:obj"
myst_heading_anchors = 3
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
napoleon_use_ivar = True
html_theme = "furo"
html_show_copyright = False
