"""`ppdb augment`."""

import sys
from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import note, write_json
from ppdb.cli.paths import INPUT
from ppdb.io.files import STDIN
from ppdb.io.own_lists import read_added, read_blocked
from ppdb.query.augment.files.forms import STYLES
from ppdb.query.augment.files.protected import read_protected
from ppdb.query.augment.files.records import Example, Request
from ppdb.query.augment.files.rewriting import rewrite_file

_SHARE = click.FloatRange(0, 1)


@click.command("augment")
@click.argument("path", type=INPUT, metavar="[FILE]", default=STDIN)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("-n", "copies", type=click.IntRange(1), default=1, show_default=True, help="Rewrites of each line.")
@click.option("--distinct", is_flag=True, help="Print no repeat and no unchanged line.")
@click.option("--epoch", type=int, default=0, show_default=True, help="Another epoch gives other rewrites.")
@click.option("--rate", type=_SHARE, default=0.1, show_default=True, help="The share of words to replace.")
@click.option(
    "--min-score",
    type=_SHARE,
    help="Use any pair that reaches it. Default: stricter than any one score; with --contextual, 0.85.",
)
@click.option("--format", "style", type=click.Choice(list(STYLES)), help="Default: by the file's name or first lines.")
@click.option("--field", help="What to rewrite: a JSON key (default: text or context), a heading, or a column from 1.")
@click.option("--header", is_flag=True, help="Pass the header through. A heading in --field implies it.")
@click.option("--edits", is_flag=True, help="Print each rewrite and its edits as JSON instead.")
@click.option(
    "--protect",
    type=INPUT,
    metavar="FILE|/PATTERN/",
    multiple=True,
    help="Leave alone what a regular expression matches, or a file's phrases and /patterns/, one a line; repeatable.",
)
@click.option(
    "--block",
    type=INPUT,
    metavar="FILE",
    help="Pairs never to use, either way, and phrases never to put in; one a line.",
)
@click.option(
    "--add",
    type=INPUT,
    metavar="FILE",
    help="Your own pairs: a phrase, a tab and its paraphrases, or any synonym list.",
)
@click.option("--contextual", is_flag=True, help="Have a language model choose each edit in its sentence.")
@click.option("--validate", is_flag=True, help="Keep only the edits that the model supports.")
@options.lang
@options.db
@options.masked_model
@options.device
@options.encoding
def augment_command(
    path: str,
    copies: int,
    distinct: bool,
    epoch: int,
    style: str | None,
    field: str | None,
    header: bool,
    edits: bool,
    protect: tuple[str, ...],
    block: str | None,
    add: str | None,
    db: str | None,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Rewrite the text of FILE, or of standard input, with paraphrases.

    It may be plain text, a table, JSON, CoNLL or Rasa's YAML. Labels stay, and offsets move with the text.
    """
    own: dict[str, list[str]] = {}
    for pair in read_added(add, encoding, replacing=True) if add else ():
        own.setdefault(pair.phrase, []).append(pair.paraphrase)
    pairs, phrases = read_blocked(block, encoding) if block else ([], [])
    blocked: list[tuple[str, str] | str] = [*phrases, *((pair.phrase, pair.paraphrase) for pair in pairs)]
    protected = [one for given in protect for one in read_protected(given, encoding)]
    augmenter = ppdb.Augmenter(ppdb.open(db), protect=protected, block=blocked, add=own, **settings)
    is_typed = path == STDIN and bool(sys.stdin and sys.stdin.isatty())
    if is_typed and not (style or field):
        # One typed line is too little to tell a format by.
        style = "text"
    request = Request(path, style, field, header)
    read = changed = 0
    for batch in rewrite_file(augmenter, request, encoding, _warn, epoch=epoch, n=copies, distinct=distinct):
        for record, rewrites in batch:
            if not edits:
                sys.stdout.write(record.written(rewrites))
            for example, own_rewrites in zip(record.examples, rewrites):
                if edits:
                    _write_edits(example, own_rewrites)
                read += bool(example.passage.text.strip())
                changed += any(rewrite.edits for rewrite in own_rewrites)
        sys.stdout.flush()
    note(f"{changed:,} of {read:,} lines changed")


def _write_edits(example: Example, rewrites: list[ppdb.Rewritten]) -> None:
    for text, edits in rewrites:
        write_json({"line": example.number, "text": text, "edits": [edit._asdict() for edit in edits]})


def _warn(message: str) -> None:
    note(f"warning: {message}")
