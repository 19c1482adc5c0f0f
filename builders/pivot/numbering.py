"""The graph stage's work on one bucket: of pivots, of phrases, and of the phrases that pivots propose.

Until all the buckets of a kind are done, a pivot or a phrase goes by a code: its bucket << 32 | its place there.
"""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb import tags
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.graph import COLUMNS, POOLED
from ppdb.builders.pivot.mentions import Pooling, cell_weights
from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.arrays import save_arrays
from ppdb.builders.runtime.groups import Groups, by_equality, by_number, by_text, in_text_order, places_in_runs
from ppdb.builders.runtime.ragged import write_table
from ppdb.lang import language

_PLACE = (1 << 32) - 1
# The channels whose pivots are real phrases, which can be shown.
_SHOWN = [edges.STATISTICAL, edges.NEURAL, edges.DICTIONARY, edges.FOREIGN, edges.VERBATIM, edges.SENTENCE]
_POS = [tags.NOUN, tags.VERB, tags.ADJECTIVE, tags.ADVERB]


def number_pivots(
    arrays: Path, texts: Path, keyed: Path, dealt: buckets.Dealt, bucket: int, pooling: Pooling, by_key: buckets.Ranges
) -> None:
    """Describe the pivots that two phrases share, and deal all the mentions again, by key."""
    mentions = buckets.gather(dealt, bucket)
    languages, codes = by_text(mentions["other_lang"])
    is_verbatim = mentions["channel"].to_numpy() == edges.VERBATIM
    kinds = Groups(2 * languages.of_rows + is_verbatim, 2 * languages.size)
    pivots = by_text(pc.utf8_lower(mentions["other"]))[0].within(kinds)
    cells = pivots.within(by_equality(mentions["key"])[0])

    has_key = _is_filled(mentions["key"])
    is_whole = has_key & _is_filled(mentions["other"])
    is_shared = pivots.take(cells.any_row()).sums(is_whole[cells.any_row()]) >= 2
    shared = np.where(is_shared, np.cumsum(is_shared) - 1, -1)[pivots.of_rows]

    rows = np.flatnonzero(shared >= 0)
    # A bit for each language. Two may share one, which only undercounts the languages that agree on a pair.
    bits = np.array([1 << crc32(code.encode()) % 64 for code in codes.to_pylist()], np.uint64)
    used = mentions.select(["other", "channel", "weight"]).append_column("language", [bits[languages.of_rows]])
    used = used.take(rows)
    _save_pivots(
        arrays, texts, used, Groups(shared[rows], int(is_shared.sum())), by_number(cells.of_rows[rows]), pooling
    )

    columns = {
        **{name: mentions[name] for name in ("key", "text", "tag", "channel", "weight")},
        "pivot": bucket << 32 | pivots.of_rows,
        "shared": shared.astype(np.int32),
        "is_headword": pc.equal(mentions["other_lang"], edges.HEADWORD),
    }
    table = pa.table(columns).filter(has_key)
    by_key.deal(keyed, table, buckets.prefixes(table["key"]))


def _is_filled(texts: pa.ChunkedArray) -> np.ndarray:
    return pc.binary_length(texts).to_numpy() > 0


def _save_pivots(
    arrays: Path, texts: Path, mentions: pa.Table, pivots: Groups, cells: Groups, pooling: Pooling
) -> None:
    """A pivot is shown as its strongest phrase has it."""
    weights = cell_weights(cells, mentions, pooling)
    of_cells = pivots.take(cells.any_row())
    totals = of_cells.sums(weights)
    spellings, spelt = by_text(mentions["other"])
    in_cells = spellings.of_rows[cells.best_row(-spellings.of_rows)]
    shown = spelt.take(in_cells[of_cells.best_row(_either(weights), in_cells)])
    is_named = totals[:, _SHOWN].sum(1) > 0
    names = pc.list_element(pc.split_pattern(pc.if_else(is_named, shown, ""), edges.HOMOGRAPH, max_splits=1), 0)
    save_arrays(
        arrays,
        pivot_totals=totals.astype(np.float32),
        pivot_named=is_named,
        pivot_degrees=of_cells.sums().astype(np.int32),
        pivot_languages=mentions["language"].to_numpy()[pivots.any_row()] * is_named,
    )
    write_table(texts, pa.table({"text": names}))


def _either(weights: np.ndarray) -> np.ndarray:
    return weights[:, POOLED] + weights[:, edges.VERBATIM]


