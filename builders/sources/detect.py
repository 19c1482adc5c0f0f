"""Telling which of a few languages some text is in."""

import re
from collections.abc import Sequence

from ppdb.builders.morphology import english, wordlists
from ppdb.text import JAPANESE, key

_CYRILLIC, _ARABIC = re.compile("[\u0400-\u04ff]"), re.compile("[\u0600-\u06ff]")
_SCRIPTS = {
    "ja": JAPANESE,
    "zh": re.compile("^[^\u3041-\u30fa]*[\u3400-\u9fff][^\u3041-\u30fa]*$"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "el": re.compile("[\u0370-\u03ff]"),
    "he": re.compile("[\u05d0-\u05ea]"),
    "hi": re.compile("[\u0900-\u097f]"),
    "th": re.compile("[\u0e00-\u0e7f]"),
    **dict.fromkeys(("ru", "uk", "bg", "be", "mk"), _CYRILLIC),
    **dict.fromkeys(("ar", "fa", "ur"), _ARABIC),
}
_LATIN_WORD = re.compile("[a-z\u00df-\u024f]+")
_NOT_PROSE = re.compile(r"https?://\S+|\S+\.(com|org|net|jp|de|fr)\b\S*|^CC-BY.*", re.IGNORECASE)


def likeness(texts: Sequence[str], lang: str) -> float:
    """From 0 to 1: how much the texts look like the language, by script and then by its commonest words."""
    texts = [key(text[:500], "") for text in texts if text.strip()]
    if lang in _SCRIPTS:
        return sum(bool(_SCRIPTS[lang].search(text)) for text in texts) / max(len(texts), 1)
    latin = [_NOT_PROSE.sub("", text) for text in texts if not any(s.search(text) for s in _SCRIPTS.values())]
    words = [word for text in latin for word in _LATIN_WORD.findall(text)]
    if not words:
        return 0.0
    common = wordlists.grammar_words(lang)
    known = sum(word in common or lang == "en" and bool(english.lemmas(word)) for word in words) / len(words)
    worded = sum(bool(_LATIN_WORD.search(text)) for text in latin) / len(texts)
    return worded * (0.2 + 0.8 * min(1, known * (1 if lang == "en" else 2)))


def guess_language(texts: Sequence[str]) -> str:
    """The likeliest of the languages that the build has rules for; in doubt, English."""
    return max(("en", "ja", "de", "fr", "es"), key=lambda lang: likeness(texts, lang) + 0.2 * (lang == "en"))
