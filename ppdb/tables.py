"""The rows of a TSV or CSV file."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from ppdb.errors import InputError
from ppdb.files import StrPath, label, read_lines

_ALL_QUOTED = re.compile(r'"[^\t]*"(\t"[^\t]*")*')
_SAMPLE_LINES = 100


def read_rows(path: StrPath, encoding: str | None = None, separator: str = "\t") -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. Quotes mean nothing in a TSV, unless every cell has them."""
    rest = read_lines(path, encoding)
    sample = list(islice(rest, _SAMPLE_LINES))
    lines = chain(sample, rest)
    if separator == "\t" and not all(_ALL_QUOTED.fullmatch(line) for line in sample if line):
        yield from enumerate((line.split("\t") for line in lines), 1)
        return
    reader = csv.reader((line.replace("\r", " ") + "\n" for line in lines), delimiter=separator, strict=True)
    try:
        yield from ((reader.line_num, row or [""]) for row in reader)
    except csv.Error as error:
        raise InputError(f"{label(path)}, line {reader.line_num}: bad quoting ({error}); mend its quotes") from None


def packaged_rows(package: str, name: str) -> list[list[str]]:
    """The rows of a TSV that ships with ppdb, without its comments."""
    from importlib.resources import files

    lines = (files(package) / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
