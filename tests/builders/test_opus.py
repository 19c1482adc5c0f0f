import doctest
import gzip
import json
import zipfile

import pytest

import ppdb
from ppdb.builders.corpus.downloads.opus import fetched
from ppdb.builders.runtime.workspace import Workspace
from tests import samples
from tests.opus import Opus

BUILD = ["build", "--method", "statistical", "--workers", 1]
# The two ways, beside naming it in a field, in which OPUS's zips state a licence.
RELEASED = " Corpus Name: Crawl\n\nText from the web.\nIt is given away under the CC0 license."
POINTER = " Corpus Name: Crawl\n     License: <a href=LICENSE>Terms of use</a>\n\nPlease cite our paper."
RESEARCH = "Rules for the crawl\n\nWe offer this text. It may be used only for research.\n\n" + "No warranty. " * 2000


@pytest.fixture
def opus(serve, monkeypatch):
    opus = Opus(serve, monkeypatch)
    opus.add("JESC", "v2", size=2000)
    opus.add("JESC", "v10", latest="False")
    opus.add("JESC", "v2", ("de", "ja"))
    opus.add("Dropped", "v9", latest="False")
    opus.add("Dropped", "v10", latest="False", alignment_pairs="", size=3000)
    opus.add("Films", "v1", ("en", "zh"), latest="False")
    for code in ("zh_cn", "zh_tw"):
        opus.add("Films", "v2", ("en", code))
    for codes in (("en", "zh"), ("en", "zh_TW"), ("en_GB", "zh_TW")):
        opus.add("Talks", "v1", codes)
    opus.add("Menus", "v1", ("en", "zh_CN"))
    return opus


@pytest.fixture
def fetch(tmp_path):
    def call(argument, lang="ja", pivots=("en",)):
        return fetched(Workspace(tmp_path), tmp_path, [argument], [(lang, pivot) for pivot in pivots])

    return call


def test_the_latest_versions_are_listed_with_the_largest_first(opus, run):
    assert [line.split() for line in run("corpora", "--lang", "ja").stdout.splitlines()] == [
        ["corpus", "version", "pairs", "download"],
        ["opus:Dropped", "v10", "unknown", "3.1", "MB"],
        ["opus:JESC", "v2", "60", "2.0", "MB"],
    ]
    [line] = run("corpora", "--lang", "de", "--pivot", "ja", "--format", "jsonl").stdout.splitlines()
    assert json.loads(line)["languages"] == ["de", "ja"]
    assert ppdb.corpora("en") == ppdb.corpora("JA-jp", "en")
    none = run("corpora", "--lang", "fi")
    assert (none.exit_code, none.stdout) == (1, "") and "no corpus" in none.stderr


def test_the_docstring_example_runs(opus):
    example = doctest.DocTestParser().get_doctest(ppdb.corpora.__doc__, {"ppdb": ppdb}, "corpora", None, 0)
    assert doctest.DocTestRunner(verbose=False).run(example) == (0, 1)


def test_each_listed_argument_fetches_what_was_listed(opus, fetch):
    listed = ppdb.corpora("zh")
    assert len(listed) == 7
    for corpus in listed:
        [file] = fetch(corpus.argument, "zh")
        assert file.name == f"opus:{corpus.name}@{corpus.version}:{'-'.join(corpus.languages)}"
        assert fetch(file.name, "zh")[0].name == file.name


@pytest.mark.parametrize(
    "argument, lang, pivots, names",
    [
        ("OPUS:jesc", "ja", ["en"], ["JESC@v2:en-ja"]),
        ("opus:JESC@v10", "en", ["ja"], ["JESC@v10:en-ja"]),
        ("opus:JESC@10", "ja", ["en"], ["JESC@v10:en-ja"]),
        ("opus:JESC", "ja", ["en", "fr", "de"], ["JESC@v2:en-ja", "JESC@v2:de-ja"]),
        ("opus:Menus", "zh", ["en"], ["Menus@v1:en-zh_CN"]),
        ("opus:Films:zh_TW", "zh", ["en"], ["Films@v2:en-zh_tw"]),
    ],
)
def test_a_name_is_resolved(opus, fetch, argument, lang, pivots, names):
    files = fetch(argument, lang, pivots)
    assert [file.name.removeprefix("opus:") for file in files] == names
    assert all(map(zipfile.is_zipfile, files))


