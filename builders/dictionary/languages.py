"""Which two languages a dictionary is between, from its title or its file's name."""

import re

from ppdb.builders.corpus.names import codes_by_english_name
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label

_CODES = re.compile(r"(?<![a-z])(?=([a-z]{2,3})-([a-z]{2,3})(?![a-z]))")
_NAMES = re.compile(r"(\w+) ?[-‐–] ?(\w+)")


def in_title(title: str) -> LanguagePair | None:
    """From "English-French FreeDict Dictionary", or "oc-ca FreeDict Dictionary"."""
    codes = codes_by_english_name()
    names = _NAMES.match(title.strip().lower())
    if names and names[1] in codes and names[2] in codes:
        return codes[names[1]], codes[names[2]]
    if names and {names[1], names[2]} <= {*codes.values()}:
        return names[1], names[2]
    return None


def in_file_name(path: StrPath) -> LanguagePair | None:
    """From `de-en.txt` or `freedict-eng-fra.index`."""
    from babel.core import get_global

    short, known = get_global("language_aliases"), set(codes_by_english_name().values())
    pairs = set()
    for codes in _CODES.findall(file_name(path).lower()):
        first, second = (short.get(code, code).partition("_")[0] if len(code) > 2 else code for code in codes)
        if first in known and second in known:
            pairs.add((first, second))
    # Many short words are codes too, so `my-de-en.txt` has two readings.
    return pairs.pop() if len(pairs) == 1 else None


def of_freedict(path: StrPath, title: str) -> LanguagePair:
    pair = in_title(title) or in_file_name(path)
    if not pair:
        raise InputError(
            f"{label(path)} doesn't say which two languages it is between; "
            "give a bilingual dictionary, and name it for them, as in eng-fra"
        )
    return pair
