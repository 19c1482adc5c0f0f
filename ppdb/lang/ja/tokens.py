"""MeCab with IPADIC. A token's tag is `part of speech,subclass,conjugation class,conjugated form,base form`."""

import threading
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ppdb import extras
from ppdb.lang.records import Tokens
from ppdb.surrogates import without_surrogates
from ppdb.text import clean, pieces

# A tagger neither pickles nor can be shared.
_THREAD = threading.local()
_UNKNOWN_NOUN = "名詞,一般,*,*,*"


class Morpheme(NamedTuple):
    """IPADIC writes * for a field that it doesn't know."""

    text: str
    pos: str
    subclass: str
    conjugation: str
    form: str
    base: str
    reading: str

    @property
    def tag(self) -> str:
        return ",".join(self[1:6])


def morphemes(text: str) -> list[Morpheme]:
    return list(map(_morpheme, _lines(text)))


def _lines(text: str) -> list[str]:
    """MeCab's line for each morpheme. They are read in half the time that its nodes take."""
    if not hasattr(_THREAD, "tagger"):
        extras.require("text", "tokenising Japanese")
        import fugashi
        import ipadic

        _THREAD.tagger = fugashi.GenericTagger(ipadic.MECAB_ARGS)
    lines = []
    for piece in pieces(without_surrogates(text)):
        lines += _THREAD.tagger.parse(piece).split("\n")[:-1]
    return lines


@lru_cache(1 << 16)
def _morpheme(line: str) -> Morpheme:
    text, _, features = line.rpartition("\t")
    pos, subclass, _, _, conjugation, form, base, *sounds = features.split(",")
    return Morpheme(text, pos, subclass, conjugation, form, base, sounds[0] if sounds else "")


@lru_cache(1 << 16)
def _tag(line: str) -> str:
    return _morpheme(line).tag


def tokenize(text: str) -> Tokens:
    lines = _lines(clean(text))
    return Tokens([_morpheme(line).text for line in lines], list(map(_tag, lines)))


def tag_tokens(words: list[str]) -> Tokens:
    """Each of another tool's tokens takes the tag of the morpheme that it ends with."""
    words = [word.replace(" ", "") for word in words]
    # Only two words in Latin letters need a space to stay apart.
    text = "".join(
        word + " " if (word[-1] + after[:1]).isascii() else word for word, after in zip(words, [*words[1:], ""])
    )
    ours = morphemes(clean(text))
    ending_at = dict(zip(accumulate(len(one.text) for one in ours), ours))
    return Tokens(words, [_retag(word, ending_at.get(end)) for word, end in zip(words, accumulate(map(len, words)))])


def _retag(word: str, last: Morpheme | None) -> str:
    if last is None or not word.endswith(last.text):
        return _UNKNOWN_NOUN
    if last.base == "*":
        return last.tag
    return last._replace(base=word.removesuffix(last.text).replace(",", "") + last.base).tag
