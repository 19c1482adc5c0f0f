"""English. The modules beside this one are imported when they are needed, which a lookup never does."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

from ppdb.lang.base import Language
from ppdb.lang.records import GLUE_LEFT, Agreement, Analysis, Gloss, Place, TokenRule, Tokens
from ppdb.text import clean

# What other tokenisers make of a contraction: do n't, don 't and don ' t.
_SPLIT_CLITIC = r"(?i)(?<=\w) (?:(') (?=(?:s|t|m|d|re|ve|ll)\b)|(?=(?:'(?:s|t|m|d|re|ve|ll)|n't)\b))"


class English(Language):
    masked_model = "FacebookAI/roberta-base"
    has_context_weights = True
    entailment_model = "cross-encoder/nli-deberta-v3-small"
    sure_score = 0.8
    has_full_lists = True

    @cached_property
    def _morphology(self) -> Any:
        return import_module(f"{__name__}.morphology")

    def _apostrophe_glue(self, token: str) -> int:
        return GLUE_LEFT if token.startswith("'") else 0

    def detokenize(self, tokens: Sequence[str]) -> str:
        return super().detokenize(" ".join(tokens).replace(" n't", "n't").split(" "))

    def tokenize(self, text: str) -> Tokens:
        text = clean(text)
        if "'" in text:
            # Moses would split the `'t` of text that is already tokenised a second time.
            text = re.sub(_SPLIT_CLITIC, r"\1", text)
        return super().tokenize(text)

    def tag_tokens(self, words: list[str]) -> Tokens:
        for n in range(1, len(words)):
            if words[n] == "n't":  # Penn's do n't is Moses's don 't.
                words[n - 1 : n + 1] = words[n - 1] + "n", "'t"
        return super().tag_tokens(words)

    def token_rule(self, text: str, tag: str) -> TokenRule:
        return self._morphology.token_rule(text, super().token_rule(text, tag))

    def _word_class(self, word: str) -> int:
        return self._morphology.word_class(word, super()._word_class(word))

    def gloss(self, text: str) -> Gloss:
        from ppdb.lang.en import glosses

        text, tag = glosses.without_lead(text)
        return Gloss(text, tag, super().gloss(text).is_definition or glosses.is_about_the_word(text))

    def analyse(self, key: str) -> Analysis:
        return self._morphology.refine(super().analyse(key), key)

    def names(self, text: str, analysis: Analysis) -> Sequence[str]:
        return [] if text.islower() else [word.lower() for word in text.split() if word[0].isupper() and word != "I"]

    def _words_of(self, key: str) -> list[str]:
        if "'" not in key:
            return key.replace("-", " ").split() or [key]
        return re.findall(r"'\w+|[^\s'-]+", key.replace("one's", "his").replace("won't", "will not")) or [key]

    def _base(self, word: str) -> str:
        return self._morphology.base(word)

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        return self._morphology.forms(text, tag)

    def is_plural(self, key: str) -> bool:
        return self._morphology.is_plural(key)

    def places(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        from ppdb.lang.en.places import in_its_degree, places

        return (in_its_degree(text, place) for place in places(self.free_stretches(text, known)))

    def spans(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        from ppdb.lang.en.places import in_its_degree

        return (in_its_degree(text, place) for place in super().spans(text, known))

    def vetted_places(self, text: str, least: float = 0) -> Iterator[Place]:
        from ppdb.lang.en.places import in_its_degree
        from ppdb.lang.en.vetted import vetted_places

        return (in_its_degree(text, place) for place in vetted_places(text, least))

    def agreement(self, text: str, start: int, paraphrase: str) -> Agreement | None:
        from ppdb.lang.en.places import article_before

        return article_before(text, start, paraphrase)

    def agreement_after(self, text: str, end: int, paraphrase: str) -> Agreement | None:
        from ppdb.lang.en.places import possessive_after

        return possessive_after(text, end, paraphrase)


LANGUAGE = English
