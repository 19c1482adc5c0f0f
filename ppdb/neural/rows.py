"""What a masked language model is asked. It needs no torch."""

from typing import NamedTuple


class Row(NamedTuple):
    """Subwords, with the special ones, and the positions at which the model's predictions are wanted."""

    subwords: list[int]
    positions: list[int]
