"""Writing results to standard output, and everything else to standard error."""

import sys
import unicodedata
from collections.abc import Sequence

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")


def note(message: str) -> None:
    print(message.translate(_CONTROLS), file=sys.stderr)


def write_tsv(*fields: object) -> None:
    texts = (f"{field:.6g}" if isinstance(field, float) else str(field) for field in fields)
    print("\t".join(text.translate(_CONTROLS) for text in texts))


def write_json(record: object) -> None:
    import json

    escapes = {code: f"\\u{code:04x}" for code in _CONTROLS}
    print(json.dumps(record, ensure_ascii=False).translate(escapes))


def write_table(rows: Sequence[Sequence[str]]) -> None:
    """Columns that line up on a terminal, where a Japanese character takes two cells."""
    rows = [[cell.translate(_CONTROLS) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths)).rstrip())


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") - bool(unicodedata.combining(char)) for char in text)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
