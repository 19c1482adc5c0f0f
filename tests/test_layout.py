import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ppdb

ROOT = Path(__file__).parents[1]


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "pattern, barred",
    [
        ("ppdb/[a-z]*.py", ("ppdb.builders", "ppdb.query", "ppdb.cli")),
        ("builders/**/*.py", ("ppdb.query", "ppdb.cli")),
        ("query/**/*.py", ("ppdb.builders", "ppdb.cli")),
    ],
)
def test_a_layer_imports_only_what_is_below_it(pattern, barred):
    files = list(ROOT.glob(pattern))
    assert files
    assert [(file.name, name) for file in files for name in imported(file) if name.startswith(barred)] == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [file.parent for top in ("builders", "query", "cli") for file in (ROOT / top).rglob("__init__.py")]
    assert sorted(listed) == sorted(["ppdb", *(".".join(["ppdb", *path.relative_to(ROOT).parts]) for path in found)])


def test_each_public_name_exists_is_typed_and_is_documented():
    typed = {name.rpartition(".")[2] for name in imported(ROOT / "ppdb/__init__.py")}
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    for name in set(dir(ppdb)) - {"__version__"}:
        assert getattr(ppdb, name).__doc__ and name in typed and f"`{name}" in manual, name


def test_a_query_imports_nothing_heavy(built):
    script = (
        "import sys; from ppdb.cli.main import ppdb_command as run;"
        f"run(['query', '買った', '--db', {str(built)!r}], standalone_mode=False);"
        "print({'torch', 'numpy', 'numba', 'fugashi', 'duckdb', 'tqdm'} & set(sys.modules))"
    )
    output = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True
    ).stdout.decode()
    assert "購入した" in output and output.endswith("set()\n")
