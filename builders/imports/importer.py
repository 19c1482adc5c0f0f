"""`ppdb import`: stream a file into shards, sort them on disk, and write the store."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ppdb import catalog, tags
from ppdb.batching import batches
from ppdb.builders.imports import full
from ppdb.builders.imports.formats import detokenized
from ppdb.builders.imports.list_language import list_language
from ppdb.builders.imports.reader import PairReader
from ppdb.builders.pivot import edges
from ppdb.builders.publish.claim import claiming
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.workspace import Stage, Workspace, fingerprint, shard_path
from ppdb.choices import check_choice, check_count
from ppdb.errors import InputError, ResourceError, summary
from ppdb.io.exchange import FULL_FORMATS, IMPORT_FORMATS, LIST_FORMATS
from ppdb.io.files import StrPath, file_name
from ppdb.lang import key
from ppdb.lang.identify import guess_language
from ppdb.public import public
from ppdb.records import Source
from ppdb.store.reader import MAX_KEY_BYTES
from ppdb.store.target import check_target
from ppdb.store.writer import Contents, Listed, Record, pack, write_store
from ppdb.text import clean, language_code
from ppdb.version import VERSION

_SHARD_LINES = 100_000
_MEMORY_MB = 1800
# A Moses table is pivoted, which could give a phrase any number of paraphrases.
_MOSES_KEEP = 100
_COLUMNS = ("lang", "key", "other", "text", "score", "tag", "pivots", "stored", "place")


@public
class ImportReport(NamedTuple):
    """What `ppdb.import_file` did. `skipped` counts lines by reason; `malformed` describes the first few."""

    path: Path
    format: str
    lines: int
    skipped: dict[str, int]
    malformed: list[str]
    languages: dict[str, dict[str, int]]


def import_file(
    path: StrPath,
    db: StrPath,
    *,
    format: str | None = None,
    lang: str | None = None,
    pivot: str | None = None,
    keep: int | None = None,
    credit: str = "",
    licence: str = "",
    skip_malformed: bool = False,
    force: bool = False,
    encoding: str | None = None,
    progress: bool = False,
) -> ImportReport:
    """Make a database of a synonym list, PPDB, EhiMerPPDB, JPPDB, a Moses phrase table, a table or an export.

    Args:
        path: The file, which may be compressed. Its lines may come in any order.
        db: Where to write.
        format: "ppdb", "ehimer", "jppdb", "moses", "tsv", "csv", "jsonl" or "parquet"; for synonyms in one language,
            "pairs", "groups", "solr" or "mythes". By default it is detected.
        lang: The phrases' language, or that of a Moses table's first field. By default it is guessed.
        pivot: The language of a Moses table's second field.
        keep: The most paraphrases stored for a phrase. The default is all, or 100 for a Moses table.
        credit: Whom to credit for the data.
        licence: The data's licence.
        skip_malformed: Report a malformed line and go on.
        force: Replace a database that was made from other inputs.
        encoding: The file's encoding, if it is neither UTF-8 nor UTF-16 with a BOM.
        progress: Show progress on standard error.

    >>> _ = Path("pairs.txt").write_text("car ||| automobile ||| 0.8\\n")
    >>> report = ppdb.import_file("pairs.txt", "imported.ppdb")
    >>> report.format, list(report.languages)
    ('ehimer', ['en'])
    """
    check_count("--keep", keep, 1)
    if format:
        check_choice("format", format, IMPORT_FORMATS)
    target = Path(db).expanduser()
    check_target(target, None, force)
    reader = PairReader(path, format, encoding, skip_malformed)
    if reader.format == "moses":
        texts = [pair.phrase for pair in reader.sample]
    else:
        texts = [f"{pair.phrase} {pair.paraphrase}" for pair in reader.sample]
    if not lang and reader.sample and reader.format in LIST_FORMATS:
        lang = list_language(path, texts)
    lang = language_code(lang or guess_language(texts))
    with claiming(target), _sorting_folder(target.resolve()) as scratch:
        space = Workspace(scratch, progress=progress, memory_mb=_MEMORY_MB)
        if reader.format == "moses":
            pivot = language_code(pivot or guess_language([pair.paraphrase for pair in reader.sample]))
            languages = _pivoted(space, reader, lang, pivot, keep or _MOSES_KEEP)
        else:
            stage = space.stage("read", None, lambda folder: _write_shards(space, folder, reader, lang))
            languages = {code: Contents(_records(space, stage, code, keep)) for code in stage.facts["languages"]}
        if not languages:
            raise InputError(
                f"{reader.name} holds no usable pair (read as {reader.format}); check it, or give --format"
            )
        source = Source(file_name(path), reader.digest.hexdigest(), credit, licence)
        inputs = fingerprint(sorted(languages), [source.sha256])
        check_target(target, inputs, force)
        catalog.reserve(target)
        signature = (
            f"v:{VERSION}|import:{reader.format}|langs:{'-'.join(languages)}|keep:{keep or 'all'}|inputs:{inputs[:8]}"
        )
        meta = {"method": "import", "corpora": [], **_carried(reader, list(languages))}
        meta |= {"signature": signature, "inputs": inputs, "sources": [*meta.get("sources", ()), source._asdict()]}
        with space.timed("store"):
            sizes = write_store(target.resolve(), meta, languages)["languages"]
    return ImportReport(target, reader.format, reader.lines, dict(reader.skipped), reader.malformed, sizes)


def _carried(reader: PairReader, languages: list[str]) -> dict[str, Any]:
    """What a full export says of the database that it came from."""
    if reader.format not in FULL_FORMATS:
        return {}
    if undescribed := [lang for lang in languages if lang not in reader.descriptions]:
        warnings.warn(
            f'no row of {reader.name} for {", ".join(undescribed)} has "database", so the credits and the cut of its '
            "source are unknown; if it is an export, keep each language's first row",
            stacklevel=3,
        )
    described = full.merge_descriptions(list(reader.descriptions.values()), reader.name)
    if not reader.has_senses and described.get("method", "import") != "import":
        # A reader takes any built database of today's format to have senses.
        described["method"] = "import"
        warnings.warn(
            f"{reader.name} has no senses, as an export of an older database hasn't, so augment may choose otherwise; "
            "rebuild that database, and export it again",
            stacklevel=3,
        )
    return described


@contextmanager
def _sorting_folder(target: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(".tmp", f".{target.name}.", target.parent) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise ResourceError(
            f"cannot write in {target.parent} ({summary(error)}); free some disk space or give another --db"
        ) from None


def _write_shards(space: Workspace, folder: Path, reader: PairReader, default: str) -> dict[str, Any]:
    languages: dict[str, None] = {}
    is_list = reader.format in LIST_FORMATS
    # Only the order of a list or a full export means anything: it ranks the paraphrases whose scores are equal.
    places = count() if is_list or reader.format in FULL_FORMATS else repeat(0)
    for number, pairs in enumerate(batches(space.bar(reader, "read", unit=" pairs"), _SHARD_LINES)):
        rows = []
        for phrase, paraphrase, score, tag, pivots, lang, stored in pairs:
            if lang or is_list:
                lang = lang or default
                phrase, paraphrase = clean(phrase), clean(paraphrase)
            else:
                lang = default
                phrase, paraphrase = detokenized(phrase, lang), detokenized(paraphrase, lang)
            found, other = key(phrase, lang), key(paraphrase, lang)
            if found == other or not other or not 0 < len(found.encode()) <= MAX_KEY_BYTES:
                reason = "same as the phrase" if found == other else f"empty, or over {MAX_KEY_BYTES} bytes"
                reader.skipped[reason] += 1
            else:
                rows.append((lang, found, other, paraphrase, score, tag, pivots, stored, next(places)))
                languages[lang] = None
        if rows:
            pq.write_table(pa.table(dict(zip(_COLUMNS, zip(*rows)))), shard_path(folder, number))
    return {"languages": sorted(languages)}


def _records(space: Workspace, stage: Stage, lang: str, keep: int | None) -> Iterator[Record]:
    """A pair that repeats, as under several of PPDB's labels, keeps its best score and all its parts of speech."""
    order = "key, score DESC, place, text, tag, pivots"
    query = f"SELECT * EXCLUDE (lang, place) FROM shards WHERE lang = '{lang}' ORDER BY {order}"
    for found, rows in groupby(space.bar(space.rows(query, stage.shards()), "store", unit=" pairs"), itemgetter(0)):
        listed: dict[str, Listed] = {}
        weight, opposites = 0, None
        for _, other, text, score, tag, pivots, packed in rows:
            if other in listed:
                listed[other] = listed[other]._replace(tag=listed[other].tag | tag & tags.ANY_POS)
            elif keep is None or len(listed) < keep:
                listed[other] = Listed(text, min(max(score, 0), 1), tag, pivots=pivots.split(", ") if pivots else ())
                if packed:
                    stored = full.unpack_stored(packed)
                    listed[other] = Listed(text, listed[other].score, tag, *stored.details)
                    weight, opposites = max(weight, stored.phrase_frequency), opposites or stored.opposites
        yield pack(found, weight, list(listed.values()))._replace(opposites=opposites)


