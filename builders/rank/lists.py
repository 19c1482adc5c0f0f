"""The rank stage: each phrase's candidates scored, cleaned, cut and packed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb import tags
from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.edges import VERBATIM
from ppdb.builders.pivot.graph import POOLED, Graph
from ppdb.builders.pivot.pivoting import Evidence
from ppdb.builders.rank import entries, ranker, rules
from ppdb.builders.rank.candidates import Pairs, candidates
from ppdb.builders.rank.features import features
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.senses import sense_numbers
from ppdb.builders.runtime import buckets, packing
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import language
from ppdb.tags import CONJUGATION, VERBAL_NOUN

# How a pair is scored. UNRANKED, the benchmarks' baseline, is the pooled p(e2 | e1) with no inflected entries.
RANKER, PRODUCT, UNRANKED = "ranker", "product", "unranked"
# A ranked list ends where the score falls below both this floor and this share of its best score.
_FLOOR, _SHARE_OF_BEST = 0.015, 0.2
# A run of words that no dictionary has may be no phrase at all, so its list may be empty.
_SPAN_FLOOR = 0.1
# A word that the corpus has this often gets entries for its rarer forms too.
_IN_USE = 3
# With no corpus, a word is counted as in a general one of this many words, which is the size of the starter's.
_NOMINAL_WORDS = 2_000_000
# The features of this many phrases' candidates are held at once.
_SLICE_PHRASES = 2500
# About how many paraphrases there are for each phrase, with those of its forms.
_ROWS_OF_A_PHRASE = 15


class Scored(NamedTuple):
    """Scored pairs, grouped by phrase."""

    phrases: np.ndarray
    others: np.ndarray
    scores: np.ndarray
    found: Evidence

    def take(self, rows: np.ndarray) -> "Scored":
        return Scored(self.phrases[rows], self.others[rows], self.scores[rows], self.found.take(rows))


def rank(space: Workspace, lexicon: Lexicon, scoring: str, keep: int) -> Stage:
    """Write packed entries, in key order."""

    def work(folder: Path) -> dict[str, int]:
        graph = lexicon.graph
        sample = graph.texts("phrases", "key", np.arange(0, len(graph), len(graph) // 100_000 + 1))
        by_key = buckets.Ranges.dividing(buckets.prefixes(sample), _ROWS_OF_A_PHRASE * len(graph))
        calls = [(lexicon, rows, scoring, keep, by_key) for rows in pivoting.shards(graph)]
        dealt = space.fill("rank", _rank_shard, folder / "lists", calls, megabytes=500)
        merges = [(dealt, bucket, lexicon.lang, keep) for bucket in range(len(by_key) if dealt else 0)]
        packed = space.fill("pack", entries.pack_bucket, folder, merges, megabytes=500)
        space.discard(folder / "lists")
        return {"entries": sum(pq.read_metadata(shard).num_rows for shard in packed)}

    return space.stage(f"rank {lexicon.lang}", (lexicon.stages, scoring, keep), work)


def ranked(lexicon: Lexicon, phrases: np.ndarray, scoring: str, keep: int) -> Scored:
    """The final lists of some phrases."""
    scored = _score(lexicon, candidates(lexicon, phrases), scoring)
    order = np.lexsort((scored.others, -scored.scores, scored.phrases))
    order = order[scored.scores[order] > 0]
    if lexicon.analysed:
        order = order[rules.distinct(scored.phrases[order], lexicon.traits.take(scored.others[order]))]
    owners, scores = scored.phrases[order], scored.scores[order]
    firsts = np.searchsorted(owners, owners)
    floors = np.minimum(_FLOOR, _SHARE_OF_BEST * scores[firsts])
    if scoring == RANKER:
        floors[lexicon.is_grammatical(owners) & ~lexicon.graph.in_dictionary(owners)] = _SPAN_FLOOR
    worthwhile = (scores >= floors) | (scoring != RANKER)
    return scored.take(order[(np.arange(len(order)) - firsts < keep) & worthwhile])


def _score(lexicon: Lexicon, pairs: Pairs, scoring: str) -> Scored:
    if scoring == RANKER:
        file = ranker.WITH_CORPUS if lexicon.graph.has_corpus else ranker.WITHOUT_CORPUS
        model = ranker.model(ranker.WITH_VECTORS if lexicon.vectors else ranker.PLAIN, file)
        scores = ranker.score(features(lexicon, pairs), model)
    else:
        probabilities = pivoting.probabilities(lexicon.graph, pairs.phrases, pairs.found).astype(float)
        if scoring == PRODUCT:
            scores = probabilities[:, edges.STATISTICAL] * probabilities[:, edges.NEURAL]
        else:
            scores = probabilities[:, [POOLED, VERBATIM]].max(1)
    return Scored(pairs.phrases, pairs.others, scores, pairs.found)


def _rank_shard(output: Path, lexicon: Lexicon, rows: range, scoring: str, keep: int, by_key: buckets.Ranges) -> None:
    parts = []
    for first in rows[::_SLICE_PHRASES]:
        some = np.arange(first, min(first + _SLICE_PHRASES, rows.stop), dtype=np.int32)
        scored = ranked(lexicon, some, scoring, keep)
        phrases = _phrases(lexicon, scored, with_forms=scoring == RANKER)
        parts.append(entries.entry_rows(language(lexicon.lang), phrases, _listed(lexicon, scored), scoring == RANKER))
    table = pa.concat_tables(parts)
    by_key.deal(output, table, buckets.prefixes(table["key"]))


def _phrases(lexicon: Lexicon, scored: Scored, with_forms: bool) -> entries.Phrases:
    graph = lexicon.graph
    phrases, firsts = np.unique(scored.phrases, return_index=True)
    keys = graph.strings("phrases", "key", phrases)
    return entries.Phrases(
        keys=keys,
        lemmas=graph.strings("phrases", "text", phrases) if language(lexicon.lang).capitalises_nouns else keys,
        tags=_phrase_tags(lexicon, phrases),
        weights=_frequencies(lexicon, phrases),
        starts=np.append(firsts, len(scored.phrases)),
        inflects=_inflects(lexicon, phrases) if with_forms else np.zeros(len(phrases), bool),
        is_in_use=graph["totals"][phrases, edges.STATISTICAL] >= _IN_USE,
    )


def _frequencies(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """How often the corpora have each phrase, in any form. A dictionary's mentions tell the rare ones apart."""
    totals = lexicon.graph["totals"][phrases]
    seen = np.where(totals[:, edges.STATISTICAL] > 0, totals[:, edges.STATISTICAL], totals[:, edges.VERBATIM])
    if lexicon.analysed and not lexicon.graph.has_corpus:
        seen = _NOMINAL_WORDS * lexicon.traits["frequency"][phrases]
    return seen + totals[:, edges.DICTIONARY] / 10


