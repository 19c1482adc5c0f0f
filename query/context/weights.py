"""Logistic models kept in a package's weights.tsv, with a row for each feature and a column for each model."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from ppdb.io.tables import packaged_rows

Weights = dict[str, float]
BIAS = "bias"


@cache
def weights_in(package: str, file: str = "weights.tsv") -> dict[str, Weights]:
    header, *rows = packaged_rows(package, file)
    return {name: {row[0]: float(row[n]) for row in rows if row[n]} for n, name in enumerate(header) if n}


def logits(weights: Weights, features: Mapping[str, Any]) -> Any:
    """The features are numbers, or arrays of one length. Each must have a weight, which is 0 if it is unused."""
    return weights[BIAS] + sum(weights[name] * values for name, values in features.items())
