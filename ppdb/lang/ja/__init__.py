"""Japanese. The modules beside this one are imported when they are needed, which a lookup never does."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import accumulate
from typing import Any

from ppdb import tags
from ppdb.lang.base import HAN_OR_KANA, Language
from ppdb.lang.records import GLUE_LEFT, Analysis, Gloss, Place, TokenRule, Tokens, WordClass
from ppdb.text import clean, fold_without_spaces

_SPACE_BESIDE_JAPANESE = "(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])"


class Japanese(Language):
    space = ""
    units_in_a_word = 2
    own_script = HAN_OR_KANA
    usual_before = (WordClass.GENITIVE,)
    longest = 5
    typed_endings = 2
    translated_bare = tags.VERB | tags.ADJECTIVE
    marked_share = 0.5
    splits_headwords = True
    gains_from_encoder = False
    has_context_weights = True
    sure_score = 0.6
    has_full_lists = True

    @cached_property
    def _tokens(self) -> Any:
        return import_module(f"{__name__}.tokens")

    @cached_property
    def _morphology(self) -> Any:
        return import_module(f"{__name__}.morphology")

    @cached_property
    def _conjugation(self) -> Any:
        return import_module(f"{__name__}.conjugation")

    def key(self, phrase: str) -> str:
        return fold_without_spaces(phrase)

    key_in_format_2 = key

    def is_lexical(self, token: str) -> bool:
        return self.is_in_own_script(token)

    def units(self, text: str) -> list[tuple[int, int]]:
        """Characters, with their voicing marks."""
        starts = [n for n, char in enumerate(text) if n == 0 or not (unicodedata.combining(char) or char in "ﾞﾟ")]
        return [(start, end) for start, end in zip(starts, [*starts[1:], len(text)]) if not text[start].isspace()]

    def is_whole(self, text: str, start: int, end: int) -> bool:
        before, after = (len(self.key(text[:offset])) for offset in (start, end))
        cuts = accumulate((len(self.key(word)) for word in self.tokenize(text).words), initial=0)
        return {before, after} <= set(cuts)

    def glue(self, token: str) -> int:
        return GLUE_LEFT

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Only two words in Latin letters keep their space."""
        return re.sub(r"(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(tokens))

    def tokenize(self, text: str) -> Tokens:
        return self._tokens.tokenize(text)

    def tokenize_corpus(self, text: str) -> Tokens:
        if re.search(r"\s", text):
            text = re.sub(_SPACE_BESIDE_JAPANESE, "", clean(text))
        return self.tokenize(text)

    def tag_tokens(self, words: list[str]) -> Tokens:
        return self._tokens.tag_tokens(words)

    def split_phrase(self, phrase: str) -> list[str]:
        return [one.text for one in self._tokens.morphemes(phrase)]

    def is_content(self, key: str) -> bool:
        """Grammar is written in hiragana, so a phrase that begins so is taken for it, honorifics aside."""
        is_number = key.removesuffix("つ").isnumeric()
        return not is_number and not re.search("^(?![おご][^ぁ-ゖ])[ぁ-ゖ]|を", key)

    def token_rule(self, text: str, tag: str) -> TokenRule:
        return self._morphology.token_rule(text, tag)

    def gloss(self, text: str) -> Gloss:
        return Gloss(text)

    def analyse(self, key: str) -> Analysis:
        return self._morphology.analyse(key)

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        return self._conjugation.forms(text, tag, rare_too)

    def headword_forms(self, text: str, tag: int, rare_too: bool) -> dict[str, str]:
        """The stem of 動く is also the noun 動き, but that of 利用する can only be the verb."""
        forms = self.forms(text, tag, rare_too)
        if tag & tags.CONJUGATION != tags.VERBAL_NOUN:
            forms.pop(self._conjugation.CONTINUATIVE, None)
        return forms

    def beside(self, text: str, tag: int, phrase_tag: int) -> str:
        return self._conjugation.beside(text, tag, phrase_tag)

    def places(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        from ppdb.lang.ja.places import places

        return places(text, known)

    def spans(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        from ppdb.lang.ja.spans import spans

        return spans(text, known)

    def vetted_places(self, text: str, least: float = 0) -> Iterator[Place]:
        from ppdb.lang.ja.places import vetted_places

        return vetted_places(text, least)

    def are_related(self, phrase: str, paraphrase: str) -> bool:
        """聞く and 聞こえる differ in grammar, and a loanword in tone."""
        both_have_endings = all(re.match(".[\u3041-\u3096]", text) for text in (phrase, paraphrase))
        same_root = phrase[0] == paraphrase[0] and both_have_endings
        is_loanword = re.match("[\u30a1-\u30fa]", paraphrase) and not re.match("[\u30a1-\u30fa]", phrase)
        return bool(same_root or is_loanword or phrase in paraphrase or paraphrase in phrase)


LANGUAGE = Japanese
