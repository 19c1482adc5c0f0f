"""A lookup beside a bare LMDB read and the same records in SQLite, and a cold start beside its imports.

python -m benchmarks.lookup DATABASE
"""

import gc
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import closing
from itertools import repeat
from pathlib import Path

import msgpack

import ppdb
from benchmarks.report import row, table
from ppdb.builders.rank.selection import CUT
from ppdb.records import Paraphrase
from ppdb.store.reader import open_store
from ppdb.tags import ON_REQUEST

ROUNDS, KEYS = 9, 2000


def microseconds(lookups, phrases):
    """Each lookup's best round. They take turns, so that a busy moment doesn't fall on one alone."""
    best = dict.fromkeys(lookups, float("inf"))
    for _ in range(ROUNDS):
        for name, lookup in lookups.items():
            seconds = timeit.timeit(lambda lookup=lookup: [lookup(phrase) for phrase in phrases], number=1)
            best[name] = min(best[name], seconds / len(phrases) * 1e6)
    return best


def top_ten(record):
    """What `db.paraphrases` makes of a stored record, by the same quick means."""
    texts, scores, tags, _ = msgpack.unpackb(record)
    shown = CUT.length(scores)
    texts, tags = texts[:shown], tags[:shown]
    if tags and max(tags) >= ON_REQUEST:
        shown = [n for n, tag in enumerate(tags) if not tag & ON_REQUEST]
        texts = [texts[n] for n in shown]
        scores = [scores[n] for n in shown]
    return list(map(tuple.__new__, repeat(Paraphrase), zip(texts[:10], scores)))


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


def drawn_keys(path):
    """Uniformly, from all the English ones."""
    with ppdb.open(path) as db:
        return random.Random(0).sample(list(db.phrases("en")), KEYS)


def bare_read(store):
    """A get and a decode, through one transaction."""
    transaction = store.env.begin(store.tables["entries", "en"][0])

    def read(phrase, kept_open=store):
        return msgpack.unpackb(transaction.get(phrase.encode()))

    return read


def first_lookups(path, phrases):
    """Each round maps the file anew, so that no page has been checked or touched, though the system has it cached."""
    openers = {
        "`db.paraphrases`": lambda: ppdb.open(path).paraphrases,
        "bare LMDB": lambda: bare_read(open_store(path)),
    }
    best = dict.fromkeys(openers, float("inf"))
    for _ in range(ROUNDS):
        for name, opener in openers.items():
            gc.collect()
            lookup, start = opener(), time.perf_counter()
            for phrase in phrases:
                lookup(phrase)
            best[name] = min(best[name], (time.perf_counter() - start) / len(phrases) * 1e6)
            del lookup
    table(f"the first {KEYS:,} after opening", "µs")
    for name, cost in best.items():
        row(name, f"{cost:.1f}")


def lookups(path, phrases, folder):
    """With the pages read once. Each store is read through one transaction or cursor."""
    db = ppdb.open(path)
    store = open_store(path)
    entries, _ = store.tables["entries", "en"]
    transaction = store.env.begin(entries)
    with closing(sqlite_copy(transaction.cursor(), folder / "entries.sqlite")) as sqlite:
        cursor = sqlite.cursor()

        def from_lmdb(phrase):
            return top_ten(transaction.get(phrase.encode()))

        def from_sqlite(phrase):
            return top_ten(cursor.execute("SELECT record FROM entries WHERE phrase = ?", (phrase,)).fetchone()[0])

        for phrase in phrases:
            assert db.paraphrases(phrase, 10, "en") == from_lmdb(phrase) == from_sqlite(phrase), phrase
        compared = {
            "`db.paraphrases`": db.paraphrases,
            "bare LMDB": bare_read(store),
            "the same top 10 from bare LMDB": from_lmdb,
            "the same from immutable SQLite": from_sqlite,
        }
        table("top 10", "µs")
        for name, cost in microseconds(compared, phrases).items():
            row(name, f"{cost:.1f}")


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
    keys = drawn_keys(path)
    first_lookups(path, keys)
    with tempfile.TemporaryDirectory() as scratch:
        lookups(path, keys, Path(scratch))
    cold_start(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
