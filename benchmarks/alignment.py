"""Each aligner's error rate on the KFTT gold links.

python -m benchmarks.alignment [kftt-test|kftt-dev]
"""

import sys
import tempfile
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

TRAIN = [(DATA / "alignment/kyoto-100k.tok.ja.xz", DATA / "alignment/kyoto-100k.tok.en.xz")]
BUDGET = 2000


def report(name, links, gold):
    measures = score_links((set(found), *wanted) for found, wanted in zip(links, gold))
    row(name, sum(map(len, links)), *(f"{100 * measures[m].value:.1f}" for m in ("recall", "precision", "f1", "aer")))


def outside_the_budget(name, gold):
    """The budget is chosen among the training pairs and the gold ones alike; only gold ones outside it count."""
    pairs = token_pairs(name)
    with tempfile.TemporaryDirectory() as scratch:
        space = Workspace(Path(scratch))
        bitext = from_tokens(space, pairs + token_pairs("kyoto-100k"))
        neural = align_neurally(space, "ja-en", bitext, resolve(ppdb.EncoderSettings()), BUDGET)
        unseen = pq.read_table(neural.shards()[0])["pmi"].is_null().to_pylist()
        outside = [n for n in range(len(pairs)) if unseen[n]]
        for aligner, prior in (("hmm", None), ("fused", neural)):
            links = list(link_rows(align_statistically(space, "ja-en", bitext, aligner, None, prior, 1), "links"))
            label = f"`{aligner}`, the {len(outside)} pairs outside a budget of {BUDGET:,}"
            report(label, [link_endings(*pairs[n], links[n]) for n in outside], [gold[n] for n in outside])


def main(name="kftt-test"):
    files = [DATA / f"alignment/{name}.{lang}" for lang in ("ja", "en")]
    gold = [parse_links(line, name) for line in read_lines(DATA / f"alignment/{name}.links")]
    table("aligner", "links", "recall", "precision", "F1", "AER")
    runs = [(aligner, model) for aligner in ("fused", "pmi", "simalign") for model in ("mbert", "xlmr")]
    for aligner, model in [("ibm2", None), ("hmm", None), *runs]:
        encoder = ppdb.EncoderSettings(model or "mbert", precision="float32")
        aligned = ppdb.align(*files, aligner, tokenized=True, train=TRAIN, encoder=encoder)
        report(f"`{aligner}`" + f", {model}" * bool(model), [pair.links for pair in aligned], gold)
    outside_the_budget(name, gold)


if __name__ == "__main__":
    main(*sys.argv[1:])
