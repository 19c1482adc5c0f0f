"""Moses tokenisation for spaced languages, MeCab with IPADIC for Japanese."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from ppdb import extras
from ppdb.text import clean

SENTENCE_START = "^"
_THREAD = threading.local()
_OPENERS = frozenset('.!?:"¿¡«')
_SPLIT_CLITIC = re.compile(r"(?<=\w) (?=('(s|t|m|d|re|ve|ll)|n't)\b)", re.IGNORECASE)
# A tokeniser takes this many characters at once. MeCab is quadratic in a run of one script, and crashes on a long text.
_PIECE = 5000


class Tokens(NamedTuple):
    """A sentence's tokens with a tag each.

    A Japanese tag is IPADIC's `part of speech,subclass,conjugation class,conjugated form,base form`. In other
    languages a token is tagged `SENTENCE_START` where its capital says nothing about the word.
    """

    words: list[str]
    tags: list[str]


@cache
def tokenizer(lang: str) -> Callable[[str], Tokens]:
    """This process's tokeniser for a language. A MeCab tagger doesn't pickle, so pass `lang` to workers."""
    extras.require("text", "tokenising")
    return _tokenize_japanese if lang == "ja" else _moses(lang)


def _pieces(text: str) -> Iterator[str]:
    """A long text is cut after a sentence if it can be, and else after a space."""
    start = 0
    while len(text) - start > _PIECE:
        ends = (text.rfind(mark, start, start + _PIECE) + len(mark) for mark in ("。", ". ", " "))
        end = next((end for end in ends if end > start + _PIECE // 2), start + _PIECE)
        yield text[start:end]
        start = end
    yield text[start:]


def _moses(lang: str) -> Callable[[str], Tokens]:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang=lang)
    # Its own versions make a set of every such letter in Unicode at each call.
    lower, letters = frozenset(moses.IsLower), frozenset(moses.IsAlpha)
    moses.islower, moses.isanyalpha = lower.issuperset, lambda text: not letters.isdisjoint(text)

    def tokenize(text: str) -> Tokens:
        text = clean(text)
        if lang == "en":
            # Moses would split the `'t` of text that is already tokenised a second time.
            text = _SPLIT_CLITIC.sub("", text)
        return _with_starts([word for piece in _pieces(text) for word in moses.tokenize(piece, escape=False)])

    return tokenize


def _with_starts(words: list[str]) -> Tokens:
    return Tokens(words, [SENTENCE_START if word in _OPENERS else "" for word in [".", *words][:-1]])


def tag_tokens(words: list[str], lang: str) -> Tokens:
    """Tag clean tokens that another tool made."""
    if lang != "ja":
        for n in range(1, len(words)):
            if words[n] == "n't":  # Penn's do n't is Moses's don 't.
                words[n - 1 : n + 1] = words[n - 1] + "n", "'t"
        return _with_starts(words)
    words = [word.replace(" ", "") for word in words]
    ours = _tokenize_japanese("".join(a + " " * (a[-1] + b[:1]).isascii() for a, b in zip(words, [*words[1:], ""])))
    ending_at = dict(zip(accumulate(map(len, ours.words)), zip(*ours)))
    return Tokens(
        words, [_retag(word, *ending_at.get(end, ("", ""))) for word, end in zip(words, accumulate(map(len, words)))]
    )


def _retag(word: str, last: str, tag: str) -> str:
    """A token takes the tag of the morpheme that it ends with. A piece of a morpheme is an unknown noun."""
    if not last or not word.endswith(last):
        return "名詞,一般,*,*,*"
    fields, _, base = tag.rpartition(",")
    return f"{fields},{base if base == '*' else word.removesuffix(last).replace(',', '') + base}"


def morphemes(text: str) -> list[tuple[str, str]]:
    """Each one's surface, and its IPADIC fields joined by commas."""
    if not hasattr(_THREAD, "tagger"):
        import fugashi
        import ipadic

        _THREAD.tagger = fugashi.GenericTagger(ipadic.MECAB_ARGS)
    return [(node.surface, node.feature_raw) for piece in _pieces(text) for node in _THREAD.tagger(piece)]


def _tokenize_japanese(text: str) -> Tokens:
    found = morphemes(clean(text))
    return Tokens([word for word, _ in found], [_tag(features) for _, features in found])


@lru_cache(1 << 16)
def _tag(features: str) -> str:
    fields = features.split(",")
    return ",".join([*fields[:2], *fields[4:7]])
