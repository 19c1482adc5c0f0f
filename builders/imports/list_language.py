"""The language of a list of synonyms. It has no sentences, so its words are looked up in wordfreq's lists."""

import math
import re
from collections.abc import Sequence

import wordfreq

from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label
from ppdb.io.list_mistakes import GLOSSARY_REMEDY
from ppdb.io.list_rules import Rule
from ppdb.lang import language, scripts
from ppdb.lang.identify import guess_language
from ppdb.text import fold

# As LibreOffice names them: th_de_DE_v2.dat, thes_fr.dat.
_THESAURUS_NAME = re.compile(r"th(?:es)?_([a-z]{2,3})[_.]")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Half the least frequency in wordfreq's small lists.
_UNLISTED = 5e-7
# A language that has this share of the words among its common ones needs no comparing with the others.
_PLAIN_SHARE = 0.8
# With fewer lines, a column of loanwords could pass for another language.
_GLOSSARY_LINES = 5


def list_language(path: StrPath, texts: Sequence[str]) -> str:
    named = _THESAURUS_NAME.match(file_name(path))
    if found := named[1] if named else _evident_language(texts):
        return found
    raise InputError(f"cannot tell the language of {label(path)}; give it with --lang, such as --lang en")


def check_one_language(path: StrPath, rules: Sequence[Rule]) -> None:
    """Refuse a glossary of two languages that share a script. The list's reader finds those that don't."""
    rows = [rule.texts() for rule in rules if len(rule.texts()) > 1]
    if len(rows) < _GLOSSARY_LINES:
        return
    left, right = [row[0] for row in rows], [row[1] for row in rows]
    one, other = _evident_language(left), _evident_language(right)
    if not one or not other or one == other or scripts.scripts_of(one).isdisjoint(scripts.scripts_of(other)):
        return
    if min(_known_share(_words(right), one), _known_share(_words(left), other)) < 0.5:
        raise InputError(
            f"{label(path)}, line {rules[0].line}: the first column looks like {one} and the second like {other}; "
            f"{GLOSSARY_REMEDY}"
        )


def _evident_language(texts: Sequence[str]) -> str | None:
    guess, words = guess_language(texts), _words(texts)
    if language(guess).own_script or _known_share(words, guess, "small") >= _PLAIN_SHARE:
        return guess
    candidates = sorted(wordfreq.available_languages("small"), key=lambda code: (code != guess, code))
    in_script = [code for code in candidates if 2 * sum(map(bool, map(scripts.any_script(code), words))) > len(words)]
    spaced = [code for code in in_script if not language(code).own_script]
    best = max(spaced, key=lambda code: _log_likelihood(words, code), default=None)
    return best if best and _known_share(words, best) >= 0.5 else None


def _words(texts: Sequence[str]) -> list[str]:
    return list({word for text in texts for word in _WORD.findall(fold(text[:500]).casefold())})


def _known_share(words: Sequence[str], lang: str, wordlist: str = "best") -> float:
    if lang not in wordfreq.available_languages(wordlist):
        return 0.0
    return sum(map(wordfreq.get_frequency_dict(lang, wordlist).__contains__, words)) / max(len(words), 1)


def _log_likelihood(words: Sequence[str], lang: str) -> float:
    frequencies = wordfreq.get_frequency_dict(lang, "small")
    return math.fsum(math.log(frequencies.get(word, _UNLISTED)) for word in words)
