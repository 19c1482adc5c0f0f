"""gettext's syntax, and the words of a program's or a manual's messages."""

import pytest

from ppdb import InputError
from tests import translations
from tests.builders.test_corpus import PAIRS, read
from tests.builders.test_translations import BUILD
from tests.translations import PO_HEAD, po

HOUSES = 'msgid "a house"\nmsgid_plural "the houses"\nmsgstr[0] "uma casa"\nmsgstr[1] "as casas"\n'


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "messages").write_text(text, "utf-8")
        return tmp_path / "messages"

    return write


def header(*fields):
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields)


def test_joined_catalogues_give_every_pair(file):
    pairs = [("家", "house"), ("住宅", "house")]
    assert read(file(po(pairs))) == pairs
    joined = po(pairs[:1]).rstrip() + po([("maison", "house")], header("Language: fr")) + "\ufeff" + po(pairs[1:])
    assert [pair for pair in read(file(joined)) if pair[0]] == pairs


@pytest.mark.parametrize(
    "entry",
    [
        'msgid\t"a book"\nmsgstr\t"本"',
        'msgid"a " "book" msgstr\n"本" # a comment',
        'msgid "a\\040book"\nmsgstr "\\346\\234" "\\254"',
        'msgid "a\\x20" "book"\nmsgstr "\\xe6\\x9c\\xac"',
        'msgid "a bo\\\nok"\nmsgstr "本"',
        'domain "shop"\nmsgid "a book"\nmsgstr "本"',
        'msgid "a book"\nmsgid_plural "books"\nmsgstr [ 0 ] "本"\nmsgstr[1] "本たち"',
        '#, fuzzy\n#~ msgid "old"\n#~ msgstr "古い"\n\n#-----\nmsgid "a book"\nmsgstr "本"',
    ],
)
def test_what_msgfmt_accepts_is_read(file, entry):
    assert read(file(PO_HEAD + entry)) == [("本", "a book")]
    assert read(file(entry))[0] == ("本", "a book")


def test_escapes_are_bytes_in_the_catalogues_charset(file):
    text = header("Content-Type: text/plain; charset=ISO-8859-1") + 'msgid "the coffee"\nmsgstr "le caf\\351"'
    assert read(file(text), pair=("fr", "en")) == [("le café", "the coffee")]
    with pytest.raises(InputError, match="line 5: .* escapes are not UTF-8"):
        read(file(text.replace("ISO-8859-1", "UTF-8")), pair=("fr", "en"))


@pytest.mark.parametrize(
    "field",
    [
        "Language: Brazilian Portuguese",
        "Language: Portuguese (Brazil)",
        "Language: Português do Brasil",
        "Language: LL",
        "Plural-Forms: nplurals=2; plural=n >;",
    ],
)
def test_a_header_as_people_type_it_is_read(file, field):
    assert read(file(header(field) + HOUSES), pair=("pt", "en")) == [
        ("uma casa", "a house"),
        ("as casas", "the houses"),
    ]


def test_a_language_named_in_words_is_checked(file):
    with pytest.raises(InputError, match="holds es;"):
        read(file(header("Language: Mexican Spanish") + HOUSES), pair=("pt", "en"))


def test_an_absurd_number_of_plural_forms_is_refused(file):
    with pytest.raises(InputError, match="line 1: no language has 3,000,000 plural forms"):
        read(file(header("Plural-Forms: nplurals=3000000; plural=n!=1;") + HOUSES), pair=("pt", "en"))


@pytest.mark.parametrize(
    "entry, line",
    [('msgid "a"\nmsgid "b"\nmsgstr "c"', 9), ('msgid "a"\nmsgstr "b"\nmsgstr "c"', 11), ('msgid "a"\nmsgstr', 10)],
)
def test_a_broken_entry_is_refused_by_its_line(file, entry, line):
    with pytest.raises(InputError, match=f"line {line}: not valid PO"):
        read(file(PO_HEAD + entry))


