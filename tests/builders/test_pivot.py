import numpy as np

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.gathering import build_graph
from ppdb.builders.pivot.graph import Graph
from ppdb.builders.pivot.pivoting import propose
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.scoring import PRODUCT
from ppdb.builders.rank.selection import final_lists
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.workspace import Workspace, shard_path


def test_the_papers_score_equals_the_product_of_dense_pivot_tables(tmp_path):
    chance = np.random.default_rng(0)
    # [channel, phrase, pivot]. The last phrase and the last pivot stand for those that the filters removed.
    counts = chance.integers(1, 9, (2, 13, 9)) * (chance.random((2, 13, 9)) < 0.4)
    phrases, pivots = [*"abcdefghijkl", ""], [*"あいうえおかきく", ""]
    rows = [("ja", pivots[f], 0, "en", phrases[e], 0, c, counts[c, e, f]) for c, e, f in np.argwhere(counts)]
    space = Workspace(tmp_path, 1)
    source = space.stage("edges", None, lambda folder: edges.write_edges(shard_path(folder, 0), rows))
    stage = build_graph(space, "en", [source], 1, pooled=False)
    lexicon = Lexicon("en", Graph(stage.folder), Arrays(propose(space, "en", stage, 20, 0.0).folder))
    scored = final_lists(lexicon, np.arange(12, dtype=np.int32), PRODUCT, 20)[0].scored

    forward, backward = (counts / np.maximum(counts.sum(axis, keepdims=True), 1) for axis in (2, 1))
    expected = np.einsum("cef,cgf->ceg", forward[:, :-1, :-1], backward[:, :-1, :-1]).prod(0) * (1 - np.eye(12))
    found = np.zeros((12, 12))
    found[scored.pairs.phrases, scored.pairs.others] = scored.scores
    assert expected.any()
    np.testing.assert_allclose(found, expected, rtol=1e-5)
