"""Moses tokenisation for spaced languages, MeCab with IPADIC for Japanese."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ppdb import extras
from ppdb.text import clean

SENTENCE_START = "^"
_OPENERS = frozenset('.!?:"¿¡«')
_SPLIT_CLITIC = re.compile(r"(?<=\w) (?=('(s|t|m|d|re|ve|ll)|n't)\b)", re.IGNORECASE)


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


def _moses(lang: str) -> Callable[[str], Tokens]:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang=lang)

    def tokenize(text: str) -> Tokens:
        text = clean(text)
        if lang == "en":
            # Moses would split the `'t` of text that is already tokenised a second time.
            text = _SPLIT_CLITIC.sub("", text)
        words = moses.tokenize(text, escape=False)
        return Tokens(words, [SENTENCE_START if word in _OPENERS else "" for word in [".", *words][:-1]])

    return tokenize


@cache
def mecab() -> Any:
    """This process's tagger. A node's `feature_raw` has IPADIC's fields, separated by commas."""
    import fugashi
    import ipadic

    return fugashi.GenericTagger(ipadic.MECAB_ARGS)


def _tokenize_japanese(text: str) -> Tokens:
    nodes = mecab()(clean(text))
    return Tokens([node.surface for node in nodes], [_tag(node.feature_raw) for node in nodes])


@lru_cache(1 << 16)
def _tag(features: str) -> str:
    fields = features.split(",")
    return ",".join([*fields[:2], *fields[4:7]])
