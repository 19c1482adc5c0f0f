"""Which pairs the neural aligner sees first, when it cannot see them all.

A build takes those on whose lone links the most depends. `ppdb align` makes no lists, and takes those with rare words.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.ragged import read_matching, read_ragged, starts_of
from ppdb.builders.runtime.sql import create_views
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel

# Pairs are ranked, and the ranks cut into bands at these bounds. Inside a band they keep the corpus's order, so
# that a large budget is read and written back in a few sweeps.
_BANDS = [step * 10**power for power in range(1, 12) for step in (1, 2, 5)]


class Budget(NamedTuple):
    """How much of a corpus the encoder sees: so many pairs, or so many tokens of both sides. With neither, all."""

    pairs: int | None = None
    tokens: int | None = None

    def __str__(self) -> str:
        if self.tokens is not None:
            return f"{self.tokens} tokens"
        return "all" if self.pairs is None else str(self.pairs)


class Chosen(NamedTuple):
    """Some rows of one shard, which are all in one band."""

    band: int
    shard: int
    rows: np.ndarray


def chosen_rows(
    space: Workspace, bitext: Bitext, shards: int, budget: Budget, folder: Path, lone: Stage | None = None
) -> Iterator[Chosen]:
    """The pairs of the first `shards` shards that the budget pays for.

    The order doesn't depend on the budget, so a larger budget extends a smaller one.
    """
    worths = _by_lone_links(bitext, lone) if lone else _by_rare_words(bitext)
    _save_bands(space, bitext, islice(worths, shards), folder)
    starts, pairs = starts_of(bitext.sizes[:shards]), Arrays(folder)
    bands, tokens = pairs["bands"], pairs["tokens"]
    pairs_left, tokens_left = (np.inf if limit is None else limit for limit in budget)
    for band in range(bands.max() + 1):
        for shard, (start, stop) in enumerate(pairwise(starts)):
            rows = np.flatnonzero(bands[start:stop] == band)
            costs = tokens[start:stop][rows].astype(np.int64)
            is_paid = (np.arange(len(rows)) < pairs_left) & (np.cumsum(costs) <= tokens_left)
            if is_paid.any():
                yield Chosen(band, shard, rows[is_paid].astype(np.uint16))
            if not is_paid.all():
                return
            pairs_left -= len(rows)
            tokens_left -= int(costs.sum())


def _by_lone_links(bitext: Bitext, lone: Stage) -> Iterator[np.ndarray]:
    """The worth of each shard's pairs."""
    for start, stop in pairwise(starts_of(bitext.sizes).tolist()):
        found = read_matching(lone.shards()[0], [("pair", ">=", start), ("pair", "<", stop)])
        worth = np.zeros(stop - start)
        worth[found["pair"].to_numpy() - start] = found["worth"].to_numpy()
        yield worth


def _by_rare_words(bitext: Bitext) -> Iterator[np.ndarray]:
    vocabularies = bitext.vocabularies
    seen = [np.zeros(len(side["words_counts"])) for side in vocabularies]
    for shard in bitext.stage.shards():
        src, trg = (
            _scan(*side.mapped(known["words"]), known["words_counts"], met)
            for side, known, met in zip(read_ragged(shard, *SIDES), vocabularies, seen)
        )
        yield src + trg


def _save_bands(space: Workspace, bitext: Bitext, worths: Iterable[np.ndarray], folder: Path) -> None:
    """A long pair takes the encoder longer, so it has to be worth more."""
    scratch = folder / "worth.parquet"
    schema = pa.schema({"pair": pa.int64(), "worth": pa.float64(), "tokens": pa.int32()})
    with pq.ParquetWriter(scratch, schema) as writer:
        for worth, shard, first in zip(worths, bitext.stage.shards(), starts_of(bitext.sizes)):
            sides = read_ragged(shard, *SIDES)
            tokens = sides[0].lengths + sides[1].lengths
            writer.write_table(
                pa.table([first + np.arange(len(worth)), worth / np.sqrt(1 + tokens), tokens], schema=schema)
            )
    with space.sql() as sql, Appender(folder) as files:
        create_views(sql, pairs=[scratch])
        place = "row_number() OVER (ORDER BY worth DESC, pair)"
        ranked = f"(SELECT pair, tokens, {place} AS place FROM pairs)"
        band = " + ".join(f"(place > {bound})::UTINYINT" for bound in _BANDS)
        files.add_columns(sql, f"{ranked} ORDER BY pair", bands=band, tokens="tokens")
    scratch.unlink()


@kernel
def _scan(words: np.ndarray, starts: np.ndarray, counts: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Each sentence's worth.

    A word is worth less the more frequent it is and the more often it has been seen already. One that
    occurs only once is mostly a name or a typo, and counts half.
    """
    worth = np.zeros(len(starts) - 1)
    for n in range(len(worth)):
        for word in words[starts[n] : starts[n + 1]]:
            seen[word] += 1
            worth[n] += min(counts[word], 2) / (2 * seen[word] * np.sqrt(max(counts[word], 3)))
    return worth
