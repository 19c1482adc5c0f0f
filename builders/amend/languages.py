"""Which language of a database each line of the user's files is in."""

import warnings
from collections.abc import Sequence
from typing import Any

from ppdb.errors import InputError
from ppdb.lang import language, scripts
from ppdb.store.corrections import ADD, Correction
from ppdb.store.finding import Finder


def by_language(finder: Finder[Any], lines: list[list[Correction]], lang: str | None) -> dict[str, list[Correction]]:
    """A line to block that is in no language is left out, and is then reported as having matched nothing."""
    found: dict[str, list[Correction]] = {code: [] for code in finder.by_language}
    guessed = []
    for line in lines:
        phrases = [*dict.fromkeys(text for one in line for text in (one.phrase, one.paraphrase) if text)]
        choices = _given_language(finder, phrases, lang) if lang else _likeliest(finder, phrases)
        if line[0].action == ADD:
            if not choices:
                raise _in_no_language(finder, line[0].place, phrases, lang)
            if len(choices) > 1:
                guessed.append(f"{line[0].place} is taken for {choices[0]}")
            choices = choices[:1]
        for code in choices:
            found[code] += line
    if guessed:
        warnings.warn(
            f"the database knows no phrase of {len(guessed):,} of the lines to add, so their language is a guess "
            f"({guessed[0]}); give --lang if that is wrong",
            stacklevel=2,
        )
    return found


def _likeliest(finder: Finder[Any], phrases: Sequence[str]) -> list[str]:
    """The language that has entries for most of them, and then a lookup's. With no entry, all that are possible."""
    known = {code: [bool(finder.find(text, code).key) for text in phrases] for code in finder.by_language}
    is_anywhere = list(map(any, zip(*known.values())))
    possible = []
    for code, has_entry in known.items():
        is_own = [has or _is_in_script(finder, code, text) for text, has in zip(phrases, has_entry)]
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


def _given_language(finder: Finder[Any], phrases: Sequence[str], lang: str) -> list[str]:
    """Any language may borrow Latin letters."""
    foreign = (text for text in phrases if scripts.has_non_latin(text) and not _is_in_script(finder, lang, text))
    return [] if any(not finder.find(text, lang).key for text in foreign) else [lang]


def _is_in_script(finder: Finder[Any], lang: str, text: str) -> bool:
    """As in a lookup, a language's own script decides."""
    if told := [code for code in finder.with_own_script if language(code).is_in_own_script(text)]:
        return lang in told
    if not any(map(str.isalpha, text)):
        return lang in finder.others or not finder.others
    return bool(scripts.any_script(lang)(text))


def _in_no_language(finder: Finder[Any], place: str, phrases: Sequence[str], lang: str | None) -> InputError:
    quoted = " and ".join(repr(text[:40]) for text in phrases[:3])
    if lang:
        return InputError(f"{place}: {quoted} are not all in {lang}; leave out --lang, or remove the line")
    return InputError(
        f"{place}: {quoted} are in no one language of the database, which has {', '.join(finder.by_language)}; "
        "remove the line, or give --lang if they are; translations go in ppdb build --dictionary"
    )
