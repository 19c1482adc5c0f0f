"""Linear probes of an entailment model's states. They tell a good pair from a bad one better than its three logits.

A model's file has a row for each probe: its name, its bias, and its weight for each dimension of the state.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ppdb.io.tables import packaged_rows
from ppdb.query.context.close_look import file_name

# Each predicts people's rating, or whether a pair has a label. Only the last changes, in sign, when a pair is reversed.
SYMMETRIC = ("rating", "good", "general or specific", "other form", "related", "opposite", "unrelated")
DIRECTED = "general rather than specific"
NAMES = (*SYMMETRIC, DIRECTED)


class Probes(NamedTuple):
    # [probe], in the order of NAMES.
    biases: np.ndarray
    # [probe, dimension]
    weights: np.ndarray

    def predict(self, states: np.ndarray) -> np.ndarray:
        """[pair, probe] from [pair, direction, dimension]."""
        values = [inputs(name, states) @ weights for name, weights in zip(NAMES, self.weights)]
        return np.column_stack(values) + self.biases


def inputs(name: str, states: np.ndarray) -> np.ndarray:
    """[pair, dimension]: what a probe reads."""
    forward, backward = states[:, 0], states[:, 1]
    return forward - backward if name == DIRECTED else forward + backward


@cache
def read_probes(model: str) -> Probes:
    rows = {name: values for name, *values in packaged_rows(__package__, file_name(model))}
    table = np.array([rows[name] for name in NAMES], np.float32)
    return Probes(biases=table[:, 0], weights=table[:, 1:])
