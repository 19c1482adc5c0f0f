"""Moses's tokeniser, for languages with spaces between their words."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from ppdb import extras
from ppdb.lang import boundaries
from ppdb.lang.records import SENTENCE_START, Tokens
from ppdb.text import pieces

_OPENERS = frozenset('.!?:"¿¡«')
_WITH_APOSTROPHE_RULES = ("en", "fr", "it")
_CACHED_CHUNKS = 1 << 17
# Words that stand for what is beside a chunk. Only a full stop looks further than whether there is anything.
_ANY, _LOWER_CASE, _NUMBER = "A", "a", "0"


def tokenize(text: str, code: str, elides: bool) -> Tokens:
    """Moses's many rules are slow, and none reaches across a space. So each chunk between spaces is split once."""
    chunks = text.split()
    words: list[str] = []
    for place, chunk in enumerate(chunks, 1):
        if chunk.isalpha() and chunk.isascii():
            words.append(chunk)
            continue
        after = _ANY if place < len(chunks) else ""
        if after and "." in chunk:
            after = _kind(chunks[place], code)
        words += _split(_ANY if words else "", chunk, after, code, elides)
    return with_starts(words)


def _kind(chunk: str, code: str) -> str:
    if _tokenizer(code).islower(chunk[0]):
        return _LOWER_CASE
    return _NUMBER if "0" <= chunk[0] <= "9" else _ANY


@lru_cache(_CACHED_CHUNKS)
def _split(before: str, chunk: str, after: str, code: str, elides: bool) -> Sequence[str]:
    moses = _tokenizer(code)
    if moses.is_word(chunk):
        return (chunk,)
    tokens = [word for piece in pieces(f"{before} {chunk} {after}") for word in moses.tokenize(piece, escape=False)]
    tokens = tokens[len(before) : len(tokens) - len(after)]
    splits_apostrophes = code in _WITH_APOSTROPHE_RULES
    if chunk.isascii() and (splits_apostrophes or "'" not in chunk):
        return tokens
    return _made_whole(chunk, tokens, splits_apostrophes, elides)


def _made_whole(text: str, tokens: list[str], splits_apostrophes: bool, elides: bool) -> list[str]:
    """Moses cuts a word at any mark, joiner or apostrophe that it doesn't know."""
    words: list[str] = []
    end = 0
    for token in tokens:
        touches = bool(words) and text.startswith(token, end)
        is_cut = touches and boundaries.is_inside_word(text, end)
        if is_cut and "'" in (token[0], words[-1][-1]):
            is_latin = max(text[max(end - 2, 0) : end + 2]) < "\u0250"
            is_meant = splits_apostrophes and is_latin or elides and words[-1].endswith("'")
            is_cut = not is_meant
        words.append(words.pop() + token if is_cut else token)
        end = text.find(token, end) + len(token)
    return words


def with_starts(words: list[str]) -> Tokens:
    """Tag each token that may begin a sentence."""
    before = [".", *words][:-1]
    return Tokens(words, [SENTENCE_START if word in _OPENERS else "" for word in before])


@cache
def _tokenizer(code: str) -> Any:
    extras.require("text", "tokenising")
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang=code)
    # Its own versions make a set of every such letter in Unicode at each call.
    letters = frozenset(moses.IsAlpha)
    moses.islower = frozenset(moses.IsLower).issuperset
    moses.isanyalpha = lambda text: not letters.isdisjoint(text)
    moses.is_word = letters.issuperset
    return moses
