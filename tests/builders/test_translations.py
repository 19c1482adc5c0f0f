"""What is particular to translators' files, glossaries and archives."""

import gzip
import io
import time
import tracemalloc
import zipfile

import pytest

import ppdb
from ppdb import InputError
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.plan import inspect_inputs
from ppdb.io.lines import MAX_LINE, read_lines
from tests import samples, translations
from tests.builders.test_corpus import EN, FORMS, JA, PAIRS, corpora, dictionary, lines, read, zipped
from tests.translations import workbook

BUILD = ["build", "--lang", "ja", "--method", "statistical", "--workers", 1]


@pytest.fixture
def file(tmp_path):
    def write(content, name="file"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def memory(*units):
    body = ""
    for unit in units:
        variants = (f'<tuv xml:lang="{lang}"><seg>{text}</seg></tuv>' for lang, text in unit.items())
        body += f"<tu>{''.join(variants)}</tu>\n"
    return f"<tmx><body>{body}</body></tmx>"


@pytest.mark.parametrize(
    "marked, text",
    [
        ("hands<ph>&lt;br/&gt;</ph>before", "hands before"),
        ('hands <x id="1"/> before<ph/>', "hands before"),
        ("un<bpt>&lt;b></bpt>tie<ept>&lt;/b></ept>d", "untied"),
        ("un<ph>&lt;b></ph>tie<ph>&lt;/b></ph>d", "untied"),
        ("<g>W</g>a<bx/>s<ex/>h <sc/>i<ec/><pc><mrk>t</mrk></pc>", "Wash it"),
        ("one<ept>&lt;/li></ept><bpt>&lt;li></bpt>two", "one two"),
        ("see<ph>{\\footnote <sub>a note</sub>}</ph>", "see"),
        ("&lt;a2>Wash&lt;/a2> hands&lt;br1/>before &lt;f0>m&lt;/f0>eals &lt;g3>", "Wash hands before meals"),
        ('a &lt;a href="x.html">link&lt;/a>&lt;br>here', "a link here"),
        ("a&amp;nbsp;b&amp;#8230;", "a\xa0b…"),
        ("press &lt;Enter> if a &lt;b and c> d", "press <Enter> if a <b and c> d"),
    ],
)
def test_inline_tags_are_never_words(file, marked, text):
    ja = "手を<bpt>&lt;b></bpt>洗<ept>&lt;/b></ept>う"
    sides = f"<source>{marked}</source><target>{ja}</target>"
    for content in (
        memory({"en": marked, "ja": ja}),
        translations.xliff_1(body=f"<trans-unit>{sides}</trans-unit>"),
        translations.xliff_2(body=f"<unit><segment>{sides}</segment></unit>"),
        translations.tbx_2([("JA", "EN")]).replace("JA", ja).replace("EN", marked),
    ):
        assert read(file(content)) == [("手を洗う", text)]


@pytest.mark.parametrize(
    "en, ja, expected",
    [
        ("Copy %s to %(name)s", "%2$s に%1$sをコピー", ("に をコピー", "Copy to")),
        ("{0} of {total:>3} files, %.2f%% done", "{{n}}個の${x}ファイル%1", ("個の ファイル", "of files, % done")),
        ("50% of it, 100%sure", "半分", ("半分", "50% of it, 100%sure")),
        ("Save _As", "名前を付けて保存(_A)", ("名前を付けて保存", "Save As")),
        ("E&xit", "終了 (&X)", ("終了", "Exit")),
        ("Set max_size", "max_sizeを設定", ("max_sizeを設定", "Set max_size")),
        ("Quit &brandName;", "&brandName;を終了", ("を終了", "Quit")),
        ("R&D", "研究開発", ("研究開発", "R&D")),
        ("Cut &amp; <b>paste</b>", "<b>切り</b>貼り", ("切り貼り", "Cut & paste")),
    ],
)
def test_placeholders_and_accelerators_are_not_words(file, en, ja, expected):
    assert read(file(translations.po([(ja, en)]))) == [expected]
    assert read(file(translations.xliff_1([(ja, en)]))) == [expected]


def test_a_catalogue_gives_its_finished_messages_and_plurals(file):
    text = r"""msgid ""
msgstr "Language: ar\nPlural-Forms: nplurals=4; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3;\n"

msgctxt "a context"
msgid "one "
"book"
msgid_plural "%d books"
msgstr[0] "لا كتب"
msgstr[1] "كتاب"
msgstr[2] "كتابان"
msgstr[3] "%d كتب"

#, fuzzy
msgid "house"
msgstr "سيارة"

msgid "translator-credits"
msgstr "اسم"

#~ msgid "old"
#~ msgstr "قديم"
"""
    assert read(file(text), pair=("ar", "en")) == [("كتاب", "one book"), ("كتب", "books"), ("", "house")]


def test_xliff_gives_only_finished_translations_sentence_by_sentence(file):
    body = """
    <trans-unit><source>No target</source><alt-trans><target>案</target></alt-trans></trans-unit>
    <trans-unit><source>New</source><target state="needs-translation">仮</target></trans-unit>
    <group translate="no"><trans-unit><source>Locked</source><target>鍵</target></trans-unit></group>
    <trans-unit><source>Go. Stop.</source>
      <seg-source><mrk mtype="seg" mid="1">Go.</mrk> <mrk mtype="seg" mid="2">Stop.</mrk></seg-source>
      <target><mrk mtype="seg" mid="2">止まれ。</mrk><mrk mtype="seg" mid="1">行け。</mrk></target></trans-unit>"""
    expected = [("", "No target"), ("", "New"), ("行け。", "Go."), ("止まれ。", "Stop.")]
    assert read(file(translations.xliff_1(body=body))) == expected


def test_large_xml_streams(file):
    document = f"<header><internal-file>{'A' * 2 * MAX_LINE}</internal-file></header><body>"
    (corpus,) = corpora(file(translations.xliff_1(PAIRS * 1000).replace("<body>", document)))
    tracemalloc.start()
    count = sum(1 for _ in corpus.rows())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000 and peak < 3e6


@pytest.mark.parametrize("form", [translations.tbx_2, translations.tbx_3])
def test_every_pairing_of_a_concepts_terms_counts(file, form):
    path = file(form([(["車", "自動車"], ["car", "automobile"]), ([], "alone")]))
    assert dictionary(path) == [("車", "car"), ("車", "automobile"), ("自動車", "car"), ("自動車", "automobile")]


def with_statuses(termbase, statuses, note='<termNote type="administrativeStatus">{}</termNote>'):
    for term, status in statuses.items():
        termbase = termbase.replace(f"{term}</term>", f"{term}</term>{note.format(status)}", 1)
    return termbase


@pytest.mark.parametrize(
    "form, note, status",
    [
        (translations.tbx_2, '<termNote type="administrativeStatus">{}</termNote>', "deprecatedTerm-admn-sts"),
        (translations.tbx_2, '<termNote type="normativeAuthorization">{}</termNote>', "supersededTerm"),
        (translations.tbx_3, "<min:usageStatus>{}</min:usageStatus>", "notRecommended"),
    ],
)
def test_a_deprecated_term_is_in_no_pair_and_the_preferred_one_is_first(file, form, note, status):
    termbase = form([("複製", ["slave", "follower", "replica"])])
    path = file(with_statuses(termbase, {"slave": status, "replica": "preferredTerm"}, note))
    assert dictionary(path) == read(path) == [("複製", "replica"), ("複製", "follower")]


def test_each_wanted_pair_of_a_file_of_many_languages_is_found(file):
    path = file(memory(*[{"en": "the house", "de": "das Haus"}] * 400, {"en": "the book", "ta": "புத்தகம்"}))
    found = inspect_inputs([("en", "ta"), ("en", "de")], [path], [], ReadOptions()).corpora
    assert [one.languages for one in found] == [("en", "ta"), ("en", "de")]
    assert list(found[0].rows())[-1][:2] == ("the book", "புத்தகம்")


def test_every_sheet_is_read_or_named(file, run):
    sheets = {
        "Read me": [["Fill in both columns."]],
        "One": [["ja", "en"], [*PAIRS[0], None, "checked"], ["<b>本</b>", "a_x000D_book"], ["空", "#N/A"]],
        "Blank": [],
        "Two": [[None, en, ja] for ja, en in PAIRS[1:]],
    }
    path = file(workbook(sheets), "x.xlsx")
    assert read(path) == [PAIRS[0], ("本", "a\rbook"), ("空", ""), *PAIRS[1:]]
    assert read(path, columns=[3, 2])[-2:] == PAIRS[1:]
    shown = run(*BUILD, path, "--dry-run").stdout
    assert f"passed over {path}, sheet 'Read me'" in shown and "Blank" not in shown


def rewritten(book, change):
    with zipfile.ZipFile(io.BytesIO(book)) as parts:
        return zipped({name: change(parts.read(name)) for name in parts.namelist()})


def test_a_sheet_that_understates_its_size_is_read_whole(file):
    book = rewritten(workbook({"Sheet": PAIRS}), lambda part: part.replace(b'ref="A1:B3"', b'ref="A1"'))
    assert read(file(book)) == PAIRS


def test_a_strict_workbook_is_read(file):
    def strict(part):
        for name in (b"spreadsheetml/%smain", b"officeDocument/%srelationships"):
            usual = b"http://schemas.openxmlformats.org/" + name % b"2006/"
            part = part.replace(usual, b"http://purl.oclc.org/ooxml/" + name % b"")
        return part

    assert read(file(rewritten(workbook({"Sheet": PAIRS}), strict))) == PAIRS


def excel(rows, strings):
    """A workbook as Excel saves one, with its text in a table of shared strings."""
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    media = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    with zipfile.ZipFile(io.BytesIO(workbook({"Sheet": []}))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    for name, end, added in [
        ("xl/_rels/workbook.xml.rels", "</Rel", f'<Relationship Id="s" Type="{kind}" Target="sharedStrings.xml"/>'),
        ("[Content_Types].xml", "</Types", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{media}"/>'),
    ]:
        parts[name] = parts[name].replace(end, added + end)
    parts["xl/worksheets/sheet1.xml"] = f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{space}">{strings}</sst>'
    return zipped(parts)


BOOK_ROW = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c>{}</row>'
BOOK_STRINGS = "<si><t>本</t><rPh sb='0' eb='1'><t>ホン</t></rPh></si><si><r><t>a bo</t></r><r><t>ok</t></r></si>"


def test_shared_strings_formulas_and_numbers_are_read_as_they_are_shown(file):
    formula = '<row><c t="str"><f>A1</f><v>本_xD83D__xDCD6_</v></c><c><v>0.69999999999999996</v></c></row>'
    assert read(file(excel(BOOK_ROW.format("") + formula, BOOK_STRINGS))) == [("本", "a book"), ("本📖", "0.7")]


def test_empty_cells_with_a_style_are_no_rows(file, run):
    rows = BOOK_ROW.format("") + '<row r="30000"><c r="A30000" s="0"/></row>'
    shown = run(*BUILD, file(excel(rows, BOOK_STRINGS)), "--dry-run").stdout
    assert "all 1 pairs" in shown and "would drop  none" in shown


def test_empty_cells_with_a_style_cost_nothing(file):
    path = file(excel(BOOK_ROW.format('<c r="XFD1" s="0"/>') * 200, BOOK_STRINGS))
    read(file(workbook({"Warm-up": PAIRS}), "small.xlsx"))
    start = time.thread_time()
    assert len(read(path)) == 200
    # Making each row's 16,384 cells would take a hundred times as long as this does.
    assert time.thread_time() - start < 1


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_huge_cell_is_refused(file, refused, is_shared):
    huge = f"<t>{'a' * 2 * MAX_LINE}</t>"
    cell, string = ("", f"<si>{huge}</si>") if is_shared else (f'<c t="inlineStr"><is>{huge}</is></c>', "")
    path = file(excel(BOOK_ROW.format(cell), BOOK_STRINGS + string))
    assert f"over {MAX_LINE:,} characters" in refused(*BUILD, path, "--dry-run")


def test_a_workbook_expands_no_entity(file):
    book = rewritten(
        workbook({"Sheet": PAIRS}),
        lambda part: part.replace(b"<worksheet", b'<!DOCTYPE worksheet [<!ENTITY e "a">]><worksheet'),
    )
    with pytest.raises(InputError, match="can't be read as a workbook"):
        read(file(book))


@pytest.mark.parametrize("name", ["book.xlsx", "workbook.zip"])
def test_a_workbook_is_not_lines_of_text(file, name):
    with pytest.raises(InputError, match="save it as CSV"):
        list(read_lines(file(FORMS[name])))


@pytest.mark.parametrize("name", ["book.xlsx", "ja.po", "one.xlf", "two.tbx"])
def test_a_translators_file_may_be_piped_or_zipped(file, run, name):
    assert read(file(zipped({name: FORMS[name]}))) == PAIRS
    assert "all 3 pairs" in run(*BUILD, "-", "--dry-run", input=gzip.compress(FORMS[name])).stdout


@pytest.mark.parametrize(
    "head", ["", "# Glossary in tab-separated format -*- coding: utf-8 -*-\n" + "# a comment\n" * 5, "en\tja\n"]
)
@pytest.mark.parametrize("note", ["画面の上にあるもの", "this is the one at the top"])
@pytest.mark.parametrize("name, separator", [("glossary.txt", "\t"), ("glossary.csv", ",")])
def test_a_glossary_may_have_notes_and_comments(file, head, note, name, separator):
    text = f"{head}widget\tウィジェット\ntab\tタブ\t{note}\n#old\t古い\nundo\t元に戻す\n".replace("\t", separator)
    assert dictionary(file(text, name)) == [("ウィジェット", "widget"), ("タブ", "tab"), ("元に戻す", "undo")]


def test_a_glossary_whose_second_column_is_passed_over_says_so(file, run):
    text = "ウィジェット\twidget frobnicator\tthis is the one at the top\n"
    assert "passed over column 2" in run(*BUILD, "--dictionary", file(text), "--dry-run").stdout
    assert dictionary(file("ja\ten\n" + text)) == [("ウィジェット", "widget frobnicator")]


def test_a_header_settles_a_language_whose_script_is_unknown(file):
    assert read(file("ta\ten\nபுத்தகம்\tthe book\n"), pair=("ta", "en")) == [("புத்தகம்", "the book")]


def test_an_archive_is_read_whole_and_what_is_passed_over_is_named(file, run):
    pairs = list(dict.fromkeys(samples.sentence_pairs(100)))
    names = ["news.tsv", "notices.tsv", "citations.tsv", "licensed.tsv", "LICENSE.tsv"]
    members = {name: lines(map("\t".join, pairs[n::5])) for n, name in enumerate(names)}
    members |= {"notices.ja": lines(JA), "notices.en": lines(EN), "README.txt": "a", "d/LICENSES": "b"}
    path = file(zipped(members), "x.zip")
    assert sorted(read(path)) == sorted(pairs + PAIRS)
    for flags in ([], ["--dry-run"]):
        assert "x.zip: passed over README.txt, d/LICENSES" in run(*BUILD, path, *flags).output


@pytest.mark.parametrize(
    "content, cause",
    [
        ("<?xml version='1.0'?><TEI><entry>car</entry></TEI>", "not JMdict"),
        (samples.JMDICT.replace("</JMdict>", ""), "cut short"),
        (samples.JMDICT.replace("</gloss>", "</glos>", 1), "not well-formed"),
        ("車\tcar\n" * 400 + "本 book\n", "line 401: 1 column"),
    ],
    ids=["other", "cut", "malformed", "late"],
)
def test_a_dry_run_refuses_a_dictionary_that_a_build_would(file, refused, corpus, content, cause):
    assert cause in refused(*BUILD, *corpus, "--dictionary", file(content), "--dry-run")


def test_a_dry_run_refuses_a_corpus_of_which_nothing_is_left(file, refused):
    path = file(f"車\t{'the car ' * 60}\n")
    assert refused(*BUILD, path, "--dry-run") == refused(*BUILD, path)


def test_a_build_from_translators_files(file, tmp_path):
    corpus = file(translations.xliff_2(samples.sentence_pairs(100)), "x.xlf")
    sheets = {"One": [["長椅子", "sofa"]], "Two": [["長椅子", "couch"]]}
    words = [file(workbook(sheets), "x.xlsx"), file(translations.tbx_3([("貨車", ["lorry", "truck"])]), "x.tbx")]
    report = ppdb.build("ja", corpus, dictionaries=words, method="statistical", db=tmp_path / "x.ppdb", workers=1)
    with ppdb.open(report.path) as db:
        assert [item.text for item in db.details("sofa", 1, "en")] == ["couch"]
        assert [item.text for item in db.details("lorry", 1, "en")] == ["truck"]


@pytest.mark.parametrize("as_corpus", [False, True])
def test_a_deprecated_term_finds_the_preferred_one_and_is_never_offered(file, tmp_path, corpus, as_corpus):
    # The corpus has "automobile" too, and another concept approves "drive".
    concepts = [("複製", ["slave", "replica"]), ("車", ["car", "automobile"]), ("円盤", ["disk", "drive"])]
    concepts.append(("運転", ["steer", "drive"]))
    statuses = dict.fromkeys(["slave", "automobile", "drive"], "notRecommended")
    termbase = file(with_statuses(translations.tbx_2(concepts), statuses), "x.tbx")
    given = {"corpus": [*corpus, termbase]} if as_corpus else {"corpus": corpus, "dictionaries": termbase}
    report = ppdb.build("ja", **given, method="statistical", db=tmp_path / "x.ppdb", workers=1)
    with ppdb.open(report.path) as db:

        def listed(phrase):
            return [item.text for item in db.details(phrase, 10, "en")]

        assert listed("slave")[0] == "replica" and listed("automobile")[0] == "car"
        assert "slave" not in listed("replica") and "automobile" not in listed("car")
        assert "drive" not in listed("disk") and (as_corpus or "drive" in listed("steer"))
