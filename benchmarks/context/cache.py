"""A scorer that keeps its models' outputs on disk, so that a second fit or measurement takes minutes."""

import pickle
import sqlite3
from contextlib import closing

import numpy as np

from benchmarks.lexicons import WORK
from ppdb.query.context.scorer import Scorer


def _remembered(name, run, items):
    """`run` gives an array for each of some items."""
    WORK.mkdir(parents=True, exist_ok=True)
    keys = [f"{name} {item!r}" for item in items]
    with closing(sqlite3.connect(WORK / "context.sqlite", timeout=60, isolation_level=None)) as kept:
        kept.execute("CREATE TABLE IF NOT EXISTS outputs (key TEXT PRIMARY KEY, array BLOB)")
        found = dict(row for key in keys for row in kept.execute("SELECT * FROM outputs WHERE key = ?", [key]))
        if missing := {key: item for key, item in zip(keys, items) if key not in found}:
            made = dict(zip(missing, map(pickle.dumps, run(list(missing.values())))))
            kept.execute("BEGIN")
            kept.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", made.items())
            kept.execute("COMMIT")
            found |= made
    return [pickle.loads(found[key]) for key in keys]


class _CachingEntailmentModel:
    def __init__(self, model):
        self.name, self._model = model.name, model

    def span_states(self, pairs, depths):
        def states(some):
            return self._model.span_states(some, depths).astype(np.float16)

        return np.array(_remembered(f"{self.name} {depths}", states, pairs))


class CachingScorer(Scorer):
    def model(self, lang):
        model = super().model(lang)

        def states(rows):
            return [one.cpu() for one in type(model).states_at(model, rows)]

        model.states_at = lambda rows: [one.to(model.device) for one in _remembered(model.name, states, rows)]
        return model

    def entailment_model(self, lang):
        return _CachingEntailmentModel(super().entailment_model(lang))