@pytest.mark.parametrize(
    "argument, lang, said",
    [
        ("opus:JESK", "ja", "try opus:JESC, or see"),
        ("opus:Films", "ja", "no corpus 'Films' in ja-en; see"),
        ("opus:JESC@v3", "ja", "give one of v10, v2"),
        ("opus:Menus:zh_TW", "zh", "give opus:Menus:zh_CN"),
        ("opus:JESC:pt_BR", "ja", "not a language of this build"),
        ("opus:", "ja", "names no corpus"),
    ],
)
def test_a_wrong_name_is_refused(opus, fetch, argument, lang, said):
    with pytest.raises(ppdb.InputError, match=said):
        fetch(argument, lang)


@pytest.mark.parametrize(
    "papers, licence",
    [
        (None, "CC BY-SA 4.0, https://licences.test/by-sa"),
        ({"README": "License:\nNone", "LICENSE": "\n  Terms\n  of use\n\nAll of them"}, "Terms of use"),
        ({"README": RELEASED, "LICENSE": "As the sources."}, RELEASED.splitlines()[-1]),
        ({"README": POINTER}, "Terms of use"),
        ({"README": POINTER, "LICENSE": RESEARCH}, "Rules for the crawl: It may be used only for research."),
        ({"LICENSE": "Free licence\n\nThis way is open only for noncommercial distribution."}, "Free licence"),
        ({}, "not stated, so see its page at OPUS"),
    ],
)
def test_the_licence_is_read(opus, fetch, papers, licence):
    opus.add("New", papers=papers)
    assert fetch("opus:New")[0].licence == licence


def test_a_build_shows_and_stores_the_licence(opus, run):
    opus.add("Whole", pairs=[(en, ja) for ja, en in samples.sentence_pairs()])
    result = run(*BUILD, "--lang", "ja", "opus:whole")
    assert result.exit_code == 0 and "has this licence: CC BY-SA 4.0" in result.stderr
    assert ppdb.open().paraphrases("car")[0].text == "automobile"
    info = run("info").stdout
    assert all(said in info for said in ("opus:Whole@v1:en-ja", "through OPUS", "CC BY-SA 4.0"))


def test_a_name_may_stand_beside_files_and_serve_several_pivots(opus, corpus):
    opus.add("Both")
    opus.add("Both", codes=("de", "ja"), pairs=[(en[::-1], ja) for ja, en in samples.sentence_pairs(60)])
    report = ppdb.build("ja", ["opus:Both", *corpus], pivots=["en", "de"], method="statistical", workers=1)
    assert set(report.languages) == {"ja", "en", "de"}


def test_a_dry_run_tells_the_sides_of_a_regional_corpus(opus, run):
    opus.add("Novels", codes=("en_GB", "pt_br"), pairs=[("The house is old.", "A casa é velha.")])
    result = run(*BUILD, "--lang", "pt", "opus:Novels", "--dry-run")
    assert "A casa é velha.  |  The house is old." in result.stdout
    assert "has this licence: CC BY-SA 4.0" in result.stderr


def test_a_wrong_name_stops_a_build_before_any_download(opus, refused):
    del opus.server.files["/OPUS-JESC/v2/moses/en-ja.txt.zip"]
    assert "try opus:JESC" in refused(*BUILD, "--lang", "ja", "opus:JESC", "opus:JESK")


def test_an_api_that_is_down_or_misnamed_is_an_error(opus, refused, monkeypatch):
    opus.server.stop()
    assert "/opusapi" in refused("corpora", "--lang", "ja")
    monkeypatch.setenv("PPDB_OPUS_API", "nowhere")
    assert "not an http(s) address" in refused("corpora", "--lang", "ja")


