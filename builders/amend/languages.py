"""Which language of a database each line of the user's files is in."""

import warnings
from collections.abc import Sequence
from typing import Any

from ppdb.errors import InputError
from ppdb.lang import scripts
from ppdb.store.corrections import ADD, Correction
from ppdb.store.finding import Finder
from ppdb.store.line_language import is_in_script, likeliest


def by_language(finder: Finder[Any], lines: list[list[Correction]], lang: str | None) -> dict[str, list[Correction]]:
    """A line to block that is in no language is left out, and is then reported as having matched nothing."""
    found: dict[str, list[Correction]] = {code: [] for code in finder.by_language}
    guessed = []
    for line in lines:
        phrases = [*dict.fromkeys(text for one in line for text in (one.phrase, one.paraphrase) if text)]
        choices = _given_language(finder, phrases, lang) if lang else likeliest(finder, phrases)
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


def _given_language(finder: Finder[Any], phrases: Sequence[str], lang: str) -> list[str]:
    """Any language may borrow Latin letters."""
    foreign = (text for text in phrases if scripts.has_non_latin(text) and not is_in_script(finder, lang, text))
    return [] if any(not finder.find(text, lang).key for text in foreign) else [lang]


def _in_no_language(finder: Finder[Any], place: str, phrases: Sequence[str], lang: str | None) -> InputError:
    quoted = " and ".join(repr(text[:40]) for text in phrases[:3])
    if lang:
        return InputError(f"{place}: {quoted} are not all in {lang}; leave out --lang, or remove the line")
    return InputError(
        f"{place}: {quoted} are in no one language of the database, which has {', '.join(finder.by_language)}; "
        "remove the line, or give --lang if they are; translations go in ppdb build --dictionary"
    )