def messages(file, ja, en):
    """As a catalogue and as XLIFF, which must agree. The pair before it shows which side is which."""
    found = read(file(po([PAIRS[0], (ja, en)])))
    assert read(file(translations.xliff_1([PAIRS[0], (ja, en)]))) == found
    return found[1:]


@pytest.mark.parametrize(
    "en, ja, expected",
    [
        (
            "{VAR_SELECT, select, open {opened} shut {closed}}",
            "{VAR_SELECT, select, shut {閉じた} open {開いた}}",
            [("開いた", "opened"), ("閉じた", "closed")],
        ),
        (
            "I see {n, plural, offset:1 =0 {nothing} one {# book} other {# books by {name}}}.",
            "{n,plural, =0{何も見えない} other{{name}の本が#冊見える}}。",
            [("何も見えない。", "I see nothing."), ("の本が 冊見える。", "I see books by .")],
        ),
        (
            "There {n, plural, one {is} other {are}} {n, plural, one {a cat} other {cats}}",
            "{n, plural, one {猫が一匹} other {猫たちが}}いる",
            [("猫が一匹いる", "There is a cat"), ("猫たちがいる", "There are cats")],
        ),
        (
            "{g, select, f {{n, plural, one {her cat} other {her cats}}} other {it''s '#'1}}",
            "{g, select, f {彼女の猫} other {一番}}",
            [("彼女の猫", "her cats"), ("一番", "it's #1")],
        ),
        ("{n, plural, one {a day} other {# days}}", "{n, number, integer}日", [("日", "days")]),
        ("{g, select, f {she} m {he}}", "", [("", "she")]),
        ("{g, select, f {she} m {he}}", "{g, 選択, f {彼女} m {彼}}", [("", "she")]),
        ("the cats", "{n, plural, other {猫}", [("", "the cats")]),
    ],
)
def test_icu_gives_a_pair_for_each_branch_that_both_sides_have(file, en, ja, expected):
    assert messages(file, ja, en) == expected


@pytest.mark.parametrize(
    "marked, text",
    [
        ("a :term:`function` or ``list``", "a function or list"),
        (":ref:`the guide <intro-page>`, :py:func:`~os.path.join`, :func:`!open`", "the guide, join, open"),
        ("see `the site <https://a.test/>`_ [#]_ and {doc}`this`::", "see the site and this:"),
        ("*very* **bold** words, ***both***, _one_ and ~~none~~", "very bold words, both, one and none"),
        ("``*args`` and ``**kwargs``, or `__init__`", "*args and **kwargs, or __init__"),
        ("a [**link**](https://a.test/b_(c)), ![a cat](cat.png), [more][1]", "a link, a cat, more"),
        ("a\\ :term:`list`\\ s in |version| at <https://a.test/>", "alists in at"),
        ("open `name' or `other', a stray ` mark", "open 'name' or 'other', a stray mark"),
        ("2 * 3 * 4, *.txt or *.md, a[i][j], yes|no|all", "2 * 3 * 4, *.txt or *.md, a[i][j], yes|no|all"),
    ],
)
def test_sphinx_and_markdown_marks_are_never_words(file, marked, text):
    assert messages(file, "これは\\ :term:`関数`\\ で**す**", marked) == [("これは関数です", text)]


def test_messages_that_are_keys_are_dropped_with_the_reason(file, run, refused):
    keys = [("空", "cart.empty.title"), ("入る", "user_login"), ("削除", "ITEM_REMOVE"), ("保存", "saveButton")]
    assert "4 with an identifier in place of text); export" in refused(*BUILD, file(po(keys)))
    labels = [("米国", "U.S.A."), ("下見", "Pre_view"), ("電話", "iPhone"), ("義母", "mother-in-law")]
    for write in (po, translations.xliff_2):
        shown = run(*BUILD, file(write(keys + labels)), "--dry-run").stdout
        assert "would drop  4 with an identifier in place of text" in shown and "下見  |  Preview" in shown
