"""Normalisation: what is cleaned from any text, and how a phrase becomes a key."""

import re
import unicodedata
from collections.abc import Sequence

from ppdb.errors import InputError

JAPANESE = re.compile("[\u3005-\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")

MAX_QUERY = 10_000

# What a token asks of the space beside it.
GLUE_LEFT, GLUE_RIGHT = 1, 2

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
        pieces = [text] if len(text) <= MAX_QUERY else _PIECE.findall(text)
        text = "".join([unicodedata.normalize("NFKC", piece) for piece in pieces])
    if "&" in text:
        text = _MOSES_ESCAPE.sub(lambda match: _MOSES_ESCAPES[match[1]], text)
    return " ".join(text.split())


def key(phrase: str, lang: str) -> str:
    """The form under which a phrase is stored. Changing it changes the file format."""
    folded = clean(phrase).lower()
    return folded.replace(" ", "") if lang == "ja" else folded


def check_query(phrase: str) -> str:
    if len(phrase) > MAX_QUERY:
        raise InputError(f"a phrase has over {MAX_QUERY:,} characters; give a word or a short phrase")
    return phrase


def split_tokens(line: str) -> list[str]:
    """Split tokenised text on the ASCII space only: U+3000 occurs as a token."""
    return [token for token in line.split(" ") if token]


def glue(token: str, lang: str) -> int:
    if lang == "ja":
        return GLUE_LEFT
    left = token[0] in ".,;:!?%)]" and not token[-1].isalnum() or lang == "en" and token[0] == "'"
    return GLUE_LEFT * left | GLUE_RIGHT * (token in "([$¿¡" or lang != "en" and len(token) > 1 and token[-1] == "'")


def spaced(tokens: Sequence[str], lang: str) -> list[str]:
    """Each token with the space, if any, that people write before it."""
    glues = [GLUE_RIGHT, *(glue(token, lang) for token in tokens)]
    return [" " * (not (glues[n] & GLUE_RIGHT or glues[n + 1] & GLUE_LEFT)) + token for n, token in enumerate(tokens)]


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
