"""What works on whole columns gives what plain Python gives for each row."""

import random
import shutil
from collections import defaultdict

import lmdb
import msgpack
import numpy as np
import pyarrow as pa
import pytest

from ppdb.builders.rank import entries
from ppdb.builders.runtime import buckets, groups, hashes, packing
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.ragged import starts_of
from ppdb.builders.runtime.workspace import Workspace
from ppdb.store.writer import Listed, pack

NUMBERED_TEXTS = pa.schema({"text": pa.string(), "number": pa.int64()})
SEEDS = pytest.mark.parametrize("seed", range(5))


def words(chance, count):
    return ["".join(chance.choices("ab é車", k=chance.choice([0, 1, 3, 9, 40, 300]))) for _ in range(count)]


@SEEDS
def test_packed_columns_are_msgpacks(seed):
    chance = random.Random(seed)
    lengths = [chance.choice([0, 1, 15, 16, 40]) for _ in range(20)]
    starts, texts = starts_of(lengths), words(chance, sum(lengths))
    numbers = [chance.getrandbits(chance.randrange(1, 50)) for _ in texts]
    shares = np.array([chance.random() for _ in texts])
    for kind in (np.float32, np.float64):
        columns = (
            packing.values(pa.array(texts)),
            packing.values(np.array(numbers)),
            packing.floats(shares.astype(kind)),
        )
        found = packing.tuples(*(packing.lists(column, starts) for column in columns))
        rows = ([texts[a:b], numbers[a:b], shares[a:b].tolist()] for a, b in zip(starts, starts[1:]))
        assert found.to_pylist() == [msgpack.packb(row, use_single_float=kind is np.float32) for row in rows]


def test_a_builds_entries_are_what_the_writer_would_pack(built, tmp_path):
    with lmdb.open(str(shutil.copy(built, tmp_path)), subdir=False, readonly=True, lock=False, max_dbs=9) as env:
        tables = [dict(env.begin(env.open_db(name, create=False)).cursor()) for name in (b"entries/en", b"details/en")]
    for key, entry in tables[0].items():
        *columns, weight = msgpack.unpackb(entry)
        listed = list(map(Listed._make, zip(*columns, *msgpack.unpackb(tables[1][key]))))
        assert pack(key.decode(), weight, listed)[:3] == (key, entry, tables[1][key])
    assert len(tables[0]) > 20


def test_scores_are_rounded_as_the_writer_rounds_them():
    scores = np.append(10 ** np.random.default_rng(0).uniform(-13, 0, 5000), [1, 0.1, 0.9999999])
    assert entries.rounded(scores).tolist() == [float(f"{score:.6g}") for score in scores]


@SEEDS
@pytest.mark.parametrize("most_pieces", [100, 3])
def test_buckets_hold_every_row_once_and_in_order(tmp_path, monkeypatch, seed, most_pieces):
    monkeypatch.setattr(buckets, "ROWS", 20)
    monkeypatch.setattr(buckets, "MOST_PIECES", most_pieces)
    monkeypatch.setattr(buckets, "GROUPS", 2)
    chance = random.Random(seed)
    parts = [words(chance, count) for count in (100, 0, 70)]
    every = [text for part in parts for text in part]
    ranges = buckets.Ranges.dividing(buckets.prefixes(pa.array(every)), len(every))
    numbers = iter(range(len(every)))
    tables = [pa.table([part, [next(numbers) for _ in part]], schema=NUMBERED_TEXTS) for part in parts]

    def deal(path, table):
        ranges.deal(path, table, buckets.prefixes(table["text"]))

    space = Workspace(tmp_path, 1)
    dealt = buckets.regroup(space, space.fill("", deal, tmp_path / "dealt", [(table,) for table in tables]))
    assert (dealt.width > 1) == (most_pieces == 3)
    gathered = [buckets.gather(dealt, bucket).to_pydict() for bucket in range(len(ranges))]
    assert len(gathered) > 3 and [text for some in gathered for text in sorted(some["text"])] == sorted(every)
    for some in gathered:
        assert list(some) == NUMBERED_TEXTS.names and some["number"] == sorted(some["number"])
        assert some["text"] == [every[number] for number in some["number"]]


@SEEDS
def test_the_best_row_of_each_group(seed):
    chance = random.Random(seed)
    rows = [(text, chance.randrange(-2, 2), n) for n, text in enumerate(words(chance, 200))]
    texts, firsts, seconds = zip(*rows)
    by_text = defaultdict(list)
    for text, *measures in rows:
        by_text[text].append(measures)
    grouped, distinct = groups.by_text(pa.array(texts))
    assert distinct.to_pylist() == sorted(by_text)
    best = grouped.best_row(np.array(firsts), np.array(seconds))
    assert best.tolist() == [max(by_text[text])[1] for text in sorted(by_text)]


@pytest.mark.parametrize("low, high", [(0, 50), (-3, 3), (2**62 - 9, 2**62)])
def test_numbers_are_grouped_in_their_order(low, high):
    values = np.random.default_rng(0).integers(low, high, 300)
    grouped, distinct = groups.by_number(values), sorted(set(values.tolist()))
    assert (grouped.of_rows.tolist(), grouped.size) == (list(map(distinct.index, values.tolist())), len(distinct))


@pytest.mark.parametrize("parts", [[[0, 0], [0]], [[0, 0], [], [3, 0], [0]], [[]]])
def test_an_array_is_read_back_with_its_zeros(tmp_path, parts):
    with Appender(tmp_path) as files:
        for part in parts:
            files.add(numbers=np.array(part, np.int64))
    numbers = [number for part in parts for number in part]
    assert Arrays(tmp_path)["numbers"].tolist() == numbers
    assert (tmp_path / "numbers.npy").stat().st_size == 128 + 8 * len(numbers) * any(numbers)


@pytest.mark.parametrize("bits", [8, 40, 64])
@pytest.mark.parametrize("size", [0, 1, 2, 3000])
def test_a_hash_is_found_however_the_table_is_spread(bits, size):
    values = np.random.default_rng(size).integers(0, 2**bits, 2 * size + 5, np.uint64)
    values[-2:] = 0, 2**64 - 1
    table = np.unique(values[:size])
    assert (hashes.places_of(values, table) >= 0).tolist() == np.isin(values, table).tolist()
