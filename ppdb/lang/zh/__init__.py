"""Chinese, segmented by jieba. A build counts words in their simplified spelling, and the traditional is a form."""

import re
from functools import cache, cached_property
from typing import Any

from ppdb.lang.records import KANJI, LATIN, Analysis, Gloss, Tokens
from ppdb.lang.unspaced import Unspaced
from ppdb.surrogates import without_surrogates

_HAN = "[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]"
# Characters that most Chinese sentences have, and few Japanese ones without kana.
_GRAMMAR = "[的是了在我你他她这這们們吗嗎]"
_NEGATORS = "不没沒未无無非别別"
# OpenCC's tables, by the name of the form that each gives.
_TRADITIONAL = {"Taiwan": "s2tw", "Hong Kong": "s2hk", "traditional": "s2t"}


class Chinese(Unspaced):
    own_script = _HAN
    segmenter = "jieba"
    word_letters = 4
    units_in_a_word = 2
    longest = 2
    translated_bare = 0

    @cached_property
    def _jieba(self) -> Any:
        """Left to load its dictionary itself, it writes a copy to the temporary folder, and trusts any found there."""
        import jieba

        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
        return tokenizer

    def segment(self, text: str) -> list[str]:
        """Its dictionary is in simplified characters."""
        plain = simplified(text)
        return self._jieba.lcut(plain if len(plain) == len(text) else text)

    def looks_like(self, text: str) -> bool:
        """It has no kana, and either Chinese grammar or a character that Japanese lacks."""
        if re.search("[\u3041-\u30fa]", text):
            return False
        han = "".join(re.findall(_HAN, text))
        return bool(re.search(_GRAMMAR, han)) or b"?" in han.encode("cp932", "replace")

    def tokenize_corpus(self, text: str) -> Tokens:
        return super().tokenize_corpus(simplified(text))

    def tag_tokens(self, words: list[str]) -> Tokens:
        return super().tag_tokens(list(map(simplified, words)))

    def frequency(self, word: str) -> float:
        """wordfreq's list is in simplified characters."""
        return super().frequency(word) or super().frequency(simplified(word))

    def is_fixed(self, word: str) -> bool:
        return word[:1] in _NEGATORS or word.isnumeric() or super().is_fixed(word)

    def gloss(self, text: str) -> Gloss:
        return Gloss(simplified(text))

    def analyse(self, key: str) -> Analysis:
        word = simplified(key)
        content, affix = self._without_grammar(word), ""
        if content[:1] in _NEGATORS and self.frequency(content[1:]):
            content, affix = content[1:], content[0]
        return Analysis(
            length=1,
            content=[content] if word not in self.grammar_words else [],
            affix=affix,
            numbers=tuple(re.findall(r"\d+", word)) or ((word,) if word.isnumeric() else ()),
            script=KANJI if self.is_in_own_script(word) else LATIN,
            words=[word],
            only_points=word in self.words("article", "subject"),
        )

    def _without_grammar(self, phrase: str) -> str:
        """很高兴 is 高兴 with a function word, but 目的 is a word of its own."""
        if not self.frequency(phrase):
            for word in sorted(self.grammar_words):
                rest = phrase.removeprefix(word) if phrase.startswith(word) else phrase.removesuffix(word)
                if rest != phrase and self.frequency(rest):
                    return rest
        return phrase.removesuffix("儿") if len(phrase) > 2 else phrase

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        return {name: _converter(table).convert(text) for name, table in _TRADITIONAL.items()}


def simplified(text: str) -> str:
    return _converter("t2s").convert(without_surrogates(text))


@cache
def _converter(table: str) -> Any:
    import opencc

    return opencc.OpenCC(table)


LANGUAGE = Chinese
