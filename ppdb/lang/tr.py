"""Turkish."""

from ppdb.lang.inflected import Inflected
from ppdb.text import clean


class Turkish(Inflected):
    negations = ("değil", "yok", "hiç", "asla", "hayır")

    def lower(self, text: str) -> str:
        """İ and i are one letter, and I and ı another."""
        return text.replace("İ", "i").replace("I", "ı").lower()

    def capitalised(self, text: str) -> str:
        return super().capitalised("İ" + text[1:] if text.startswith("i") else text)

    def key(self, phrase: str) -> str:
        return self.lower(clean(phrase))

    def other_keys(self, phrase: str) -> list[str]:
        """A keyboard without İ gives I for it."""
        return [self.key(clean(phrase).replace("I", "İ"))]


LANGUAGE = Turkish
