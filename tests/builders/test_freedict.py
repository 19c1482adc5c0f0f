"""`freedict:`, against an index on loopback."""

import json
import re

import pytest

import ppdb
from benchmarks import freedict_mirror
from benchmarks.freedict_mirror import INDEX_PATH, SOFTWARE, pack, release_row
from ppdb import catalog
from ppdb.builders.corpus.downloads import cache
from ppdb.builders.corpus.downloads.freedict_index import read_index
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.dictionary.licences import licence_in
from ppdb.builders.pivot import edges
from ppdb.builders.plan import make_plan
from ppdb.builders.report import signature
from ppdb.builders.runtime.workspace import Workspace
from ppdb.builders.settings import Settings
from ppdb.store.reader import open_store
from tests import samples
from tests.builders.dictionary_samples import TEI, write_dictd
from tests.builders.test_starter import archive  # noqa: F401

BUILD = ["build", "--method", "statistical", "--workers", 1]
HEADER = "Publisher: FreeDict\nAvailability:\n  Under the GNU General Public License ver. 2.0 and any later.\n"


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


def translations(plan, lang, pivot="en"):
    """Those of the plan's last dictionary."""
    tables = [edges.translations(shard, (lang, pivot)) for shard in plan.dictionaries[-1]().shards()]
    return {(row["src"], row["trg"]) for table in tables for row in table.to_pylist()}


def cached():
    return {path: path.read_bytes() for path in cache.folder().rglob("*") if path.is_file()}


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


def test_only_the_dictionaries_of_the_main_language_are_taken(freedict, plan):
    assert taken(plan("pt", "freedict:")) == taken(plan("pt")) == ["ita-por", "por-eng"]
    assert taken(plan("en", "FreeDict:", pivot="de")) == ["fra-eng", "por-eng"]
    assert taken(plan("fr", "freedict:", "freedict:eng")) == ["fra-eng", "por-eng"]
    assert taken(plan("en", pivot="it")) == ["ita-por"]
    assert taken(plan("pt", "freedict:por-eng")) == taken(plan("pt", "freedict:pt-en")) == ["por-eng"]
    assert taken(plan("pt", "freedict:por-eng", "freedict:")) == ["ita-por", "por-eng"]


def test_jmdict_is_not_counted_twice(freedict, plan, corpus):
    assert taken(plan("de", "freedict:")) == []
    assert taken(plan("de", "freedict:jpn-deu")) == taken(plan("ja", "freedict:", corpus=corpus)) == ["jpn-deu"]


@pytest.mark.parametrize(
    "lang, name, languages",
    [
        ("nb", "fra-nor", {"fr", "nb"}),
        ("no", "nno-nob", {"nn", "no"}),
        ("nn", "nno-nob", {"nn", "no"}),
        ("sr", "srp-fra", {"sr", "fr"}),
        ("hr", "hrv-fra", {"hr", "fr"}),
        ("ku", "ckb-kmr", {"ckb", "ku"}),
        ("sw", "swh-pol", {"sw", "pl"}),
        ("ro", "eng-rom", {"en", "ro"}),
    ],
)
def test_its_codes_become_those_of_the_build(freedict, tmp_path, lang, name, languages):
    for other in {"srp-fra", "hrv-fra", name}:
        freedict.add(other)
    [release] = read_index(Workspace(tmp_path)).of_language(lang, [lang, "en"])
    assert (release.name, set(release.languages([lang, "en"]))) == (name, languages)


def test_the_entries_are_in_the_build_s_code_whatever_the_title_says(freedict, plan):
    title = {"00databaseshort": "00-database-short\n  Norwegian-English FreeDict Dictionary\n"}
    freedict.add("nor-eng", freedict.dictd("nor-eng", title))
    assert ("canapé", "sofa") in translations(plan("nb"), "nb")


def test_nothing_is_asked_when_other_inputs_have_the_language(freedict, plan, tmp_path):
    own = portuguese(tmp_path)
    plans = [plan("de"), plan("ru"), plan("pt", own), plan("pt", corpus=[own])]
    plans += [plan("pt", own, with_starter=True), plan("pt", corpus=[own], with_starter=True)]
    assert [taken(one) for one in plans] == [[]] * 6 and not freedict.server.requests


