"""No modules of the package import each other in a circle, even within a function or only for a type."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import equisolve

ROOT = Path(equisolve.__file__).parents[1]


def lazy_names():
    """The module behind each name that a package loads on first use, which grimp does not see."""
    homes = {}
    for stub in ROOT.glob("equisolve/**/__init__.pyi"):
        package = ".".join(stub.parent.relative_to(ROOT).parts)
        for line in imports_in(stub):
            homes |= {(package, alias.name): f"{package}.{line.module}" for alias in line.names}
    return homes


def imports_in(path):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]


def test_no_modules_import_each_other_in_a_circle():
    graph, homes = grimp.build_graph("equisolve", cache_dir=None), lazy_names()
    imported = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    for path in ROOT.glob("equisolve/**/*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        names = {(line.module, alias.name) for line in imports_in(path) for alias in line.names}
        imported[module] |= {homes[name] for name in names & homes.keys()}
    TopologicalSorter(imported).prepare()  # its error lists the circle
