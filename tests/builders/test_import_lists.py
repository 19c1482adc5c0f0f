import pytest

import ppdb
from tests.ppdb.test_own_lists import SYNONYM_LISTS, THESAURUS


@pytest.fixture
def imported(tmp_path):
    def run(content, name="list.txt", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(content.encode(encoding))
        report = ppdb.import_file(tmp_path / name, tmp_path / "x.ppdb", force=True, **options)
        return report, ppdb.open(report.path)

    return run


def texts(db, phrase, **options):
    return [item.text for item in db.paraphrases(phrase, **options)]


@pytest.mark.parametrize("name, format", [("tabs.txt", "groups"), ("titled.csv", "groups"), ("solr.txt", "solr")])
def test_a_list_is_recognised_and_keeps_its_order(imported, name, format):
    report, db = imported(SYNONYM_LISTS[name], name)
    assert report.format == format and list(report.languages) == ["en"]
    assert db.paraphrases("settee") == [("sofa", 1), ("couch", 1)] and texts(db, "motor car") == ["car"]


def test_the_format_settles_the_direction(imported):
    assert list(imported("sofa,couch,settee\n", format="pairs")[1]) == ["sofa"]
    assert list(imported("phrase\tparaphrase\nsofa\tcouch\n", format="groups")[1]) == ["couch", "sofa"]
    assert imported("sofa,couch\n", "list.csv", format="csv")[0].format == "groups"
    assert texts(imported("sofa,\tcouch\tbed\n", format="solr")[1], "sofa") == ["couch bed"]


def test_scores_are_kept_from_a_table_and_from_our_own_solr_export(imported, tmp_path):
    _, db = imported("sofa\tsettee\t0.5\nsofa\tcouch\t0.75\n")
    assert db.paraphrases("sofa") == [("couch", 0.75), ("settee", 0.5)]
    ppdb.export(db, tmp_path / "out.txt", format="solr", weights=True)
    again = ppdb.open(ppdb.import_file(tmp_path / "out.txt", tmp_path / "again.ppdb").path)
    assert again.paraphrases("sofa") == [("couch", pytest.approx(0.75, abs=0.01)), ("settee", 0.5)]


def test_a_thesaurus_keeps_its_tags_and_counts_what_is_no_synonym(imported):
    report, db = imported(THESAURUS, "th_en_US_v2.dat", "latin-1")
    assert report.format == "mythes"
    assert report.skipped == {"antonyms": 2, "broader, narrower or related terms": 2}
    assert texts(db, "big") == ["large", "huge", "boastfully"] and texts(db, "big", pos="adverb") == ["boastfully"]
    assert db.details("big", all_registers=True)[-1].register == ("vulgar",)


@pytest.mark.parametrize(
    "content, lang",
    [
        ("車、自動車、クルマ\nPC、パソコン\n", "ja"),
        ("Auto, Wagen, Fahrzeug\nHaus, Gebäude\n", "de"),
        ("macchina, automobile, vettura\ncasa, abitazione\n", "it"),
        ("машина, автомобиль\nдом, здание\n", "ru"),
    ],
)
def test_an_evident_language_needs_no_option(imported, content, lang):
    assert list(imported(content)[0].languages) == [lang]


def test_a_language_that_is_not_evident_is_asked_for(imported):
    with pytest.raises(ppdb.InputError, match="cannot tell the language of .*list.txt; give it with --lang"):
        imported("zorpz, qwxly\n")
    assert texts(imported("zorpz, qwxly\n", lang="fi")[1], "qwxly") == ["zorpz"]


def test_a_glossary_in_one_script_is_refused(imported):
    glossary = "vehicle\tFahrzeug\nbuilding\tGebäude\ninvoice\tRechnung\ncustomer\tKunde\ndelivery\tLieferung\n"
    with pytest.raises(ppdb.InputError, match="line 1: the first column looks like en and the second like de; give"):
        imported(glossary)
    assert len(imported(glossary, format="pairs", lang="en")[1]) == 5


def test_a_bad_line_stops_the_import_or_is_skipped(imported):
    with pytest.raises(ppdb.InputError, match="line 2: 'lamp' is not a pair .* or --skip-malformed"):
        imported("sofa, couch\nlamp\n")
    report, db = imported("sofa, couch\nlamp\n", skip_malformed=True)
    assert report.skipped == {"malformed": 1} and list(db) == ["couch", "sofa"]


def test_a_list_comes_through_a_pipe(run, tmp_path):
    result = run("import", "-", "--db", tmp_path / "x.ppdb", input="sofa => couch\n")
    assert "read as solr" in result.stderr and list(ppdb.open(tmp_path / "x.ppdb")) == ["sofa"]
