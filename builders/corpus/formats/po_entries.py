"""The syntax of a gettext catalogue: its entries, one at a time, as `msgfmt` reads them.

Babel's reader is not used, since it keeps one entry for each msgid and refuses much that `msgfmt` accepts.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.io.lines import MAX_LINE, SURROGATE

_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<comment>\#.*)
    | "(?P<string>(?:[^"\\]++|\\.)*+)"
    | (?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*[0-9]{1,3}\s*\])?)
    | (?P<mistake>\S+)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9A-Fa-f]{1,2})|(?P<letter>[\\"abfnrtv]))""")
_LETTERS = {"\\": "\\", '"': '"', "a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_OPENING_KEYWORDS = ("domain", "msgctxt", "msgid")


@dataclass
class Entry:
    line: int
    is_fuzzy: bool
    # The text after each keyword, such as `msgid` or `msgstr[1]`.
    texts: dict[str, str] = field(default_factory=dict)


class _Field(NamedTuple):
    line: int
    keyword: str
    strings: list[str]
    is_fuzzy: bool


def read_entries(lines: Iterable[str], name: str, charset: str) -> Iterator[Entry]:
    """All but the obsolete ones. Octal and hexadecimal escapes are bytes in the `charset`."""
    entry: Entry | None = None
    for line, keyword, strings, is_fuzzy in _fields(lines, name):
        if not strings:
            raise _invalid(name, line, f"no quoted text after {keyword}")
        follows_context = entry is not None and keyword == "msgid" and list(entry.texts) == ["msgctxt"]
        if keyword in _OPENING_KEYWORDS and not follows_context:
            yield from _finished(entry, name)
            entry = Entry(line, is_fuzzy)
        elif entry is None or keyword in entry.texts:
            raise _invalid(name, line, f"{keyword} has no msgid of its own")
        try:
            entry.texts[keyword] = _unescaped(strings, charset)
        except UnicodeError:
            raise _invalid(name, line, f"its escapes are not {charset.upper()}") from None
    yield from _finished(entry, name)


def _finished(entry: Entry | None, name: str) -> Iterator[Entry]:
    if entry is None or list(entry.texts) == ["domain"]:
        return
    if "msgid" not in entry.texts or entry.texts.keys().isdisjoint(("msgstr", "msgstr[0]")):
        raise _invalid(name, entry.line, "an entry needs a msgid and a msgstr")
    yield entry


def _fields(lines: Iterable[str], name: str) -> Iterator[_Field]:
    """Each keyword, with the strings that follow it."""
    current: _Field | None = None
    is_fuzzy, size = False, 0
    for number, line in _logical_lines(lines):
        for token in _TOKEN.finditer(line.rstrip()):
            if comment := token["comment"]:
                if comment.startswith("#~"):
                    # Any flags above it were those of this obsolete entry.
                    is_fuzzy = False
                elif comment.startswith("#,") and "fuzzy" in comment:
                    is_fuzzy = True
            elif keyword := token["keyword"]:
                if current:
                    yield current
                current = _Field(number, "".join(keyword.split()), [], is_fuzzy)
                is_fuzzy = False
                size = 0 if keyword in _OPENING_KEYWORDS else size
            elif mistake := token["mistake"]:
                cause = "no closing quote" if mistake.startswith('"') else f"{mistake[:30]!r} is not a keyword"
                raise _invalid(name, number, cause)
            elif current is None:
                raise _invalid(name, number, "quoted text with no keyword")
            else:
                current.strings.append(token["string"])
                size += len(token[0])
                if size > MAX_LINE:
                    raise _invalid(name, number, f"over {MAX_LINE:,} characters in one entry")
    if current:
        yield current


def _logical_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """As in C, a backslash at a line's end joins the next line to it."""
    pieces: list[str] = []
    size = number = 0
    for number, line in enumerate(lines, 1):
        size += len(line)
        is_comment = not pieces and line.lstrip().startswith("#")
        if line.endswith("\\") and not is_comment and size <= MAX_LINE:
            pieces.append(line[:-1])
        else:
            yield number, "".join(pieces) + line
            pieces, size = [], 0
    yield number, "".join(pieces)


def _unescaped(strings: list[str], charset: str) -> str:
    text = "".join(_ESCAPE.sub(_character, string) for string in strings)
    if SURROGATE.search(text):
        return text.encode(charset, "surrogateescape").decode(charset)
    return text


def _character(escape: re.Match[str]) -> str:
    """A byte outside ASCII is a surrogate until the bytes of its character are together."""
    if escape["letter"]:
        return _LETTERS[escape["letter"]]
    value = int(escape["octal"], 8) if escape["octal"] else int(escape["hex"], 16)
    return bytes([value & 0xFF]).decode("ascii", "surrogateescape")


def _invalid(name: str, line: int, cause: str) -> InputError:
    return InputError(f"{name}, line {line}: not valid PO ({cause}); mend that entry")
