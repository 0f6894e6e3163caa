"""Imports point one way, as docs/architecture.md shows, and kernels keep their rule."""

import ast
import subprocess
import sys
from pathlib import Path

import graphalike

PACKAGE = Path(graphalike.__file__).parent
PACKAGES = [
    "native",
    "graphs",
    "formats",
    "distance",
    "fingerprints",
    "index",
    "learn",
    "evaluation",
    "render",
    "cli",
]


def layer(name):
    """The modules at the top of the package lie below every subpackage."""
    return PACKAGES.index(name) if name in PACKAGES else -1


def imports():
    """Each import: the part that makes it, the name imported, and whether it waits for a call."""
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        waiting = {node for function in functions for node in ast.walk(function)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom) and path != PACKAGE / "__init__.py":
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    yield (
                        path.relative_to(PACKAGE),
                        (prefix + alias.name).split("."),
                        node in waiting,
                    )


def test_every_subpackage_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(PACKAGES)


def test_no_module_imports_from_a_layer_above_it():
    upwards = [
        (str(path), ".".join(name))
        for path, name, waits in imports()
        if name[0] == "graphalike"
        and len(name) > 1
        and layer(name[1]) > layer(path.parts[0])
        # The one exception: results can draw themselves, when asked to.
        and not (waits and name[1] == "render")
    ]
    assert upwards == []


def test_only_learn_imports_torch():
    assert {path.parts[0] for path, name, _ in imports() if name[0] == "torch"} == {"learn"}


def test_kernels_return_only_numbers():
    """Anything else would crash at Ctrl-C; see `jit.kernel`."""
    returned = {
        name.id
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef) and "kernel" in map(ast.unparse, node.decorator_list)
        for name in ast.walk(node.returns)
        if isinstance(name, ast.Name)
    }
    assert {"int"} <= returned <= {"int", "float", "bool", "tuple"}


def test_star_imports_leave_out_what_needs_a_missing_extra():
    program = (
        "import sys; sys.modules.update(torch=None, sklearn=None); import graphalike;"
        "print(*graphalike.__all__)"
    )
    listed = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"ged", "evaluate"} <= set(listed)
    assert {"train", "Model", "FingerprintTransformer"}.isdisjoint(listed)
