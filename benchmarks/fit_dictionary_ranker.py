"""Fit the ranker for languages with no corpus, and write builders/rank/dictionary_weights.tsv.

python -m benchmarks.fit_dictionary_ranker

It is fitted as `fit_ranker` fits the other, on the odd gold rows of English, Japanese and Chinese, each built from the
starter's dictionaries alone. It also prints each language's MRR@10 on its even rows, with and without it in the fit.
"""

from unittest.mock import patch

import torch

from benchmarks.data import DICTIONARY_GOLD, training_rows
from benchmarks.fit_ranker import OUTPUT, fit, samples_of, write
from benchmarks.lexicons import reciprocal_ranks, workspace
from benchmarks.report import row, table
from ppdb.builders import pipeline
from ppdb.builders.corpus.starter import Starter
from ppdb.builders.dictionary.starter import starter_dictionaries
from ppdb.builders.rank import lists, ranker
from ppdb.builders.settings import resolve_settings
from ppdb.query.evaluate import read_gold

# WordNet is left out, since no other language has its like.
DICTIONARIES = ("JMdict", "CC-CEDICT")


def dictionary_lexicons():
    space, settings = workspace(), resolve_settings("best", 30, 0, None)
    edges = [one.read() for one in starter_dictionaries(space, Starter(space), list(DICTIONARY_GOLD), DICTIONARIES)]
    return pipeline.pivot(space, list(DICTIONARY_GOLD), edges, [], settings)


def mrr(lexicon, model, scoring=lists.RANKER):
    with patch.object(ranker, "model", lambda *names: model):
        return float(reciprocal_ranks(lexicon, read_gold(DICTIONARY_GOLD[lexicon.lang], "even"), scoring).mean())


def main():
    lexicons, samples = dictionary_lexicons(), {}
    for lang, lexicon in lexicons.items():
        samples[lang] = samples_of(lexicon, {"words": training_rows(DICTIONARY_GOLD[lang], lang)})["words"]
    torch.set_num_threads(1)
    every = list(samples.values())
    models = {ranker.PLAIN: fit(every, False), ranker.WITH_VECTORS: fit(every, True)}
    write(models, OUTPUT.with_name(ranker.WITHOUT_CORPUS))

    results = []
    for lang, lexicon in lexicons.items():
        left_out = fit([sample for other, sample in samples.items() if other != lang], True)
        fitted = (mrr(lexicon, model) for model in (*models.values(), left_out))
        results.append((lang, mrr(lexicon, None, lists.UNRANKED), *fitted))
    table("language", "unranked", "`statistical`", "`best`", "`best`, left out of the fit")
    for cells in results:
        row(*cells)


if __name__ == "__main__":
    main()
