"""The statistical alignment stage: IBM 1, IBM 2, the HMM, and the HMM fused with neural similarity."""

import re
import tempfile
from pathlib import Path

import numpy as np

from ppdb.builders.align.em import Recipe, Trainer
from ppdb.builders.align.expect import BY_POSTERIOR, HMM, IBM1, IBM2
from ppdb.builders.bitext import SIDES, Bitext, Vocabulary
from ppdb.builders.ragged import Ragged, read_ragged, write_ragged
from ppdb.builders.workspace import Stage, Workspace, shard_path
from ppdb.symmetrize import HEURISTICS

# GIZA++'s iterations for the IBM models.
_SCHEDULES = {
    "ibm1": [(IBM1, 5)],
    "ibm2": [(IBM1, 5), (IBM2, 5)],
    "hmm": [(IBM1, 3), (HMM, 3)],
    "fused": [(IBM1, 3), (HMM, 3)],
}
# These settings are tuned on kftt-dev.
_AGREEMENT = Recipe(agree=True, smoothing=1e-3, identity=1.0, null_odds=0.3, jump_words=100, temper=0.8)
_THRESHOLD = 0.45
_PMI_POWER, _PMI_LINK_BONUS, _PRIOR_BIAS = 16.0, 0.5, -1.0

_STEM_LETTERS = 5
_OKURIGANA = re.compile("(?<=[\u3400-\u9fff])[\u3041-\u3096]+$")


def align_statistically(
    space: Workspace,
    name: str,
    bitext: Bitext,
    aligner: str,
    symmetrize: str | None = None,
    neural: Stage | None = None,
    shards: int | None = None,
) -> Stage:
    """Train on the whole bitext and write the `links` of its first `shards` shards (None: all).

    By default the IBM models are symmetrised by grow-diag-final, and the HMM by its mean posterior.
    """
    is_hmm = aligner in ("hmm", "fused")
    symmetrize = symmetrize or ("posterior" if is_hmm else "grow-diag-final")

    def work(folder: Path) -> None:
        units = [_units(vocabulary, stemmed=is_hmm) for vocabulary in bitext.vocabularies]
        corpus = [
            [side.mapped(table) for side, (_, table) in zip(read_ragged(shard, *SIDES), units)]
            for shard in bitext.stage.shards()
        ]
        with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
            recipe = _AGREEMENT if is_hmm else Recipe()
            trainer = Trainer(space, corpus, [words for words, _ in units], recipe, Path(scratch))
            if neural:
                trainer.priors = [_prior(shard, sides[1]) for shard, sides in zip(neural.shards(), corpus)]
            for model, iterations in _SCHEDULES[aligner]:
                trainer.train(model, iterations)
            heuristic = HEURISTICS.get(symmetrize, BY_POSTERIOR)
            for number, links in enumerate(trainer.links(heuristic, _THRESHOLD, shards)):
                write_ragged(shard_path(folder, number), links=links)

    return space.stage(f"{aligner} {name}", (bitext.stage.id, symmetrize, neural and neural.id, shards), work)


def _units(vocabulary: Vocabulary, stemmed: bool) -> tuple[list[str], np.ndarray]:
    """What the model counts, and each token type's number among them. Crude stems pool a rare word's forms."""
    numbers: dict[str, int] = {}
    of_word = [numbers.setdefault(_stem(word) if stemmed else word, len(numbers)) for word in vocabulary.words]
    return list(numbers), np.array(of_word, np.int32)[vocabulary.word_of_type]


def _stem(word: str) -> str:
    if word.isalpha() and max(word) < "\u0530":
        return word[:_STEM_LETTERS]
    return _OKURIGANA.sub("", word)


def _prior(shard: Path, trg: Ragged) -> Ragged:
    """The factor on each cell's emissions, for the pairs that the neural aligner saw."""
    matrices, links = read_ragged(shard, "matrix", "pmi")
    exponents = _PMI_POWER * matrices.values + _PRIOR_BIAS
    pairs = np.repeat(np.arange(len(links.lengths)), links.lengths // 2)
    exponents[matrices.starts[pairs] + links.values[::2] * trg.lengths[pairs] + links.values[1::2]] += _PMI_LINK_BONUS
    return Ragged(np.exp(np.clip(exponents, -30, 30)), matrices.starts)
