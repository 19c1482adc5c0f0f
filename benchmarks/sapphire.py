"""SAPPHIRE on MSR RTE and MultiMWA's mtref.

python -m benchmarks.sapphire [fit]
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import ppdb
from benchmarks import logistic
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.query.context.weights import BIAS
from ppdb.query.sapphire.aligner import DEFAULTS
from ppdb.query.sapphire.evaluate import compare_gold, grid_search, score_phrases
from ppdb.query.sapphire.gold import read_pairs
from ppdb.query.sapphire.link_model import LINKS, link_features

OUTPUT = Path(__file__).parents[1] / "query/sapphire/weights.tsv"
FOLDER = DATA / "monolingual"
MSR = {part: [FOLDER / f"msr-rte/RTE2_{part}_{who}.align.txt" for who in "ABC"] for part in ("dev", "test")}
BERT = ppdb.EncoderSettings("google-bert/bert-base-uncased", 12)


def report(name, compared, parameters):
    measures = score_phrases(compared, parameters)
    figures = (f"{100 * measures[measure].value:.1f}" for measure in ("precision", "recall", "f1"))
    row(name, len(compared), *figures, "{:g}, {:g}, {:g}".format(*parameters[2:]))


def fit_link_weights(compared):
    matrices, labels = [], []
    for pair, similarity in compared:
        features = link_features(similarity.words, pair.a, pair.b)
        # Only cells near the top of a row or column are ever chosen.
        cells = np.argwhere(features["below the best of its words"] < 0.4)
        matrices.append(np.stack([values[tuple(cells.T)] for values in features.values()], 1))
        labels += [cell in pair.sure for cell in map(tuple, cells.tolist())]
    fitted = LogisticRegression(C=10, max_iter=1000).fit(np.vstack(matrices), labels)
    return {BIAS: fitted.intercept_[0], **dict(zip(features, fitted.coef_[0]))}


def fit():
    pairs = read_pairs(MSR["dev"]) + read_pairs([FOLDER / "mtref/mtref-train.tsv"])[::4]
    weights = fit_link_weights(compare_gold(ppdb.Sapphire(), pairs))
    logistic.write_weights(OUTPUT, "benchmarks/sapphire.py", {LINKS: weights})


def main():
    table("aligner", "pairs", "precision", "recall", "F1", "λ, δ, α")
    best = ppdb.Sapphire()
    for name, files in (("MSR RTE test", MSR["test"]), ("mtref-dev", [FOLDER / "mtref/mtref-dev.tsv"])):
        report(f"`best`, {name}", list(compare_gold(best, read_pairs(files))), DEFAULTS["best"])
    for name, source in (("static", {"vectors": FOLDER / "msr-rte/words.vec.xz"}), ("BERT", {"encoder": BERT})):
        aligner = ppdb.Sapphire("paper", **source)
        dev, test = (list(compare_gold(aligner, read_pairs(MSR[part]))) for part in ("dev", "test"))
        for links in ("grow-diag-final", "hungarian"):
            report(f"`paper`, {name}, {links}", test, grid_search(dev, DEFAULTS["paper"]._replace(links=links)))


if __name__ == "__main__":
    fit() if sys.argv[1:] == ["fit"] else main()