def test_what_is_cached_serves_without_the_network(opus, fetch):
    [first] = fetch("opus:JESC")
    opus.server.stop()
    [second] = fetch("opus:JESC")
    assert second.path.read_bytes() == first.path.read_bytes()
    assert ppdb.corpora("ja")


@pytest.mark.parametrize("answer", [b"<html>", b"[]", b'{"languages": [1]}', b'{"languages": ["ja"], "corpora": [{}]}'])
def test_an_answer_of_another_shape_is_refused(serve, monkeypatch, refused, answer):
    monkeypatch.setenv("PPDB_OPUS_API", serve({"/api": answer}).url + "/api")
    assert "did not answer as OPUS's API does" in refused("corpora", "--lang", "ja")


def test_only_a_zip_at_a_url_is_taken(opus, fetch, corpus):
    opus.server.files["/OPUS-JESC/v2/moses/en-ja.txt.zip"] = b"<html>"
    with pytest.raises(ppdb.InputError, match="did not come as a zip"):
        fetch("opus:JESC")
    opus.add("Local", url=str(corpus[0]))
    with pytest.raises(ppdb.ResourceError, match="did not answer"):
        fetch("opus:Local")


def test_the_whole_terms_travel_in_the_database(opus, run):
    pairs = [(en, ja) for ja, en in samples.sentence_pairs()]
    opus.add("Crawl", pairs=pairs, papers={"README": POINTER, "LICENSE": RESEARCH + "第1条"})
    assert "only for research" in run(*BUILD, "--lang", "ja", "opus:Crawl").stderr
    info = run("info").stdout
    assert POINTER in info and RESEARCH + "第1条" in info
    brief = run("info", "--no-terms").stdout
    assert "only for research" in brief and "No warranty" not in brief


def test_a_name_alone_gets_the_largest_text_and_names_the_others(opus, tmp_path, capsys):
    for code, pairs in (("zh", 16_382), ("zh_cn", 402_919), ("zh_tw", 404_726), ("zh_en", 900_000)):
        opus.add("Lectures", codes=("en", code), alignment_pairs=pairs)
    [file] = fetched(Workspace(tmp_path, progress=True), tmp_path, ["opus:Lectures"], [("zh", "en")])
    assert file.name == "opus:Lectures@v1:en-zh_cn"
    said = capsys.readouterr().err
    assert "taking opus:Lectures:zh_cn (402,919 pairs)" in said and "opus:Lectures:zh (16,382 pairs)" in said


@pytest.mark.parametrize(
    "lang, code, text",
    [
        ("zh", "cmn", "这座房子很旧。"),
        ("zh", "zhs", "这座房子很旧。"),
        ("zh", "zht", "這座房子很舊。"),
        ("ja", "jp", "その家は古いです。"),
        ("fa", "pes", "خانه قدیمی است."),
        ("sw", "swh", "Nyumba ni ya zamani."),
        ("nb", "no", "Huset er gammelt."),
    ],
)
def test_a_language_is_found_under_its_other_codes(opus, run, lang, code, text):
    opus.add("Sayings", codes=(code, "en"), pairs=[(text, "The house is old.")])
    assert f"{text}  |  The house is old." in run(*BUILD, "--lang", lang, "opus:Sayings", "--dry-run").stdout
    assert f"opus:Sayings:{code}" in [corpus.argument for corpus in ppdb.corpora(lang)]


def test_a_zip_may_come_under_a_content_encoding(opus, run):
    path = "/OPUS-JESC/v2/moses/en-ja.txt.zip"
    opus.server.files[path], opus.server.encoding = gzip.compress(opus.server.files[path]), "gzip"
    result = run(*BUILD, "--lang", "ja", "opus:JESC", "--dry-run")
    assert result.exit_code == 0 and "CC BY-SA 4.0" in result.stderr
