"""`ppdb serve`."""

from typing import Any

import click

import ppdb
from ppdb import extras
from ppdb.cli import options
from ppdb.cli.paths import OUTPUT
from ppdb.query.serve.address import HOST, PORT


@click.command("serve")
@options.db
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="0 takes a free one.")
@click.option(
    "--host", default=HOST, show_default=True, help="Where to listen. 0.0.0.0 lets other machines in, with no login."
)
@click.option("--add", type=OUTPUT, metavar="FILE", help="Save added pairs to this file, which ppdb amend takes.")
@click.option("--block", type=OUTPUT, metavar="FILE", help="Save blocked pairs and phrases to this file, likewise.")
@options.device
@options.masked_model
def serve_command(**settings: Any) -> None:
    """Serve a page and a JSON API, and print their address. Ctrl-C ends it.

    /openapi.json describes the API. Nothing is written without --add or --block.
    """
    extras.require("serve", "ppdb serve")
    ppdb.serve(**settings)
