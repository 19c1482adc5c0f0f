"""Finnish."""

from ppdb import tags
from ppdb.lang import libraries
from ppdb.lang.inflected import Inflected


class Finnish(Inflected):
    def _parts_of_speech(self, word: str) -> int:
        """A noun's endings can look like a verb's, but not like its third infinitive: puhumatta."""
        forms = libraries.paradigm(self.code, word) if word.endswith(("a", "ä")) else []
        has_infinitive = any(form.endswith(("matta", "mättä")) for form in forms)
        return tags.VERB if has_infinitive and not word.endswith(("ma", "mä")) else 0


LANGUAGE = Finnish
