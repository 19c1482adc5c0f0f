"""A fitted neural network with one hidden layer, which gives a probability for each of its classes.

`python -m benchmarks.refit` writes the files. A file has a row for each feature, with its lowest and highest value and
its weight in each hidden unit, and then a row for each class, with its threshold, its bias and the weight of each unit.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ppdb.io.tables import packaged_rows

# A value for each row, by the feature's name.
Features = dict[str, np.ndarray]

# The kinds of row in a file, and the feature that is always 1.
FEATURE, CLASS, BIAS = "feature", "class", "bias"


class Network(NamedTuple):
    features: list[str]
    # Each feature is held to the range that it had in the fit, so that unusual input gives no wild scores.
    low: np.ndarray
    high: np.ndarray
    # [feature, unit]
    hidden: np.ndarray
    classes: list[str]
    # The probability from which a class is acted on.
    thresholds: np.ndarray
    biases: np.ndarray
    # [class, unit]
    output: np.ndarray

    def predict(self, features: Features) -> np.ndarray:
        """[row, class]"""
        units = np.maximum(self.inputs(features).T.clip(self.low, self.high) @ self.hidden, 0)
        return probabilities(self.output @ units.T + self.biases[:, None])

    def inputs(self, features: Features) -> np.ndarray:
        """[feature, row]. The features must be the fitted ones, so that none is ever taken for 0."""
        if odd := features.keys() ^ self.features[:-1]:
            raise ValueError(f"the weights and the code differ in these features: {sorted(odd)}; refit the models")
        values = np.empty((len(self.features), len(next(iter(features.values())))), np.float32)
        values[-1] = 1
        for row, name in zip(values, self.features[:-1]):
            row[:] = features[name]
        return values

    def threshold(self, name: str) -> float:
        return float(self.thresholds[self.classes.index(name)])


def probabilities(logits: np.ndarray) -> np.ndarray:
    """[row, class] from [class, row]."""
    odds = np.exp((logits - logits.max(0)).astype(np.float64))
    return (odds / odds.sum(0)).T


@cache
def read_network(package: str, name: str) -> Network:
    """The one in the package's weights/NAME.tsv."""
    rows = packaged_rows(package, f"weights/{name}.tsv")
    features, classes = ({row[1]: row[2:] for row in rows if row[0] == kind} for kind in (FEATURE, CLASS))
    first, second = (np.array(list(table.values()), np.float32) for table in (features, classes))
    return Network(
        features=list(features),
        low=first[:, 0].copy(),
        high=first[:, 1].copy(),
        hidden=first[:, 2:].copy(),
        classes=list(classes),
        thresholds=second[:, 0].copy(),
        biases=second[:, 1].copy(),
        output=second[:, 2:].copy(),
    )
