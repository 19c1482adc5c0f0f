"""A lookup has one answer, whether its leaf is new, checked, or in a table that is checked throughout."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import ppdb
from ppdb.store.pages import Pages
from ppdb.store.reader import open_store
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.query.test_opening import eager_threads as eager_threads

# Long keys make a tree of three levels, and some values overflow their pages.
LISTS = {f"phrase {n:04} {'x' * 200}": [(f"<{n}>" * (2000 if n % 97 == 0 else 5), 0.5)] for n in range(600)}
PHRASES = list(LISTS)


@pytest.fixture
def path(tmp_path):
    records = (pack(phrase, 1, [Listed(*item) for item in listed]) for phrase, listed in LISTS.items())
    write_store(tmp_path / "x.ppdb", {}, {"en": Contents(records)})
    return tmp_path / "x.ppdb"


def tree_of(path):
    return open_store(path).tables["entries", "en"][1]


def test_a_leaf_read_without_lmdb_has_the_same_values(path):
    store, tree = open_store(path), tree_of(path)
    transaction = store.env.begin(store.tables["entries", "en"][0])
    for phrase in ["a", "z", *PHRASES, *(phrase[:-1] for phrase in PHRASES), *(f"{phrase}x" for phrase in PHRASES)]:
        key = phrase.encode()
        assert tree.pages.value(tree.leaf_of(key), key) == transaction.get(key)


def test_threads_get_the_same_answers_until_the_whole_table_is_checked(path, eager_threads):
    db, asked = ppdb.open(path), random.Random(0).choices(PHRASES, k=2000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(db.paraphrases, asked)) == [LISTS[phrase] for phrase in asked]
    assert tree_of(path).is_checked


def test_lookups_in_under_half_of_the_leaves_read_no_other(path, monkeypatch):
    db, tree, asked = ppdb.open(path), tree_of(path), PHRASES[:200]
    leaves, read, real = set(tree.leaves()), set(), Pages.read
    monkeypatch.setattr(Pages, "read", lambda pages, number: read.add(number) or real(pages, number))
    db.paraphrases_many(asked * 3)
    assert read & leaves == {tree.leaf_of(phrase.encode()) for phrase in asked} and not tree.is_checked


def test_a_damaged_leaf_fails_its_own_lookups_and_no_others(path):
    path.write_bytes(path.read_bytes().replace(b"<599>", b"<999>", 1))
    db = ppdb.open(path)
    for _ in range(3):
        assert db.paraphrases_many(PHRASES[:500]) == [LISTS[phrase] for phrase in PHRASES[:500]]
        with pytest.raises(ppdb.DatabaseError, match="checksum"):
            db.paraphrases(PHRASES[599])
    assert not tree_of(path).is_checked
