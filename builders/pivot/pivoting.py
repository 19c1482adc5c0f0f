"""Bilingual pivoting (Bannard and Callison-Burch 2005): p(e2 | e1) is the sum over pivots f of p(e2 | f) p(f | e1).

The full join is never formed. Pivots propose candidates, and probabilities are then summed exactly, over every
shared pivot, for those candidates alone.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import VERBATIM
from ppdb.builders.pivot.graph import COLUMNS, POOLED, Graph, Weights
from ppdb.builders.runtime.arrays import Appender, Arrays, save_arrays
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import Ragged
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel

SHARD_PHRASES = 10_000
SHOWN_PIVOTS = 3


class Evidence(NamedTuple):
    """What the pivots that two phrases share say, for each of some pairs."""

    # [pair, channel]: the sum of w(e1, f) w(e2, f) / w(f). Over a phrase's total it is a probability.
    joint: np.ndarray
    # [pair, channel]: how many pivots they share.
    shared: np.ndarray
    # [pair, channel]: the sum over those pivots of the smaller of the two weights.
    counts: np.ndarray
    # [pair, first or second phrase, channel]: the sum of that phrase's weights on those pivots.
    covered: np.ndarray
    # A bit for each language that they share a pivot in.
    languages: np.ndarray
    # How many phrases their least ambiguous shared pivot has, or 0 if they share none.
    narrowest: np.ndarray
    # [pair, part of speech]: the pooled joint weight through pivots under which the second phrase is that.
    pos: np.ndarray
    # [pair, POOLED or VERBATIM]: the largest product of the shares that one pivot has in each phrase's weight.
    strongest: np.ndarray
    # [pair, POOLED or VERBATIM]: the sum over pivots of the smaller of those two shares.
    overlap: np.ndarray
    # [pair, rank]: the pivots that contribute most, padded with -1.
    pivots: np.ndarray

    def take(self, rows: np.ndarray) -> "Evidence":
        return Evidence(*(column.take(rows, 0) for column in self))


def shards(graph: Graph) -> list[range]:
    return [range(first, min(first + SHARD_PHRASES, len(graph))) for first in range(0, len(graph), SHARD_PHRASES)]


def propose(
    space: Workspace,
    lang: str,
    stage: Stage | Graph,
    limit: int,
    damping: float,
    traits: Arrays | None = None,
    units: Arrays | None = None,
) -> Stage:
    """Each phrase's best `limit` candidates, by p(e2 | e1) over the candidate's total to the power `damping`.

    Given the phrases' `traits`, the verbatim pivots propose instead of the pooled ones, and for the spans alone. Given
    the `units`, a fragment gets no candidates.
    """
    label, column = (f"pivot phrases {lang}", VERBATIM) if traits else (f"pivot {lang}", POOLED)

    def work(folder: Path) -> None:
        graph, scratch = Graph(stage.folder), folder / "scratch"
        totals = graph["totals"][:, column].astype(float)
        is_wanted = (totals > 0) & (traits["traits"]["is_span"] if traits else True)
        is_wanted &= units["is_unit"] if units else True
        scratch.mkdir(exist_ok=True)
        with Appender(scratch) as files:
            files.add(is_wanted=is_wanted, damped=np.maximum(totals, 1 / edges.UNIT) ** -damping)
        calls = [(graph, scratch, rows, limit, column) for rows in shards(graph) or [range(0)]]
        make_and_join(space, "pivot", _propose_shard, folder, calls, threads=True)
        space.discard(scratch)

    return space.stage(label, (stage.folder.name, limit, damping, units and units.folder.name), work)


def _propose_shard(output: Path, graph: Graph, scratch: Path, rows: range, limit: int, column: int) -> None:
    is_wanted, damped = Arrays(scratch)["is_wanted"], Arrays(scratch)["damped"]
    arrays = graph.weights, graph["proposal_weights"], graph["totals"], graph["pivot_totals"]
    lengths, phrases = _propose(
        rows.start, rows.stop, is_wanted, limit, damped, column, graph.rows, graph.proposals, *arrays
    )
    save_arrays(output, lengths=lengths, phrases=phrases)


@kernel
def _propose(
    first: int,
    last: int,
    is_wanted: np.ndarray,
    limit: int,
    damped: np.ndarray,
    column: int,
    rows: Ragged,
    proposals: Ragged,
    weights: Weights,
    proposal_weights: np.ndarray,
    totals: np.ndarray,
    pivot_totals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    lengths, phrases, size = np.zeros(last - first, np.int32), np.empty((last - first) * limit, np.int32), 0
    for phrase in range(first, last):
        if not is_wanted[phrase]:
            continue
        own, offered = rows.values[rows.starts[phrase] : rows.starts[phrase + 1]], 0
        for pivot in own:
            offered += proposals.starts[pivot + 1] - proposals.starts[pivot]
        # A hash table of candidates, at most half full.
        slots = 1 << int(np.log2(min(offered, len(totals)) + 1)) + 2
        places, count = np.full(slots, -1, np.int32), 0
        others, sums = np.empty(slots // 2, np.int32), np.empty(slots // 2)
        for edge, pivot in enumerate(own, rows.starts[phrase]):
            weight = weights.table[weights.kinds[edge], column]
            share = weight / totals[phrase, column] / max(pivot_totals[pivot, column], 1e-9)
            for at in range(proposals.starts[pivot], proposals.starts[pivot + 1] if share > 0 else 0):
                other = proposals.values[at]
                if other == phrase:
                    continue
                slot = other * 2654435761 >> 7 & slots - 1
                while places[slot] >= 0 and others[places[slot]] != other:
                    slot = slot + 1 & slots - 1
                if places[slot] < 0:
                    places[slot], others[count], sums[count] = count, other, 0
                    count += 1
                sums[places[slot]] += share * proposal_weights[at]
        for n in range(count):
            sums[n] *= damped[others[n]]
        best = _best(others[:count], sums[:count], limit)
        lengths[phrase - first] = len(best)
        for other in best:
            phrases[size] = other
            size += 1
    return lengths, phrases[:size]


@kernel
def _best(phrases: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    """The best `limit` phrases, best first; ties go to the lower number."""
    best, values, size = np.empty(limit + 1, np.int32), np.empty(limit + 1), 0
    for phrase, value in zip(phrases, scores):
        place = size
        while place > 0 and (value > values[place - 1] or value == values[place - 1] and phrase < best[place - 1]):
            best[place], values[place] = best[place - 1], values[place - 1]
            place -= 1
        best[place], values[place] = phrase, value
        size = min(size + 1, limit)
    return best[:size]


def evidence(graph: Graph, firsts: np.ndarray, seconds: np.ndarray) -> Evidence:
    size = len(firsts)
    found = Evidence(
        np.zeros((size, COLUMNS), np.float32),
        np.zeros((size, COLUMNS), np.float32),
        np.zeros((size, COLUMNS), np.float32),
        np.zeros((size, 2, COLUMNS), np.float32),
        np.zeros(size, np.uint64),
        np.zeros(size, np.int32),
        np.zeros((size, 5), np.float32),
        np.zeros((size, 2), np.float32),
        np.zeros((size, 2), np.float32),
        np.full((size, SHOWN_PIVOTS), -1, np.int32),
    )
    names = "edge_tags", "totals", "pivot_totals", "pivot_named", "pivot_degrees", "pivot_languages"
    arrays = (graph[name] for name in names)
    _join(firsts, seconds, found, graph.rows, graph.weights, *arrays)
    return found


@kernel
def _join(
    firsts: np.ndarray,
    seconds: np.ndarray,
    found: Evidence,
    rows: Ragged,
    weights: Weights,
    edge_tags: np.ndarray,
    totals: np.ndarray,
    pivot_totals: np.ndarray,
    named: np.ndarray,
    pivot_degrees: np.ndarray,
    pivot_languages: np.ndarray,
) -> None:
    """Walk the shorter row of each pair and search the longer one, by steps that double from the usual gap."""
    joint, shared, counts, covered, languages, narrowest, pos, strongest, overlap, shown = found
    (pivots, starts), (kinds, table), top = rows, weights, np.zeros(SHOWN_PIVOTS, np.float32)
    for n in range(len(firsts)):
        a, b = firsts[n], seconds[n]
        swap = starts[a + 1] - starts[a] > starts[b + 1] - starts[b]
        short, long = (b, a) if swap else (a, b)
        low, end = starts[long], starts[long + 1]
        usual_step = (end - low) // max(starts[short + 1] - starts[short], 1)
        for rank in range(SHOWN_PIVOTS):
            top[rank] = 0
        for edge in range(starts[short], starts[short + 1]):
            pivot, step = pivots[edge], usual_step
            while low + step < end and pivots[low + step] < pivot:
                low, step = low + step, 2 * step
            high = min(low + step, end)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if pivots[middle] < pivot else (low, middle)
            if low == end or pivots[low] != pivot:
                continue
            one, other = kinds[edge], kinds[low]
            for channel in range(COLUMNS):
                product = table[one, channel] * table[other, channel]
                if product > 0:
                    joint[n, channel] += product / pivot_totals[pivot, channel]
                    shared[n, channel] += 1
                    counts[n, channel] += min(table[one, channel], table[other, channel])
                    covered[n, int(swap), channel] += table[one, channel]
                    covered[n, 1 - int(swap), channel] += table[other, channel]
            languages[n] |= pivot_languages[pivot]
            if named[pivot] and not 0 < narrowest[n] <= pivot_degrees[pivot]:
                narrowest[n] = pivot_degrees[pivot]
            pool = POOLED if table[one, VERBATIM] == 0 else VERBATIM
            product = table[one, pool] * table[other, pool]
            if product == 0:
                continue
            kind = 0 if pool == POOLED else 1
            of_short, of_long = table[one, pool] / totals[short, pool], table[other, pool] / totals[long, pool]
            strongest[n, kind] = max(strongest[n, kind], of_short * of_long)
            overlap[n, kind] += min(of_short, of_long)
            value = product / pivot_totals[pivot, pool]
            for bit in range(5):
                pos[n, bit] += value * (edge_tags[edge if swap else low] >> bit & 1)
            for rank in range(SHOWN_PIVOTS if named[pivot] else 0):
                if value > top[rank]:
                    top[rank], value = value, top[rank]
                    shown[n, rank], pivot = pivot, shown[n, rank]


def probabilities(graph: Graph, phrases: np.ndarray, found: Evidence) -> np.ndarray:
    """[pair, channel]: the probability of the pair's other phrase, given the one in `phrases`."""
    return np.minimum(found.joint / np.maximum(graph["totals"].take(phrases, 0), 1 / edges.UNIT), 1)
