"""SAPPHIRE on MSR RTE and MultiMWA's mtref.

python -m benchmarks.sapphire
"""

import ppdb
from benchmarks.data import DATA
from benchmarks.report import row, table

FOLDER = DATA / "monolingual"
MSR = {part: [FOLDER / f"msr-rte/RTE2_{part}_{who}.align.txt" for who in "ABC"] for part in ("dev", "test")}
BERT = ppdb.EncoderSettings("google-bert/bert-base-uncased", 12)


def report(name, aligner, gold, tune_on=()):
    result = ppdb.evaluate_sapphire(aligner, gold, tune_on=tune_on)
    figures = (f"{100 * result.measures[measure].value:.1f}" for measure in ("precision", "recall", "f1"))
    row(name, result.rows, *figures, " ".join(result.signature.split("|")[3:6]))


def main():
    table("aligner", "pairs", "precision", "recall", "F1", "settings")
    best = ppdb.Sapphire()
    report("`best`, MSR RTE test", best, MSR["test"])
    report("`best`, mtref-dev", best, [FOLDER / "mtref/mtref-dev.tsv"])
    for name, source in (("static", {"vectors": FOLDER / "msr-rte/words.vec.xz"}), ("BERT", {"encoder": BERT})):
        for links in ("grow-diag-final", "hungarian"):
            report(f"`paper`, {name}, {links}", ppdb.Sapphire("paper", links=links, **source), MSR["test"], MSR["dev"])


if __name__ == "__main__":
    main()
