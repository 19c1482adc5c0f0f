"""`ppdb info` and `ppdb verify`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import holding, note, write_json, write_table
from ppdb.errors import DamagedError
from ppdb.query.lookup.database import default_paths, readable_paths


@click.command("info")
@options.db
@options.output_format("table", "jsonl")
def info_command(db: str | None, style: str) -> None:
    """Show what a database holds, how it was built, and whom to credit."""
    paths = [db] if db else [str(path) for path in readable_paths()]
    for number, path in enumerate(paths):
        info = ppdb.open(path).info()
        if style == "jsonl":
            write_json(info)
        else:
            if number > 0:
                print()
            write_table(list(_info_rows(info)))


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
        kept = corpus["read"] - sum(corpus["dropped"].values())
        languages = "-".join(corpus["languages"])
        yield "corpus", f"{languages}: {kept:,} pairs, {corpus['neural_pairs']:,} seen by the encoder"
    for source in info["sources"]:
        terms = f"{source['credit']} ({source['licence']})" if source["credit"] else f"sha256 {source['sha256'][:16]}"
        yield "source", f"{source['name']}: {terms}"


@click.command("verify")
@click.argument("files", nargs=-1, metavar="[FILE]...")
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
