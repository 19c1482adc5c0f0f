"""The records of a file to be augmented, whatever its format. The file is read once."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ppdb.errors import InputError
from ppdb.io.arrivals import arriving
from ppdb.io.files import StrPath, label
from ppdb.io.lines import MAX_LINE, check_decoded, open_text, sample, too_long, undecodable
from ppdb.io.text_forms import SAMPLE_LINES, SEPARATORS
from ppdb.query.augment.files.conll import conll_records
from ppdb.query.augment.files.forms import CONLL, JSON, YAML, check_name, find_form
from ppdb.query.augment.files.json_records import json_records
from ppdb.query.augment.files.rasa import rasa_records
from ppdb.query.augment.files.records import Record, Request, Warn, fixed_example, text_line, without_end
from ppdb.query.augment.files.tables import table_records

# SQuAD and Label Studio write a whole data set on one line.
_LONGEST_JSON = 1 << 29
_FENCE = re.compile(r" *```+[\w+-]* *")


def read_records(request: Request, encoding: str | None, warn: Warn) -> Iterator[Record]:
    check_name(request)
    rest = arriving(_lines(request.path, encoding), request.path)
    first = sample(rest, 1 if request.style == "text" else SAMPLE_LINES)
    if not first:
        return
    form = find_form(request, list(map(without_end, first)), warn)
    if form in SEPARATORS:
        yield from table_records(request, chain(first, rest), form, warn)
        return
    lines = enumerate(map(without_end, chain(first, rest)), 1)
    if request.header:
        yield Record(next(lines)[1] + "\n")
    if form == JSON:
        yield from json_records(request, lines, warn)
    elif form == CONLL:
        yield from conll_records(request, lines)
    elif request.field:
        raise InputError(f"{form} has no fields; give --format jsonl, tsv or csv, or leave out --field")
    elif form == YAML:
        yield from rasa_records(request, lines)
    else:
        yield from _text_records(lines)


def _lines(path: StrPath, encoding: str | None) -> Iterator[str]:
    """Lines with their ends, as `read_lines` gives them, except that one of JSON may be far longer."""
    with open_text(path, encoding) as text:
        number = 0
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 3).lstrip("\ufeff"), ""), 1):
                if len(without_end(line)) > MAX_LINE:
                    if not line.startswith(("{", "[")):
                        raise too_long(path, number)
                    line += "" if line.endswith("\n") else text.readline(_LONGEST_JSON)
                if len(line) > _LONGEST_JSON:
                    raise InputError(f"{label(path)}, line {number}: too long to hold; write it as JSON Lines")
                check_decoded(line, path, number, text.encoding)
                yield line
        except UnicodeError:
            raise undecodable(path, number + 1, text.encoding) from None


def _text_records(lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
    """Each line is an example. Those in one of Markdown's blocks of code stay as they are."""
    is_code = False
    for number, line in lines:
        is_fence = bool(_FENCE.fullmatch(line))
        is_code ^= is_fence
        if is_code or is_fence:
            yield Record(examples=[fixed_example(number, line, line + "\n")])
        else:
            yield text_line(number, line)
