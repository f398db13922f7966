import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OURS_ABOVE = {"app", "cli", "benchmarks", "tests"}
FORBIDDEN = {
    "core": OURS_ABOVE | {"pages", "components", "dash", "flask", "plotly"},
    "components": OURS_ABOVE | {"pages"},
    "pages": OURS_ABOVE,
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_from_pages_to_components_to_core(package):
    files = list((ROOT / package).rglob("*.py"))
    wrong = [
        (path, name)
        for path in files
        for name in imports_of(path)
        if name.split(".")[0].split("_")[0] in FORBIDDEN[package]
    ]
    assert files
    assert wrong == []


def test_no_page_imports_another():
    for path in (ROOT / "pages").rglob("*.py"):
        own = path.relative_to(ROOT / "pages").parts[0].removesuffix(".py")
        assert {name.split(".")[1] for name in imports_of(path) if name.startswith("pages.")} <= {own}
