"""Phrase pairs as they were written, with their function words, negation, tense and voice.

Trimming suits a word, but leaves nothing of "in order to". These pairs are counted beside the trimmed ones, on a
channel of their own. Most spans occur once, and say nothing that can be trusted, so a first pass finds those that
recur.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.phrases.extract import write_counts
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.builders.phrases.spans import MIDDLE, Spans, consistent_spans
from ppdb.builders.phrases.token_rules import SavedSide, Side, side_rules
from ppdb.builders.phrases.word2phrase import span_hashes
from ppdb.builders.pivot import edges
from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.arrays import Arrays, save_arrays
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.builders.runtime.hashes import places_of
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import Ragged, read_ragged, starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel
from ppdb.lang.records import ALONE_ONLY, BARRIER, BINDS_BACK, MAY_BE_UNLINKED, NOT_FIRST, NOT_LAST

# A span counts if the corpus has it, aligned, this often.
LEAST_COUNT = 2
# The folder of each side's sorted hashes of those spans.
RECURRING = "recurring"
# A pair has about 40 spans on a side, and ten hashes take the room of one row of texts.
_ROWS_OF_A_PAIR = 4


class Shard(NamedTuple):
    """One shard's tokens, with the rules for them and the spans that they allow."""

    sides: list[Side]
    tokens: list[Ragged]
    spans: Spans

    def hashes(self, n: int) -> np.ndarray:
        return span_hashes(self.sides[n].words[self.tokens[n].values], self.spans.starts[n], self.spans.ends[n])

    def flags(self, n: int) -> np.ndarray:
        return self.sides[n].verbatim_flags[self.tokens[n].values]

    def texts(self, n: int) -> pa.Array:
        return self.sides[n].spell(self.spans.starts[n], self.spans.ends[n], self.tokens[n].values, MIDDLE)

    def is_entry(self, n: int) -> np.ndarray:
        """Whether each span of a side may be listed, rather than serve as a pivot alone."""
        flags, starts, ends = self.flags(n), self.spans.starts[n], self.spans.ends[n]
        is_clause = _holds(flags, ALONE_ONLY, starts, ends)
        return (flags[starts] & NOT_FIRST == 0) & (flags[ends - 1] & NOT_LAST == 0) & ~is_clause


def extract_verbatim(space: Workspace, languages: tuple[str, str], bitext: Bitext, links: Stage) -> Stage:
    sides = side_rules(space, languages, bitext, True)

    def work(folder: Path) -> None:
        calls = [(shard, linked, sides) for shard, linked in zip(bitext.stage.shards(), links.shards())]
        if not space.has(folder / RECURRING / f"{SIDES[0]}.npy"):
            by_hash = buckets.Ranges.of_hashes(_ROWS_OF_A_PAIR * sum(bitext.sizes))
            counting = [(*call, by_hash) for call in calls]
            counts = space.fill("phrases", _count, folder / "counts", counting, threads=True, megabytes=300)
            dealt = buckets.regroup(space, counts)
            finding = [(dealt, bucket, len(by_hash)) for bucket in range(len(by_hash))]
            (folder / RECURRING).mkdir(exist_ok=True)
            make_and_join(space, "phrases", _find_recurring, folder / RECURRING, finding, threads=True)
            space.keep(folder / RECURRING)
        space.discard(folder / "counts")
        recurring = Arrays(folder / RECURRING)
        calls_with_table = [(*call, recurring) for call in calls]
        space.fill("phrases", _extract, folder, calls_with_table, threads=True, megabytes=300)

    return space.stage(f"verbatim {'-'.join(languages)}", links.id, work)


def read_shard(shard: Path, links: Path, saved: list[SavedSide]) -> Shard:
    """Spans consistent with the links. They may end on an unlinked function word, but not inside a word's endings."""
    sides, tokens = [side.load() for side in saved], read_ragged(shard, *SIDES)
    linked = read_ragged(links, "links")[0]
    spans = consistent_spans(tokens[0], tokens[1], linked, MAX_LENGTH, loose=True)
    is_whole = np.ones(len(spans.sentences), bool)
    for n, (side, types) in enumerate(zip(sides, tokens)):
        flags = side.verbatim_flags[types.values]
        may_end = flags & MAY_BE_UNLINKED > 0
        may_end[np.repeat(types.starts[:-1], linked.lengths // 2) + linked.values[n::2]] = True
        binds_back = np.append(flags & BINDS_BACK > 0, False)
        binds_back[types.starts] = False
        _keep_whole(is_whole, spans.starts[n], spans.ends[n], may_end, binds_back, starts_of(flags & BARRIER > 0))
    return Shard(sides, tokens, spans.where(is_whole))


@kernel
def _keep_whole(
    is_whole: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    may_end: np.ndarray,
    binds_back: np.ndarray,
    barriers_before: np.ndarray,
) -> None:
    for n in range(len(starts)):
        start, end = starts[n], ends[n]
        is_unbroken = barriers_before[start] == barriers_before[end]
        is_whole[n] &= may_end[start] & may_end[end - 1] & is_unbroken & (not binds_back[end])


def recurring_only(shard: Shard, recurring: Arrays) -> Shard:
    for n, name in enumerate(SIDES):
        shard = shard._replace(spans=shard.spans.where(places_of(shard.hashes(n), recurring[name]) >= 0))
    return shard


def _holds(flags: np.ndarray, flag: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    before = starts_of(flags & flag > 0)
    return before[ends] > before[starts]


def _count(output: Path, shard_file: Path, links: Path, saved: list[SavedSide], by_hash: buckets.Ranges) -> None:
    """Each span's hash, once for each occurrence up to `LEAST_COUNT`. Each side has its own run of buckets."""
    shard, found = read_shard(shard_file, links, saved), []
    for n in range(2):
        # A span that has several translations in one sentence still occurs once.
        starts, ends = shard.spans.starts[n], shard.spans.ends[n]
        is_seen = np.zeros((len(shard.tokens[n].values), MAX_LENGTH + 1), bool)
        is_seen[starts, ends - starts] = True
        starts, lengths = np.divmod(np.flatnonzero(is_seen), MAX_LENGTH + 1)
        words = shard.sides[n].words[shard.tokens[n].values]
        hashes = np.sort(span_hashes(words, starts, starts + lengths))
        found.append(hashes[places_in_runs(hashes) < LEAST_COUNT])
    places = np.concatenate([n * len(by_hash) + by_hash.buckets(hashes) for n, hashes in enumerate(found)])
    buckets.deal(output, pa.table({"hash": np.concatenate(found)}), places, 2 * len(by_hash))


def _find_recurring(output: Path, dealt: buckets.Dealt, bucket: int, count: int) -> None:
    recurring = {}
    for n, name in enumerate(SIDES):
        hashes = np.sort(buckets.gather(dealt, n * count + bucket)["hash"].to_numpy())
        recurring[name] = hashes[places_in_runs(hashes) == LEAST_COUNT - 1]
    save_arrays(output, **recurring)


def _extract(output: Path, shard_file: Path, links: Path, saved: list[SavedSide], recurring: Arrays) -> None:
    shard = recurring_only(read_shard(shard_file, links, saved), recurring)
    shard = shard._replace(spans=shard.spans.where(shard.is_entry(0) | shard.is_entry(1)))
    texts = [shard.texts(n) for n in range(2)]
    tags = [np.where(shard.is_entry(n), 0, edges.PIVOT_ONLY).astype(np.int32) for n in range(2)]
    write_counts(output, [side.lang for side in shard.sides], texts, tags, edges.VERBATIM)
