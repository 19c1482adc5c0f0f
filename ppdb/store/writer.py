"""Writing a database file, which appears whole or not at all."""

import hashlib
import os
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import lmdb
import msgpack

from ppdb.batching import batches
from ppdb.errors import cannot_write
from ppdb.io.files import replacing
from ppdb.store import corrections, pages
from ppdb.store.reader import (
    FORMAT,
    MAX_TABLES,
    META_KEY,
    META_TABLE,
    OPPOSITES,
    Occurrence,
    kinds_in,
    sentence_key,
    table_name,
)

SCORE_DIGITS = 6
_BATCH = 20_000
_DETAILS_OF_FORMAT_2 = 5

Item = tuple[bytes, bytes]


class Listed(NamedTuple):
    """One paraphrase in an entry."""

    text: str
    score: float
    tag: int = 0
    statistical: float = 0.0
    neural: float = 0.0
    dictionary: float = 0.0
    pivots: Sequence[str] = ()
    counts: Sequence[int] = (0, 0, 0)
    # Equal for the paraphrases of one sense; 0 if the senses aren't known.
    sense: int = 0
    frequency: int = 0


class Record(NamedTuple):
    """A phrase's packed values, and how many paraphrases they hold."""

    key: bytes
    entry: bytes
    details: bytes
    size: int
    opposites: bytes | None = None


def pack(key: str, weight: float, paraphrases: Sequence[Listed], format: int = FORMAT) -> Record:
    """Pack paraphrases that are in rank order. `weight` says how well attested the phrase is."""
    texts, scores, tags, *details = zip(*paraphrases)
    if format < 3:
        del details[_DETAILS_OF_FORMAT_2:]
    entry = msgpack.packb([texts, [float(f"{score:.{SCORE_DIGITS}g}") for score in scores], tags, round(weight)])
    return Record(key.encode(), entry, msgpack.packb(details, use_single_float=True), len(texts))


def pack_examples(key: str, occurrences: Sequence[Occurrence]) -> Item:
    return key.encode(), msgpack.packb(occurrences)


def pack_sentence(number: int, tokens: str) -> Item:
    return sentence_key(number).encode(), msgpack.packb(tokens)


class Contents(NamedTuple):
    """What is stored for a language, each in key order."""

    records: Iterable[Record]
    examples: Iterable[Item] = ()
    sentences: Iterable[Item] = ()


class Batch(NamedTuple):
    """What one transaction appends to a language's table of some kind. Equal batches give an equal file."""

    kind: str
    items: list[Item]
    # How many paraphrases it adds to the language's count.
    pairs: int = 0


def batches_of_contents(contents: Contents, **more: Iterable[Item]) -> Iterator[Batch]:
    for records in batches(contents.records, _BATCH):
        pairs = sum(record.size for record in records)
        yield Batch("entries", [(record.key, record.entry) for record in records], pairs)
        yield Batch("details", [(record.key, record.details) for record in records])
        yield Batch(OPPOSITES, [(record.key, record.opposites) for record in records if record.opposites])
    yield from _in_turn(examples=contents.examples, sentences=contents.sentences, **more)


def batches_of_tables(
    pairs: int, entries: Iterable[Item], details: Iterable[Item], opposites: Iterable[Item], **more: Iterable[Item]
) -> Iterator[Batch]:
    """The same batches from whole tables, so that a copy has the bytes of its source."""
    yield Batch("entries", [], pairs)
    waiting = list(opposites)
    of_details = batches(details, _BATCH)
    for some_entries in batches(entries, _BATCH):
        yield Batch("entries", some_entries)
        yield Batch("details", next(of_details, []))
        count = bisect_right(waiting, some_entries[-1][0], key=itemgetter(0))
        yield Batch(OPPOSITES, waiting[:count])
        del waiting[:count]
    yield from _in_turn(**more)


def _in_turn(**tables: Iterable[Item]) -> Iterator[Batch]:
    for kind, items in tables.items():
        yield from (Batch(kind, some) for some in batches(items, _BATCH))


def write_store(path: Path, meta: dict[str, Any], languages: dict[str, Contents]) -> dict[str, Any]:
    """Returns the stored description."""
    meta, carried = corrections.unloaded(meta, list(languages))
    written = {lang: batches_of_contents(one, corrections=carried.get(lang, ())) for lang, one in languages.items()}
    with whole_or_nothing(path, "--db") as scratch:
        return write_file(scratch, meta, written, FORMAT)


@contextmanager
def whole_or_nothing(path: Path, flag: str) -> Iterator[Path]:
    """A scratch path, which is renamed to `path` if the block ends well. `flag` is the option that chose it."""
    try:
        with replacing(path) as scratch:
            yield scratch
    except (OSError, lmdb.Error) as error:
        raise cannot_write(path, error, flag) from None


def write_file(
    path: Path, meta: dict[str, Any], languages: Mapping[str, Iterable[Batch]], format: int
) -> dict[str, Any]:
    options: dict[str, Any] = {"subdir": False, "lock": False, "sync": False, "mode": 0o666, "lib_version": 0}
    with lmdb.open(str(path), max_dbs=MAX_TABLES, **options) as env:
        sizes = {lang: _write_language(env, lang, written, kinds_in(meta, lang)) for lang, written in languages.items()}
        meta = {**meta, "format": format, "languages": sizes}
        _append(env, META_TABLE, [(META_KEY, msgpack.packb(meta))])
        count, size = env.info()["last_pgno"] + 1, env.stat()["psize"]
    _seal(path, count, size, has_sums=format > 1)
    return meta


def _seal(path: Path, count: int, size: int, has_sums: bool) -> None:
    """Append the checksums of `count` pages of `size` bytes, which LMDB ignores."""
    digest, sums = hashlib.sha256(), bytearray()
    with open(path, "rb+", 1 << 20) as file:
        file.truncate(count * size)
        if has_sums:
            for page in iter(lambda: file.read(size), b""):
                digest.update(page)
                sums += pages.CRC.pack(zlib.crc32(page))
            digest.update(sums)
            file.write(sums + digest.digest() + pages.MARK)
        file.flush()
        os.fsync(file.fileno())


def _write_language(env: lmdb.Environment, lang: str, written: Iterable[Batch], kinds: Sequence[str]) -> dict[str, int]:
    phrases = pairs = 0
    for kind in kinds:
        _append(env, table_name(kind, lang), [])
    for batch in written:
        if batch.kind in kinds and batch.items:
            _append(env, table_name(batch.kind, lang), batch.items)
        phrases += len(batch.items) if batch.kind == "entries" else 0
        pairs += batch.pairs
    return {"phrases": phrases, "pairs": pairs}


def _append(env: lmdb.Environment, table: bytes, items: list[Item]) -> None:
    while True:
        try:
            with env.begin(env.open_db(table), write=True) as transaction:
                _, added = transaction.cursor().putmulti(items, append=True)
            break
        except lmdb.MapFullError:
            env.set_mapsize(2 * env.info()["map_size"])
    # LMDB skips a key that is out of order without a word.
    if added != len(items):
        raise ValueError(f"the keys of {table.decode()} are not in increasing order")
