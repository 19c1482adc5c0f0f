"""A table's quotes, and whether a TSV's are a spreadsheet's, which wrap a cell, or the text's own.

A spreadsheet wraps every cell that holds a quote, and doubles that quote, so one quote anywhere else rules it out.
A cell such as "Hello, Tom." could be either, and is text unless its neighbours show otherwise.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')

_WHOLE_CELL = re.compile(rf"(?<![^\t\n]){QUOTED.pattern}(?![^\t\n])")
# Two speeches with no space between them, as in "Who?""Me.", have no doubled quote.
_DOUBLED = re.compile(r'(?<![.,!?…。！？])""|""(?!\w)')
_SENTENCE_END = re.compile(r'[.,!?…。！？] ?"$')
# What R and pandas leave bare when they quote all text.
_NOT_TEXT = re.compile(r"[-+.,\deE]*|NA|TRUE|FALSE|True|False")
# So many cells that are quoted just when they hold a comma, as Excel does it, are no accident.
_MANY_CELLS = 5


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def unquote(cell: str) -> str:
    """A cell that isn't properly wrapped stays as it is."""
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def without_padding(lines: Iterable[str], separator: str) -> Iterator[str]:
    """A CSV's lines without the spaces that people type around a quoted cell, which `csv` would take for its text."""
    quoted_cell = re.compile(rf'(?<![^{separator}]) *+("[^"]*+(?:""[^"]*+)*+)(?:(") *+(?={separator}|$)|$)')
    is_open = False
    for line in lines:
        if '"' in line:
            # A line that goes on with an open cell is read as if the cell began there.
            reopened = '"' * is_open + line
            line = quoted_cell.sub(r"\1\2", reopened)[is_open:]
            is_open = any(not closing for _, closing in quoted_cell.findall(reopened))
        yield line


def unquote_evident(cells: list[str]) -> list[str]:
    """Unwrap only the cells of a row whose quotes cannot be the text's own."""
    if sum(cell.startswith('"') for cell in cells) > 2 and _quotes_all_text(cells):
        return [unquote(cell) for cell in cells]
    return [unquote(cell) if _has_doubled_quote(cell) else cell for cell in cells]


def wraps_every_cell(lines: Sequence[str]) -> bool:
    cells = [cell for line in lines if line for cell in line.split("\t")]
    return bool(cells) and all(map(QUOTED.fullmatch, cells))


def has_stray_quote(lines: Sequence[str]) -> bool:
    return '"' in _WHOLE_CELL.sub("", "\n".join(lines))


def shows_wrapping(lines: Sequence[str]) -> bool:
    """Whether these lines, which have no stray quote, show that their quotes wrap cells."""
    text = "\n".join(lines)
    wrapped = _WHOLE_CELL.findall(text)
    masked = _WHOLE_CELL.sub('""', text)
    if any(map(_has_doubled_quote, wrapped)):
        return True
    # Cells hold tabs or line breaks if the rows are even only when those are hidden.
    if _is_even(masked.split("\n")) and not _is_even(lines):
        return True
    rows = [line.split("\t") for line in masked.split("\n") if line]
    if all(cell == '""' for row in rows for cell in row):
        return True
    are_speeches = all(_SENTENCE_END.search(cell[-3:]) for cell in wrapped)
    if are_speeches and len(wrapped) < _MANY_CELLS:
        return False
    if all(map(_quotes_all_text, rows)):
        return True
    return "," not in masked and all("," in cell for cell in wrapped)


def _has_doubled_quote(cell: str) -> bool:
    return '""' in cell and bool(QUOTED.fullmatch(cell) and _DOUBLED.search(cell[1:-1]))


def _quotes_all_text(cells: Sequence[str]) -> bool:
    return all(QUOTED.fullmatch(cell) or _NOT_TEXT.fullmatch(cell) for cell in cells)


def _is_even(lines: Sequence[str]) -> bool:
    tabs = [line.count("\t") for line in lines if line]
    return len(tabs) > 1 and min(tabs) == max(tabs) > 0