def test_beside_the_user_s_data_it_goes_with_the_starter(freedict, plan, tmp_path):
    both = plan("pt", "freedict:", portuguese(tmp_path), with_starter=True)
    assert taken(both.starter) == taken(both) == ["ita-por", "por-eng"] and len(both.dictionaries) == 1
    assert plan("pt", "freedict:", with_starter=True).starter is None


def test_dictd_is_preferred_and_tei_serves_without_it(freedict, plan):
    source = {"Makefile": b"all:\n", "fra-eng.tei": TEI.replace("snack", "titbit").encode(), "note.pdf": b"%PDF\xff"}
    freedict.add("fra-eng", source, platform="src")
    freedict.add("fra-eng", source, platform="slob")
    assert ("canapé", "snack") in translations(plan("fr", "freedict:"), "fr")
    freedict.add("fra-eng", checksum="")
    assert ("canapé", "titbit") in translations(plan("fr", "freedict:"), "fr")


def test_a_cut_download_is_resumed_by_the_next_build(freedict, plan):
    server, path = freedict.server, freedict.add("por-eng")
    # The index comes whole, and the archive breaks off until the build gives up.
    server.cuts = [None, 100, 0, 0, 0, 0, 0, 0]
    with pytest.raises(ppdb.ResourceError, match="cannot download freedict:por-eng .*cut short"):
        plan("pt", "freedict:por-eng")
    server.cuts, server.sent = [], 0
    assert taken(plan("pt", "freedict:por-eng")) == ["por-eng"]
    assert server.sent == len(server.files[path]) - 100


def test_an_archive_with_the_wrong_checksum_is_refused_and_not_kept(freedict, plan):
    server, path = freedict.server, freedict.add("por-eng")
    published = server.files[path]
    server.files[path] = pack("por-eng", freedict.dictd("por-eng", version="2"), "w:xz")
    with pytest.raises(ppdb.ResourceError, match="freedict:por-eng has the wrong checksum"):
        plan("pt")
    assert server.files[path] not in cached().values()
    server.files[path] = published
    assert taken(plan("pt")) == ["ita-por", "por-eng"]


def test_the_cache_serves_without_a_request_and_without_the_server(freedict, plan, capsys):
    first = plan("pt")
    freedict.server.requests.clear()
    assert plan("pt").sources == first.sources and len(freedict.server.requests) == 1
    # A newer index is cached, but not the archive that it lists.
    freedict.add("por-eng", version="2")
    plan("it")
    freedict.server.stop()
    assert plan("pt").sources == first.sources
    assert "cannot download freedict:por-eng" in capsys.readouterr().err


def test_a_damaged_copy_is_downloaded_again(freedict, plan):
    published = freedict.server.files[freedict.add("por-eng")]
    first = plan("pt")
    [copy] = [path for path, content in cached().items() if content == published]
    copy.write_bytes(published[:-1])
    assert plan("pt").sources == first.sources and copy.read_bytes() == published


def test_a_cache_that_cannot_be_written_is_done_without(freedict, plan, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(portuguese(tmp_path)))
    assert taken(plan("pt")) == ["ita-por", "por-eng"]


def test_a_new_version_is_the_same_input_with_another_signature(freedict, plan):
    old, settings = plan("pt"), Settings("statistical", 30)
    freedict.add("por-eng", version="2")
    freedict.add("por-spa")
    new = plan("pt", "freedict:")
    assert "The por-eng dictionary ver. 2, freedict.org" in [source.credit for source in new.sources]
    assert new.inputs == old.inputs != plan("pt", "freedict:por-eng").inputs
    assert signature(new, settings) != signature(old, settings)


def test_a_bad_dictionary_is_left_out_unless_it_is_named_or_the_last(freedict, plan, capsys):
    freedict.add("por-deu", {"notes.txt": b"To do."})
    del freedict.server.files[freedict.add("por-fin")]
    freedict.add("por-nld", platform="slob")
    assert taken(plan("pt")) == ["ita-por", "por-eng"]
    warnings = capsys.readouterr().err
    for name, cause in [("por-deu", "neither dictd nor TEI"), ("por-fin", "404"), ("por-nld", "no dictd or TEI")]:
        assert re.search(f"warning: freedict:{name} is left out: .*{cause}", warnings)
        with pytest.raises(ppdb.Error, match=cause):
            plan("pt", "freedict:", f"freedict:{name}")
    with pytest.raises(ppdb.Error, match="404"):
        plan("fi")


