"""The published dictionary formats that `--dictionary` reads."""

import shutil

import pytest

import ppdb
from ppdb import tags
from ppdb.builders.dictionary.languages import in_file_name
from ppdb.builders.dictionary.reading import files_of, find_dictionaries
from ppdb.builders.pivot import edges
from tests.builders.dictionary_samples import CEDICT, DING, TEI, wordnet_files, write_dictd
from tests.samples import write_lines

BUILD = ["build", "--lang", "ja", "--method", "statistical", "--workers", 1]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "wordnet").mkdir()
    for name, text in wordnet_files().items():
        (tmp_path / "wordnet" / name).write_text(text)
    (tmp_path / "dictd").mkdir()
    entries, index = write_dictd(tmp_path / "dictd")
    return {
        "ding": write_lines(tmp_path / "list.txt", [DING]),
        "tei": write_lines(tmp_path / "words.tei", [TEI]),
        "cedict": write_lines(tmp_path / "cedict.u8", [CEDICT]),
        "entries": entries,
        "index": index,
        "wordnet": tmp_path / "wordnet",
        "verbs": tmp_path / "wordnet/data.verb",
    }


def edges_of(path, stored):
    [dictionary], others = find_dictionaries(files_of([path]), stored, None, pytest.fail)
    assert not others
    form = dictionary.format
    return [edge for call in form.calls(dictionary, stored) for edge in form.find_edges(*call)]


def translations(path, stored=("ja", "en")):
    """Each pair with its English side's tag."""
    found = edges_of(path, list(stored))
    return {(src, trg): tag for _, src, _, _, trg, tag, channel, _ in found if channel != edges.SENSE}


def test_ding_gives_synonyms_and_phrases_but_no_forms_or_sentences(files):
    assert translations(files["ding"]) == {
        ("Sofa", "sofa"): tags.NOUN,
        ("Sofa", "couch"): tags.NOUN,
        ("Couch", "sofa"): tags.NOUN,
        ("Couch", "couch"): tags.NOUN,
        ("Schlafsofa", "sofa bed"): tags.NOUN,
        ("betreuen", "look after"): tags.VERB,
        ("Köter", "mutt"): tags.NOUN | tags.DEROGATORY,
        ("Köter", "cur"): tags.NOUN,
    }


@pytest.mark.parametrize("name", ["tei", "entries", "index"])
def test_freedict_gives_translations_but_no_notes_or_examples(files, name):
    assert translations(files[name]) == {
        ("canapé", "sofa"): tags.NOUN,
        ("canapé", "couch"): tags.NOUN,
        ("canapé", "snack"): tags.NOUN,
        ("cabot", "mutt"): tags.DEROGATORY,
    }


def test_cedict_gives_glosses_but_no_remarks(files):
    glosses = {gloss for _, gloss in translations(files["cedict"])}
    assert glosses == {
        "look after",
        "take care of",
        "attend to",
        "row",
        "line",
        "walk",
        "stroll",
        "let down",
        "disappoint",
    }


def test_wordnet_gives_synsets_and_antonyms(files):
    found = edges_of(files["wordnet"], ["ja", "en"])
    assert found == edges_of(files["verbs"], ["ja", "en"])
    synset_of = {src: trg for _, src, _, _, trg, _, channel, _ in found if channel == edges.THESAURUS}
    assert synset_of["die"] == synset_of["kick the bucket"] != synset_of["big"]
    assert ("big", "little") in {(src, trg) for _, src, _, _, trg, _, channel, _ in found if channel == edges.OPPOSITE}


@pytest.mark.parametrize("stored, channel", [(["de", "en"], edges.DICTIONARY), (["ja", "en"], edges.FOREIGN)])
def test_a_language_that_is_not_stored_is_only_a_pivot(files, stored, channel):
    german = {
        (edge[6], bool(edge[2] & edges.PIVOT_ONLY)) for edge in edges_of(files["ding"], stored) if edge[4] == "cur"
    }
    assert german == {(channel, "de" not in stored)}


def test_a_build_reads_them_beside_a_corpus(files, corpus, run):
    given = [word for name in ("ding", "tei", "index", "cedict", "wordnet") for word in ("--dictionary", files[name])]
    result = run(*BUILD, *corpus, *given)
    assert result.exit_code == 0, result.output
    db = ppdb.open()
    assert set(db.languages) == {"ja", "en"}
    for phrase, paraphrase in [
        ("sofa", "couch"),
        ("walk", "stroll"),
        ("kick the bucket", "die"),
        ("car", "automobile"),
    ]:
        assert db.paraphrases(phrase)[0].text == paraphrase
    info = run("info").stdout
    assert all(credit in info for credit in ("ding.test", "Terms for the tests", "French-English FreeDict", "MDBG"))


