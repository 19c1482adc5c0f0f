"""The ranker's fitted networks, in weights/, and a way to run them whose result doesn't depend on the batch."""

import numpy as np

from ppdb.kernels import kernel
from ppdb.network import Features, Network, probabilities, read_network

# Whether a phrase is a unit; how a candidate relates to its phrase; whether a pair stays good when it is inflected.
UNITS, PAIRS, FORMS = "units", "pairs", "forms"
# Whether a pair is worth showing to PAIRS.
SCREEN = "screen"
_BATCH = 128


def model(name: str) -> Network:
    return read_network(__package__, name)


def predict(network: Network, features: Features) -> np.ndarray:
    """[row, class], as `Network.predict` gives it."""
    values = network.inputs(features)
    return probabilities(_logits(values, network.low, network.high, network.hidden, network.biases, network.output))


@kernel
def _logits(
    values: np.ndarray, low: np.ndarray, high: np.ndarray, hidden: np.ndarray, biases: np.ndarray, output: np.ndarray
) -> np.ndarray:
    """[class, row]. BLAS would add up in an order that depends on the batch, and so on how the phrases were sharded."""
    logits = np.zeros((len(biases), values.shape[1]), np.float32)
    units, held = np.zeros((hidden.shape[1], _BATCH), np.float32), np.zeros((len(values) + 3, _BATCH), np.float32)
    used = np.zeros(len(held), np.int64)
    for first in range(0, values.shape[1], _BATCH):
        last, count = min(first + _BATCH, values.shape[1]), 0
        for feature in range(len(values)):
            used[count] = feature
            # Many features are 0 throughout a batch.
            count += _hold(values[feature, first:last], low[feature], high[feature], held[count])
        held[count : count + 3], units[:] = 0, 0
        # Four features at a time, so that a sum is loaded and stored a quarter as often.
        for at in range(0, count, 4):
            for unit in range(len(units)):
                a, b = hidden[used[at], unit], hidden[used[at + 1], unit]
                c, d = hidden[used[at + 2], unit], hidden[used[at + 3], unit]
                for n in range(units.shape[1]):
                    partial = units[unit, n] + held[at, n] * a + held[at + 1, n] * b
                    units[unit, n] = partial + held[at + 2, n] * c + held[at + 3, n] * d
        for kind in range(len(biases)):
            sums = logits[kind, first:last]
            sums[:] = biases[kind]
            for unit in range(len(units)):
                weight = output[kind, unit]
                for n in range(len(sums)):
                    sums[n] += weight * max(units[unit, n], np.float32(0))
    return logits


@kernel
def _hold(values: np.ndarray, low: float, high: float, held: np.ndarray) -> bool:
    """Clip the values into `held`, and say whether any of those is not 0."""
    is_used = False
    for n in range(len(values)):
        held[n] = min(max(values[n], low), high)
        is_used |= held[n] != 0
    return is_used
