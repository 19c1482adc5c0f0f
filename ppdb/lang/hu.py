"""Hungarian."""

from ppdb import tags
from ppdb.lang import libraries
from ppdb.lang.inflected import Inflected
from ppdb.lang.records import Gloss

# Latin-1 lacks the double acute, so older dictionaries have these letters, which Hungarian doesn't use, in its place.
_DOUBLE_ACUTES = str.maketrans("ôõûÔÕÛ", "őőűŐŐŰ")


class Hungarian(Inflected):
    def gloss(self, text: str) -> Gloss:
        return super().gloss(text.translate(_DOUBLE_ACUTES))

    def _parts_of_speech(self, word: str) -> int:
        """A noun's endings can look like a verb's, but not like its infinitive."""
        return tags.VERB if any(form.endswith("ni") for form in libraries.paradigm(self.code, word)) else 0


LANGUAGE = Hungarian
