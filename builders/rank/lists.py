"""The rank stage: each phrase's lists, and those of its forms, packed in key order."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.graph import Graph
from ppdb.builders.rank import entries, records
from ppdb.builders.rank.form_scores import form_scores
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.reach import reached_phrases
from ppdb.builders.rank.scoring import RANKER
from ppdb.builders.rank.selection import Lists, final_lists
from ppdb.builders.rank.tagging import phrase_tags
from ppdb.builders.runtime import buckets, packing
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import language
from ppdb.tags import VERBAL_NOUN

# A word that the corpus has this often gets entries for its rarer forms too.
_IN_USE = 3
# With no corpus, a word is counted as in a general one of this many words, which is the size of the starter's.
_NOMINAL_WORDS = 2_000_000
# This many phrases' lists are held at once.
_SLICE_PHRASES = 2500
# How many paraphrases there are for each phrase, with those of its forms, in the starter's Japanese. Most have fewer.
_ROWS_OF_A_PHRASE = 9

Rows = range | np.ndarray


def rank(space: Workspace, lexicon: Lexicon, scoring: str, keep: int, reach: Stage | None = None) -> Stage:
    """Write packed entries, in key order: those of every phrase, or of the phrases in `reach`."""

    def work(folder: Path) -> dict[str, int]:
        graph = lexicon.graph
        sample = graph.texts("phrases", "key", np.arange(0, len(graph), len(graph) // 100_000 + 1))
        phrases = reached_phrases(reach) if reach else range(len(graph))
        by_key = buckets.Ranges.dividing(buckets.prefixes(sample), _ROWS_OF_A_PHRASE * len(phrases))
        calls = [(lexicon, rows, scoring, keep, by_key) for rows in _cut(phrases, pivoting.SHARD_PHRASES)]
        dealt = buckets.regroup(space, space.fill("rank", _rank_shard, folder / "lists", calls, megabytes=500))
        merges = [(dealt, bucket, lexicon.lang, keep) for bucket in range(len(by_key) if calls else 0)]
        packed = space.fill("pack", records.pack_bucket, folder, merges, megabytes=500)
        space.discard(folder / "lists")
        return {"entries": sum(pq.read_metadata(shard).num_rows for shard in packed)}

    return space.stage(f"rank {lexicon.lang}", (lexicon.stages, scoring, keep, *([reach.id] if reach else [])), work)


def _cut(rows: Rows, size: int) -> list[Rows]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def _rank_shard(output: Path, lexicon: Lexicon, rows: Rows, scoring: str, keep: int, by_key: buckets.Ranges) -> None:
    parts, known = [], language(lexicon.lang)
    for some in _cut(rows, _SLICE_PHRASES):
        paraphrases, opposites = final_lists(lexicon, np.array(some, np.int32), scoring, keep)
        for lists, score_forms in ((paraphrases, partial(form_scores, lexicon, paraphrases)), (opposites, None)):
            own = entries.own_rows(known, phrases_of(lexicon, lists), listed_rows(lexicon, lists))
            parts.append(entries.with_forms(known, own, score_forms) if scoring == RANKER else own.table)
    table = entries.storable(pa.concat_tables(parts))
    by_key.deal(output, table, buckets.prefixes(table["key"]))


def phrases_of(lexicon: Lexicon, lists: Lists) -> entries.Phrases:
    graph = lexicon.graph
    phrases, firsts = np.unique(lists.scored.pairs.phrases, return_index=True)
    keys = graph.strings("phrases", "key", phrases)
    return entries.Phrases(
        keys=keys,
        lemmas=graph.spellings(phrases) if language(lexicon.lang).capitalises_nouns else keys,
        tags=phrase_tags(lexicon, phrases),
        weights=_frequencies(lexicon, phrases),
        starts=np.append(firsts, len(lists.tags)),
        inflects=_inflects(lexicon, phrases) if lexicon.analysed else np.zeros(len(phrases), bool),
        is_in_use=graph["totals"][phrases, edges.STATISTICAL] >= _IN_USE,
    )


def _frequencies(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """How often the corpora have each phrase, or else a tenth of its weight in the dictionaries if that is more."""
    totals = lexicon.graph["totals"][phrases]
    seen = totals[:, [edges.STATISTICAL, edges.SENTENCE]].max(1)
    if lexicon.neighbours:
        # The aligned count misses unaligned uses, and has a use once for each translation of it. But it alone has the
        # other forms of a word that is seldom written in its base form, and a sentence that is too long for a phrase.
        written = lexicon.neighbours["counts"][phrases]
        conjugates = ~np.isin(lexicon.conjugations(phrases), (0, VERBAL_NOUN))
        seen = np.where(conjugates | (written == 0), np.maximum(seen, written), written)
    if lexicon.analysed and not lexicon.graph.has_corpus:
        seen = _NOMINAL_WORDS * lexicon.traits["frequency"][phrases]
    return np.maximum(seen, totals[:, edges.DICTIONARY] / 10)


def listed_rows(lexicon: Lexicon, lists: Lists) -> pa.Table:
    """A row for each pair, as `entries` takes them."""
    graph, pairs = lexicon.graph, lists.scored.pairs
    found = pairs.found
    probabilities = pivoting.probabilities(graph, pairs.phrases, found)
    # The corpus's evidence for a pair is that of its trimmed phrases, or else of its verbatim ones or its sentences.
    channels = np.array([edges.STATISTICAL, edges.VERBATIM, edges.SENTENCE])
    corpus = channels[(found.counts[:, channels] > 0).argmax(1)]
    rows = np.arange(len(corpus))
    glosses = found.shared[:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]].sum(1)
    counts = found.counts[rows, corpus], found.counts[:, edges.NEURAL], glosses
    others, places = np.unique(pairs.others, return_inverse=True)
    columns = {
        "text": pa.array(graph.spellings(others), pa.string()).take(places),
        "score": entries.rounded(lists.scored.scores),
        "tag": lists.tags.astype(np.int32),
        "statistical": probabilities[rows, corpus],
        "neural": probabilities[:, edges.NEURAL],
        "dictionary": probabilities[:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]].max(1),
        "pivots": _packed_pivots(graph, found.pivots),
        "counts": packing.tuples(*(packing.values(column.astype(int)) for column in counts)),
        "sense": lists.senses + 1,
        "frequency": _frequencies(lexicon, pairs.others).round().astype(int),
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


def _inflects(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """Whether a phrase's forms get entries: not a mere reading's, nor those of words that met once by chance."""
    totals, listed = lexicon.graph["totals"][phrases], lexicon.graph["tags"][phrases] & edges.UNLISTED == 0
    is_attested = lexicon.graph.in_dictionary(phrases) | (totals[:, edges.STATISTICAL] > 1)
    return listed & (is_attested | (lexicon.traits["length"][phrases] == 1))