@pytest.mark.parametrize(
    "name, rows",
    [
        ("ding", {"format Ding", "stored en", "pivots only de", "pair Sofa | couch"}),
        ("tei", {"format FreeDict (TEI)", "pivots only fr", "pair canapé | sofa"}),
        ("index", {"format FreeDict (dictd)", "pivots only fr", "pair canapé | sofa"}),
        ("cedict", {"format CC-CEDICT", "pivots only zh"}),
        ("wordnet", {"format WordNet", "stored en", "pair obscenity | smut"}),
    ],
)
def test_a_dry_run_shows_each(files, run, name, rows):
    shown = run(*BUILD, "--dictionary", files[name], "--dry-run").stdout
    assert rows <= {" ".join(line.split()) for line in shown.splitlines()}


@pytest.mark.parametrize("folder, form", [("wordnet", "WordNet"), ("dictd", "FreeDict (dictd)")])
def test_the_rest_of_an_archive_is_passed_over(files, tmp_path, run, folder, form):
    write_lines(tmp_path / folder / "other.txt", ["not a dictionary"])
    archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, folder)
    shown = run(*BUILD, "--dictionary", archive, "--dry-run").stdout
    assert form in shown and "passed over the rest" in shown


@pytest.mark.parametrize(
    "name, pair",
    [("es-de.txt", ("es", "de")), ("freedict-eng-fra.index", ("en", "fr")), ("my-de-en.txt", None), ("words", None)],
)
def test_languages_are_told_from_a_name_that_has_one_reading(name, pair):
    assert in_file_name(name) == pair


