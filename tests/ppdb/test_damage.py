"""A damaged database gives our error or the right answer: never a signal, and with checksums never a wrong answer."""

import gzip
import random
import zlib
from pathlib import Path

import pytest

import ppdb
from ppdb.store import pages
from ppdb.store.reader import open_store
from ppdb.store.writer import Contents, Listed, pack, write_store

FORMAT_1 = Path(__file__).parents[1] / "data/format-1.ppdb.gz"
PHRASES = [f"phrase {n:04} {'x' * 300}" for n in range(300)]


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """Long keys make a tree of three levels, and some values overflow their pages."""
    path = tmp_path_factory.mktemp("deep") / "x.ppdb"
    records = (pack(key, 1, [Listed("y" * (9000 if n % 50 == 0 else n + 1), 0.5)]) for n, key in enumerate(PHRASES))
    write_store(path, {}, {"en": Contents(records)})
    return path


def damaged_copies(folder, whole, count):
    """Most bytes are data, so half of the damage goes to the starts of pages."""
    chance = random.Random(0)
    for number in range(count):
        content, at = bytearray(whole), chance.randrange(len(whole))
        at = min(at // 4096 * 4096 + chance.randrange(48), at) if number % 2 else at
        content[at] ^= 1 << chance.randrange(8)
        if number % 5 == 0:
            content[at : at + 500] = chance.randbytes(len(content[at : at + 500]))
        (path := folder / f"{number}.ppdb").write_bytes(content)
        yield path
        path.unlink()


def by_lookup(path):
    return [ppdb.open(path).languages, *map(ppdb.open(path).details, PHRASES[::3])]


def by_iteration(path):
    return list(ppdb.open(path))


@pytest.mark.parametrize("read", [by_lookup, by_iteration])
def test_no_wrong_answer_and_verify_finds_every_change(tmp_path, deep, read):
    expected, refusals = read(deep), 0
    for path in damaged_copies(tmp_path, deep.read_bytes(), 150):
        with pytest.raises(ppdb.DatabaseError):
            ppdb.verify(path)
        try:
            assert read(path) == expected
        except ppdb.DatabaseError:
            refusals += 1
    assert 30 < refusals < 150


def test_a_file_without_checksums_cannot_kill_the_reader(tmp_path):
    refusals = 0
    for path in damaged_copies(tmp_path, gzip.decompress(FORMAT_1.read_bytes()), 200):
        try:
            db = ppdb.open(path)
            assert all(len(db.details(phrase)) <= 10 for phrase in db)
            ppdb.verify(path)
        except ppdb.DatabaseError:
            refusals += 1
    assert refusals > 30


def with_matching_crcs(content):
    count = (len(content) - pages.TAIL) // (4096 + pages.CRC.size)
    sums = b"".join(pages.CRC.pack(zlib.crc32(content[n * 4096 : (n + 1) * 4096])) for n in range(count))
    return content[: count * 4096] + sums + content[-pages.TAIL :]


def test_damage_that_the_checksums_miss_cannot_kill_the_reader(tmp_path, deep):
    """Each key is read twice, since only the second lookup in a leaf goes through LMDB."""
    whole, chance, refusals = deep.read_bytes(), random.Random(0), 0
    for number in range(150):
        content = bytearray(whole)
        # One of a page's offsets, or the header of the node that it leads to.
        page = chance.randrange(2, len(whole) // 4096 - 1) * 4096
        at = page + 16 + 2 * chance.randrange(4)
        if number % 3:
            at = page + int.from_bytes(whole[at : at + 2], "little") % 4088 + chance.randrange(7)
        content[at : at + 2] = chance.randbytes(2)
        (path := tmp_path / f"{number}.ppdb").write_bytes(with_matching_crcs(content))
        try:
            store = open_store(path)
            for phrase in PHRASES * 2:
                store.get("entries", "en", phrase)
        except ppdb.DatabaseError:
            refusals += 1
        path.unlink()
    assert 20 < refusals < 150


@pytest.mark.parametrize("cut", [1, 40, 500, 4096, -100, -5000])
def test_a_truncated_file_is_refused(tmp_path, built, cut):
    (tmp_path / "x").write_bytes(built.read_bytes()[:-cut])
    with pytest.raises(ppdb.DatabaseError, match="cut short"):
        ppdb.open(tmp_path / "x")


def test_a_file_written_over_while_open_is_checked_afresh(tmp_path, deep):
    (path := tmp_path / "x").write_bytes(deep.read_bytes())
    with ppdb.open(path) as db:
        assert db.paraphrases(PHRASES[0])
        path.write_bytes(deep.read_bytes().replace(b"y" * 9000, b"z" * 9000))
        with pytest.raises(ppdb.DatabaseError, match="checksum"):
            ppdb.open(path).paraphrases(PHRASES[0])


def test_the_verify_command(tmp_path, built, run, refused):
    assert ": ok (sha256 " in run("verify", "--db", built).stdout
    (tmp_path / "old").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    assert "format 1 has no checksum" in run("verify", tmp_path / "old").stdout
    (tmp_path / "bad").write_bytes(built.read_bytes().replace(b"automobile", b"automobilE", 1))
    result = run("verify", "--db", tmp_path / "bad")
    assert (result.exit_code, result.stdout) == (1, "") and "fails its checksum" in result.stderr
    assert "no database" in refused("verify")
