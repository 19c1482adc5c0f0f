"""Fitting the graph network of query/sapphire/graph.py with PyTorch, and writing its matrices."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import Linear, ModuleList, functional

from ppdb.network import BIAS, Network
from ppdb.query.sapphire.graph import NO_CELL, RECEIVED, USUAL_CELLS, Graph, GraphNetwork, Round

_UNITS, _MESSAGE, _ROUNDS = 96, 24, 2
_EPOCHS, _BATCH_CELLS, _RATE, _WEIGHT_DECAY, _DROPOUT = 8, 512, 0.006, 0.5, 0.1
# A feature is held between these quantiles, and is scaled by at least this spread.
_RANGE, _LEAST_SPREAD = (0.0002, 0.9998), 0.05


class Part(NamedTuple):
    """A sentence pair's likely cells."""

    # [cell, feature]
    values: np.ndarray
    graph: Graph
    is_link: np.ndarray


def joined(parts):
    """One part, whose graph has no edge between two sentence pairs."""
    words, neighbours, first_word, first_cell = [], [], 0, 0
    for _, graph, _ in parts:
        words.append(graph.words + first_word)
        neighbours.append(np.where(graph.neighbours == NO_CELL, NO_CELL, graph.neighbours + first_cell))
        first_word, first_cell = words[-1].max() + 1, first_cell + len(graph.words)
    values, _, is_link = zip(*parts)
    return Part(np.vstack(values), Graph(np.vstack(words), np.vstack(neighbours)), np.concatenate(is_link))


class Model(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.hidden, self.output = Linear(features, _UNITS), Linear(_UNITS, classes)
        self.sends = ModuleList(Linear(_UNITS, _MESSAGE) for _ in range(_ROUNDS))
        self.receives = ModuleList(Linear(RECEIVED * _MESSAGE, _UNITS) for _ in range(_ROUNDS))

    def forward(self, values, graph):
        units = self.hidden(torch.from_numpy(values)).relu()
        for send, receive in zip(self.sends, self.receives):
            units = (units + receive(_received(send(units).relu(), graph))).relu()
        return self.output(functional.dropout(units, _DROPOUT, self.training))

    def exported(self, names, classes, low, high, mean, spread):
        """It takes features as they are before scaling."""
        hidden, output, one = _matrix(self.hidden), _matrix(self.output), np.ones(1, np.float32)
        slopes = hidden[:-1] / spread[:, None]
        ends = Network(
            features=[*names, BIAS],
            low=np.append(low, one),
            high=np.append(high, one),
            hidden=np.vstack([slopes, hidden[-1] - mean @ slopes]),
            classes=list(classes),
            thresholds=np.ones(len(classes), np.float32),
            biases=output[-1],
            output=output[:-1].T,
        )
        return GraphNetwork(ends, list(map(Round, map(_matrix, self.sends), map(_matrix, self.receives))))


def _received(messages, graph):
    count = len(messages)
    words = torch.from_numpy(graph.words.ravel())
    neighbours = torch.from_numpy(np.where(graph.neighbours == NO_CELL, count, graph.neighbours).ravel())
    own = messages.repeat_interleave(2, 0)
    of_words = torch.zeros(graph.words.max() + 1, _MESSAGE).index_add(0, words, own).index_select(0, words)
    of_neighbours = functional.pad(messages, (0, 0, 0, 1)).index_select(0, neighbours)
    sizes = words.bincount()[words, None]
    parts = messages, of_neighbours, of_words / sizes, (of_words - own) / sizes.clamp(USUAL_CELLS)
    return torch.cat([part.view(count, -1) for part in parts], 1)


def _matrix(layer):
    return np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()])


def fit(names, parts, classes):
    """Minimise the log loss. A link is of the first class."""
    values = np.vstack([part.values for part in parts])
    low, high = np.ascontiguousarray(np.quantile(values, _RANGE, axis=0), np.float32)
    values = values.clip(low, high)
    mean, spread = values.mean(0), np.maximum(values.std(0), _LEAST_SPREAD)
    scaled = [part._replace(values=(part.values.clip(low, high) - mean) / spread) for part in parts]

    torch.manual_seed(0)
    model, batches = Model(len(names), len(classes)), -(-len(values) // _BATCH_CELLS)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=_EPOCHS * batches)
    for _ in range(_EPOCHS):
        for numbers in torch.randperm(len(parts)).tensor_split(batches):
            batch = joined([scaled[n] for n in numbers.tolist()])
            wanted = torch.from_numpy(np.where(batch.is_link, 0, 1))
            optimiser.zero_grad()
            functional.cross_entropy(model(batch.values, batch.graph), wanted).backward()
            optimiser.step()
            schedule.step()
    return model.exported(names, classes, low, high, mean, spread)


def write_matrices(path, matrices):
    lines = ["# Fitted by python -m benchmarks.refit. query/sapphire/graph.py explains the rows."]
    for name, matrix in matrices.items():
        lines += ["\t".join([name, *(f"{round(float(value), 4):g}" for value in row)]) for row in matrix]
    path.write_text("\n".join(lines) + "\n", "utf-8")
