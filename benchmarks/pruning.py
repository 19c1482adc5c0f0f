"""What each pruning rule costs: MRR@10 on the even gold rows with that rule loosened, without inflected entries.

python -m benchmarks.pruning [statistical] [paper]
"""

import sys
from unittest.mock import patch

import numpy as np

from benchmarks.data import GOLD
from benchmarks.lexicons import KEEP, gather_edges, plan, reciprocal_ranks, workspace
from benchmarks.report import row, table
from ppdb.builders import pipeline
from ppdb.builders.pivot import gathering
from ppdb.builders.pivot.pivoting import propose
from ppdb.builders.rank import candidates, screening, selection
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.settings import PAPER_SURPLUS, resolve_settings
from ppdb.query.evaluate import read_gold


def mrr(lexicon, scoring):
    return f"{reciprocal_ranks(lexicon, read_gold(GOLD[lexicon.lang], 'even'), scoring).mean():.4f}"


def main(method):
    space, settings, is_paper = workspace(), resolve_settings(method, KEEP, None, None), method == "paper"
    sources, alignments = gather_edges(space, plan(space, "tatoeba-30k" if is_paper else "default"), settings)
    built = pipeline.apply_models(
        space, pipeline.pivot(space, list(GOLD), sources, alignments, settings), settings
    ).values()
    limit, damping = (PAPER_SURPLUS * KEEP, 0.0) if is_paper else (candidates.PROPOSED, candidates.DAMPING)

    def loosened(lexicon, for_pivot, for_phrase):
        stage = gathering.build_graph(space, lexicon.lang, sources, 1, not is_paper, for_pivot)
        proposals = propose(space, lexicon.lang, stage, for_phrase, damping)
        return mrr(lexicon._replace(proposals=Arrays(proposals.folder)), settings.scoring)

    table(f"`{method}`", *GOLD)
    row("as built", *(mrr(lexicon, settings.scoring) for lexicon in built))
    row("a pivot proposes 100 times as many", *(loosened(one, 100 * gathering.PROPOSALS, limit) for one in built))
    row("a phrase keeps 10 times as many", *(loosened(one, gathering.PROPOSALS, 10 * limit) for one in built))
    with patch.object(screening, "passing", lambda lexicon, pairs, first: np.arange(len(pairs.phrases))):
        row("no screen", *(mrr(lexicon, settings.scoring) for lexicon in built))
        with patch.object(selection, "FLOOR", 0.0):
            row("no screen and no floor", *(mrr(lexicon, settings.scoring) for lexicon in built))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("statistical", "paper"):
        main(name)