def _listed(lexicon: Lexicon, scored: Scored) -> pa.Table:
    """A row for each pair, as `entries` takes them."""
    graph, found = lexicon.graph, scored.found
    probabilities = pivoting.probabilities(graph, scored.phrases, found)
    # The corpus's evidence for a pair is that of its trimmed phrases, or else of its verbatim ones.
    corpus = np.where(found.counts[:, edges.STATISTICAL] > 0, edges.STATISTICAL, edges.VERBATIM)
    rows = np.arange(len(corpus))
    glosses = found.shared[:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]].sum(1)
    counts = found.counts[rows, corpus], found.counts[:, edges.NEURAL], glosses
    others, places = np.unique(scored.others, return_inverse=True)
    columns = {
        "text": graph.texts("phrases", "text", others).take(places),
        "score": entries.rounded(scored.scores),
        "tag": tags_of_pairs(lexicon, scored).astype(np.int32),
        "statistical": probabilities[rows, corpus],
        "neural": probabilities[:, edges.NEURAL],
        "dictionary": probabilities[:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]].max(1),
        "pivots": _packed_pivots(graph, found.pivots),
        "counts": packing.tuples(*(packing.values(column.astype(int)) for column in counts)),
        "sense": sense_numbers(lexicon, scored.phrases, scored.others) + 1,
        "frequency": _frequencies(lexicon, scored.others).round().astype(int),
    }
    return pa.table(columns)


def _packed_pivots(graph: Graph, pivots: np.ndarray) -> pa.Array:
    """Each row's pivots. Of those that are spelt alike, only the first is shown."""
    is_shown = pivots >= 0
    distinct, places = np.unique(pivots[is_shown], return_inverse=True)
    spellings, texts = by_equality(graph.texts("pivots", "text", distinct))
    spelt = np.full(pivots.shape, -1)
    spelt[is_shown] = spellings.of_rows[places]
    for rank in range(1, pivoting.SHOWN_PIVOTS):
        is_shown[:, rank] &= (spelt[:, :rank] != spelt[:, rank, None]).all(1)
    return packing.lists(packing.values(texts).take(spelt[is_shown]), starts_of(is_shown.sum(1)))


def _phrase_tags(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """Each phrase's parts of speech, register and conjugation."""
    if not lexicon.analysed:
        return np.zeros(len(phrases), np.int32)
    given, analysed = lexicon.graph["tags"][phrases], lexicon.traits["tag"][phrases]
    attested = (lexicon.graph["pos"][phrases] > 0.02) @ (1 << np.arange(4))
    conjugations = lexicon.conjugations(phrases)
    pos = np.where(attested, attested, analysed & tags.ANY_POS) | np.where(conjugations == VERBAL_NOUN, tags.VERB, 0)
    return pos | (given | analysed) & tags.ANY_REGISTER | conjugations


def _inflects(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """Whether a phrase's forms get entries: not a mere reading's, nor those of words that met once by chance."""
    totals, listed = lexicon.graph["totals"][phrases], lexicon.graph["tags"][phrases] & edges.UNLISTED == 0
    is_attested = lexicon.graph.in_dictionary(phrases) | (totals[:, edges.STATISTICAL] > 1)
    return listed & (is_attested | (lexicon.traits["length"][phrases] == 1))


def tags_of_pairs(lexicon: Lexicon, scored: Scored) -> np.ndarray:
    """Each candidate's tag in its list. Its parts of speech are those under the shared pivots, if they have any."""
    own, other = _phrase_tags(lexicon, scored.phrases), _phrase_tags(lexicon, scored.others)
    weights = scored.found.pos
    sensed = (weights > 0.25 * weights.max(1, keepdims=True)) @ (1 << np.arange(5))
    shared = own & other & tags.ANY_POS
    pos = np.select(
        [sensed & shared > 0, shared > 0, sensed > 0], [sensed & shared, shared, sensed], other & tags.ANY_POS
    )
    offensive = tags.VULGAR | tags.DEROGATORY
    unexpected = other & tags.ANY_REGISTER & ~(own | np.where(own & offensive, offensive, 0))
    return pos | other & (tags.ANY_REGISTER | CONJUGATION) | np.where(unexpected, tags.ON_REQUEST, 0)