def test_a_fault_late_in_a_dictionary_leaves_none_of_it_and_spares_the_workers(freedict, tmp_path, monkeypatch):
    monkeypatch.setattr("ppdb.builders.dictionary.dictd._CHUNK_ENTRIES", 1)
    files = freedict.dictd("fra-deu")
    freedict.add("fra-deu", files | {"fra-deu.index": files["fra-deu.index"] + b"zut\tZZZZ\tB\n"})
    space = Workspace(tmp_path, 2)
    with space.scheduler.keeping_workers():
        plan = make_plan(space, [("fr", "en")], [], ["freedict:"], ReadOptions(), True)
        broken, sound = (read() for read in plan.dictionaries[-2:])
    assert (len(broken.shards()), len(sound.shards())) == (0, 2)


@pytest.mark.parametrize(
    "words, message",
    [
        ("--lang pt --dictionary freedict:eng-por", "no dictionary 'eng-por'; try freedict:por-eng"),
        ("--lang pt --dictionary freedict:ita-prt", "try freedict:ita-por"),
        ("--lang pt --dictionary freedict:Portuguese", "names no dictionary"),
        ("--lang pt --dictionary freedict:jpn-deu", "is a dictionary of ja, de, and this build stores pt, en"),
        ("--lang pt --dictionary freedict:it", "it is not a language of this build"),
        ("--lang ko --dictionary freedict:", "FreeDict has no dictionary of 'ko'"),
        ("--lang ko", "neither the starter data nor FreeDict has 'ko'; choose a corpus"),
        ("--lang pt --dictionary freedict: --method paper", "--method paper uses no dictionary"),
    ],
)
def test_what_is_refused_before_any_archive_is_downloaded(freedict, refused, words, message):
    assert message in refused(*BUILD, *words.split())
    assert len(freedict.server.requests) <= 1


def test_the_paper_s_method_does_not_ask_freedict(freedict, refused):
    assert "no sentences in 'pt'" in refused("build", "--lang", "pt", "--method", "paper", "--dry-run")
    assert not freedict.server.requests


@pytest.mark.parametrize("answer", [b"<html>Sign in</html>", b"[]", b"[1]", b'{"name": "por-eng"}', b"null", b"\xff"])
def test_another_answer_than_the_index_is_refused(freedict, plan, answer):
    freedict.server.files[INDEX_PATH] = answer
    with pytest.raises(ppdb.ResourceError, match="is not FreeDict's index; check PPDB_FREEDICT_INDEX"):
        plan("pt", "freedict:")


def test_out_of_reach_it_says_why_it_was_needed(freedict, plan):
    freedict.server.statuses = [503] * 10
    with pytest.raises(ppdb.InputError, match="starter data has no 'pt', and asking FreeDict failed: .*503.*corpus.pt"):
        plan("pt")


def test_a_dry_run_lists_the_archives_and_downloads_none(freedict, run):
    freedict.add("por-eng", version="0.2", size="2500000")
    lines = [" ".join(line.split()) for line in run(*BUILD, "--lang", "pt", "--dry-run").stdout.splitlines()]
    assert "FreeDict 2 dictionaries, a download of 2.5 MB unless cached" in lines
    assert "freedict:por-eng version 0.2, 2.5 MB" in lines and len(freedict.server.requests) == 1


def test_a_later_version_may_be_offered_in_brackets():
    terms = "Under the GNU General Public License ver. 3 (or at your option any later version, published by the FSF)."
    assert licence_in(terms) == "GPL 3 or later"


def test_one_of_debian_s_dictionaries_through_the_mirror(serve, plan):
    if not (freedict_mirror.DEBIAN / "freedict-spa-por.index").exists():
        pytest.skip("needs Debian's dict-freedict-spa-por")
    with freedict_mirror.serving():
        found = plan("es", "freedict:spa-por", pivot="pt")
    source = found.sources[-1]
    assert source.credit.startswith("Spanish-Portuguese FreeDict Dictionary") and source.licence == "GPL 2.0 or later"
    assert "Fred Maranhão" in source.terms and len(translations(found, "es", "pt")) > 300
