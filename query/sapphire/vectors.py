"""Word vectors for SAPPHIRE: from a text file, or from a transformer's layer."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from ppdb import extras
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.lines import MAX_LINE, SURROGATE, open_text
from ppdb.records import EncoderSettings

Sentences = Sequence[Sequence[str]]

_HEADER = re.compile(r"\d+ (?P<size>\d{1,9}) *")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_MBERT_LAYER = 8
_OTHER_FILE = "give a .vec file in fastText's or word2vec's text format"


class StaticVectors:
    """A file in fastText's or word2vec's text format. An unknown word is tried in lower case, then is zero."""

    is_mbert = False

    def __init__(self, path: StrPath) -> None:
        self.table: dict[str, np.ndarray] = {}
        self.size = 0
        self._size_in_header = 0
        for number, line in _decodable_lines(path):
            if number == 1 and (header := _HEADER.fullmatch(line)):
                self._size_in_header = int(header["size"])
            elif line.strip():
                word, vector = self._entry(line.rstrip(" ").split(" "), f"{label(path)}, line {number}")
                self.table.setdefault(word, vector)
        if not self.table:
            raise InputError(f"{label(path)} holds no vectors; {_OTHER_FILE}")

    def _entry(self, fields: list[str], place: str) -> tuple[str, np.ndarray]:
        """A word may have spaces, so its numbers are counted from the end of the line."""
        self.size = self.size or self._size_of_first(fields)
        parts, values = fields[: -self.size], fields[-self.size :]
        try:
            with np.errstate(over="ignore"):
                vector = np.array(values, np.float32)
        except ValueError:
            vector = None
        if not parts or self._has_surplus_number(parts) or vector is None or not np.isfinite(vector).all():
            raise InputError(f"{place}: not a word and {self.size or 'its'} numbers; {_OTHER_FILE}")
        return " ".join(parts), vector

    def _size_of_first(self, fields: list[str]) -> int:
        """A header may be out of date. It is believed if all that it leaves to the word is whole numbers."""
        count = len(list(takewhile(_is_number, reversed(fields[1:]))))
        left_to_word = fields[-count : -self._size_in_header]
        is_believed = 0 < self._size_in_header < count and all(map(str.isdecimal, left_to_word))
        return self._size_in_header if is_believed else count

    def _has_surplus_number(self, parts: list[str]) -> bool:
        """Only a header can tell "Windows 10" from a word with one number too many."""
        is_part_of_word = self.size == self._size_in_header and parts[-1].isdecimal()
        return len(parts) > 1 and _is_number(parts[-1]) and not is_part_of_word

    def __call__(self, sentences: Sentences) -> list[np.ndarray]:
        zero = np.zeros(self.size, np.float32)
        return [
            np.array([self.table.get(word, self.table.get(word.lower(), zero)) for word in words])
            for words in sentences
        ]


def _is_number(field: str) -> bool:
    """Not as `float` has it, for which "Nan" and "Infinity" are numbers."""
    return bool(_NUMBER.fullmatch(field))


def _decodable_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """word2vec cuts a long word in the middle of a character. No text can have such a word, so it is left out."""
    skipped = []
    with open_text(path, "utf-8") as text:
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                if SURROGATE.search(line.partition(" ")[0]):
                    skipped.append(number)
                else:
                    yield number, line.rstrip("\r\n").lstrip("\ufeff")
        except UnicodeError:
            raise InputError(f"{label(path)} is not valid {text.encoding.upper()}; convert it to UTF-8") from None
    if skipped:
        warnings.warn(
            f"{label(path)}: left out {len(skipped):,} of its words as not UTF-8, first on line {skipped[0]}; "
            "if the file has another encoding, convert it to UTF-8",
            stacklevel=2,
        )


class ContextualVectors:
    """Each word's mean subword vector."""

    def __init__(self, settings: EncoderSettings) -> None:
        extras.require("neural", "a transformer's vectors", "give --vectors")
        from ppdb.neural.encoder import Encoder

        self.encoder = Encoder(settings)

    @property
    def is_mbert(self) -> bool:
        """Whether they are the default ones: mBERT's, from its usual layer."""
        from ppdb.neural.encoder import ALIASES

        return self.encoder.settings.model == ALIASES["mbert"] and self.encoder.settings.layer in (None, _MBERT_LAYER)

    def __call__(self, sentences: Sentences) -> list[np.ndarray]:
        distinct = list(dict.fromkeys(map(tuple, sentences)))
        pooled = {}
        for words, (vectors, owners) in zip(distinct, self.encoder.encode(distinct)):
            sums = np.zeros((len(words), vectors.shape[1]), np.float32)
            found, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
            if len(found):
                sums[found] = np.add.reduceat(vectors, firsts) / counts[:, None]
            pooled[words] = sums
        return [pooled[tuple(words)] for words in sentences]
