"""`ppdb build` and `ppdb clean`."""

import time
from typing import Any

import click

import ppdb
from ppdb import extras
from ppdb.choices import METHODS
from ppdb.cli import options
from ppdb.cli.output import holding, note, write_table
from ppdb.cli.paths import INPUT, NEW_DATABASE, OUTPUT, WORK_FOLDER
from ppdb.units import amount, duration


@click.command("build")
@click.argument("corpus", type=INPUT, nargs=-1)
@click.option("--lang", required=True, metavar="CODE", help="The language, such as ja or de.")
@click.option("--pivot", "pivots", multiple=True, metavar="CODE", help="The other language; repeatable. Default: en.")
@click.option(
    "--dictionary",
    "dictionaries",
    type=INPUT,
    multiple=True,
    metavar="FILE",
    help="A glossary, JMdict, FreeDict, Ding, CC-CEDICT or WordNet, or freedict: to download; repeatable.",
)
@click.option("--with-starter", is_flag=True, help="Use the starter data as well as your own.")
@click.option("--add", type=INPUT, multiple=True, metavar="FILE", help="Pairs or groups to put in; repeatable.")
@click.option("--block", type=INPUT, multiple=True, metavar="FILE", help="Pairs or phrases to take out; repeatable.")
@click.option("--method", type=click.Choice(METHODS), default="best", show_default=True)
@options.neural_pairs("all on a GPU; on a CPU, about five minutes' worth of your corpus")
@click.option("--keep", type=click.IntRange(1), default=30, show_default=True, help="Paraphrases stored for a phrase.")
@click.option(
    "--db", type=NEW_DATABASE, metavar="FILE", help="The database. Default: $PPDB_PATH, else your data folder."
)
@options.force
@click.option(
    "--work-dir", type=WORK_FOLDER, metavar="FOLDER", help="Where finished stages are kept. Default: your cache folder."
)
@options.workers
@click.option("--memory", metavar="SIZE", help="For all workers together, such as 4G. Default: 2G, and 1G a worker.")
@click.option("--scheduler", metavar="URL", help="Run on this Dask cluster, which must see --work-dir.")
@click.option("--tokenized", is_flag=True, help="The corpus is already split on spaces.")
@click.option(
    "--links",
    type=INPUT,
    multiple=True,
    metavar="FILE",
    help="Your own word links of a tokenised corpus; one for each.",
)
@options.encoding
@click.option("--columns", metavar="A,B", help="A corpus's language and pivot columns: headings, or positions from 1.")
@click.option("--min-score", type=float, help="Drop pairs whose score, such as JParaCrawl's, is lower.")
@click.option("--keep-duplicates", is_flag=True, help="Count a pair each time that it occurs.")
@click.option(
    "--dropped", type=OUTPUT, metavar="FILE", help="Write the dropped pairs here, with their lines and reasons."
)
@click.option("--dry-run", is_flag=True, help="Show how the input is understood, and build nothing.")
@options.encoder
def build_command(columns: str | None, dry_run: bool, **settings: Any) -> None:
    """Build a database of both languages from parallel text.

    CORPUS is a file with both sides, or a file for each language (x.ja x.en); give as many as you have.
    It may be compressed, an archive, a URL, - for standard input, or opus:NAME, as ppdb corpora lists.
    With none, the starter data is used: Tatoeba, JMdict, CC-CEDICT and WordNet, a download of 103 MB.
    --with-starter uses both.

    --dictionary freedict: downloads every FreeDict dictionary that has --lang, and freedict:por-eng one of them.
    A language that neither the starter data nor your files have gets them all without asking.
    """
    settings["columns"] = columns.split(",") if columns else None
    if dry_run:
        _dry_run(settings)
    else:
        _build(settings)


def _build(settings: dict[str, Any]) -> None:
    start = time.perf_counter()
    extras.require_for_method(settings["method"])
    from ppdb.builders.report import corpus_summary

    report = ppdb.build(**settings, progress=True)
    note("")
    for corpus in report.corpora:
        for line in corpus_summary(corpus):
            note(line)
    for line in report.amended.changes() if report.amended else ():
        note(line)
    for lang, size in report.languages.items():
        note(f"{lang}: {holding(size)}")
    command = "ppdb clean --work-dir" if settings["work_dir"] else "ppdb clean"
    note(f"the work folder {report.work_dir} holds {amount(report.work_bytes)}; {command} clears it")
    note(f"built {report.path} ({amount(report.path.stat().st_size)}) in {duration(time.perf_counter() - start)}")


def _dry_run(settings: dict[str, Any]) -> None:
    extras.require("build", "building")
    from ppdb.builders.dry_run import preview

    found = preview(settings)
    for number, section in enumerate(found.sections):
        if number:
            print()
        write_table(section)
    for warning in found.warnings:
        note(f"warning: {warning}")


@click.command("clean")
@click.option("--work-dir", type=WORK_FOLDER, metavar="FOLDER", help="The build's, if it was given one.")
@click.option("--db", type=INPUT, metavar="FILE", help="Only this database's. Default: every one in your cache folder.")
def clean_command(work_dir: str | None, db: str | None) -> None:
    """Delete the finished stages that builds keep. Databases and downloads stay."""
    extras.require("build", "clearing a work folder")
    note(f"freed {amount(ppdb.clear_work(work_dir, db=db))}")
