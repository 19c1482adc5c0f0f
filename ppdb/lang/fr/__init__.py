"""French."""

from ppdb.lang.inflected import Inflected


class French(Inflected):
    elides = True


LANGUAGE = French
