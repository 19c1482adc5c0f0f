"""Fitting the close look's probes: a ridge regression for each reading of an entailment model's states."""

import numpy as np
from scipy import linalg

from benchmarks.context import sheets
from ppdb.query.context import close_look

# On standardised states.
_PENALTY = 3000
_LETTERS = dict(zip(close_look.TARGETS, (sheets.RIGHT, sheets.UNGRAMMATICAL)))


def fit(states, targets, folds):
    """The probes, and each row's features by probes that didn't see its fold. The networks are fitted on those."""
    wanted = np.stack([targets == sheets.LETTERS.index(letter) for letter in _LETTERS.values()], 1).astype(np.float32)
    shares, probes, features = wanted.mean(0), {}, {}
    for reading, values in close_look.readings(states):
        mean, spread = values.mean(0), values.std(0) + 1e-3
        inputs, unseen = (values - mean) / spread, np.zeros(wanted.shape, np.float32)
        squares, products = inputs.T @ inputs + _PENALTY * np.eye(len(mean)), inputs.T @ (wanted - shares)
        for held in (folds == fold for fold in np.unique(folds)):
            own = inputs[held]
            weights = linalg.solve(squares - own.T @ own, products - own.T @ (wanted[held] - shares), assume_a="pos")
            unseen[held] = shares + own @ weights
        slopes = linalg.solve(squares, products, assume_a="pos").T / spread
        for column, target in enumerate(_LETTERS):
            name = close_look.probe_name(reading, target)
            probes[name] = np.append(shares[column] - slopes[column] @ mean, slopes[column]).astype(np.float32)
            features[name] = unseen[:, column]
    return probes, features


def write(path, probes):
    lines = ["# Fitted by python -m benchmarks.refit. ../close_look.py explains the rows."]
    lines += ["\t".join([name, *(f"{value:.4g}" for value in values)]) for name, values in probes.items()]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    close_look.read_probes.cache_clear()
