"""Korean. Kiwi parts a noun from its particles and finds a verb's lemma; without it, words are what spaces part."""

from functools import cached_property
from itertools import groupby, takewhile
from operator import attrgetter
from typing import Any

from ppdb import tags
from ppdb.lang.base import Language
from ppdb.lang.records import BARRIER, TokenRule, Tokens, WordClass
from ppdb.surrogates import without_surrogates
from ppdb.text import clean, pieces

# The tag of a word's particles. Any other token's tag is its lemma, if that differs from it.
_PARTICLES = "J"
_DICTIONARY_ENDING = "다"
# Kiwi's tags begin so for a particle or the copula, and for a symbol that is no letter or digit.
_BOUND, _PUNCTUATION = ("J", "VCP"), ("SF", "SP", "SS", "SE", "SO", "SW")
_ENDINGS = (
    "었/EP 다/EF", "었/EP 어/EF", "었/EP 어요/EF", "었/EP 습니다/EF", "어/EF", "어요/EF", "습니다/EF",
    "고/EC", "어서/EC", "지/EC", "게/EC", "면/EC", "은/ETM", "을/ETM",
)  # fmt: skip
_VERB_ENDINGS = ("는다/EF", "는/ETM")
_CASES = ("이/JKS", "을/JKO", "은/JX", "도/JX", "의/JKG", "에/JKB", "에서/JKB", "으로/JKB", "과/JC")


class Korean(Language):
    segmenter = "kiwipiepy"
    lists_lemmas = True
    negations = ("안", "못", "않다", "없다", "아니다", "전혀", "결코")

    @cached_property
    def _kiwi(self) -> Any:
        from kiwipiepy import Kiwi

        return Kiwi(num_workers=0, load_multi_dict=False)

    def looks_like(self, text: str) -> bool:
        return any("가" <= char <= "힣" for char in text)

    def tokenize(self, text: str) -> Tokens:
        if not self.has_segmenter:
            return super().tokenize(text)
        found = Tokens([], [])
        for piece in pieces(without_surrogates(clean(text))):
            for _, word in groupby(self._kiwi.tokenize(piece), attrgetter("sent_position", "word_position")):
                for morphemes in _tokens_of(list(word)):
                    found.words.append(piece[morphemes[0].start : max(one.end for one in morphemes)])
                    found.tags.append(_PARTICLES if morphemes[0].tag.startswith(_BOUND) else _lemma(morphemes))
        return found

    def tag_tokens(self, words: list[str]) -> Tokens:
        return Tokens(words, [""] * len(words))

    def token_rule(self, text: str, tag: str) -> TokenRule:
        if tag == _PARTICLES:
            return TokenRule(BARRIER, (text,) * 4, 0, BARRIER, WordClass.PARTICLE)
        rule = super().token_rule(text, tag)
        if not tag.endswith(_DICTIONARY_ENDING):
            return rule
        return rule._replace(texts=(text, text, tag, tag), tag=tags.VERB)

    def _base(self, word: str) -> str:
        morphemes = self._kiwi.tokenize(word) if self.has_segmenter else []
        stem = list(takewhile(lambda one: not one.tag.startswith(("E", *_BOUND)), morphemes))
        return "".join(one.form for one in stem) or word

    def is_fixed(self, word: str) -> bool:
        """A negation takes endings too."""
        return word.startswith(("않", "없", "아니", "못")) or super().is_fixed(word)

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        morphemes = self._kiwi.tokenize(text) if self.has_segmenter and " " not in text else []
        if not morphemes:
            return {}
        endings: tuple[str, ...] = ()
        if len(morphemes) > 1 and morphemes[-1].form == _DICTIONARY_ENDING and morphemes[-1].tag.startswith("E"):
            morphemes.pop()
            endings = _ENDINGS + (_VERB_ENDINGS if morphemes[-1].tag.startswith(("VV", "XSV")) else ())
        elif morphemes[-1].tag.startswith("NN"):
            endings = _CASES
        stem = [(one.form, one.tag) for one in morphemes]
        return {name: self._kiwi.join(stem + [tuple(part.split("/")) for part in name.split()]) for name in endings}


def _tokens_of(word: list[Any]) -> list[list[Any]]:
    """A word's morphemes as its head, its particles and its punctuation. A contraction, such as 난, stays whole."""
    tokens = [[word[0]]]
    for one in word[1:]:
        last = tokens[-1]
        is_first_particle = one.tag.startswith(_BOUND) and not last[0].tag.startswith(_BOUND)
        is_new = is_first_particle or one.tag.startswith(_PUNCTUATION) or last[0].tag.startswith(_PUNCTUATION)
        if is_new and one.len and one.start >= max(earlier.end for earlier in last):
            tokens.append([one])
        else:
            last.append(one)
    return tokens


def _lemma(morphemes: list[Any]) -> str:
    stem = list(takewhile(lambda one: not one.tag.startswith("E"), morphemes))
    is_predicate = 0 < len(stem) < len(morphemes)
    return "".join(one.form for one in stem) + _DICTIONARY_ENDING if is_predicate else ""


LANGUAGE = Korean
