"""The rules in docs/architecture.md."""

import ast
import re
from collections import Counter, defaultdict
from functools import cache

import pytest

from tests import ROOT

CORE_ORDER = [
    "geography",
    "incidents",
    "timing",
    "series",
    "profiling",
    "reports",
    "storage",
    "accounts",
    "jobs",
    "casework",
    "demo",
]
SOURCE = ("core", "components", "pages")
ENTRY_POINTS = {"app", "cli", "throughline"}
FORBIDDEN = {
    "core": {*ENTRY_POINTS, "benchmarks", "tests", "pages", "components", "dash", "flask", "plotly"},
    "components": {*ENTRY_POINTS, "benchmarks", "tests", "pages"},
    "pages": {*ENTRY_POINTS, "benchmarks", "tests"},
    "benchmarks": {"tests"},
    "tests": {"benchmarks"},
}
MOST_FILES = 20


@cache
def modules(*packages):
    paths = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    return {".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes()) for path in paths}


def imports_of(tree):
    """Dotted names, down to the thing imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "relative imports would slip past these tests"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def edges(*packages):
    return [(module, name) for module, tree in modules(*packages).items() for name in imports_of(tree)]


def part(name, place):
    return name.split(".")[place]


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_from_pages_to_components_to_core(package):
    assert modules(package)
    assert [edge for edge in edges(package) if part(edge[1], 0).split("_")[0] in FORBIDDEN[package]] == []


def test_each_package_of_core_imports_only_those_before_it():
    def place(name):  # Loose modules, such as core.words, come first.
        return CORE_ORDER.index(part(name, 1)) if part(name, 1) in CORE_ORDER else -1

    assert {path.parent.name for path in ROOT.glob("core/*/__init__.py")} == set(CORE_ORDER)
    assert [edge for edge in edges("core") if part(edge[1], 0) == "core" and place(edge[1]) > place(edge[0])] == []


def test_no_page_imports_another():
    among_pages = [edge for edge in edges("pages") if part(edge[1], 0) == "pages"]
    assert [edge for edge in among_pages if part(edge[0], 1) != part(edge[1], 1)] == []


def test_what_one_page_uses_lives_with_that_page():
    importers = defaultdict(set)
    for module, name in edges("components", "pages"):
        for imported in (name, name.rpartition(".")[0]):
            importers[imported].add(module)

    def users(module):
        if part(module, 0) == "pages" or module == "components.shell":
            return {part(module, 1)}
        return set().union(*map(users, importers[module]))

    pieces = [name for name in modules("components") if not re.search(r"\.server\.|__init__|\.shell$", name)]
    assert [name for name in pieces if len(users(name)) < 2 and users(name) != {"shell"}] == []


def test_only_jobs_search_or_fit_a_model_to_a_dataset():
    fits = [
        "detect",
        "search_afresh",
        "search_changes",
        "search_file",
        "fit_evidence",
        "compare",
        "fit_model",
        "learn_weights",
        "evaluate",
        "calibrate",
        "measure_accuracy",
    ]
    callers = {module for module, name in edges("core/casework", "components", "pages") if part(name, -1) in fits}
    assert callers == {
        f"core.casework.{name}"
        for name in ("patterns.fitting", "patterns.registering", "evaluations", "profiles.solved")
    }


def test_a_class_name_means_one_thing():
    classes = [node for tree in modules(*SOURCE).values() for node in tree.body if isinstance(node, ast.ClassDef)]
    assert [name for name, count in Counter(node.name for node in classes).items() if count > 1] == []


def test_no_private_name_of_dash_is_imported():
    assert [name for _, name in edges(*SOURCE) if re.match(r"dash\b.*\._", name)] == []


def test_core_names_no_command_line_flag():
    constants = [node for tree in modules("core").values() for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert [node.value for node in constants if re.search(r"[ (]--[a-z]", str(node.value))] == []


def test_no_folder_is_crowded():
    paths = [path for top in (*FORBIDDEN, "assets") for path in (ROOT / top).rglob("*.*") if path.suffix != ".pyc"]
    counts = Counter(path.parent for path in paths if path.name != "__init__.py")
    assert [folder for folder, count in counts.items() if count > MOST_FILES] == []


def test_the_docs_name_only_files_that_exist():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    pattern = r"`((?:core|components|pages|tests|assets|benchmarks)/[\w/.]*)`"
    named = [(page.name, path) for page in pages for path in re.findall(pattern, page.read_text(encoding="utf-8"))]
    assert len(named) > 20
    assert [entry for entry in named if not (ROOT / entry[1]).exists()] == []
