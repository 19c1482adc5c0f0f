"""Languages as they are named in file names and headers."""

import os
from collections.abc import Iterable
from functools import cache

from ppdb.io.files import COMPRESSORS, StrPath, file_name, label
from ppdb.lang.names import language_named


def name_parts(path: StrPath) -> list[str]:
    return [part for part in file_name(path).lower().split(".") if f".{part}" not in COMPRESSORS]


def stem(path: StrPath, languages: list[str]) -> list[str]:
    """What the two files of one corpus have in common."""
    return [os.path.dirname(label(path)), *(part for part in name_parts(path) if not language_named(part, languages))]


def language_of_file(path: StrPath, languages: Iterable[str]) -> str | None:
    """The language in a name such as `x.ja`, `train.en.gz` or `en.txt`."""
    parts = [part for part in name_parts(path) if part not in ("txt", "tok")]
    if not parts or "-" in parts[-1]:
        return None
    return language_named(parts[-1], languages)


@cache
def codes_by_english_name() -> dict[str, str]:
    """Every language that the Unicode locale data (CLDR) names, by that name in lower case."""
    from babel import Locale

    return {name.lower(): code for code, name in Locale("en").languages.items()}
