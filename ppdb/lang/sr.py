"""Serbian, which is written in Cyrillic and in Latin letters alike."""

import re

from ppdb.lang.inflected import Inflected

# The letters that are spelt with two come first, so that a pattern tries them first.
_LATIN_LETTERS = "lj nj dž a b v g d đ e ž z i j k l m n o p r s t ć u f h c č š".split()
_CYRILLIC = dict(zip(_LATIN_LETTERS, "љњџабвгдђежзијклмнопрстћуфхцчш"))
_LATIN = str.maketrans({cyrillic: latin for latin, cyrillic in _CYRILLIC.items()})
_NEGATIONS = "ne ni niti nije nisam nisi nismo niste nisu neće neću nema nemam nemoj nikad nikada niko ništa nigde bez"


def _in_cyrillic(text: str) -> str:
    return re.sub("|".join(_CYRILLIC), lambda letter: _CYRILLIC[letter[0]], text)


class Serbian(Inflected):
    negations = (*_NEGATIONS.split(), *_in_cyrillic(_NEGATIONS).split())

    def keys_of(self, words: frozenset[str]) -> frozenset[str]:
        keys = super().keys_of(words)
        return keys | set(map(_in_cyrillic, keys)) | {key.translate(_LATIN) for key in keys}


LANGUAGE = Serbian
