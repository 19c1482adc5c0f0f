"""Checking what the validator is asked. It needs no model, so a bad request fails before one is fetched."""

from collections.abc import Sequence

from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.query.context.gaps import MOST_CHARACTERS, WINDOW
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.validate.examples import Slot, checked
from ppdb.text import fold_without_spaces

MAX_PHRASE_WORDS = 100


def check_request(db: Database, pair: Sequence[str], context: str | None, lang: str | None) -> None:
    phrase, _ = check_pair(pair)
    if context is not None:
        check_context(db, phrase, context, lang)


def check_pair(item: Sequence[str | None]) -> tuple[str, str]:
    if isinstance(item, str) or not 2 <= len(item) <= 3:
        raise InputError("an item is not a pair; give a phrase, a paraphrase and, if you like, a context")
    phrase, paraphrase = checked(item[0] or ""), checked(item[1] or "")
    if any(text.count(" ") >= MAX_PHRASE_WORDS or len(text) > 10 * MAX_PHRASE_WORDS for text in (phrase, paraphrase)):
        raise InputError(f"a phrase is over {MAX_PHRASE_WORDS} words long; give phrases, not paragraphs")
    return phrase, paraphrase


def check_context(db: Database, phrase: str, context: str, lang: str | None) -> Slot:
    """The first place where the context has the phrase as whole tokens, with the tokens around it."""
    lang = stores_of(db).held(lang or db.language_of(phrase))
    words = language(lang).tokenize(context).words
    wanted = fold_without_spaces(checked(phrase))
    folded = list(map(fold_without_spaces, words))
    for start in range(len(words)):
        end = start
        text = ""
        while end < len(words) and len(text) < len(wanted) and wanted.startswith(text):
            text += folded[end]
            end += 1
        if text == wanted:
            return _window(words, start, end)
    raise InputError(f"the context doesn't hold {phrase!r}; give the phrase just as the sentence has it")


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
