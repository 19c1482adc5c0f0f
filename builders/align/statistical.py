"""The statistical alignment stage: IBM 1, IBM 2, the HMM, and the HMM fused with neural similarity."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.align.em.expect import BY_POSTERIOR, HMM, IBM1, IBM2
from ppdb.builders.align.em.trainer import Prior, Recipe, Trainer
from ppdb.builders.corpus.bitext import Bitext
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import Ragged, read_ragged
from ppdb.builders.runtime.workspace import Stage, Workspace, shard_path
from ppdb.records import SENTENCE_MODEL
from ppdb.symmetrize import HEURISTICS

# The model of each iteration. The IBM models have GIZA++'s five.
_SCHEDULES = {"ibm1": [IBM1] * 5, "ibm2": [IBM1] * 5 + [IBM2] * 5, "hmm": [IBM1] * 3 + [HMM] * 3}
# These settings are tuned on kftt-dev.
_AGREEMENT = Recipe("stems", agree=True, smoothing=1e-3, identity=1.0, dictionary=1.0, null_odds=0.3, jump_words=100)
_THRESHOLD = 0.45


class Fusion(NamedTuple):
    """How far the HMM trusts an encoder."""

    # In a pair that it saw, an emission is raised to `temper`, and multiplied by the exponential of its cell's PMI
    # times `power`, plus `bias`, plus `link_bonus` if PMI-Align links the cell.
    temper: float = 0.8
    power: float = 16.0
    bias: float = -1.0
    link_bonus: float = 0.5
    # Such a pair counts this many times in the lexicon, which carries its links to the pairs that it didn't see.
    weight: float = 1.0
    # The least mean posterior of a link.
    threshold: float = _THRESHOLD
    # A build counts PMI-Align's own links too. LaBSE's join rare words that the HMM misses, and MiniLM's are poor.
    counts_own_links: bool = False


# `python -m benchmarks.fusion fit` finds a model's settings on kftt-dev. A model with none gets mBERT's, the defaults.
_FUSIONS = {
    "sentence-transformers/LaBSE": Fusion(temper=0.6, power=12.0, weight=6.0, counts_own_links=True),
    SENTENCE_MODEL: Fusion(temper=0.6, power=8.0),
}


def fusion_for(neural: Stage) -> Fusion:
    return _FUSIONS.get(neural.facts["model"], Fusion())


def align_statistically(
    space: Workspace,
    name: str,
    bitext: Bitext,
    aligner: str,
    symmetrize: str | None = None,
    neural: Stage | None = None,
    shards: int | None = None,
    listed: Stage | None = None,
    fusion: Fusion | None = None,
) -> Stage:
    """Train on the whole bitext and write the `links` of its first `shards` shards (None: all).

    By default the IBM models are symmetrised by grow-diag-final, and the HMM by its mean posterior. Only the HMM
    reads `listed`, the dictionaries' pairs.
    """
    is_hmm = aligner in ("hmm", "fused")
    symmetrize = symmetrize or ("posterior" if is_hmm else "grow-diag-final")
    fusion = fusion or (fusion_for(neural) if neural else None)

    def work(folder: Path) -> None:
        outputs = [shard_path(folder, number) for number in range(len(bitext.sizes))][:shards]
        if not all(map(space.has, outputs)):
            recipe, threshold = _AGREEMENT if is_hmm else Recipe(), _THRESHOLD
            priors: list[Prior | None] = [None] * len(bitext.sizes)
            if neural and fusion:
                recipe = recipe._replace(temper=fusion.temper, weight=fusion.weight)
                threshold = fusion.threshold
                priors = [partial(_prior, shard, fusion) for shard in neural.shards()]
            pairs = Arrays(listed.folder) if listed and is_hmm else None
            trainer = Trainer(space, bitext, recipe, priors, folder / "training", pairs)
            trainer.train(_SCHEDULES["hmm" if is_hmm else aligner])
            trainer.link(outputs, HEURISTICS.get(symmetrize, BY_POSTERIOR), threshold)
        space.discard(folder / "training")

    inputs = bitext.stage.id, symmetrize, neural and neural.id, shards, listed and listed.id, fusion
    return space.stage(f"{aligner} {name}", inputs, work)


def _prior(shard: Path, fusion: Fusion, trg: Ragged) -> Ragged:
    """The factor on each cell's emissions, for the pairs that the neural aligner saw."""
    matrices, links = read_ragged(shard, "matrix", "pmi")
    exponents = fusion.power * matrices.values + fusion.bias
    pairs = np.repeat(np.arange(len(links.lengths)), links.lengths // 2)
    linked = matrices.starts[pairs] + links.values[::2] * trg.lengths[pairs] + links.values[1::2]
    exponents[linked] += fusion.link_bonus
    return Ragged(np.exp(np.clip(exponents, -30, 30)), matrices.starts)
