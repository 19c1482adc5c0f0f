"""Languages' names and codes, and the part that English plays among them."""

import re
from collections.abc import Iterable
from functools import cache

from ppdb.lang.codes import ALIASES

# Most parallel text has English on one side.
COMMON_PIVOT = "en"

_REGIONAL = re.compile(r"([a-z]{2,3})[-_]([a-z]{2}|[a-z]{4}|\d{3})")


def default_pivot(lang: str) -> str:
    """English, or Japanese for English."""
    return "ja" if lang == COMMON_PIVOT else COMMON_PIVOT


def in_stored_order(pair: tuple[str, str]) -> tuple[str, str]:
    """English goes last, so that one pair of languages is stored one way whichever of them was asked for."""
    first, second = pair
    return (second, first) if first == COMMON_PIVOT else pair


def without_region(tag: str) -> str:
    """`pt` from `pt-BR`, `pt_BR` or `PT`; `sr` from `sr@latin`."""
    return re.split("[-_@.]", tag.strip().lower())[0]


def language_named(word: str, languages: Iterable[str]) -> str | None:
    """Which of the languages a word names: `ja` from `ja`, `JPN`, `Japanese`, `日本語` or `ja-JP`, but not `ja-en`."""
    codes = tuple(dict.fromkeys(languages))
    word = word.strip().lower()
    regional = _REGIONAL.fullmatch(word)
    if regional:
        code, region = regional.groups()
        if region == code or region not in codes:
            word = code
    if word in codes:
        return word
    return _by_name(codes).get(word)


@cache
def _by_name(codes: tuple[str, ...]) -> dict[str, str]:
    """The languages by their other codes, and by their names in English, in Japanese and in each other."""
    # The build's settings import this file before the build extra is known to be there.
    from babel import Locale, localedata
    from babel.core import get_global

    aliases = {**get_global("language_aliases"), **ALIASES}
    found = {alias: code for alias, code in aliases.items() if code in codes}
    locales = [Locale(code) for code in ("en", "ja", *codes) if localedata.exists(code)]
    for code in codes:
        names = [locale.languages[code] for locale in locales if code in locale.languages]
        for name in names:
            found[name.lower()] = code
    return found
