"""Writing results to standard output, and everything else to standard error."""

import sys
from collections.abc import Sequence

from ppdb.io.exchange import tsv_line
from ppdb.records import Detail
from ppdb.text import json_line, printable, width


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def write_tsv(*fields: object) -> None:
    print(tsv_line(fields))


def write_json(record: object) -> None:
    print(json_line(record))


def write_table(rows: Sequence[Sequence[str]]) -> None:
    """Columns that line up on a terminal, where a Japanese character takes two cells."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell + " " * (size - width(cell)) for cell, size in zip(row, widths)).rstrip())


def labels(item: Detail) -> str:
    """A paraphrase's parts of speech, registers and entailment, and whether it is left as a lemma."""
    return ", ".join(filter(None, (*item.pos, *item.register, item.entailment, "lemma" if item.is_lemma else "")))


def holding(size: dict[str, int]) -> str:
    """How much a database holds of one language."""
    return f"{size['phrases']:,} phrases, {size['pairs']:,} paraphrases"