def number_phrases(
    arrays: Path,
    texts: Path,
    proposing: Path,
    keyed: buckets.Dealt,
    bucket: int,
    lang: str,
    pooling: Pooling,
    first_pivots: np.ndarray,
) -> None:
    """Describe the phrases that share a pivot, and deal their edges back to the buckets of their pivots."""
    mentions = buckets.gather(keyed, bucket)
    every, keys = by_equality(mentions["key"])
    shares_a_pivot = every.sums(mentions["shared"].to_numpy() >= 0) > 0
    rows = np.flatnonzero(shares_a_pivot[every.of_rows])
    mentions, keys = mentions.drop_columns("key").take(rows), keys.filter(shares_a_pivot)
    phrases, keys = in_text_order(Groups((np.cumsum(shares_a_pivot) - 1)[every.of_rows[rows]], len(keys)), keys)
    pivots, shared = mentions["pivot"].to_numpy(), mentions["shared"].to_numpy()
    cells = phrases.within(by_number(pivots))
    weights = cell_weights(cells, mentions, pooling)
    rows = cells.any_row()
    owners = phrases.take(rows)
    totals = owners.sums(weights)
    described = _describe(phrases, mentions, lang)

    kept = np.flatnonzero(shared[rows] >= 0)
    pivot_buckets = pivots[rows[kept]] >> 32
    edge_pivots = (first_pivots[pivot_buckets] + shared[rows[kept]]).astype(np.int32)
    kinds, kind_weights = _distinct_rows(weights[kept].astype(np.float32))
    save_arrays(
        arrays,
        **described,
        totals=totals.astype(np.float32),
        degrees=owners.sums(weights[:, edges.VERBATIM] == 0).astype(np.int32),
        has_neural=[totals[:, edges.NEURAL].any()],
        has_corpus=[totals[:, edges.STATISTICAL].any()],
        row_lengths=owners.take(kept).sums(),
        edge_pivots=edge_pivots,
        edge_tags=cells.bits(mentions["tag"].to_numpy() & tags.ANY_POS)[kept].astype(np.int8),
        edge_kinds=kinds,
        kind_weights=kind_weights,
    )
    write_table(texts, pa.table({"key": keys, "spelling": _usual_spellings(phrases, keys, mentions)}))

    proposed, strengths = owners.of_rows[kept], _either(weights)[kept]
    is_offered = (strengths > 0) & (described["tags"][proposed] & edges.UNLISTED == 0)
    offers = pa.table({"pivot": edge_pivots, "phrase": bucket << 32 | proposed, "weight": strengths})
    buckets.deal(proposing, offers.filter(is_offered), pivot_buckets[is_offered], len(first_pivots) - 1)


def _distinct_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct ones, and those."""
    rows = pa.Array.from_buffers(pa.binary(matrix.itemsize * COLUMNS), len(matrix), [None, pa.py_buffer(matrix)])
    kinds, _ = by_equality(rows)
    return kinds.of_rows, matrix[kinds.any_row()]


def _usual_spellings(phrases: Groups, keys: pa.Array, mentions: pa.Table) -> pa.Array:
    """Null for the many phrases that are only ever spelt as their keys, whose mentions have no text."""
    has_text = _is_filled(mentions["text"])
    varies = phrases.sums(has_text) > 0
    rows = np.flatnonzero(varies[phrases.of_rows])
    owners = phrases.take(rows)
    spellings, texts = by_text(pc.if_else(has_text[rows], mentions["text"].take(rows), keys.take(owners.of_rows)))
    weights = spellings.sums(mentions["weight"].to_numpy()[rows])
    best = owners.take(spellings.any_row()).best_row(weights, np.arange(spellings.size))
    return pc.replace_with_mask(pa.nulls(len(keys), keys.type), varies, texts.take(best[varies]))


def _describe(phrases: Groups, mentions: pa.Table, lang: str) -> dict[str, np.ndarray]:
    """Each phrase's tag, parts of speech, usages and headword. A dictionary's word on a tag outweighs the corpus's."""
    given, weights, pivots = (mentions[name].to_numpy() for name in ("tag", "weight", "pivot"))
    is_glossed = np.isin(mentions["channel"].to_numpy(), (edges.DICTIONARY, edges.THESAURUS))
    has_pos = given & tags.ANY_POS > 0
    is_described = is_glossed & (given & edges.DESCRIBED > 0)

    def shares(bits: Sequence[int], among: np.ndarray) -> np.ndarray:
        some = phrases.take(np.flatnonzero(among))
        having = some.sums(weights[among, None] * (given[among, None] & np.array(bits) > 0))
        return having / np.maximum(some.sums(weights[among]), 1)[:, None]

    registers = list(tags.REGISTERS.values())
    marks = (shares(registers, is_glossed) >= language(lang).marked_share) @ np.array(registers)
    is_unlisted = (phrases.sums(given & edges.UNLISTED == 0) == 0) | (phrases.bits(given & edges.DEPRECATED) > 0)
    surest = phrases.best_row(is_glossed, weights, given, among=has_pos)
    conjugations = np.where(surest >= 0, given[surest] & tags.CONJUGATION, 0)
    listing = phrases.best_row(weights, pivots, among=mentions["is_headword"].to_numpy())
    found = marks + edges.UNLISTED * is_unlisted + phrases.bits(given & edges.COMMON) + conjugations
    return {
        "tags": found.astype(np.int32),
        "pos": shares(_POS, has_pos).astype(np.float32),
        "usages": np.round(255 * shares([*edges.USAGES.values()], is_described)).astype(np.uint8),
        "headwords": np.where(listing >= 0, pivots[listing] + 1, 0).astype(np.uint64),
    }


def choose_proposals(
    output: Path, proposing: buckets.Dealt, bucket: int, pivots: range, first_phrases: np.ndarray, most: int
) -> None:
    """The `most` strongest phrases of each of the bucket's pivots, in the phrases' order."""
    offers = buckets.gather(proposing, bucket)
    owners, codes, weights = (offers[name].to_numpy() for name in ("pivot", "phrase", "weight"))
    owners = owners - pivots.start
    # The offers come in the order of their phrases, and the sorts are stable.
    order = np.argsort(owners, kind="stable")
    crowded = np.flatnonzero(np.bincount(owners)[owners[order]] > most)
    crowded = crowded[np.lexsort((-weights[order[crowded]], owners[order[crowded]]))]
    order = np.delete(order, crowded[places_in_runs(owners[order[crowded]]) >= most])
    save_arrays(
        output,
        proposal_phrases=(first_phrases[codes[order] >> 32] + (codes[order] & _PLACE)).astype(np.int32),
        proposal_weights=weights[order].astype(np.float32),
        proposal_lengths=np.bincount(owners[order], minlength=len(pivots)),
    )
