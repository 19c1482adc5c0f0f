"""Bulgarian."""

from ppdb.lang.inflected import Inflected
from ppdb.lang.records import Gloss

_STRESS = "\u0301"


class Bulgarian(Inflected):
    negations = ("не", "нито", "няма", "никога", "никой", "нищо", "без")

    def gloss(self, text: str) -> Gloss:
        """Only dictionaries mark the stress."""
        return super().gloss(text.replace(_STRESS, ""))


LANGUAGE = Bulgarian
