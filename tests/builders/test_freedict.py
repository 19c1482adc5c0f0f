"""`freedict:`, against an index on loopback."""

import json

import pytest

from benchmarks.freedict_mirror import INDEX_PATH, SOFTWARE, pack, release_row
from ppdb import catalog
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.plan import make_plan
from ppdb.builders.runtime.workspace import Workspace
from ppdb.store.reader import open_store
from tests import samples
from tests.builders.dictionary_samples import write_dictd
from tests.builders.test_starter import archive  # noqa: F401

BUILD = ["build", "--method", "statistical", "--workers", 1]
HEADER = (
    "Publisher: FreeDict\nAvailability:\n  Under the GNU General Public License ver. 2.0 and any later.\n"
)


class FreeDict:
    """An index, and the archives that it lists."""

    def __init__(self, server, folder):
        self.server, self.folder, self.rows = server, folder, {}

    def dictd(self, name, entries=(), version="1"):
        about = {"00databaseshort": f"00-database-short\n  The {name} dictionary ver. {version}\n"}
        about["00databaseinfo"] = f"00-database-info\n{HEADER}"
        return {path.name: path.read_bytes() for path in write_dictd(self.folder, name, about | dict(entries))}

    def add(self, name, files=None, platform="dictd", version="1", **fields):
        files = (files or self.dictd(name, version=version)) | {"COPYING": b"The whole of the GPL."}
        path = f"/{name}/{version}/freedict-{name}-{version}.{platform}.tar.xz"
        self.server.files[path] = pack(name, files, "w:xz")
        row = release_row(self.server.url + path, self.server.files[path], platform, version) | fields
        self.rows.setdefault(name, {})[platform] = row
        entries = [{"name": name, "releases": list(rows.values())} for name, rows in self.rows.items()]
        self.server.files[INDEX_PATH] = json.dumps([*entries, SOFTWARE]).encode()
        return path


@pytest.fixture
def freedict(serve, tmp_path_factory, monkeypatch):
    freedict = FreeDict(serve({}), tmp_path_factory.mktemp("freedict"))
    monkeypatch.setenv("PPDB_FREEDICT_INDEX", freedict.server.url + INDEX_PATH)
    freedict.add("por-eng", freedict.dictd("por-eng", {"carro": "carro\ncar\n", "automóvel": "automóvel\ncar\n"}))
    for name in ("ita-por", "fra-eng", "jpn-deu"):
        freedict.add(name)
    return freedict


@pytest.fixture
def plan(tmp_path_factory):
    """Plans a build, which downloads from FreeDict but reads nothing of the starter."""

    def call(lang, *dictionaries, pivot="en", corpus=(), with_starter=False):
        space = Workspace(tmp_path_factory.mktemp("work"), 1, progress=True)
        return make_plan(space, [(lang, pivot)], corpus, dictionaries, ReadOptions(), True, with_starter)

    return call


def taken(plan):
    return [source.name.removeprefix("freedict:") for source in plan.sources if source.name.startswith("freedict:")]


def portuguese(folder):
    return samples.write_lines(folder / "terms.tsv", ["pt\ten", "carro\tcar", "viatura\tcar"])


def test_a_language_that_the_starter_lacks_is_built_from_freedict(freedict, archive, run):  # noqa: F811
    broken = freedict.dictd("por-deu")
    freedict.add("por-deu", broken | {"por-deu.index": broken["por-deu.index"] + b"carro\tZZZZ\tB\n"})
    empty = freedict.dictd("por-fin")
    about = [line for line in empty["por-fin.index"].splitlines(keepends=True) if line.startswith(b"00")]
    freedict.add("por-fin", empty | {"por-fin.index": b"".join(about)})
    result = run(*BUILD, "--lang", "pt")
    assert "the starter data has no 'pt', so this uses --dictionary freedict:pt" in result.stderr
    assert "freedict:por-deu is left out" in result.stderr and "freedict:por-fin is left out" in result.stderr
    assert "automóvel" in run("query", "carro", "--lang", "pt", "--min-score", 0).stdout

    sources = {source["name"]: source for source in open_store(catalog.default_path(["pt", "en"])).meta["sources"]}
    assert [name for name in sources if name.startswith("freedict:")] == ["freedict:ita-por", "freedict:por-eng"]
    source = sources["freedict:por-eng"]
    assert (source["credit"], source["licence"]) == ("The por-eng dictionary ver. 1, freedict.org", "GPL 2.0 or later")
    assert HEADER in source["terms"] and "The whole of the GPL." in source["terms"]
