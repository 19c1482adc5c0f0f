"""English lemmas and inflections, from lemminflect's tables. Nothing is guessed for an unknown word."""

import re
from functools import lru_cache

import lemminflect

from ppdb import tags
from ppdb.builders.morphology.language import BINDS_BACK, NOT_FIRST, TRIM_LAST, Analysis, Language, TokenRule

_POS = {"NOUN": tags.NOUN, "VERB": tags.VERB, "ADJ": tags.ADJECTIVE, "ADV": tags.ADVERB}
_VERB_FORMS = {"past": "VBD", "participle": "VBN", "gerund": "VBG", "third person": "VBZ"}
_BRITISH = [(r"(?<=\w\w\w)our", "or"), (r"(?<=\w\w\w[iy])s(?=e$|ation$)", "z"), (r"(?<=\w\w[tb])re$", "er")]
_NEGATED = re.compile(r"(un|in|im|il|ir|dis|non)(\w{4,})|(\w{3,})(less)")
_WORD = re.compile(r"'\w+|[^\s'-]+")


@lru_cache(1 << 17)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """A lower-case word's lemmas under each part of speech that it can be."""
    return {pos: found for pos, found in lemminflect.getAllLemmas(word).items() if pos in _POS}


@lru_cache(1 << 16)
def _inflections(lemma: str) -> dict[str, tuple[str, ...]]:
    return lemminflect.getAllInflections(lemma)


def _only_lemma(word: str, *kinds: str) -> str:
    """The word's lemma if it can be nothing but an inflection of it, as one of `kinds`; else the word."""
    found = lemmas(word)
    choices = {lemma for options in found.values() for lemma in options}
    return choices.pop() if len(choices) == 1 and any(kind in found for kind in kinds) else word


def _is_inflected(word: str) -> bool:
    return any(word not in options for options in lemmas(word).values())


class English(Language):
    def _base(self, word: str) -> str:
        found = lemmas(word)
        others = (lemma for pos in ("VERB", "NOUN", "ADJ") for lemma in found.get(pos, ()) if lemma != word)
        word = next(others, word if found or len(word) < 5 else word.removesuffix("s"))
        for pattern, american in _BRITISH:
            word = re.sub(pattern, american, word)
        return word

    def token_rule(self, text: str, tag: str) -> TokenRule:
        flags = super().token_rule(text, tag).flags
        if text.startswith("'"):
            # The 's of "he's" can be cut off; the 't of "don't" and the 'clock of "o'clock" can't.
            flags |= NOT_FIRST if flags else NOT_FIRST | BINDS_BACK
        elif text.lower() == "to":
            flags &= ~TRIM_LAST  # have to, used to
        if not text.islower() or text in self._grammar or self.has_role(text, "negation"):
            return TokenRule(flags, (text,) * 4)
        # Only a verb at the front is surely the head: the last word of "wear shoes" is not.
        first = text if "NOUN" in lemmas(text) else _only_lemma(text, "VERB")
        return TokenRule(flags, (text, first, text, _only_lemma(text, *_POS)))

    def split(self, key: str) -> list[str]:
        return _WORD.findall(key.replace("one's", "his").replace("won't", "will not")) or [key]

    def analyse(self, key: str) -> Analysis:
        analysis, words = super().analyse(key), key.split()
        content, affix = list(analysis.content), ""
        for n, word in enumerate(content):
            if (match := _NEGATED.fullmatch(word)) and lemmas(stem := match[2] or match[3]):
                content[n], affix = self.base(stem), match[1] or match[4]
            elif word.endswith("ful") and lemmas(word[:-3]):
                content[n] = word[:-3] + "+"
        if affix == "less":
            content = [word + "+" for word in content]
        return analysis._replace(
            content=content,
            affix=affix,
            tag=analysis.tag | (sum(_POS[pos] for pos in lemmas(key)) if len(words) == 1 else 0),
            inflected=_is_inflected(words[0]) or _is_inflected(words[-1]),
        )

    def forms(self, text: str, tag: int) -> dict[str, str]:
        words, forms = text.split(" "), {}
        if tag & tags.VERB and words[0] not in ("be", "can", "may", "must", "shall", "will"):
            table = _inflections(words[0])
            rest = text[len(words[0]) :]
            if "VBD" in table and not {"and", "or"}.intersection(words):
                forms = {name: table.get(penn, table["VBD"])[0] + rest for name, penn in _VERB_FORMS.items()}
        if tag & tags.NOUN and not any(word in self._grammar for word in words):
            plurals = _inflections(words[-1]).get("NNS", ())
            if plurals and not _is_inflected(words[-1]):
                forms["plural"] = " ".join([*words[:-1], plurals[0]])
        if tag & tags.ADJECTIVE and len(words) == 1 and "JJ" in (table := _inflections(text)):
            for name, penn, adverb in (("comparative", "JJR", "more"), ("superlative", "JJS", "most")):
                # The tables give every adjective a suffix, even "eerieer".
                short = penn in table and len(text) <= 7 and not text.endswith("ie")
                forms[name] = table[penn][0] if short else f"{adverb} {text}"
        return forms
