"""The ranker's fitted networks, in weights/, and a way to run them whose result doesn't depend on the batch."""

import numpy as np

from ppdb.kernels import kernel
from ppdb.network import Features, Network, probabilities, read_network

# Whether a phrase is a unit; how a candidate relates to its phrase; whether a pair stays good when it is inflected.
UNITS, PAIRS, FORMS = "units", "pairs", "forms"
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
    held, units = np.zeros((_BATCH, len(values)), np.float32), np.zeros(hidden.shape[1], np.float32)
    for first in range(0, values.shape[1], _BATCH):
        count = min(_BATCH, values.shape[1] - first)
        for feature in range(len(values)):
            for n in range(count):
                held[n, feature] = min(max(values[feature, first + n], low[feature]), high[feature])
        for n in range(count):
            units[:] = 0
            for feature in range(len(values)):
                # Most features of a pair are 0.
                value = held[n, feature]
                if value != 0:
                    for unit in range(len(units)):
                        units[unit] += value * hidden[feature, unit]
            for kind in range(len(biases)):
                logits[kind, first + n] = biases[kind]
            for unit in range(len(units)):
                for kind in range(len(biases) if units[unit] > 0 else 0):
                    logits[kind, first + n] += output[kind, unit] * units[unit]
    return logits
