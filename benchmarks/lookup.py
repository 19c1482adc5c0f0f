"""A lookup beside a bare LMDB read and the same records in SQLite, and a cold start beside its imports.

python -m benchmarks.lookup DATABASE

A bare read is a get and a decode of the same record, through one transaction, with its key encoded beforehand. Lookups
are timed in the thread's processor time, and their answers are dropped as they come.
"""

import gc
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import msgpack

import ppdb
from benchmarks.report import row, table
from ppdb.records import Paraphrase
from ppdb.store.reader import open_store
from ppdb.tags import ON_REQUEST

ROUNDS, KEYS, FIRST = 9, 20_000, 2000


def cost(run, phrases):
    """Microseconds for each phrase."""
    start = time.thread_time()
    run(phrases)
    return (time.thread_time() - start) / len(phrases) * 1e6


def in_turn(runs):
    """Each run's median cost on its phrases. They take turns, so that a busy moment doesn't fall on one alone."""
    costs = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, (run, phrases) in runs.items():
            costs[name].append(cost(run, phrases))
    return {name: median(rounds) for name, rounds in costs.items()}


def each(lookup, phrases):
    for phrase in phrases:
        lookup(phrase)


def microseconds(lookups, phrases):
    return in_turn({name: (partial(each, lookup), phrases) for name, lookup in lookups.items()})


def top_tens(db, phrases):
    for phrase in phrases:
        db.paraphrases(phrase, k=10)


def bare_reads(transaction, keys):
    get, unpackb = transaction.get, msgpack.unpackb
    for key in keys:
        unpackb(get(key))


def top_ten(record, cut):
    """What `db.paraphrases` makes of a stored record, by the same quick means."""
    texts, scores, tags, _ = msgpack.unpackb(record)
    least, listed = cut.least(scores[0]) if cut else 0, []
    for n, score in enumerate(scores):
        if score < least or len(listed) == 10:
            break
        if tags[n] < ON_REQUEST:
            listed.append(tuple.__new__(Paraphrase, (texts[n], score)))
    return listed


def sqlite_copy(records, path):
    """The records in one B-tree, opened as a file that never changes: memory-mapped and without locks."""
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("CREATE TABLE entries (phrase TEXT PRIMARY KEY, record BLOB) WITHOUT ROWID")
        writer.executemany("INSERT INTO entries VALUES (?, ?)", ((key.decode(), record) for key, record in records))
        writer.commit()
        writer.execute("VACUUM")
    reader = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    reader.execute(f"PRAGMA mmap_size = {path.stat().st_size}")
    return reader


def drawn_keys(path, lang):
    """Uniformly, from all of a language's."""
    with ppdb.open(path) as db:
        keys = list(db.phrases(lang))
    # Copies lie together in memory, as the bare read's encoded keys do.
    return [key.encode().decode() for key in random.Random(0).sample(keys, min(KEYS, len(keys)))]


def english_entries(store):
    return store.env.begin(store.tables["entries", "en"][0])


def first_top_tens(path, phrases):
    return cost(partial(top_tens, ppdb.open(path)), phrases)


def first_bare_reads(path, phrases):
    store = open_store(path)
    return cost(partial(bare_reads, english_entries(store)), [phrase.encode() for phrase in phrases])


def first_lookups(path, phrases):
    """Each round has a new process, so that no page has been checked or mapped, though the system has it cached."""
    costs = {first_top_tens: [], first_bare_reads: []}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for _ in range(ROUNDS):
            for measure, rounds in costs.items():
                rounds.append(pool.submit(measure, path, phrases).result())
    return [median(rounds) for rounds in costs.values()]


def warm_lookups(path, phrases, japanese, folder):
    """On a file opened anew, and then asked for each phrase once."""
    gc.collect()
    db, store = ppdb.open(path), open_store(path)
    transaction = english_entries(store)
    with closing(sqlite_copy(transaction.cursor(), folder / "entries.sqlite")) as sqlite:
        cursor = sqlite.cursor()

        def from_lmdb(phrase):
            return top_ten(transaction.get(phrase.encode()), store.cut)

        def from_sqlite(phrase):
            (record,) = cursor.execute("SELECT record FROM entries WHERE phrase = ?", (phrase,)).fetchone()
            return top_ten(record, store.cut)

        for phrase in phrases:
            assert db.paraphrases(phrase, 10, "en") == from_lmdb(phrase) == from_sqlite(phrase), phrase
        run = partial(top_tens, db)
        runs = {
            "a bare read": (partial(bare_reads, transaction), [phrase.encode() for phrase in phrases]),
            "a top 10": (run, phrases),
            "the same from bare LMDB": (partial(each, from_lmdb), phrases),
            "the same from immutable SQLite": (partial(each, from_sqlite), phrases),
        }
        costs = in_turn(runs)
    # These come last, since a miss reads and checks pages too.
    others = {"an English miss": (run, [f"{phrase}qx" for phrase in phrases])}
    if japanese:
        others["a Japanese top 10"] = run, japanese
    return costs | in_turn(others)


def cold_start(path):
    table("cold start", "ms")
    commands = {"`ppdb query`": [Path(sys.executable).with_name("ppdb"), "query", "creepy", "--db", path]}
    commands["importing click, lmdb and msgpack"] = [sys.executable, "-c", "import click, lmdb, msgpack"]
    for name, command in commands.items():
        times = []
        for _ in range(15):
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        row(name, f"{1000 * min(times):.0f}")


def main(path):
    keys = drawn_keys(path, "en")
    japanese = drawn_keys(path, "ja") if "ja" in ppdb.open(path).languages else []
    with tempfile.TemporaryDirectory() as scratch:
        costs = warm_lookups(path, keys, japanese, Path(scratch))
    first = f"the first {len(keys[:FIRST]):,}"
    costs[f"{first} top 10s after opening"], costs[f"{first} bare reads"] = first_lookups(path, keys[:FIRST])
    table(f"{len(keys):,} keys", "µs", "times a warm bare read")
    for name, one in costs.items():
        row(name, f"{one:.1f}", f"{one / costs['a bare read']:.2f}")
    cold_start(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
