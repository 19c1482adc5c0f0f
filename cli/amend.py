"""`ppdb amend`."""

from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import note
from ppdb.cli.paths import INPUT, NEW_DATABASE


@click.command("amend")
@click.option("--add", type=INPUT, multiple=True, metavar="FILE", help="Pairs or groups to put in; repeatable.")
@click.option("--block", type=INPUT, multiple=True, metavar="FILE", help="Pairs or phrases to take out; repeatable.")
@options.db
@click.option("-o", "--output", type=NEW_DATABASE, metavar="DB", help="Where to write. Default: in place of --db.")
@options.lang
@options.encoding
@click.option("--force", is_flag=True, help="Replace an --output that was built from other inputs.")
def amend_command(**settings: Any) -> None:
    """Put your pairs into a database and take others out, with their inflected forms.

    The files replace all earlier corrections, so with none the original lists come back.
    """
    for line in ppdb.amend(**settings).lines():
        note(line)
