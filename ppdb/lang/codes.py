"""The other codes that a language goes by, in libraries and in collections of corpora."""

from collections.abc import Collection
from functools import cache

# What the Unicode locale data (CLDR) lacks: OPUS's own codes, and Bokmål, which most sources call Norwegian.
ALIASES = {"jp": "ja", "zhs": "zh", "zht": "zh", "nb": "no"}
_SCRIPTS = {"jp": "ja-Jpan", "zhs": "zh-Hans", "zht": "zh-Hant"}
# Libraries have one list for the standards of Serbo-Croatian, under any of their codes.
_SERBO_CROATIAN = ("sr", "hr", "bs")


@cache
def standard_code(code: str) -> str:
    """What all codes of one language share: `zh` from `zh`, `cmn`, `zho`, `zht` or `zh_cn`. An unknown one stays."""
    import langcodes

    try:
        found = langcodes.Language.get(code).prefer_macrolanguage().language or code
    except langcodes.LanguageTagError:
        return code
    return ALIASES.get(found, found)


def is_in_usual_script(code: str) -> bool:
    """False for `zh_tw` or `zht`, since Chinese is mostly written in simplified characters."""
    import langcodes

    try:
        scripts = {
            langcodes.Language.get(one).maximize().script for one in (_SCRIPTS.get(code, code), standard_code(code))
        }
    except langcodes.LanguageTagError:
        return True
    return len(scripts) == 1


def library_code(code: str, offered: Collection[str]) -> str | None:
    """Which of a library's codes serves the language, if any does."""
    if code in offered:
        return code
    standard = standard_code(code)
    # In reverse, so that `zh` is kept, and not `zh_Hant`.
    by_standard = {standard_code(one): one for one in sorted(offered, reverse=True)}
    wanted = (standard, *_SERBO_CROATIAN) if standard in _SERBO_CROATIAN else (standard,)
    return next((by_standard[one] for one in wanted if one in by_standard), None)
