"""Writing a database file, which appears whole or not at all."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lmdb
import msgpack

from ppdb.batching import batches
from ppdb.errors import cannot_write
from ppdb.io.files import replacing
from ppdb.store import pages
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


def pack(key: str, weight: float, paraphrases: Sequence[Listed]) -> Record:
    """Pack paraphrases that are in rank order. `weight` says how well attested the phrase is."""
    texts, scores, tags, *details = zip(*paraphrases)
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


def write_store(path: Path, meta: dict[str, Any], languages: dict[str, Contents]) -> dict[str, Any]:
    """Returns the stored description."""
    try:
        with replacing(path) as scratch:
            options: dict[str, Any] = {"subdir": False, "lock": False, "sync": False, "mode": 0o666, "lib_version": 0}
            with lmdb.open(str(scratch), max_dbs=MAX_TABLES, **options) as env:
                sizes = {
                    lang: _write_language(env, lang, contents, kinds_in(meta, lang))
                    for lang, contents in languages.items()
                }
                meta = {**meta, "format": FORMAT, "languages": sizes}
                _append(env, META_TABLE, [(META_KEY, msgpack.packb(meta))])
                count, size = env.info()["last_pgno"] + 1, env.stat()["psize"]
            _seal(scratch, count, size)
    except (OSError, lmdb.Error) as error:
        raise cannot_write(path, error, "--db") from None
    return meta


def _seal(path: Path, count: int, size: int) -> None:
    """Append the checksums of `count` pages of `size` bytes, which LMDB ignores."""
    digest, sums = hashlib.sha256(), bytearray()
    with open(path, "rb+", 1 << 20) as file:
        file.truncate(count * size)
        for page in iter(lambda: file.read(size), b""):
            digest.update(page)
            sums += pages.CRC.pack(zlib.crc32(page))
        digest.update(sums)
        file.write(sums + digest.digest() + pages.MARK)
        file.flush()
        os.fsync(file.fileno())


def _write_language(env: lmdb.Environment, lang: str, contents: Contents, kinds: Sequence[str]) -> dict[str, int]:
    phrases = pairs = 0
    for kind in kinds:
        _append(env, table_name(kind, lang), [])
    for batch in batches(contents.records, _BATCH):
        _append(env, table_name("entries", lang), [(record.key, record.entry) for record in batch])
        _append(env, table_name("details", lang), [(record.key, record.details) for record in batch])
        if OPPOSITES in kinds:
            opposed = [(record.key, record.opposites) for record in batch if record.opposites]
            _append(env, table_name(OPPOSITES, lang), opposed)
        phrases += len(batch)
        pairs += sum(record.size for record in batch)
    for kind, items in (("examples", contents.examples), ("sentences", contents.sentences)):
        for some in batches(items, _BATCH):
            _append(env, table_name(kind, lang), some)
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
