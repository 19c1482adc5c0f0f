"""The manual's links lead somewhere, and the files and modules that it names exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# In the file format, `examples/en` is the name of a table.
FOLDERS = "ppdb|builders|query|cli|tests|benchmarks|examples(?!/en`)|docs|[.]ci"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the project, as a file and an anchor."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", page.read_text("utf-8")):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or anchor and anchor not in anchors(file)
    ]
    assert broken == []


@each_page
def test_named_paths_and_modules_exist(page):
    text = page.read_text("utf-8")
    paths = re.findall(rf"(?<![\w/.$~-])(?:{FOLDERS})/(?:[\w./-]*[\w/])?", text)
    modules = re.findall(r"python -m ((?:ppdb|benchmarks|examples)\.[\w.]*\w)", text)
    for name in (module.replace(".", "/") for module in modules):
        paths.append(f"{name}/__main__.py" if (ROOT / name).is_dir() else f"{name}.py")
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_links_every_page():
    linked = {file for file, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []
