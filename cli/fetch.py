"""`ppdb fetch`."""

import click

import ppdb
from ppdb.cli.inspect import checked
from ppdb.cli.output import note, write_table
from ppdb.cli.paths import NEW_DATABASE
from ppdb.query.lookup.database import shadowed


@click.command("fetch")
@click.argument("url")
@click.option(
    "--db", type=NEW_DATABASE, metavar="FILE", help="Where to put it. Default: $PPDB_PATH, else your data folder."
)
@click.option("--sha256", metavar="HEX", help="Refuse a download that doesn't have this checksum.")
@click.option("--force", is_flag=True, help="Replace another database that is there.")
def fetch_command(url: str, db: str | None, sha256: str | None, force: bool) -> None:
    """Download a database that was built elsewhere, verify it and install it."""
    found = ppdb.fetch(url, db, sha256=sha256, force=force, progress=True)
    write_table([(f"{found.path}: installed ({checked(found)})",)])
    for lang, older in shadowed(found.path).items() if db is None else ():
        note(f"{older} is older, and still answers for {lang}; give --db {found.path} to ask the new one")
