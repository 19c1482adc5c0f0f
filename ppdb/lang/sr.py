"""Serbian, which is written in Cyrillic and in Latin letters alike."""

import re
from functools import cached_property

from ppdb.lang import libraries
from ppdb.lang.inflected import Inflected

_CYRILLIC = dict(
    zip("lj nj dž a b v g d đ e ž z i j k l m n o p r s t ć u f h c č š".split(), "љњџабвгдђежзијклмнопрстћуфхцчш")
)
_NEGATIONS = "ne ni niti nije nisam nisi nismo niste nisu neće neću nema nemam nemoj nikad nikada niko ništa nigde bez"


def _in_cyrillic(text: str) -> str:
    return re.sub("|".join(_CYRILLIC), lambda letter: _CYRILLIC[letter[0]], text)


class Serbian(Inflected):
    negations = (*_NEGATIONS.split(), *_in_cyrillic(_NEGATIONS).split())

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """The libraries' lists are in Latin letters."""
        latin = super().stop_words
        return latin | set(map(_in_cyrillic, latin))

    @cached_property
    def number_words(self) -> frozenset[str]:
        return libraries.number_words("sr") | libraries.number_words("sr_Latn")


LANGUAGE = Serbian
