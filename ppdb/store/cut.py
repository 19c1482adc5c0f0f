"""Where a lookup's default list ends. Only a database whose scores are probabilities stores a cut."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import neg
from typing import NamedTuple


class Cut(NamedTuple):
    """A paraphrase is shown if its score reaches the `floor`, and is at most the `margin` below its list's best."""

    floor: float
    margin: float

    def least(self, best: float) -> float:
        """The lowest score that is shown in a list whose first is `best`."""
        within_margin = best - self.margin
        return within_margin if within_margin > self.floor else self.floor

    def length(self, scores: Sequence[float]) -> int:
        """How many of a list's scores, which come highest first, are shown."""
        if not scores:
            return 0
        return bisect_right(scores, -self.least(scores[0]), key=neg)
