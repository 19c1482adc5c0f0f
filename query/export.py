"""Writing a database out in other tools' formats."""

import sys
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ppdb import tags
from ppdb.choices import check_choice, check_count
from ppdb.errors import InputError
from ppdb.io import exchange
from ppdb.io.files import COMPRESSORS, StrPath
from ppdb.lang import key
from ppdb.outputs import writing
from ppdb.query import synonyms
from ppdb.query.entailment import missing_labels
from ppdb.query.full_rows import Exported, full_rows, write_parquet
from ppdb.query.lookup import entries
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.stores import Found
from ppdb.records import Detail
from ppdb.text import json_line, printable

# The formats whose lines don't say which language they are in.
_ONE_LANGUAGE = ("ehimer", "ppdb", "solr", "elasticsearch")


class Options(NamedTuple):
    """The keyword arguments of `export`."""

    lang: str | None
    k: int | None
    min_score: float
    vocabulary: Collection[str] | None
    all_registers: bool
    entailment: Collection[str] | None
    mutual: bool
    weights: bool

    @property
    def is_filtered(self) -> bool:
        return bool(self.k or self.min_score or self.entailment or self.mutual) or self.vocabulary is not None


class Written(NamedTuple):
    pairs: int
    # What the file lacks, a line for each thing.
    notes: list[str]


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
        format: "tsv", "csv", "jsonl", "parquet", "ehimer", "ppdb", "solr" or "elasticsearch". By default the file's
            name decides, or else it is TSV. Only "jsonl" and "parquet" hold what an import needs to answer alike.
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
    options = Options(lang, k, min_score, vocabulary, all_registers, entailment, mutual, weights)
    return write_export(db, output, format, options).pairs


def write_export(db: Database, output: StrPath | None, format: str | None, options: Options) -> Written:
    """`export`, which also says what was left out."""
    format = format or exchange.format_named(output or "") or "tsv"
    check_choice("format", format, exchange.EXPORT_FORMATS)
    check_count("-k", options.k, 1)
    if options.weights and format != "solr":
        raise InputError("only Solr reads weights in a synonyms file; give --format solr, or leave out --weights")
    stores = stores_of(db)
    languages = [stores.held(options.lang)] if options.lang else list(db.languages)
    if format in _ONE_LANGUAGE and len(languages) > 1:
        raise InputError(f"the {format} format holds one language; give --lang {' or '.join(languages)}")
    if options.entailment:
        for message in dict.fromkeys(missing_labels(stores, lang) for lang in languages):
            if message:
                warnings.warn(message, stacklevel=3)

    chosen = _Chosen(db, languages, format, options)
    with _opened(output) as file:
        if format == "parquet":
            write_parquet(file, full_rows(stores, chosen, options.all_registers), credit_lines(db, languages))
        else:
            encoding = sys.stdout.encoding if file.isatty() else "utf-8"
            for line in _lines(db, languages, chosen, format, options):
                file.write(f"{line}\n".encode(encoding, "backslashreplace"))

    notes = [f"{count:,} left out: {reason}" for reason, count in chosen.left_out.items() if count]
    if format in exchange.LACKS and any(stores.meta(lang).get("method") != "import" for lang in languages):
        notes.append(
            f"the {format} format has no {exchange.LACKS[format]}; to edit the pairs and import them again, "
            "give --format jsonl --all-registers"
        )
    return Written(chosen.pairs, notes)


class _Chosen:
    """The phrases and paraphrases that pass the options, with a tally of those that are written and left out."""

    def __init__(self, db: Database, languages: list[str], format: str, options: Options) -> None:
        self._db = db
        self._languages = languages
        self._format = format
        self._options = options
        self.pairs = 0
        # By reason. It counts only what no option asked to leave out.
        self.left_out = Counter[str]()

    def __iter__(self) -> Iterator[Exported]:
        for lang in sorted(self._languages):
            yield from self._of_language(lang)

    def _of_language(self, lang: str) -> Iterator[Exported]:
        options = self._options
        known = None if options.vocabulary is None else {key(text, lang) for text in options.vocabulary}
        stores = stores_of(self._db)
        terms = synonyms.Terms(lang, stores.meta(lang), options.weights, stores.corrections(lang))
        for phrase in self._db.phrases(lang) if known is None else sorted(known):
            listed = [item for item in self._listed(lang, phrase) if known is None or key(item.text, lang) in known]
            if options.mutual:
                listed = [item for item in listed if self._leads_back(lang, phrase, item.text)]
            if self._format in synonyms.FORMATS:
                searchable = terms.searchable(phrase, listed)
                self.left_out[terms.reason] += len(listed[: options.k]) - len(searchable[: options.k])
                listed = searchable
            if listed := listed[: options.k]:
                self.pairs += len(listed)
                yield Exported(lang, phrase, listed)

    def _listed(self, lang: str, phrase: str) -> list[Detail]:
        stores, options = stores_of(self._db), self._options
        entry = stores.entry(lang, phrase)
        if self._format in exchange.FULL_FORMATS and not (options.all_registers or options.is_filtered):
            hidden = sum(bool(tag & tags.ON_REQUEST) for tag in entry.tags)
            self.left_out["archaic, vulgar or derogatory; --all-registers writes them"] += hidden
        return entries.details(
            stores,
            Found(lang, phrase, entry),
            min_score=options.min_score,
            all_registers=options.all_registers,
            entailment=options.entailment,
        )

    def _leads_back(self, lang: str, phrase: str, paraphrase: str) -> bool:
        best = self._db.paraphrases(paraphrase, 1, lang, min_score=self._options.min_score)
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


def _lines(db: Database, languages: list[str], chosen: _Chosen, format: str, options: Options) -> Iterator[str]:
    if format == "jsonl":
        yield from map(json_line, full_rows(stores_of(db), chosen, options.all_registers))
    elif format in synonyms.FORMATS:
        yield from (f"# {line}" for line in credit_lines(db, languages))
        yield from (synonyms.rule(entry.phrase, entry.listed, options.weights) for entry in chosen)
    elif format in exchange.TABLE_FORMATS:
        line_of = exchange.csv_line if format == "csv" else exchange.tsv_line
        for lang, phrase, listed in chosen:
            yield from (line_of((lang, phrase, item.text, item.score)) for item in listed)
    else:
        for entry in chosen:
            yield from _ehimer(entry) if format == "ehimer" else _ppdb(entry)


def _ehimer(entry: Exported) -> Iterator[str]:
    for item in entry.listed:
        fields = [entry.phrase, item.text, f"{item.score:.6g}", *filter(None, [printable(", ".join(item.pivots))])]
        yield " ||| ".join(map(exchange.to_field, fields))


def _ppdb(entry: Exported) -> Iterator[str]:
    """Readers such as nlpaug's ignore a pair without a Penn tag, so one with no known part of speech is a noun."""
    for item in entry.listed:
        label = exchange.PENN.get(tags.PARTS_OF_SPEECH[item.pos[0]], "NN") if item.pos else "NN"
        phrases = f"{exchange.to_field(entry.phrase)} ||| {exchange.to_field(item.text)}"
        score = f"PPDB2.0Score={exchange.PPDB_SCALE * item.score:.8g}"
        yield f"[{label}] ||| {phrases} ||| {score} ||| 0-0 ||| {item.entailment or 'NA'}"
