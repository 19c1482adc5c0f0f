"""Each aligner's error rate on the KFTT gold links.

python -m benchmarks.alignment [kftt-test|kftt-dev]
"""

import sys
import tempfile
from itertools import compress, islice
from pathlib import Path

import pyarrow.parquet as pq

import ppdb
from benchmarks.data import DATA, token_pairs
from benchmarks.report import row, table
from ppdb.builders.align.endings import link_endings
from ppdb.builders.align.neural import align_neurally
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.align.text import link_rows
from ppdb.builders.bitext import from_tokens
from ppdb.builders.workspace import Workspace
from ppdb.encoder import resolve
from ppdb.files import read_lines
from ppdb.links import parse_links
from ppdb.query.evaluate import score_links

BUDGET = 1000


def report(name, links, gold):
    measures = score_links((set(found), *wanted) for found, wanted in zip(links, gold))
    row(name, sum(map(len, links)), *(f"{100 * measures[m].value:.1f}" for m in ("recall", "precision", "f1", "aer")))


def main(name="kftt-test"):
    """The stages of `ppdb align --tokenized --train`, sharing the encoder's work between the aligners."""
    pairs = token_pairs(name)
    gold = [parse_links(line, name) for line in read_lines(DATA / f"alignment/{name}.links")]
    table("aligner", "links", "recall", "precision", "F1", "AER")
    with tempfile.TemporaryDirectory() as scratch:
        space = Workspace(Path(scratch))
        bitext = from_tokens(space, pairs + token_pairs("kyoto-100k"))

        def statistical(aligner, neural=None):
            links = link_rows(align_statistically(space, "ja-en", bitext, aligner, None, neural, 1), "links")
            return [found if aligner == "ibm2" else link_endings(*pair, found) for pair, found in zip(pairs, links)]

        def encoded(model, budget=None, eligible=None):
            settings = resolve(ppdb.EncoderSettings(model, precision="float32"))
            return align_neurally(space, "ja-en", bitext, settings, budget, eligible=eligible)

        report("`ibm2`", statistical("ibm2"), gold)
        report("`hmm`", hmm := statistical("hmm"), gold)
        for model in ("mbert", "xlmr"):
            neural = encoded(model, eligible=len(pairs))
            for aligner in ("simalign", "pmi"):
                report(f"`{aligner}`, {model}", list(islice(link_rows(neural, aligner), len(pairs))), gold)
            report(f"`fused`, {model}", statistical("fused", neural), gold)

        # The budget is chosen among the training pairs and the gold ones alike.
        neural = encoded("mbert", BUDGET)
        unseen = pq.read_table(neural.shards()[0])["pmi"].is_null().to_pylist()[: len(pairs)]
        for aligner, links in (("hmm", hmm), ("fused", statistical("fused", neural))):
            label = f"`{aligner}`, the {sum(unseen)} pairs outside a budget of {BUDGET:,}"
            report(label, list(compress(links, unseen)), compress(gold, unseen))


if __name__ == "__main__":
    main(*sys.argv[1:])
