import codecs
import csv
import gzip
import io
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb.io.own_lists import OwnPair, append_line, read_added, read_blocked, remove_line

GROUPS = {*permutations(["sofa", "couch", "settee"], 2), *permutations(["car", "motor car"], 2)}
ONE_WAY = {("sofa", "couch"), ("sofa", "settee"), ("car", "motor car")}
# Each has the two groups above.
SYNONYM_LISTS = {
    "tabs.txt": "sofa\tcouch\tsettee\ncar\tmotor car\n",
    "commas.csv": "sofa,couch,settee\r\n,,\r\ncar,motor car,\r\n",
    "semicolons.csv": '"sofa";"couch";"settee"\n"car";"motor car";""',
    "semicolons.txt": "# OpenThesaurus\nsofa;couch;settee\ncar;motor car\n",
    "titled.csv": "Our words,,\n\nTerm,Synonym 1,Synonym 2\nsofa,couch,settee\ncar,motor car,\nlamp,,\n",
    "listed.csv": 'id,Synonyms,Term,note\n1,"couch, settee",sofa,"soft,\nwide"\n2,motor car,car,\n',
    "unnamed": "word,synonym,\nsofa,couch,settee\ncar,motor car,\n",
    "indented.tsv": "\tsofa\tcouch\tsettee\n\tcar\tmotor car\t\n",
    "numbered.tsv": "1\tsofa\tcouch\tsettee\n2\tcar\tmotor car\n",
    "solr.txt": "# Furniture, cars\n\nsofa, couch,\tsettee  # or divan\ncar,motor\xa0car\n",
    "mixed.txt": "sofa、couch、settee\ncar\tmotor car\n",
    "solr.csv": "sofa, couch, settee\ncar => motor car\nmotor car => car\n",
}
THESAURUS = """ISO8859-1
big|2
(adj)|large|Big|little (antonym)|huge (similar term)|size (related term)
(adv)|(very) boastfully|bloody (vulg.)
café|2
(noun)|coffee shop|restaurant (generic term)
(antonym)|desert
dozen|1
-|12
"""


