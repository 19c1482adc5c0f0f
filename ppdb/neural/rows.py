"""What a masked language model is asked, and what it answers. It needs no torch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Question(NamedTuple):
    """How likely each of some subwords is at a position of a row."""

    position: int
    subwords: Sequence[int]


class Row(NamedTuple):
    """Subwords, with the special ones, and what is wanted of them."""

    subwords: list[int]
    questions: Sequence[Question] = ()
    wants_states: bool = False


class Answer(NamedTuple):
    # For each question, its subwords' log-probabilities.
    log_probabilities: list[np.ndarray]
    # [position, dimension]: unit vectors from two thirds of the way up, where they say most of meaning.
    states: np.ndarray | None
