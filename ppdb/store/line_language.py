"""Which language of a database the phrases on a line of a user's list are in. It needs Babel's data on scripts."""

from collections.abc import Sequence
from typing import Any

from ppdb.lang import language, scripts
from ppdb.store.finding import Finder


def likeliest(finder: Finder[Any], phrases: Sequence[str]) -> list[str]:
    """The language that has entries for most of them, and then a lookup's. With no entry, all that are possible."""
    known = {code: [bool(finder.find(text, code).key) for text in phrases] for code in finder.by_language}
    is_anywhere = list(map(any, zip(*known.values())))
    possible = []
    for code, has_entry in known.items():
        is_own = [has or is_in_script(finder, code, text) for text, has in zip(phrases, has_entry)]
        # Japanese has product names in Latin letters, but an English word beside a Japanese one is its translation.
        is_borrowed = [not scripts.has_non_latin(text) and not has for text, has in zip(phrases, is_anywhere)]
        if any(is_own) and all(map(any, zip(is_own, is_borrowed))):
            possible.append(code)
    most = max((sum(known[code]) for code in possible), default=0)
    best = [code for code in possible if sum(known[code]) == most]
    if not most or len(best) == 1:
        return best
    looked_up = (finder.find(text, None).lang for text, has in zip(phrases, is_anywhere) if has)
    return [next((code for code in looked_up if code in best), best[0])]


def is_in_script(finder: Finder[Any], lang: str, text: str) -> bool:
    """As in a lookup, a language's own script decides."""
    if told := [code for code in finder.with_own_script if language(code).is_in_own_script(text)]:
        return lang in told
    if not any(map(str.isalpha, text)):
        return lang in finder.others or not finder.others
    return bool(scripts.any_script(lang)(text))
