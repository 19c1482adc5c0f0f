"""The close look: an entailment model reads the words around a span, and then the same with a candidate in its place.

Linear probes of its inner states say whether the candidate is right and whether it is ungrammatical. A model's file has
a row for each probe: its name, its bias, and its weight for each dimension of the state.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ppdb.io.tables import packaged_rows
from ppdb.lang import Language
from ppdb.network import Features
from ppdb.neural.rows import AFTER_HYPOTHESIS_SPAN, FIRST, HYPOTHESIS_SPAN, PREMISE_SPAN, Marked
from ppdb.query.context.gaps import Gap, narrowed

if TYPE_CHECKING:
    from ppdb.neural.entailment import EntailmentModel

# How many words it reads on each side.
_WINDOW = 5
# The shares of the layers after which the states are read. The last layer's are no better, so it isn't run.
DEPTHS = {"half": 1 / 2, "two thirds": 2 / 3, "five sixths": 5 / 6}
TARGETS = ("right", "ungrammatical")
# The bias, and then the weights, by the probe's name.
Probes = dict[str, np.ndarray]


def states_of(model: "EntailmentModel", known: Language, asked: Sequence[tuple[Gap, Sequence[str]]]) -> np.ndarray:
    """[candidate, depth, place, dimension], for the candidates of all the gaps."""
    pairs = []
    for gap, texts in asked:
        near = narrowed(gap, known, _WINDOW)
        pairs += [(_marked(near), _marked(near.filled(text, known))) for text in texts]
    return model.span_states(pairs, list(DEPTHS.values()))


def _marked(gap: Gap) -> Marked:
    return Marked(gap.text, len(gap.before), len(gap.before) + len(gap.phrase))


def readings(states: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The name of each thing that is probed, and its [candidate, dimension]."""
    for depth, name in enumerate(DEPTHS):
        at = states[:, depth].astype(np.float32)
        yield f"{name}: whole", at[:, FIRST]
        yield f"{name}: phrase", at[:, PREMISE_SPAN]
        yield f"{name}: candidate", at[:, HYPOTHESIS_SPAN]
        yield f"{name}: next subword", at[:, AFTER_HYPOTHESIS_SPAN]
        yield f"{name}: phrase times candidate", at[:, PREMISE_SPAN] * at[:, HYPOTHESIS_SPAN]


def probe_name(reading: str, target: str) -> str:
    return f"{reading} is {target}"


def close_features(states: np.ndarray, probes: Probes) -> Features:
    features = {}
    for reading, values in readings(states):
        for name in (probe_name(reading, target) for target in TARGETS):
            features[name] = probes[name][0] + values @ probes[name][1:]
    return features


def file_name(model: str) -> str:
    return f"weights/{model.rpartition('/')[2]}.tsv"


@cache
def read_probes(model: str) -> Probes:
    return {name: np.array(values, np.float32) for name, *values in packaged_rows(__package__, file_name(model))}
