"""`fused` when the encoder sees only some pairs, and the search for its settings.

python -m benchmarks.fusion budget [MODEL] [PAIRS]
python -m benchmarks.fusion fit MODEL

`fit` reads kftt-dev's links alone. The encoder's results are kept between runs.
"""

import random
import sys
from itertools import chain

import ppdb
from benchmarks.alignment import with_endings
from benchmarks.data import DATA, token_pairs, write_sides
from benchmarks.lexicons import WORK
from benchmarks.report import row, table
from ppdb.builders.align import statistical
from ppdb.builders.align.budget import Budget
from ppdb.builders.align.files import Options, read_text
from ppdb.builders.align.neural import align_neurally
from ppdb.builders.runtime.ragged import read_ragged
from ppdb.builders.runtime.workspace import Workspace, shards_in
from ppdb.io.lines import read_lines
from ppdb.io.links import parse_links
from ppdb.neural.encoder import resolve
from ppdb.query.evaluate import score_links

BUDGET = 10_000
GOLD = ("kftt-dev", "kftt-test")
# What the search tries for each setting.
CHOICES = {
    "temper": (0.4, 0.6, 0.8),
    "weight": (1.0, 3.0, 6.0, 15.0),
    "threshold": (0.4, 0.45, 0.5),
    "power": (5.0, 8.0, 12.0, 16.0, 20.0),
    "bias": (-2.0, -1.0, 0.0),
    "link_bonus": (0.0, 0.5, 1.0),
}
# A smaller gain in AER is taken for noise.
LEAST_GAIN = 0.1


class Corpus:
    """kyoto-100k with both gold sets shuffled in, or with one before it that alone is shown to the encoder."""

    def __init__(self, shown=None):
        labelled = [
            (name, n, pair) for name in ([shown] if shown else GOLD) for n, pair in enumerate(token_pairs(name))
        ]
        rest = [(None, 0, pair) for pair in token_pairs("kyoto-100k")]
        self.rows = labelled if shown else random.Random(0).sample(labelled + rest, len(labelled + rest))
        folder = WORK / f"fusion-{shown or 'shuffled'}"
        folder.mkdir(parents=True, exist_ok=True)
        for shard in shards_in(folder):
            shard.unlink()
        train = [write_sides(folder / "train", [pair for *_, pair in rest])] if shown else []
        files = write_sides(folder / "aligned", [pair for *_, pair in self.rows])
        self.space = Workspace(folder)
        self.text = read_text(self.space, *files, Options(tokenized=True, train=train))

    def encoded(self, settings, pairs=None):
        encoder = resolve(settings)
        return align_neurally(self.space, "words", self.text.bitext, encoder, Budget(pairs), shards=self.text.wanted)

    def error(self, name, neural=None, fusion=None):
        """The AER of a gold set's pairs, with endings."""
        text, aligner = self.text, "fused" if neural else "hmm"
        options = {"neural": neural, "shards": text.wanted, "fusion": fusion}
        stage = statistical.align_statistically(self.space, "words", text.bitext, aligner, **options)
        found = chain.from_iterable(read_ragged(shard, "links")[0].arrow().to_pylist() for shard in stage.shards())
        gold = [parse_links(line, name) for line in read_lines(DATA / f"alignment/{name}.links")]
        scored = [
            (set(with_endings(pair, list(zip(flat[::2], flat[1::2])))), *gold[n])
            for (source, n, pair), flat in zip(self.rows, found, strict=True)
            if source == name
        ]
        return 100 * score_links(scored)["aer"].value


def budget(model="labse", pairs=BUDGET):
    corpus = Corpus()
    table("kftt-test shuffled into kyoto-100k", "AER with endings")
    row("`hmm`", f"{corpus.error('kftt-test'):.1f}")
    neural = corpus.encoded(ppdb.EncoderSettings(model), int(pairs))
    row(f"`fused`, {model} on {int(pairs):,} pairs", f"{corpus.error('kftt-test', neural):.1f}")


def fit(model):
    """From mBERT's settings, take the best value of one at a time."""
    corpus = Corpus("kftt-dev")
    neural, best = corpus.encoded(ppdb.EncoderSettings(model)), statistical.Fusion()
    least = corpus.error("kftt-dev", neural, best)
    for name, values in CHOICES.items():
        for tried in [best._replace(**{name: value}) for value in values if value != getattr(best, name)]:
            error = corpus.error("kftt-dev", neural, tried)
            print(f"{error:.2f} {tried}", file=sys.stderr)
            if error < least - LEAST_GAIN:
                best, least = tried, error
    print(f"{least:.1f} {best}")


if __name__ == "__main__":
    {"budget": budget, "fit": fit}[sys.argv[1]](*sys.argv[2:])
