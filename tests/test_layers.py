"""Each part imports only from those before it in the table of docs/design.md."""

import ast
import graphlib
import re
from pathlib import Path

from modelsearch.method.compiling import KERNEL_PARTS

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "modelsearch"


def documented_order():
    layout = (ROOT / "docs/design.md").read_text(encoding="utf-8").split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", layout, re.MULTILINE)
    return [name for cell in cells for name in re.findall(r"`(\w+)/?`", cell)]


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "modelsearch")


def modules():
    """Each module with its part. The package's own __init__ and __main__ belong to none."""
    parts = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    return {path: part for path, part in parts.items() if not part.startswith("__")}


def test_the_table_lists_every_part():
    assert sorted(documented_order()) == sorted(set(modules().values()))


def test_no_part_imports_from_a_later_one():
    place = documented_order().index
    upward = [
        f"{path.relative_to(ROOT)} imports {other}"
        for path, part in modules().items()
        for other in imported_parts(path)
        if place(other) > place(part)
    ]
    assert not upward


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("modelsearch"):
            for alias in node.names:
                base = ROOT.joinpath(*node.module.split("."))
                places = base / f"{alias.name}.py", base.with_suffix(".py"), base / "__init__.py"
                yield next(place for place in places if place.exists())


def test_no_modules_import_each_other():
    graphlib.TopologicalSorter({path: set(imported_modules(path)) for path in modules()}).prepare()


def test_the_cache_of_a_kernel_is_keyed_on_all_that_it_imports():
    """Modules that also hold plain Python may import more, so this looks at those of kernels alone."""
    keyed = {"arrays", *KERNEL_PARTS}
    paths = [
        *PACKAGE.glob("procedures/likelihood/kernels/*.py"),
        *PACKAGE.glob("procedures/predictive/moves/*.py"),
    ]
    outside = {other for path in paths for other in imported_modules(path) if other.parent != path.parent}
    outside -= {PACKAGE / "procedures/predictive/constants.py"}  # Plain Python passes these to the kernels.
    assert {modules()[path] for path in outside} <= keyed
