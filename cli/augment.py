"""`ppdb augment`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.output import write_json
from ppdb.errors import InputError
from ppdb.files import STDIN, label
from ppdb.lines import read_lines
from ppdb.query.augment.lines import Field, json_field, tsv_field, whole_line
from ppdb.tables import read_rows

_SHARE = click.FloatRange(0, 1)


@click.command("augment")
@click.argument("path", metavar="[FILE]", default=STDIN)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("-n", "copies", type=click.IntRange(1), default=1, show_default=True, help="Rewrites of each line.")
@click.option("--epoch", type=int, default=0, show_default=True, help="Another epoch gives other rewrites.")
@click.option("--rate", type=_SHARE, default=0.1, show_default=True, help="The share of words to replace.")
@click.option("--min-score", type=_SHARE, help="Use no lower score. Default: any for vetted pairs, else 0.4.")
@click.option("--format", "style", type=click.Choice(["text", "jsonl", "tsv"]), help="Default: by the file's name.")
@click.option("--field", help="The JSON field (default: text) or TSV column from 1 (default: 1) to rewrite.")
@click.option("--header", is_flag=True, help="Pass the first line through; --field may then be a heading.")
@click.option("--edits", is_flag=True, help="Print each rewrite and its edits as JSON instead.")
@click.option("--protect", metavar="FILE", help="Phrases to leave alone, one a line.")
@click.option("--block", metavar="FILE", help="Pairs never to use: a phrase, a tab and a paraphrase a line.")
@click.option("--add", metavar="FILE", help="Your own pairs, in the same form.")
@click.option("--validate", is_flag=True, help="Keep only the edits that the validator supports.")
@options.lang
@options.db
@options.encoding
def augment_command(
    path: str,
    copies: int,
    epoch: int,
    style: str | None,
    field: str | None,
    header: bool,
    edits: bool,
    protect: str | None,
    block: str | None,
    add: str | None,
    db: str | None,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Rewrite each line of FILE, or of standard input, with paraphrases."""
    own: dict[str, list[str]] = {}
    for phrase, paraphrase in _pairs(add, encoding):
        own.setdefault(phrase, []).append(paraphrase)
    protected = [row[0] for _, row in read_rows(protect, encoding)] if protect else []
    augmenter = ppdb.Augmenter(ppdb.open(db), protect=protected, block=_pairs(block, encoding), add=own, **settings)
    lines = enumerate(read_lines(path, encoding), 1)
    heading = next(lines, (0, None))[1] if header else None
    field_of = _field_reader(style or _style(path), field, heading or "")
    if heading is not None and not edits:
        print(heading)
    for number, line in lines:
        try:
            found = field_of(line) if line.strip() else whole_line(line)
        except ValueError as error:
            raise InputError(f"{label(path)}, line {number}: {error}; check --format and --field") from None
        for copy in range(copies):
            result = augmenter.rewrite(found.text, epoch * copies + copy)
            if edits:
                write_json({"line": number, "text": result.text, "edits": [edit._asdict() for edit in result.edits]})
            else:
                print(found.put(result.text))


def _style(path: str) -> str:
    suffixes = Path(path.lower()).suffixes
    return next(
        (name for name in ("jsonl", "tsv") if f".{name}" in suffixes), "jsonl" if ".json" in suffixes else "text"
    )


def _field_reader(style: str, field: str | None, heading: str) -> Callable[[str], Field]:
    if style == "jsonl":
        return partial(json_field, name=field or "text")
    if style == "text":
        if field:
            raise InputError("plain text has no fields; give --format jsonl or tsv, or leave out --field")
        return whole_line
    headings, field = heading.split("\t"), field or "1"
    if field not in headings and not (field.isdecimal() and int(field)):
        raise InputError(f"there is no column {field!r}; give a position from 1, or a heading with --header")
    return partial(tsv_field, column=headings.index(field) + 1 if field in headings else int(field))


def _pairs(path: str | None, encoding: str | None) -> Iterator[tuple[str, str]]:
    for number, (phrase, *others) in read_rows(path, encoding) if path else ():
        if "".join([phrase, *others]).strip() and not (phrase.strip() and others):
            raise InputError(f"{path}, line {number}: not a pair; give a phrase, a tab and its paraphrase")
        yield from ((phrase, other) for other in others if other.strip())
