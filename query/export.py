"""Writing a database out in other tools' formats."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ppdb import extras, tags
from ppdb.batching import batches
from ppdb.choices import EXPORT_FORMATS, check_choice, check_count
from ppdb.errors import InputError
from ppdb.io import exchange
from ppdb.io.files import COMPRESSORS, StrPath
from ppdb.lang import key
from ppdb.outputs import writing
from ppdb.query import synonyms
from ppdb.query.lookup import entries
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.stores import Found
from ppdb.records import Detail
from ppdb.text import json_line, printable

# The formats whose lines don't say which language they are in.
_ONE_LANGUAGE = ("ehimer", "ppdb", "solr", "elasticsearch")
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}


class Entry(NamedTuple):
    lang: str
    phrase: str
    listed: list[Detail]


def export(
    db: Database,
    output: StrPath | None = None,
    format: str | None = None,
    *,
    lang: str | None = None,
    k: int | None = None,
    min_score: float = 0.0,
    vocabulary: Collection[str] | None = None,
    all_registers: bool = False,
    entailment: Collection[str] | None = None,
    mutual: bool = False,
    weights: bool = False,
) -> int:
    """Write a database's pairs out, and return how many there were.

    Args:
        db: An open database.
        output: A file, or None for standard output. A name that ends in .gz, .bz2, .xz or .zst is compressed.
        format: "tsv", "jsonl", "parquet", "ehimer", "ppdb", "solr" or "elasticsearch". By default the file's name
            decides, or else it is TSV.
        lang: The one language to write. The last four formats need it if the database has several.
        k: The most paraphrases for a phrase.
        min_score: Leave out the pairs whose score is lower. A lookup's default cut doesn't apply.
        vocabulary: Keep to the pairs whose two phrases it lists.
        all_registers: Let archaic, vulgar and derogatory paraphrases through.
        entailment: Keep to the pairs with one of these labels of PPDB 2.0.
        mutual: Keep to the paraphrases whose own best paraphrase is the phrase, with a score of `min_score` too.
        weights: Give each synonym a boost, in the solr format: the square of its score.

    >>> ppdb.export(db, "pairs.tsv.gz", lang="en", k=1)
    4
    """
    format = format or _format_named(output)
    check_choice("format", format, EXPORT_FORMATS)
    check_count("-k", k, 1)
    if weights and format != "solr":
        raise InputError("only Solr reads weights in a synonyms file; give --format solr, or leave out --weights")
    stores = stores_of(db)
    languages = [stores.held(lang)] if lang else list(db.languages)
    if format in _ONE_LANGUAGE and len(languages) > 1:
        raise InputError(f"the {format} format holds one language; give --lang {' or '.join(languages)}")
    filters: dict[str, Any] = {"min_score": min_score, "all_registers": all_registers, "entailment": entailment}
    pairs = 0

    def chosen() -> Iterator[Entry]:
        nonlocal pairs
        for code in sorted(languages):
            known = None if vocabulary is None else {key(text, code) for text in vocabulary}
            for phrase in db.phrases(code) if known is None else sorted(known):
                listed = entries.details(stores, Found(code, phrase, stores.entry(code, phrase)), **filters)
                listed = [item for item in listed if known is None or key(item.text, code) in known]
                if format in synonyms.FORMATS:
                    listed = synonyms.searchable(code, phrase, listed)
                if mutual:
                    listed = [item for item in listed if _leads_back(db, code, phrase, item.text, min_score)]
                if listed := listed[:k]:
                    pairs += len(listed)
                    yield Entry(code, phrase, listed)

    with _opened(output) as file:
        if format == "parquet":
            _write_parquet(file, chosen(), credit_lines(db, languages))
        else:
            encoding = sys.stdout.encoding if file.isatty() else "utf-8"
            if format in synonyms.FORMATS:
                file.write("".join(f"# {line}\n" for line in credit_lines(db, languages)).encode())
            for entry in chosen():
                if format in synonyms.FORMATS:
                    text = synonyms.rule(entry.phrase, entry.listed, weights) + "\n"
                else:
                    text = "".join(f"{line}\n" for line in _LINES[format](entry))
                file.write(text.encode(encoding, "backslashreplace"))
    return pairs


def _leads_back(db: Database, lang: str, phrase: str, paraphrase: str, min_score: float) -> bool:
    best = db.paraphrases(paraphrase, 1, lang, min_score=min_score)
    return bool(best) and key(best[0].text, lang) == phrase


def credit_lines(db: Database, languages: Iterable[str]) -> list[str]:
    sources = (source for lang in languages for source in db.info(lang).get("sources", ()))
    terms = (", ".join(filter(None, (source["credit"], source["licence"]))) for source in sources)
    return [printable(f"Built from data by {text}") for text in dict.fromkeys(terms) if text]


@contextmanager
def _opened(output: StrPath | None) -> Iterator[BinaryIO]:
    if output is None or output == "-":
        yield sys.stdout.buffer
        return
    with (
        writing(output, "--output") as scratch,
        COMPRESSORS.get(Path(output).suffix.lower(), open)(scratch, "wb") as file,
    ):
        yield file


def _format_named(output: StrPath | None) -> str:
    suffixes = [suffix for suffix in Path(os.fspath(output or "").lower()).suffixes if suffix not in COMPRESSORS]
    return _SUFFIXES.get(suffixes[-1], "tsv") if suffixes else "tsv"


def _tsv(entry: Entry) -> Iterator[str]:
    head = f"{entry.lang}\t{exchange.to_cell(entry.phrase)}"
    return (f"{head}\t{exchange.to_cell(item.text)}\t{item.score:.6g}" for item in entry.listed)


def _rows(entry: Entry) -> Iterator[dict[str, Any]]:
    for item in entry.listed:
        fields = item._asdict()
        yield {"lang": entry.lang, "phrase": entry.phrase, "paraphrase": fields.pop("text"), **fields}


def _ehimer(entry: Entry) -> Iterator[str]:
    for item in entry.listed:
        fields = [entry.phrase, item.text, f"{item.score:.6g}", *filter(None, [printable(", ".join(item.pivots))])]
        yield " ||| ".join(map(exchange.to_field, fields))


def _ppdb(entry: Entry) -> Iterator[str]:
    """Readers such as nlpaug's ignore a pair without a Penn tag, so one with no known part of speech is a noun."""
    for item in entry.listed:
        label = exchange.PENN.get(tags.PARTS_OF_SPEECH[item.pos[0]], "NN") if item.pos else "NN"
        phrases = f"{exchange.to_field(entry.phrase)} ||| {exchange.to_field(item.text)}"
        score = f"PPDB2.0Score={exchange.PPDB_SCALE * item.score:.8g}"
        yield f"[{label}] ||| {phrases} ||| {score} ||| 0-0 ||| {item.entailment or 'NA'}"


_LINES: dict[str, Callable[[Entry], Iterable[str]]] = {
    "tsv": _tsv,
    "jsonl": lambda entry: (json_line(row) for row in _rows(entry)),
    "ehimer": _ehimer,
    "ppdb": _ppdb,
}


def _write_parquet(file: BinaryIO, entries: Iterable[Entry], credits: list[str]) -> None:
    extras.require("build", "writing Parquet")
    import pyarrow as pa
    import pyarrow.parquet as pq

    if file.isatty():
        raise InputError("Parquet can't be shown on a terminal; give --output a file name")
    text, number, whole, texts = pa.string(), pa.float64(), pa.int64(), pa.list_(pa.string())
    described = [number, texts, texts, text]
    evidence = [number, number, number, texts, pa.list_(whole)]
    types = [text, text, text, *described, *evidence, whole, whole, pa.bool_()]
    names = ["lang", "phrase", "paraphrase", *Detail._fields[1:]]
    schema = pa.schema(zip(names, types, strict=True), {"credits": "\n".join(credits)})
    with pq.ParquetWriter(file, schema) as writer:
        for rows in batches((row for entry in entries for row in _rows(entry)), 100_000):
            writer.write_table(pa.Table.from_pylist(rows, schema))
