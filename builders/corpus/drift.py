"""Noticing where a corpus's sides slip out of step or change language.

A sentence's length predicts its translation's (Gale and Church 1993). So in each window of pairs the two sides'
lengths are correlated, as they are and with one side moved by a few lines.
"""

from collections.abc import Sequence

import numpy as np

from ppdb.builders.corpus.pairs import LanguagePair, SentencePair
from ppdb.lang.identify import other_language

WINDOW = 100
_MAX_SLIP = 10
_FEWEST = 20
MAX_WARNINGS = 20
# Sides match above the first correlation, and don't below the second.
_MATCHED = 0.45
_UNMATCHED = 0.2
# Lengths that vary less than this say nothing.
_LEAST_SPREAD = 0.3
_UNRELATED_WINDOWS = 3
# After this many rows, a new detector knows what one that saw the whole corpus does.
MEMORY = _UNRELATED_WINDOWS * WINDOW


class DriftDetector:
    """One corpus. Each fault is reported where it begins, in `warnings` as (line, message)."""

    def __init__(self, languages: LanguagePair) -> None:
        self.languages = languages
        self.warnings: list[tuple[int, str]] = []
        self._before: Sequence[SentencePair] = []
        self._slip = 0
        self._unrelated: list[int] = []
        self._seen: list[str | None] = [None, None]

    def check(self, window: Sequence[SentencePair]) -> None:
        """Only the last window may be short."""
        if len(window) >= _FEWEST:
            self._check_lengths(window)
        for side, lang in enumerate(self.languages):
            found = other_language(_texts(window, side), lang)
            if found and found != self._seen[side]:
                rows = [*self._before, *window]
                odd = np.array([bool(other_language([text], lang, 1)) for text in _texts(rows, side)])
                self._warn(rows[_change_point(odd - 0.1)].line, f"from about here, the {lang} side looks like {found}")
            self._seen[side] = found
        self._before = window

    def _warn(self, line: int, message: str) -> None:
        if len(self.warnings) < MAX_WARNINGS:
            self.warnings.append((line, message))

    def _check_lengths(self, window: Sequence[SentencePair]) -> None:
        (src, trg), spread = _lengths(window)
        # The correlation for each slip: that of the source at n with the target at n + slip.
        fits = np.correlate(np.pad(trg, _MAX_SLIP), src) / len(src)
        slip = int(fits.argmax()) - _MAX_SLIP
        now = fits[self._slip + _MAX_SLIP]
        # Chance gives a correlation a deviation of one over the root of the count.
        if fits.max() > max(_MATCHED, 3.2 / np.sqrt(len(src))) and fits.max() - now > 0.3 and now < 0.35:
            self._report_slip([*self._before, *window], slip)
        if fits.max() > _MATCHED or fits[_MAX_SLIP] > _UNMATCHED:
            self._unrelated = []
        elif spread > _LEAST_SPREAD and np.mean([len(row.src) + len(row.trg) for row in window]) > 40:
            self._unrelated.append(window[0].line)
            if len(self._unrelated) == _UNRELATED_WINDOWS:
                self._warn(self._unrelated[0], "from about here, the two sides' lengths are unrelated; check the order")

    def _report_slip(self, rows: Sequence[SentencePair], slip: int) -> None:
        (src, trg), _ = _lengths(rows)
        old, new = (np.minimum((src - np.roll(trg, -moved)) ** 2, 3) for moved in (self._slip, slip))
        if slip:
            late = self.languages[1] if slip > 0 else self.languages[0]
            lines = "1 line" if abs(slip) == 1 else f"{abs(slip)} lines"
            message = f"the sides have slipped out of step: {late} is {lines} late; mend the files"
        else:
            message = "they are in step again"
        self._warn(rows[_change_point(old - new)].line, f"from about here, {message}")
        self._slip = slip


def _texts(rows: Sequence[SentencePair], side: int) -> list[str]:
    return [row.trg if side else row.src for row in rows]


def _lengths(rows: Sequence[SentencePair]) -> tuple[np.ndarray, float]:
    """Each side's standardised log lengths, which are 0 for an empty line, and the smaller of their deviations."""
    lengths = np.array([[len(row.src) for row in rows], [len(row.trg) for row in rows]])
    logs = np.log1p(lengths)
    known = lengths > 0
    counts = np.maximum(known.sum(1, keepdims=True), 1)
    logs = (logs - logs.sum(1, keepdims=True) / counts) * known
    spreads = logs.std(1, keepdims=True)
    return logs / np.maximum(spreads, 1e-6), float(spreads.min())


def _change_point(gains: np.ndarray) -> int:
    """The place from which the sum to the end is greatest."""
    return int(np.cumsum(gains[::-1])[::-1].argmax())
