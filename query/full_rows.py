"""The rows of a JSON Lines or Parquet export, from which an import can make the database again."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from ppdb import extras, tags
from ppdb.batching import batches
from ppdb.errors import InputError
from ppdb.io import exchange
from ppdb.io.lines import MAX_LINE
from ppdb.query.lookup.stores import Stores
from ppdb.records import Detail
from ppdb.store import corrections
from ppdb.store.reader import CORRECTIONS, Store
from ppdb.store.record_shapes import kept_pairs
from ppdb.text import json_line

_ROW_GROUP = 100_000


class Exported(NamedTuple):
    """A phrase, with those of its paraphrases that are written."""

    lang: str
    phrase: str
    listed: list[Detail]


def full_rows(stores: Stores, exported: Iterable[Exported], all_registers: bool) -> Iterator[dict[str, Any]]:
    """Every row is a pair, so that any tool can load the file as a table.

    What belongs to the phrase is repeated in each of its rows, so that any of them can be deleted. The database's
    description is too long for that, and is in each language's first row.
    """
    described = set()
    for lang, phrase, listed in exported:
        entry = stores.entry(lang, phrase)
        on_request = {text for text, tag in zip(entry.texts, entry.tags) if tag & tags.ON_REQUEST}
        opposites = [one for one in _opposites(stores, lang, phrase) if all_registers or not one["on_request"]]
        for item in listed:
            fields = item._asdict()
            yield {
                "lang": lang,
                "phrase": phrase,
                "paraphrase": fields.pop("text"),
                **fields,
                "on_request": item.text in on_request,
                "phrase_frequency": entry.weight,
                "opposites": opposites,
                "database": "" if lang in described else _description(stores.store(lang)),
            }
            described.add(lang)


def _opposites(stores: Stores, lang: str, phrase: str) -> Iterator[dict[str, Any]]:
    for text, tag, frequency in zip(*stores.opposites(lang, phrase)):
        yield {
            "text": text,
            "pos": tags.names(tag, tags.PARTS_OF_SPEECH),
            "register": tags.names(tag, tags.REGISTERS),
            "on_request": bool(tag & tags.ON_REQUEST),
            "frequency": frequency,
        }


def _description(store: Store) -> str:
    """As JSON text in a column, since a data frame that is edited and saved loses a Parquet file's metadata."""
    meta = store.meta
    travelling = {name: value for name, value in meta.items() if name not in exchange.FILE_FACTS}
    # So that two builds of the same sentences export alike, whatever their files were called and whatever was dropped.
    travelling["sources"] = [
        one for one in meta.get("sources", ()) if one["credit"] or one["licence"] or one.get("terms")
    ]
    travelling["corpora"] = [one | {"read": kept_pairs(one), "dropped": {}} for one in meta.get("corpora", ())]
    if CORRECTIONS in meta:
        travelling[CORRECTIONS] = corrections.loaded(store)
        # The description is JSON inside JSON, and an import refuses a longer line.
        if len(json_line(json_line(travelling))) > MAX_LINE // 2:
            del travelling[CORRECTIONS]
            warnings.warn(
                "the lists are exported as corrected, but the corrections are too many to record with them; "
                "after an import, run ppdb amend again so that the models keep to them too",
                stacklevel=2,
            )
    return json_line(travelling | {"origin": exchange.origin(meta)})


def write_parquet(file: BinaryIO, rows: Iterable[dict[str, Any]], credits: list[str]) -> None:
    extras.require("build", "writing Parquet")
    import pyarrow as pa
    import pyarrow.parquet as pq

    if file.isatty():
        raise InputError("Parquet can't be shown on a terminal; give --output a file name")
    text, number, whole, flag, texts = pa.string(), pa.float64(), pa.int64(), pa.bool_(), pa.list_(pa.string())
    opposite = pa.struct({"text": text, "pos": texts, "register": texts, "on_request": flag, "frequency": whole})
    columns = {
        **dict.fromkeys(("lang", "phrase", "paraphrase"), text),
        "score": number,
        **dict.fromkeys(("pos", "register"), texts),
        "entailment": text,
        **dict.fromkeys(("statistical", "neural", "dictionary"), number),
        "pivots": texts,
        "counts": pa.list_(whole),
        **dict.fromkeys(("sense", "frequency"), whole),
        **dict.fromkeys(("is_lemma", "on_request"), flag),
        "phrase_frequency": whole,
        "opposites": pa.list_(opposite),
        "database": text,
    }
    schema = pa.schema(columns, {"credits": "\n".join(credits)})
    with pq.ParquetWriter(file, schema) as writer:
        for some in batches(rows, _ROW_GROUP):
            writer.write_table(pa.Table.from_pylist(some, schema))
