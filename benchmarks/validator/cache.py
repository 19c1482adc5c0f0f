"""The models' outputs, kept on disk, so that a refit runs no model on an input that it has seen."""

import pickle
from functools import partial

from benchmarks.lexicons import WORK
from ppdb.batching import batches
from ppdb.query.validate.models import Models
from ppdb.records import SENTENCE_MODEL

FOLDER = WORK / "validator"
_BATCH = 2000


class Cached:
    """A function from a list of inputs to a list of outputs. Its file is a series of pickled dicts."""

    def __init__(self, model, compute):
        self._path, self._compute, self._outputs = FOLDER / model.replace("/", "--"), compute, {}
        FOLDER.mkdir(parents=True, exist_ok=True)
        self._path.touch()
        with self._path.open("rb") as file:
            while file.peek(1):
                self._outputs |= pickle.load(file)

    def __call__(self, inputs):
        for batch in batches([one for one in dict.fromkeys(inputs) if one not in self._outputs], _BATCH):
            found = dict(zip(batch, self._compute(batch)))
            with self._path.open("ab") as file:
                file.write(pickle.dumps(found))
            self._outputs |= found
        return [self._outputs[one] for one in inputs]


class CachedModels(Models):
    def __init__(self):
        super().__init__("auto")
        self._cached_vectors, self._cached_inferences = Cached(SENTENCE_MODEL, super().vectors), {}

    def vectors(self, sentences):
        return self._cached_vectors(sentences)

    def infer(self, model, pairs):
        if model not in self._cached_inferences:
            self._cached_inferences[model] = Cached(model, partial(super().infer, model))
        return self._cached_inferences[model](pairs)