@pytest.mark.parametrize(
    "text, said",
    [
        (DING + "Haus {n}\n", "line 7: not two sides"),
        (DING + "Haus | Häuser :: house\n", "line 7: 2 parts against 1"),
        ("casa :: maison\n", "unknown languages"),
        (CEDICT + "行 row\n", "line 9: not a CC-CEDICT entry"),
        (TEI.replace("French-English", "A"), "which two languages"),
        (TEI.replace("English", "German"), "of fr, de, and this build stores ja, en"),
        (TEI.replace('"trans"', '"other"'), "TEI P5"),
        (TEI[:-30], "line"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_bad_file_is_refused(tmp_path, corpus, refused, text, said, flags):
    assert said in refused(*BUILD, *corpus, "--dictionary", write_lines(tmp_path / "words", [text]), *flags)


@pytest.mark.parametrize(
    "name, said", [("entries", "without its index"), ("index", "without its entries"), ("verbs", "no data.noun")]
)
def test_one_file_of_several_is_refused(files, tmp_path, refused, name, said):
    assert said in refused(*BUILD, "--dictionary", shutil.copy(files[name], tmp_path), "--dry-run")


def test_damaged_files_are_refused(files, corpus, refused):
    files["index"].write_text("cabot\tA\tZZZ \n")
    renamed = [
        path.rename(path.with_name(path.name.replace("words", "fra-eng")))
        for path in (files["index"], files["entries"])
    ]
    assert "doesn't match" in refused(*BUILD, *corpus, "--dictionary", renamed[0])
    files["verbs"].write_text("00000001 30 v\n")
    assert "damaged" in refused(*BUILD, *corpus, "--dictionary", files["wordnet"])
    files["verbs"].write_text("")
    assert "data.verb is empty" in refused(*BUILD, *corpus, "--dictionary", files["wordnet"])
    assert "check the path" in refused(*BUILD, *corpus, "--dictionary", "~no-such-user/words")


def glosses_of(path, but=("canapé", "cabot")):
    """Each headword's English glosses, in order."""
    found = {}
    for headword, gloss in translations(path):
        if headword not in but:
            found.setdefault(headword, []).append(gloss)
    return found


@pytest.mark.parametrize(
    "entry, expected",
    [
        ("auto //oto// <n>\ncar\n", {"auto": ["car"]}),
        ("auto //o.to, ɔ-// //ɔto// /[oto]/ <n>\ncar\n", {"auto": ["car"]}),
        ("auto /o<sup>w</sup>to/ <n>\ncar\n", {"auto": ["car"]}),
        ("clé~anglaise /kle/\nmonkey~wrench\n", {"clé anglaise": ["monkey wrench"]}),
        ("mourir\nto lose one`s life, to part with sg\n", {"mourir": ["lose one's life", "part with"]}),
        ("cuillère, cuiller /kɥijɛʁ/\nspoon\n", {"cuillère": ["spoon"], "cuiller": ["spoon"]}),
        ("oui, merci /wi/\nyes, please\n", {}),
        ("autos <n>\n\n Plural of {auto}: car\n", {}),
        ("haut\n1. high (colloq. tall), lofty. hauteur  height, top.\n", {"haut": ["high", "lofty"]}),
        ("non\n 1.  [reply]  a. no\n", {"non": ["no"]}),
        ("mille\n1,000 metres\n", {}),
    ],
)
def test_a_dictd_entry_gives_its_terms_alone(tmp_path, entry, expected):
    assert glosses_of(write_dictd(tmp_path, entries={"word": entry})[0]) == expected


def tei(body):
    return TEI[: TEI.index("<entry>")] + body + "</body></text></TEI>"


def translated(quote):
    return f'<cit type="trans"><quote>{quote}</quote></cit>'


AUTO = "<form><orth>auto</orth></form>"


@pytest.mark.parametrize(
    "entry, expected",
    [
        (f'{AUTO}<sense><cit><quote type="trans">car</quote></cit></sense>', ["car"]),
        (f"{AUTO}<sense><def>car, automobile</def><note>on roads</note></sense>", ["car", "automobile"]),
        (f"{AUTO}<sense>{translated('car (old, slow); automobile')}</sense>", ["car", "automobile"]),
        (f"{AUTO}<sense>{translated('to drive, to motor')}</sense>", ["drive", "motor"]),
        (f"{AUTO}<sense><sense><sense>{translated('car')}</sense></sense></sense>", ["car"]),
        (f"{AUTO}<sense><cit><quote>vieille auto</quote></cit>{translated('car')}<sense><def>un véhicule</def></sense>"
         "</sense>", ["car"]),
        (f"<form><orth>auto<gramGrp><pos>n</pos></gramGrp></orth></form><sense>{translated('car')}</sense>", ["car"]),
    ],
)  # fmt: skip
def test_tei_is_read_however_it_marks_translations(tmp_path, entry, expected):
    assert glosses_of(write_lines(tmp_path / "words.tei", [tei(f"<entry>{entry}</entry>")])) == {"auto": expected}


def test_a_sense_of_tei_has_its_own_headword_and_its_parents_marks(tmp_path):
    entry = f"""<entry>{AUTO}<sense><gramGrp><pos>N</pos></gramGrp>
        <sense><form><orth>autos</orth></form><sense>{translated("traffic")}</sense></sense></sense></entry>"""
    text = tei(entry).replace("French-English", "fr-en")
    assert translations(write_lines(tmp_path / "words.tei", [text])) == {("autos", "traffic"): tags.NOUN}


def test_a_shell_of_xincludes_names_its_files_and_reads_them_once_given(tmp_path, run, refused):
    (tmp_path / "source/letters").mkdir(parents=True)
    include = '<include href="letters/a.xml" xmlns="http://www.w3.org/2001/XInclude"/>'
    entry = f"<entry>{AUTO}<sense>{translated('car')}</sense></entry>"
    shell = write_lines(tmp_path / "source/words.tei", [tei(include)])
    part = write_lines(tmp_path / "source/letters/a.xml", [f'<?xml version="1.0"?><div>{entry}</div>'])
    assert "(letters/a.xml); give each" in refused(*BUILD, "--dictionary", shell, "--dry-run")
    archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "source")
    for given in (["--dictionary", part, "--dictionary", shell], ["--dictionary", archive]):
        assert "auto  |  car" in run(*BUILD, *given, "--dry-run").stdout
    write_lines(shell, [tei(entry + include)])
    assert "xmllint" in refused(*BUILD, "--dictionary", shell, "--dry-run")


def recognised(path):
    [dictionary], _ = find_dictionaries(files_of([path]), ["ja", "en"], None, pytest.fail)
    return dictionary


@pytest.mark.parametrize(
    "notice, licence",
    [
        ("Under the GNU General\n  Public Licence ver. 2.0 and any later version.", "GPL 2.0 or later"),
        ("Creative Commons Attribution-NonCommercial-ShareAlike 3.0 Unported", "CC BY-NC-SA 3.0"),
        ("GNU Affero General Public License, version 3, and the GNU Free Documentation License.", "AGPL 3; GFDL"),
        ("For teaching only.", "as its terms state"),
    ],
)
def test_freedict_gives_its_licence_and_its_whole_terms(tmp_path, notice, licence):
    # The licence of a source is not the dictionary's own.
    history = "Converted by the project, from a list under the GNU Lesser General Public License."
    info = f"00-database-info\nAvailability:\n\n  {notice}\n\nChangelog:\n  {history}\n"
    header = f"""<availability><p>{notice} <ref target="https://terms.test/">See here.</ref></p></availability>
        </fileDesc><revisionDesc><change>{history}</change></revisionDesc>"""
    source = write_lines(tmp_path / "words.tei", [TEI.replace("</fileDesc>", header)])
    for path in (write_dictd(tmp_path, entries={"00databaseinfo": info})[0], source):
        dictionary = recognised(path)
        assert dictionary.licence == licence
        assert " ".join(notice.split()) in " ".join(dictionary.terms.split()) and history in dictionary.terms
    assert "https://terms.test/" in recognised(source).terms


def test_the_other_formats_give_their_terms(files, tmp_path, jmdict):
    head = "# Creative Commons Attribution-Share Alike 3.0\n#\n# A second line\n"
    cedict = recognised(write_lines(tmp_path / "old.u8", [head + CEDICT]))
    assert cedict.licence == "CC BY-SA 3.0"
    assert cedict.terms == "Creative Commons Attribution-Share Alike 3.0\n\nA second line\nCC-CEDICT"
    assert recognised(files["ding"]).terms == "Version: 1\nLicense: Terms for the tests\nURL: https://ding.test/"
    assert recognised(files["wordnet"]).terms == "A miniature of WordNet"
    assert "edrdg.org/edrdg/licence.html" in recognised(jmdict).terms
