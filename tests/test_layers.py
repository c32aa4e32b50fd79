"""Each part imports only from those before it in the table of docs/design.md."""

import ast
import re
from pathlib import Path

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