@pytest.fixture
def file(tmp_path):
    def write(content, name="list.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


def added(path, **options):
    return {pair[:2] for pair in read_added(path, **options)}


@pytest.mark.parametrize("name", SYNONYM_LISTS)
def test_a_line_is_a_group(file, name):
    assert added(file(SYNONYM_LISTS[name], name)) == GROUPS


@pytest.mark.parametrize(
    "content",
    [
        "sofa => sofa, couch, settee\ncar\t=>\tmotor car|0.640\n",
        "paraphrase\tphrase\ncouch\tsofa\nsettee\tsofa\nmotor car\tcar\n",
        "sofa\tcouch\t0.9\nsofa\tsettee\t0,5\ncar\tmotor car\t1\n",
        "en\tsofa\tcouch\t0.9\nen\tsofa\tsettee\t0.5\nen\tcar\tmotor car\t1\n",
    ],
)
def test_an_arrow_a_header_or_a_score_makes_it_one_way(file, content):
    assert added(file(content)) == ONE_WAY


def test_for_augment_a_row_goes_one_way_and_a_group_both(file):
    for name in ("tabs.txt", "commas.csv", "semicolons.csv"):
        assert added(file(SYNONYM_LISTS[name], name), replacing=True) == ONE_WAY
    assert added(file(SYNONYM_LISTS["solr.txt"]), replacing=True) == GROUPS
    assert added(file("#1\tthe best, by far\n"), replacing=True) == {("#1", "the best, by far")}


def test_solrs_escapes_and_line_numbers(file):
    pairs = read_added(file("#x\n\\#1, 1\\,000 => a\\=>b\\\\\n"))
    assert pairs == [OwnPair("#1", "a=>b\\", 2), OwnPair("1,000", "a=>b\\", 2)]


def test_a_block_goes_both_ways_and_a_lone_phrase_is_blocked_everywhere(file):
    pairs, phrases = read_blocked(file("car\tauto\tvan\nheap\njalopy\t\nbig => large\nyes\\, please\n"))
    one_way = {("car", "auto"), ("car", "van"), ("big", "large")}
    assert {pair[:2] for pair in pairs} == one_way | {pair[::-1] for pair in one_way}
    assert phrases == ["heap", "jalopy", "yes, please"]


def test_a_thesaurus_gives_its_synonyms_alone_in_its_own_encoding(file):
    with pytest.warns(UserWarning, match="1 archaic, vulgar or derogatory"):
        found = added(file(THESAURUS, "th.dat", "latin-1"))
    assert found == {("big", "large"), ("big", "huge"), ("big", "boastfully"), ("café", "coffee shop"), ("dozen", "12")}


@pytest.mark.parametrize("note", ["Antonym", "Antónimo", "Antï¿½nimo", "антоним", "antonim", "Oberbegriff"])
def test_an_antonym_or_a_broader_term_is_known_in_other_languages(file, note):
    assert added(file(f"UTF-8\na|2\n-|b|c (ugs.) ({note})\n({note})|d\n")) == {("a", "b")}


@pytest.mark.parametrize(
    "content, message",
    [
        ("a\tb\nsofa couch\n", "list.txt, line 2: 'sofa couch' is not a pair; give"),
        ("a\tb\n\tc\n", "line 2: the phrase is missing"),
        ("a => b => c\n", "line 1: more than one =>"),
        ("a, b\n=> c\n", "line 2: a side of => is empty"),
        (", ".join(f"w{n}" for n in range(201)), "line 1: 201 phrases make over 40,000 pairs; split"),
        ("phrase\tparaphrase\tscore\na\tb\thigh\n", "line 2: 'high' is not a score"),
        ("deploy\tデプロイ\ncar\t車\nbook\t本\n", "line 1: .*two languages; give translations to ppdb build"),
        ("English\tGerman\ncar\tAuto\n", "line 1: .*two languages"),
        ('{"sofa": ["couch"]}', "is JSON"),
        ("a ||| b ||| 0.5", r"is a file of \|\|\| fields"),
        ("UTF-8\na|1\n-|b\nc\n", "line 4: neither a headword nor a sense"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, content, message):
    with pytest.raises(ppdb.InputError, match=message):
        read_added(file(content))


def test_two_scripts_are_synonyms_as_acronyms_or_under_a_header(file):
    assert len(added(file("PC\tパソコン\nAI\t人工知能\nOS\t基本ソフト\n"))) == 6
    loanwords = "web\tウェブ\nmail\tメール\nserver\tサーバー\n"
    assert len(added(file("term\tsynonym\n" + loanwords))) == 6
    with pytest.warns(UserWarning, match="two languages"):
        assert len(added(file(loanwords), replacing=True)) == 3


def test_a_column_that_is_not_read_is_named(file):
    with pytest.warns(UserWarning, match="nothing under 'Short' is read"):
        assert len(added(file("term\tsynonym\tShort\ntelevision\ttelly\tTV\n"))) == 2


@pytest.mark.parametrize("name", SYNONYM_LISTS)
@pytest.mark.parametrize("pair", [["big", "large"], ["#1", 'a "b", c'], ["=x", "y => z"]])
def test_a_line_is_appended_once_and_removed(file, name, pair):
    path = file(SYNONYM_LISTS[name], name)
    assert append_line(path, pair) and not append_line(path, [pair[0].upper(), pair[1]])
    assert added(path) == GROUPS | set(permutations(pair))
    assert remove_line(path, pair) and not remove_line(path, pair)
    assert path.read_bytes().decode().rstrip() == SYNONYM_LISTS[name].rstrip()


@pytest.mark.parametrize(
    "mark, encoding, given",
    [(b"", "cp932", "shift_jis"), (codecs.BOM_UTF16_BE, "utf-16-be", None), (codecs.BOM_UTF8, "utf-8", None)],
)
def test_editing_keeps_the_encoding_the_line_ends_and_a_link(tmp_path, mark, encoding, given):
    (real := tmp_path / "real.csv").write_bytes(mark + "車;自動車\r\n本;書籍".encode(encoding))
    real.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    assert append_line(link, ["家", "住宅"], given) and remove_line(link, ["自動車", "車"], given)
    assert real.read_bytes() == mark + "本;書籍\r\n家;住宅\r\n".encode(encoding)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600


def test_a_row_of_several_lines_is_removed_whole_and_a_larger_group_stays(file):
    path = file(SYNONYM_LISTS["listed.csv"], "listed.csv")
    assert not remove_line(path, ["sofa", "couch"]) and remove_line(path, ["sofa", "couch", "settee"])
    assert path.read_text() == "id,Synonyms,Term,note\n2,motor car,car,\n"


def test_what_cannot_be_edited_is_left_whole(file, tmp_path):
    (packed := tmp_path / "list.gz").write_bytes(gzip.compress(b"a\tb\n"))
    refusals = {
        packed: ("is compressed", None),
        file(THESAURUS, "th.dat", "latin-1"): ("is a thesaurus", None),
        file("a\tb\n"): ("has no '車'; convert it to UTF-8", "cp1252"),
    }
    for path, (message, encoding) in refusals.items():
        before = path.read_bytes()
        with pytest.raises(ppdb.InputError, match=message):
            append_line(path, ["車", "自動車"], encoding)
        assert path.read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 3


PHRASES = st.text("ab é,;\"'\\#=>|、", min_size=1, max_size=6).map(lambda text: " ".join(text.split())).filter(bool)


@given(
    st.lists(st.lists(PHRASES.map("x{}x".format), min_size=2, max_size=4, unique=True), min_size=1, max_size=5),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_groups_survive_a_spreadsheet(tmp_path_factory, groups, separator, quoting, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows([["term", "synonym"], *groups])
    (path := tmp_path_factory.mktemp("list") / "list.csv").write_bytes(saved.getvalue().encode(encoding))
    assert added(path) == {pair for group in groups for pair in permutations(group, 2)}


@given(st.lists(st.lists(PHRASES, min_size=1, max_size=2, unique=True), max_size=5), st.sampled_from(["txt", "csv"]))
def test_any_appended_lines_are_read_back_and_removed(tmp_path_factory, lines, suffix):
    (path := tmp_path_factory.mktemp("list") / f"list.{suffix}").touch()
    for line in lines:
        append_line(path, line)
    pairs, phrases = read_blocked(path)
    assert {pair[:2] for pair in pairs} == {pair for line in lines for pair in permutations(line, 2)}
    assert set(phrases) == {line[0] for line in lines if len(line) == 1}
    for line in lines:
        remove_line(path, line)
    assert path.read_bytes() == b""
