"""The words of a program's message, without its markup, placeholders and keyboard accelerators."""

import re
from collections.abc import Iterator

from ppdb.builders.corpus.formats import icu
from ppdb.builders.corpus.formats.inline import GAP, close_gaps
from ppdb.builders.corpus.formats.markup import without_markup

_PLACEHOLDER = re.compile(
    r"""(?<![0-9])%(?:\(\w+\)|[0-9]+\$)?[-+\#']?[0-9*]{0,9}(?:\.[0-9*]{1,9})?
        (?:(?:hh|ll|[hlLqjzt])?[A-Za-z@]|<PRI\w+>)  # printf's %s, %1$d and %(name)s; strftime's %Y
    | %L?[1-9](?![0-9])%?                           # Qt's and Boost's %1
    | &[A-Za-z][A-Za-z0-9.]*+;                      # a program's own entity: &brandName;
    | \{\{\s?[\w.]+\s?\}\}                          # {{name}}
    | [$%]?\{[A-Za-z0-9_.]*+(?:[!:][^{}]{0,20})?\}  # {0}, {name:>8}, ${name}, %{name}
    | \{\s?\w++\s?,\s?(?:number|date|time|spellout|ordinal|duration|choice)\b[^{}]*+\}  # ICU's and Java's
    """,
    re.VERBOSE,
)
# Where a label's own letters aren't on the keyboard, the key follows it: ファイル(&F).
_KEY_IN_BRACKETS = re.compile(r" ?[(（][&_~][A-Za-z0-9][)）]")
_KEY_MARK = re.compile(r"(?<![&_~])[&_~](?=[^\W\d_])")
_WORD = re.compile(r"[A-Za-z0-9&_~]+")
_INITIALS = re.compile(r"[A-Z]+&[A-Z]+s?")
_IDENTIFIER = re.compile(
    r"""[A-Za-z][\w-]++(?:\.[\w-]{2,}+)++        # cart.empty.title, but not U.S.A
    | [a-z][a-z0-9]++(?:_[A-Za-z0-9]++)++      # cart_empty, but not the label Pre_view
    | [A-Z][A-Z0-9]++(?:_[A-Z0-9]++)++         # CART_EMPTY
    | [a-z]{3,}+(?:[A-Z][a-z]++[0-9]*+)++      # cartEmpty, but not iPhone or macOS
    """,
    re.VERBOSE | re.ASCII,
)


def is_identifier(text: str) -> bool:
    """Whether it is a message's key, which some catalogues have in place of the source text."""
    return bool(_IDENTIFIER.fullmatch(text))


def message_pairs(source: str, target: str) -> Iterator[tuple[str, str]]:
    """A message and its translation: one pair, or one for each of ICU's branches."""
    for branch in icu.shared_branches(source, target):
        message, translation = (_without_placeholders(without_markup(text)) for text in branch)
        yield _without_accelerator(message, translation), _without_accelerator(translation, message)


def _without_placeholders(text: str) -> str:
    text = "%".join(_PLACEHOLDER.sub(GAP, piece) for piece in text.split("%%"))
    return close_gaps(text)


def _without_accelerator(text: str, translation: str) -> str:
    """A label has one mark at most. `R&D` has none, nor has a name like `max_size`, which the translation repeats."""
    text, bracketed = _KEY_IN_BRACKETS.subn("", text)
    marks = [mark.start() for mark in _KEY_MARK.finditer(text)]
    if bracketed or len(marks) != 1 or is_identifier(text):
        return text
    (place,) = marks
    word = next(word for word in _WORD.finditer(text) if word.end() > place)
    is_inside = word.start() < place
    if is_inside and (word[0] in translation or _INITIALS.fullmatch(word[0])):
        return text
    return text[:place] + text[place + 1 :]