def _pivoted(space: Workspace, reader: PairReader, lang: str, pivot: str, keep: int) -> dict[str, Contents]:
    from ppdb.builders.pivot.gathering import build_graph
    from ppdb.builders.pivot.graph import Graph
    from ppdb.builders.pivot.pivoting import propose
    from ppdb.builders.publish.database import ranked_records
    from ppdb.builders.rank import lists
    from ppdb.builders.rank.lexicon import Lexicon
    from ppdb.builders.rank.scoring import UNRANKED

    if lang == pivot:
        raise InputError(f"both sides of {reader.name} look like {lang}; name their languages with --lang and --pivot")

    def read(folder: Path) -> None:
        rows = (
            (
                lang,
                detokenized(pair.phrase, lang),
                0,
                pivot,
                detokenized(pair.paraphrase, pivot),
                0,
                edges.STATISTICAL,
                pair.score,
            )
            for pair in space.bar(reader, "read", unit=" pairs")
        )
        for number, some in enumerate(batches(rows, _SHARD_LINES)):
            edges.write_edges(shard_path(folder, number), some)

    source, languages = space.stage("read", None, read), {}
    for code in (lang, pivot) if source.shards() else ():
        graph = build_graph(space, code, [source], 1, pooled=False)
        lexicon = Lexicon(code, Graph(graph.folder), Arrays(propose(space, code, graph, keep, 0.0).folder))
        languages[code] = Contents(ranked_records(lists.rank(space, lexicon, UNRANKED, keep)))
    return languages
