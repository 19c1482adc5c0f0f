"""`ppdb info` and `ppdb verify`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import holding, note, write_json, write_table
from ppdb.cli.paths import INPUT
from ppdb.errors import DamagedError
from ppdb.query.lookup.database import default_paths, readable_paths, stores_of
from ppdb.store.corrections import ADD, Correction, summary
from ppdb.store.record_shapes import kept_pairs
from ppdb.text import printable

_CORRECTIONS_SHOWN = 10


@click.command("info")
@options.db
@options.output_format("table", "jsonl")
@click.option(
    "--terms/--no-terms", default=None, help="Print each source's whole terms. Default: yes, except on a terminal."
)
@click.option("--corrections", is_flag=True, help="List every correction, and not only the first few.")
def info_command(db: str | None, style: str, terms: bool | None, corrections: bool) -> None:
    """Show what a database holds, how it was built and corrected, whom to credit, and on what terms."""
    paths = [db] if db else [str(path) for path in readable_paths()]
    for number, path in enumerate(paths):
        database = ppdb.open(path)
        info = database.info()
        given = {lang: stores_of(database).corrections(lang).given() for lang in database.languages}
        if style == "jsonl":
            for lang, counts in info.get("corrections", {}).get("languages", {}).items():
                counts["lines"] = [one.fields() for one in given[lang]]
            write_json(info)
            continue
        if number > 0:
            print()
        write_table([*_info_rows(info), *_correction_rows(info, given, None if corrections else _CORRECTIONS_SHOWN)])
        with_terms = [source for source in info["sources"] if source.get("terms")]
        if terms or terms is None and not sys.stdout.isatty():
            _write_terms(with_terms)
        elif terms is None and with_terms:
            # They run to hundreds of lines, which would push the table off the screen.
            print("\nppdb info --terms prints the whole terms")


def _write_terms(sources: list[dict[str, str]]) -> None:
    for source in sources:
        print(f"\n==== The terms of {printable(source['name'])} ====\n")
        for line in source["terms"].splitlines():
            print(printable(line.expandtabs()))


def _info_rows(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name in ("path", "format", "signature"):
        yield name, str(info[name])
    if cut := info.get("cut"):
        yield (
            "cut",
            f"a lookup shows scores from {cut['floor']:g} that are within {cut['margin']:g} of their list's best",
        )
    for lang, size in info["languages"].items():
        yield lang, holding(size)
    for corpus in info["corpora"]:
        kept = kept_pairs(corpus)
        languages = "-".join(corpus["languages"])
        yield "corpus", f"{languages}: {kept:,} pairs, {corpus['neural_pairs']:,} seen by the encoder"
    for source in info["sources"]:
        credit = source["credit"] or f"sha256 {source['sha256'][:16]}"
        licence = f" ({source['licence']})" if source["licence"] else ""
        yield "source", f"{source['name']}: {credit}{licence}"


def _correction_rows(
    info: dict[str, Any], given: dict[str, Iterator[Correction]], most: int | None
) -> Iterator[tuple[str, str]]:
    if described := info.get("corrections"):
        files = " ".join(f"--{file['action']} {file['name']}" for file in described["files"])
        yield "corrections", files + (" (imported, so they can't be undone)" if described.get("is_permanent") else "")
        for lang, counts in described["languages"].items():
            yield "corrections", f"{lang}: {summary(counts)}"
            for one in islice(given[lang], most):
                yield "  added" if one.action == ADD else "  blocked", f"{one} ({one.place})"
            if next(given[lang], None):
                yield "", "ppdb info --corrections lists the rest"


@click.command("verify")
@click.argument("files", type=INPUT, nargs=-1, metavar="[FILE]...")
@options.db
def verify_command(files: tuple[str, ...], db: str | None) -> None:
    """Check every byte of a database against its checksum. Exit 1 if it is damaged."""
    damaged = False
    named = [*files, db] if db else files
    for path in named or default_paths():
        try:
            found = ppdb.verify(path)
        except DamagedError as error:
            note(f"error: {error}")
            damaged = True
            continue
        write_table([(f"{path}: ok ({checked(found)})",)])
    sys.stdout.flush()
    if damaged:
        sys.exit(1)


def checked(found: ppdb.Verification) -> str:
    return f"sha256 {found.sha256}" if found.sha256 else "well formed, but format 1 has no checksum"
