"""Phrase pairs as token spans: finding those consistent with the links, and spelling them out."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.runtime.ragged import Ragged
from ppdb.kernels import kernel
from ppdb.lang.records import GLUE_LEFT, GLUE_RIGHT

# Where a token stands in its phrase.
MIDDLE, FIRST, LAST, ALONE = range(4)


class Spans(NamedTuple):
    """Phrase pairs, as [start, end) positions in a shard's flat token arrays. Each row of `ends` is a side."""

    sentences: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def where(self, keep: np.ndarray) -> "Spans":
        """`keep` is a mask or some rows."""
        rows = np.flatnonzero(keep) if keep.dtype == bool else keep
        return Spans(self.sentences.take(rows), self.starts.take(rows, 1), self.ends.take(rows, 1))


def consistent_spans(src: Ragged, trg: Ragged, links: Ragged, longest: int, loose: bool) -> Spans:
    """Every pair of spans that holds a link and that no link leaves (Koehn et al. 2003).

    Moses's spans are `loose`: they may begin and end on unlinked words.
    """
    room = (12 if loose else 4) * len(links.values) + 1
    while True:
        found = np.empty((5, room), np.int32)
        count = _find(src.starts, trg.starts, links, longest, loose, found)
        if count <= room:
            return Spans(found[0, :count], found[1:3, :count], found[3:5, :count])
        room = count


@kernel
def _find(
    src_starts: np.ndarray, trg_starts: np.ndarray, links: Ragged, longest: int, loose: bool, found: np.ndarray
) -> int:
    """Fill `found` as far as it goes, and return how many spans there are."""
    count = 0
    for n in range(len(src_starts) - 1):
        rows, columns = src_starts[n + 1] - src_starts[n], trg_starts[n + 1] - trg_starts[n]
        # The lowest and the highest position that each word is linked to; -1 is the highest of none.
        src_low, src_high = np.full(rows, columns), np.full(rows, -1)
        trg_low, trg_high = np.full(columns, rows), np.full(columns, -1)
        for at in range(links.starts[n], links.starts[n + 1], 2):
            i, j = links.values[at], links.values[at + 1]
            src_low[i], src_high[i] = min(src_low[i], j), max(src_high[i], j)
            trg_low[j], trg_high[j] = min(trg_low[j], i), max(trg_high[j], i)
        for first in range(columns):
            low, high = rows, -1
            for last in range(first, min(first + longest, columns)):
                low, high = min(low, trg_low[last]), max(high, trg_high[last])
                fits = 0 <= high < low + longest and (loose or min(trg_high[first], trg_high[last]) >= 0)
                for i in range(low, high + 1 if fits else 0):
                    fits = fits and src_low[i] >= first and src_high[i] <= last
                if not fits:
                    continue
                for start in range(low, max(high - longest, -1), -1):
                    if start < low and (not loose or src_high[start] >= 0):
                        break
                    for end in range(high, min(start + longest, rows)):
                        if end > high and (not loose or src_high[end] >= 0):
                            break
                        if count < found.shape[1]:
                            found[0, count] = n
                            found[1, count], found[3, count] = src_starts[n] + start, src_starts[n] + end + 1
                            found[2, count], found[4, count] = trg_starts[n] + first, trg_starts[n] + last + 1
                        count += 1
    return count


def spell(starts: np.ndarray, ends: np.ndarray, forms: np.ndarray, glue: np.ndarray, texts: Ragged) -> pa.Array:
    """The text of each span. `forms[token, place]` is the token's row of `texts` in each place of a phrase."""
    values, offsets = _spell(starts, ends, forms, glue, texts)
    return pa.LargeStringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(values))


@kernel
def _spell(
    starts: np.ndarray, ends: np.ndarray, forms: np.ndarray, glue: np.ndarray, texts: Ragged
) -> tuple[np.ndarray, np.ndarray]:
    values, offsets = np.empty(0, np.uint8), np.zeros(len(starts) + 1, np.int64)
    for writing in (False, True):
        values, size = np.empty(offsets[-1], np.uint8), 0
        for n in range(len(starts)):
            for token in range(starts[n], ends[n]):
                if token > starts[n] and not (glue[token] & GLUE_LEFT or glue[token - 1] & GLUE_RIGHT):
                    if writing:
                        values[size] = ord(" ")
                    size += 1
                form = forms[token, FIRST * (token == starts[n]) + LAST * (token == ends[n] - 1)]
                for at in range(texts.starts[form], texts.starts[form + 1]):
                    if writing:
                        values[size] = texts.values[at]
                    size += 1
            offsets[n + 1] = size
    return values, offsets
