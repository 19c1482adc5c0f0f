"""Checking what the validator is asked. It needs no model, so a bad request fails before one is fetched."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.query.context.gaps import MOST_CHARACTERS, WINDOW
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.validate.examples import Slot, checked
from ppdb.text import fold_without_spaces

MAX_PHRASE_WORDS = 100


class Item(NamedTuple):
    phrase: str
    paraphrase: str
    context: str | None = None
    at: int | None = None


def check_request(db: Database, pair: Sequence[str], context: str | None, lang: str | None, at: int | None) -> None:
    item = check_pair([*pair, context, at])
    if context is not None:
        check_context(db, item.phrase, context, lang, at)


def check_pair(given: Sequence[Any]) -> Item:
    if isinstance(given, str) or not 2 <= len(given) <= len(Item._fields):
        raise InputError("an item is not a pair; give a phrase, a paraphrase and, if you like, a context")
    item = Item(checked(given[0] or ""), checked(given[1] or ""), *given[2:])
    if any(text.count(" ") >= MAX_PHRASE_WORDS or len(text) > 10 * MAX_PHRASE_WORDS for text in item[:2]):
        raise InputError(f"a phrase is over {MAX_PHRASE_WORDS} words long; give phrases, not paragraphs")
    check_has_context(item.at, item.context)
    return item


def check_has_context(at: int | None, context: str | None) -> None:
    if at is not None and context is None:
        raise InputError("--at is a place in a sentence, and there is none; give --context too")


def check_context(db: Database, phrase: str, context: str, lang: str | None, at: int | None = None) -> Slot:
    """Where the context has the phrase as whole tokens, with the tokens around it: at character `at`, or else first."""
    lang = stores_of(db).held(lang or db.language_of(phrase))
    words = language(lang).tokenize(context).words
    folded = list(map(fold_without_spaces, words))
    uses = _uses(folded, fold_without_spaces(checked(phrase)))
    if at is None:
        if use := next(uses, None):
            return _window(words, *use)
        raise InputError(f"the context doesn't hold {phrase!r}; give the phrase just as the sentence has it")

    if not isinstance(at, int) or not 0 <= at < len(context):
        raise InputError(f"--at cannot be {at!r}; give a character of the context, from 0 to {len(context) - 1}")
    # Tokens have no offsets, so a place is known by how many characters other than spaces come before it.
    starts, wanted = list(accumulate(map(len, folded), initial=0)), len(fold_without_spaces(context[:at]))
    for start, end in uses:
        if starts[start] == wanted and not context[at].isspace():
            return _window(words, start, end)
    raise InputError(
        f"the context has {context[at : at + len(phrase)]!r} at character {at}, where no use of {phrase!r} starts; "
        "give --at the place of the phrase's first character, counted from 0"
    )


def _uses(words: list[str], wanted: str) -> Iterator[tuple[int, int]]:
    for start in range(len(words)):
        end = start
        text = ""
        while end < len(words) and len(text) < len(wanted) and wanted.startswith(text):
            text += words[end]
            end += 1
        if text == wanted:
            yield start, end


def _window(words: list[str], start: int, end: int) -> Slot:
    """A token of more characters than `substitute` reads on a side is cut to that many, and ends its side."""
    before: list[str] = []
    for word in reversed(words[max(start - WINDOW, 0) : start]):
        before.insert(0, word[-MOST_CHARACTERS:])
        if len(word) > MOST_CHARACTERS:
            break
    after = []
    for word in words[end : end + WINDOW]:
        after.append(word[:MOST_CHARACTERS])
        if len(word) > MOST_CHARACTERS:
            break
    return Slot((*before, *words[start:end], *after), (len(before), len(before) + end - start))
