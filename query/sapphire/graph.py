"""A graph network over the likely cells: each cell's hidden units are revised by messages from the cells around it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ppdb.io.tables import packaged_rows
from ppdb.network import Features, Network, probabilities, read_network
from ppdb.query.sapphire.cells import Cells, a_is_stronger

# The steps to a cell's neighbours: along its weaker word's sentence, and along its stronger word's.
STEPS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1)])
NO_CELL = -1
# How many messages a cell gets: its own, its neighbours', and two from each of its words.
RECEIVED = 1 + len(STEPS) + 4
# About how many likely cells a word has. The other cells' sum is divided by this, or by their count if that is more,
# so that a word with a hundred of them sends nothing unlike what the fit saw.
USUAL_CELLS = 4


class Graph(NamedTuple):
    # [cell, 2]: its weaker and its stronger word. Those of b are numbered after those of a.
    words: np.ndarray
    # [cell, step]: the neighbour's number, or NO_CELL.
    neighbours: np.ndarray


def graph_of(cells: Cells, strengths: np.ndarray) -> Graph:
    rows, columns = cells
    swapped = a_is_stronger(cells, strengths)[:, None]
    words = np.stack([rows, len(strengths) + columns], 1)
    # The extra row and column are what a step over any edge finds.
    numbers = np.full(np.add(strengths.shape, 1), NO_CELL)
    numbers[cells] = np.arange(len(rows))
    down, right = np.where(swapped, STEPS[:, 1], STEPS[:, 0]), np.where(swapped, STEPS[:, 0], STEPS[:, 1])
    return Graph(np.where(swapped, words[:, ::-1], words), numbers[rows[:, None] + down, columns[:, None] + right])


class Round(NamedTuple):
    """Two linear layers, each [input, output] with its biases as the last row."""

    # From a cell's units to its message.
    send: np.ndarray
    # From the messages that a cell gets to the change in its units.
    receive: np.ndarray


class GraphNetwork(NamedTuple):
    """The rounds come between the hidden layer of `ends` and its output."""

    ends: Network
    rounds: list[Round]

    def predict(self, features: Features, graph: Graph) -> np.ndarray:
        """[cell, class]"""
        ends = self.ends
        units = np.maximum(ends.inputs(features).T.clip(ends.low, ends.high) @ ends.hidden, 0)
        for send, receive in self.rounds:
            messages = np.maximum(units @ send[:-1] + send[-1], 0)
            units = np.maximum(units + _received(messages, graph) @ receive[:-1] + receive[-1], 0)
        return probabilities(ends.output @ units.T + ends.biases[:, None])


def _received(messages: np.ndarray, graph: Graph) -> np.ndarray:
    """A cell's own message, its neighbours', and for each of its words the mean of all its cells' and of the rest."""
    count, size = messages.shape
    sums = np.zeros((graph.words.max(initial=0) + 1, size), np.float32)
    places = graph.words[:, :, None] * size + np.arange(size)
    np.add.at(sums.ravel(), places.ravel(), messages.repeat(2, 0).ravel())
    of_words, own = sums.take(graph.words, 0), messages[:, None]
    sizes = np.bincount(graph.words.ravel()).astype(np.float32)[graph.words, None]
    # NO_CELL finds the last row.
    of_neighbours = np.concatenate([messages, np.zeros((1, size), np.float32)]).take(graph.neighbours, 0)
    parts = np.concatenate([own, of_neighbours, of_words / sizes, (of_words - own) / sizes.clip(USUAL_CELLS)], 1)
    return parts.reshape(count, RECEIVED * size)


@cache
def read_graph_network(name: str) -> GraphNetwork:
    """The ends are in weights/NAME.tsv, and the rounds' layers, in order, in weights/NAME-rounds.tsv."""
    layers = list(read_matrices(f"{name}-rounds").values())
    return GraphNetwork(read_network(__package__, name), list(map(Round, layers[::2], layers[1::2])))


@cache
def read_matrices(name: str) -> dict[str, np.ndarray]:
    """Each line of weights/NAME.tsv has a matrix's name and one of its rows."""
    rows: dict[str, list[list[str]]] = {}
    for matrix, *values in packaged_rows(__package__, f"weights/{name}.tsv"):
        rows.setdefault(matrix, []).append(values)
    return {matrix: np.array(values, np.float32) for matrix, values in rows.items()}
