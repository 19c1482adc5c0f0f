"""The reach stage: which phrases a user's data may give new paraphrases, so that only those are ranked again."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.mentions import mentions_in
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.scoring import by_ranker
from ppdb.builders.rank.selection import CUT
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import read_table
from ppdb.builders.runtime.workspace import Stage, Workspace

_TASK_PHRASES = 2000


def find_reach(space: Workspace, pooled: Lexicon, starter: Lexicon, sources: Sequence[Stage]) -> Stage:
    """Save the `phrases` of `pooled` that the user's `sources` have, and the likely paraphrases of their terms.

    Those paraphrases are ranked so that they list the term in turn. A termbase that bars a term reaches every phrase,
    since any list may have that term, and the fact `bars_terms` says so.
    """

    def work(folder: Path) -> dict[str, bool]:
        mentioned = terms = np.zeros(0, np.int32)
        calls = [(shard, pooled, starter) for source in sources for shard in source.shards()]
        for some, some_terms, bars_terms in list(space.map("reach", _mentioned, calls, threads=True)):
            if bars_terms:
                np.save(folder / "phrases.npy", np.arange(len(pooled.graph), dtype=np.int32))
                return {"bars_terms": True}
            mentioned, terms = np.union1d(mentioned, some), np.union1d(terms, some_terms)
        parts = [(pooled, terms[first : first + _TASK_PHRASES]) for first in range(0, len(terms), _TASK_PHRASES)]
        paraphrases = space.map("reach", _likely_paraphrases, parts, threads=True, megabytes=500)
        np.save(folder / "phrases.npy", np.unique(np.concatenate([mentioned, *paraphrases])))
        return {"bars_terms": False}

    return space.stage(f"reach {pooled.lang}", (pooled.stages, starter.stages, [one.id for one in sources]), work)


def reached_phrases(reach: Stage) -> np.ndarray:
    return np.array(Arrays(reach.folder)["phrases"])


def _mentioned(shard: Path, pooled: Lexicon, starter: Lexicon) -> tuple[np.ndarray, np.ndarray, bool]:
    """The phrases in a shard of edges; the terms, which the starter lacks or a dictionary has; and if any is barred."""
    mentions = mentions_in(read_table(shard), pooled.lang).filter(pc.field("channel") < edges.CHANNELS)
    keys = mentions["key"].combine_chunks()
    phrases = pooled.numbers_of(keys)
    is_listed = np.isin(mentions["channel"].to_numpy(), (edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS))
    is_term = is_listed | (starter.numbers_of(keys) < 0)
    bars_terms = bool((mentions["tag"].to_numpy() & edges.DEPRECATED).any())
    return np.unique(phrases[phrases >= 0]), np.unique(phrases[is_term & (phrases >= 0)]), bars_terms


def _likely_paraphrases(pooled: Lexicon, phrases: np.ndarray) -> np.ndarray:
    scored = by_ranker(pooled, phrases)
    return np.unique(scored.pairs.others[scored.scores >= CUT.floor])
