"""Spanish needs no code of its own, only the word lists beside this file."""

from ppdb.lang.inflected import Inflected

LANGUAGE = Inflected
