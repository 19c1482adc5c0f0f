"""What a masked language model is asked. It needs no torch."""

from typing import NamedTuple


class Row(NamedTuple):
    """Subwords, with the special ones, and the positions at which the model's predictions are wanted."""

    subwords: list[int]
    positions: list[int]


class Marked(NamedTuple):
    """A text for an entailment model, in which the characters from `start` to before `end` are a span."""

    text: str
    start: int
    end: int


# The subwords of a premise and a hypothesis whose mean states are given.
FIRST, PREMISE_SPAN, HYPOTHESIS_SPAN, AFTER_HYPOTHESIS_SPAN = PLACES = range(4)
