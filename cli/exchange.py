"""`ppdb import` and `ppdb export`."""

from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import holding, note
from ppdb.cli.paths import INPUT, NEW_DATABASE, OUTPUT
from ppdb.io.exchange import EXPORT_FORMATS, IMPORT_FORMATS, LACKS, TABLE_FORMATS
from ppdb.io.tables import read_rows
from ppdb.query.export import Options, credit_lines, write_export


@click.command("import")
@click.argument("path", type=INPUT, metavar="FILE")
@click.option("--db", type=NEW_DATABASE, required=True, metavar="FILE", help="The database to write.")
@click.option("--format", type=click.Choice(IMPORT_FORMATS), help="Default: detected.")
@options.lang
@click.option("--pivot", metavar="CODE", help="The language of a Moses table's second field. Default: detected.")
@click.option("--keep", type=click.IntRange(1), help="Paraphrases stored for a phrase. Default: all; 100 for Moses.")
@click.option("--credit", default="", help="Whom `ppdb info` and exports should credit.")
@click.option("--licence", default="", help="The data's licence, shown with the credit.")
@click.option("--skip-malformed", is_flag=True, help="Report malformed lines and go on.")
@options.force
@options.encoding
def import_command(**settings: Any) -> None:
    """Make a database from a synonym list, PPDB, EhiMerPPDB, JPPDB, a Moses phrase table, a table or an export.

    A synonym list has a pair or a group on each line, or is Solr's rules or a LibreOffice thesaurus.
    """
    report = ppdb.import_file(**settings, progress=True)
    for message in report.malformed:
        note(f"warning: {message}")
    skipped = "".join(f"; {count:,} skipped: {reason}" for reason, count in report.skipped.items())
    note(f"{report.lines:,} lines read as {report.format}{skipped}")
    for lang, size in report.languages.items():
        note(f"{lang}: {holding(size)}")
    if report.format in TABLE_FORMATS:
        note(
            f"a table has no {LACKS[report.format]}, so augment is less careful than with a built database; "
            "to keep a built one's, export it with --format jsonl --all-registers"
        )
    note(f"wrote {report.path}")


@click.command("export")
@click.option("--format", type=click.Choice(EXPORT_FORMATS), help="Default: what the output's name says, else tsv.")
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    metavar="FILE",
    help="Default: standard output. Compressed if it ends in .gz, .bz2, .xz, .zst.",
)
@click.option("--lang", metavar="CODE", help="Only this language.")
@click.option("-k", type=int, callback=options.check_k, help="Paraphrases for each phrase. Default: all.")
@options.min_score
@click.option("--vocabulary", type=INPUT, metavar="FILE", help="Keep to the phrases in this file, one a line.")
@click.option("--mutual", is_flag=True, help="Keep to the paraphrases whose own best paraphrase is the phrase.")
@click.option("--weights", is_flag=True, help="Give each synonym a boost by its score; for --format solr.")
@options.all_registers
@options.entailment
@options.db
@options.encoding
def export_command(
    db: str | None,
    output: str | None,
    format: str | None,
    vocabulary: str | None,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Write a database's pairs in another format."""
    database = ppdb.open(db)
    known = None if vocabulary is None else [row[0] for _, row in read_rows(vocabulary, encoding)]
    written = write_export(database, output, format, Options(vocabulary=known, **settings))
    note(f"{written.pairs:,} pairs written")
    for line in written.notes:
        note(line)
    for line in credit_lines(database, [settings["lang"]] if settings["lang"] else database.languages):
        note(line)
