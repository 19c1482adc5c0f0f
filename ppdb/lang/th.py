"""Thai, segmented by PyThaiNLP."""

import os
from collections.abc import Callable
from functools import cache

from ppdb.lang.unspaced import Unspaced

_READ_ONLY = "PYTHAINLP_READ_ONLY"


class Thai(Unspaced):
    own_script = "[\u0e01-\u0e4e]"
    segmenter = "pythainlp"
    word_letters = 10
    units_in_a_word = 4
    negations = ("ไม่", "มิ", "อย่า", "ไม่ได้", "ไม่ใช่", "ไม่มี", "ไม่เคย")

    def segment(self, text: str) -> list[str]:
        """Its dictionary has the vowel ำ as one character, which `clean` has made two."""
        word_tokenize = _word_tokenizer()
        if "\u0e33" in text:
            return word_tokenize(text, engine="newmm")
        words = word_tokenize(text.replace("\u0e4d\u0e32", "\u0e33"), engine="newmm")
        return [word.replace("\u0e33", "\u0e4d\u0e32") for word in words]


@cache
def _word_tokenizer() -> Callable[..., list[str]]:
    """Importing PyThaiNLP makes a folder in the user's home, unless it is told not to. We download nothing into it."""
    user_has_chosen = _READ_ONLY in os.environ or "PYTHAINLP_READ_MODE" in os.environ
    if not user_has_chosen:
        os.environ[_READ_ONLY] = "1"
    try:
        from pythainlp.tokenize import word_tokenize
    finally:
        # The program may want PyThaiNLP's downloads for itself.
        if not user_has_chosen:
            os.environ.pop(_READ_ONLY, None)
    return word_tokenize


LANGUAGE = Thai
