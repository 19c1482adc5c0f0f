"""What a lookup treats as one spelling is one in the user's own lists too."""

import pytest

import ppdb
from ppdb.store.writer import Contents, Listed, pack, write_store

SPELLINGS = [
    ("en", "big café", "big cafe\u0301"),
    ("en", "Tom's big", "Tom’s  big"),
    ("en", "big fish", "ＢＩＧ\u00a0ﬁsh"),
    ("ja", "ガス の 車", "ｶﾞｽの車"),
    ("ru", "ёлка", "е\u0301лка"),
    ("de", "Straße", "STRASSE"),
    ("tr", "İyi", "iyi"),
]
BOTH_WAYS = [*SPELLINGS, *((lang, other, one) for lang, one, other in SPELLINGS)]


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "lists.ppdb"
    write_store(path, {}, {lang: Contents([pack("zzz", 20, [Listed("yyy", 0.9)])]) for lang, _, _ in SPELLINGS})
    return path


@pytest.mark.parametrize("lang, listed, written", BOTH_WAYS)
def test_a_phrase_is_added_and_protected_in_any_spelling(lists, lang, listed, written):
    db = ppdb.open(lists)
    assert ppdb.Augmenter(db, lang=lang, add={listed: ["x"]})(f"({written})").lower() == "(x)"
    assert ppdb.Augmenter(db, lang=lang, add={written: ["x"]}, protect=[listed])(written) == written


@pytest.mark.parametrize("lang, listed, written", [one for one in BOTH_WAYS if one[0] != "de"])
def test_a_pair_is_blocked_in_any_spelling(lists, lang, listed, written):
    augmenter = ppdb.Augmenter(ppdb.open(lists), lang=lang, add={written: ["x"]}, block=[(listed, "X")])
    assert augmenter(written) == written


@pytest.mark.parametrize(
    "terms",
    [
        "term,note\nbig café,a place\n",
        "id;Term\n1;big café\n",
        '"big café"\n"a, b"\n',
        "small shop, big café\n",
    ],
)
def test_terms_may_be_a_csv(run, lists, tmp_path, terms):
    (tmp_path / "terms.csv").write_text(terms, "utf-8")
    (tmp_path / "own.csv").write_text("big,large\n")
    flags = "--protect", tmp_path / "terms.csv", "--add", tmp_path / "own.csv", "--lang", "en", "--rate", 1
    assert run("augment", *flags, "--db", lists, input="A big café is big.").stdout == "A big café is large.\n"
