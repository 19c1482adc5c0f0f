"""Normalisation: what is cleaned from any text, whatever its language."""

import re
import unicodedata
from collections.abc import Iterator

from ppdb.errors import InputError

MAX_QUERY = 10_000
# The punctuation, and the space beside it, that a sentence's key lacks.
OPENING_MARKS, CLOSING_MARKS = "¿¡ ", ".!?,;:。、؟। "

# A tokeniser takes this many characters at once. MeCab is quadratic in a run of one script, and crashes on a long text.
_TOKENISED_AT_ONCE = 5000

CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")
_MARKS = {
    **CONTROLS,
    **dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF], ""),
    **dict.fromkeys(map(ord, "‘’ʼ´"), "'"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
    **dict.fromkeys(map(ord, "‐‑"), "-"),
}
_MARKED = re.compile(f"[{''.join(map(chr, _MARKS))}]")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029]")
_PIECE = re.compile(".{1,200}(?= |$)|.{1,200}", re.DOTALL)
_MOSES_ESCAPES = {"apos": "'", "quot": '"', "amp": "&", "lt": "<", "gt": ">", "#124": "|", "#91": "[", "#93": "]"}
_MOSES_ESCAPE = re.compile(f"&({'|'.join(_MOSES_ESCAPES)});")


def clean(text: str) -> str:
    """NFKC text with straight quotes, single spaces, and no control characters or Moses escapes."""
    if not (text.isascii() and text.isprintable()):
        text = text.translate(_MARKS) if _MARKED.search(text) else text
        # Normalising a run of accents takes time that grows with its square.
        parts = [text] if len(text) <= MAX_QUERY else _PIECE.findall(text)
        text = "".join([unicodedata.normalize("NFKC", piece) for piece in parts])
    if "&" in text:
        text = _MOSES_ESCAPE.sub(lambda match: _MOSES_ESCAPES[match[1]], text)
    return " ".join(text.split())


def fold(text: str) -> str:
    """Clean text in lower case. Stored keys are made with it, so changing it changes the file format."""
    return clean(text).lower()


def fold_without_spaces(text: str) -> str:
    return fold(text).replace(" ", "")


def check_query(phrase: str) -> str:
    if len(phrase) > MAX_QUERY:
        raise InputError(f"a phrase has over {MAX_QUERY:,} characters; give a word or a short phrase")
    return phrase


def split_tokens(line: str) -> list[str]:
    """Split tokenised text on the ASCII space only: U+3000 occurs as a token."""
    return [token for token in line.split(" ") if token]


def pieces(text: str) -> Iterator[str]:
    """A long text is cut after a sentence if it can be, and else after a space."""
    start, most = 0, _TOKENISED_AT_ONCE
    while len(text) - start > most:
        ends = (text.rfind(mark, start, start + most) + len(mark) for mark in ("。", ". ", " "))
        end = next((end for end in ends if end > start + most // 2), start + most)
        yield text[start:end]
        start = end
    yield text[start:]


def printable(text: str) -> str:
    """The text with a space for each character that could move a terminal's cursor or break a line."""
    return text.translate(CONTROLS)


def json_line(record: object) -> str:
    """JSON that escapes those characters and no others."""
    import json

    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(record, ensure_ascii=False))


def width(text: str) -> int:
    """How many terminal cells the text takes: two for a Japanese character."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") - bool(unicodedata.combining(char)) for char in text)


def language_code(name: str) -> str:
    """`ja` from `ja`, `JA` or `ja-JP`."""
    match = re.fullmatch(r"([a-z]{2,3})([-_][a-z]{2,4})?", name.lower())
    if not match:
        raise InputError(f"{name!r} is not a language code; use one such as ja, en or de")
    return match[1]
