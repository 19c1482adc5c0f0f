"""Each aligner's error rate on the KFTT gold links, with and without the rule that links Japanese endings.

python -m benchmarks.alignment [kftt-test|kftt-dev] [ALIGNER ...]

`hmm` and `fused` have a second row, with the starter's JMdict as a prior, as in a build. The peers, eflomal and
fast_align, need the `benchmarks` extra.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

import ppdb
from benchmarks import peers
from benchmarks.data import DATA, token_pairs, write_sides
from benchmarks.report import row, table
from ppdb.builders.align.budget import Budget
from ppdb.builders.align.files import Options, align_text, read_text
from ppdb.builders.align.listed import listed_pairs
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.corpus.starter import Starter
from ppdb.builders.dictionary.starter import starter_dictionaries
from ppdb.builders.runtime.ragged import read_ragged
from ppdb.builders.runtime.workspace import Workspace
from ppdb.io.lines import read_lines
from ppdb.io.links import parse_links
from ppdb.lang.ja.endings import link_endings
from ppdb.query.evaluate import score_links

STATISTICAL = ("ibm2", "hmm")
NEURAL = ("simalign", "pmi", "fused")
WITH_DICTIONARY = ("hmm", "fused")
LANGUAGES = ("ja", "en")
MODELS = {"mbert": "mBERT", "xlmr": "XLM-R", "labse": "LaBSE"}
PEERS = {"eflomal": peers.eflomal, "fast_align": peers.fast_align}


def measures(links, name):
    gold = [parse_links(line, name) for line in read_lines(DATA / f"alignment/{name}.links")]
    found = score_links((set(ours), *wanted) for ours, wanted in zip(links, gold))
    return {measure: f"{100 * found[measure].value:.1f}" for measure in ("recall", "precision", "f1", "aer")}


def with_endings(pair, links):
    """A sentence pair's links, and those that the rule adds to them."""
    sides = [pa.array(tokens, pa.string()) for tokens in pair]
    starts = [np.array([0, len(tokens)]) for tokens in pair]
    ends = link_endings(sides, starts, np.array(links, np.int64).reshape(-1, 2).T)
    return list(zip(*ends.tolist()))


def report(label, results, name):
    """`results` has every pair's links for each way of symmetrising. The best way is reported."""
    pairs = token_pairs(name)
    extended = [list(map(with_endings, pairs, links)) for links in results]
    cells = []
    for variants in (results, extended):
        best = min((measures(links, name) for links in variants), key=lambda found: float(found["aer"]))
        cells += [best["recall"], best["precision"], best["aer"]]
    row(label, *cells)


def our_runs(aligners):
    """A label and the options of each run."""
    for aligner in STATISTICAL:
        if aligner in aligners:
            yield f"`{aligner}`", Options(aligner)
    for model, title in MODELS.items():
        for aligner in NEURAL:
            if aligner in aligners:
                from ppdb.neural.encoder import resolve

                encoder = resolve(ppdb.EncoderSettings(model, precision="float32"))
                yield f"`{aligner}`, {title}", Options(aligner, encoder=encoder)


def links_with_jmdict(space, text, options):
    """`ppdb align` takes no dictionary, so this calls a build's stages."""
    (jmdict,) = starter_dictionaries(space, Starter(space), list(LANGUAGES), {"JMdict"})
    listed = listed_pairs(space, LANGUAGES, text.bitext, [jmdict.read()])
    neural = None
    if options.encoder:
        from ppdb.builders.align.neural import align_neurally

        neural = align_neurally(space, "words", text.bitext, options.encoder, Budget(), shards=text.wanted)
    stage = align_statistically(space, "words", text.bitext, options.aligner, None, neural, text.wanted, listed)
    rows = (flat for shard in stage.shards() for flat in read_ragged(shard, "links")[0].arrow().to_pylist())
    return [list(zip(flat[::2], flat[1::2])) for flat in rows]


def ours(name, aligners, folder):
    """The runs share a work folder, so each model encodes the text once."""
    runs = list(our_runs(aligners))
    if not runs:
        return
    scored = write_sides(folder / name, token_pairs(name))
    more = write_sides(folder / "kyoto-100k", token_pairs("kyoto-100k"))
    space = Workspace(folder)
    text = read_text(space, *scored, Options(tokenized=True, train=[more]))
    for label, options in runs:
        shards = align_text(space, text, options, endings=False)
        report(label, [[pair.links for shard in shards for pair in shard.alignments()]], name)
        if options.aligner in WITH_DICTIONARY:
            report(f"{label}, JMdict", [links_with_jmdict(space, text, options)], name)


def theirs(name, aligners, folder):
    scored = token_pairs(name)
    files = write_sides(folder / "all", scored + token_pairs("kyoto-100k"))
    for label, align in PEERS.items():
        if label in aligners:
            _, results = align(files, folder, len(scored))
            report(label, results, name)


def main(name="kftt-test", *aligners):
    aligners = aligners or (*STATISTICAL, *NEURAL, *PEERS)
    table("aligner", "recall", "precision", "AER", "recall with endings", "precision with endings", "AER with endings")
    for run in (ours, theirs):
        with tempfile.TemporaryDirectory() as scratch:
            run(name, aligners, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
