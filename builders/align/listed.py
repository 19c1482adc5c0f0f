"""The word pairs of a corpus that the dictionaries list, numbered as the aligner numbers them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.sql import create_views
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import language
from ppdb.lang.stems import crude_stem

# A term of more content words than this says little about any one of them.
_MAX_WORDS = 3
# An edge of this weight, which is that of a glossary's row, has full trust.
_FULL_WEIGHT = 2 * edges.UNIT
# Two terms' trust is shared out among the pairs of their words.
_NUMBERED = f"""(
    WITH words AS (SELECT *, unnest(src) AS src_stem FROM listed),
    pairs AS (
        SELECT src_stem, unnest(trg) AS trg_stem, least(weight / {_FULL_WEIGHT}, 1) / (len(src) * len(trg)) AS trust
        FROM words)
    SELECT (a.number::BIGINT << 32) + b.number AS pair, max(trust)::FLOAT AS trust
    FROM pairs JOIN (SELECT DISTINCT * FROM src_stems) a ON a.stem = src_stem
               JOIN (SELECT DISTINCT * FROM trg_stems) b ON b.stem = trg_stem
    GROUP BY ALL) ORDER BY pair"""


def listed_pairs(
    space: Workspace, languages: LanguagePair, bitext: Bitext, dictionaries: Sequence[Stage]
) -> Stage | None:
    """The arrays `pairs`, sorted `source stem << 32 | target stem`, and `trust`, up to 1. None if there is no pair."""
    calls = [(shard, languages, bitext.vocabularies) for dictionary in dictionaries for shard in dictionary.shards()]
    if not calls:
        return None

    def work(folder: Path) -> dict[str, Any]:
        stemmed = space.fill("listed", _stem_pairs, folder / "stemmed", calls, threads=True)
        with space.sql() as sql, Appender(folder) as files:
            create_views(sql, listed=stemmed)
            for side, vocabulary in zip(SIDES, bitext.vocabularies):
                stems = pa.table({"stem": vocabulary.table("types")["stem"], "number": vocabulary["stems"]})
                sql.register(f"{side}_stems", stems)
            files.add_columns(sql, _NUMBERED, pairs="pair", trust="trust")
        space.discard(folder / "stemmed")
        return {"pairs": files.rows("pairs")}

    inputs = bitext.stage.id, [dictionary.id for dictionary in dictionaries]
    stage = space.stage(f"listed {'-'.join(languages)}", inputs, work)
    return stage if stage.facts["pairs"] else None


def pair_codes(src: np.ndarray, trg: np.ndarray) -> np.ndarray:
    return src.astype(np.int64) << 32 | trg


def _stem_pairs(output: Path, shard: Path, languages: LanguagePair, vocabularies: list[Arrays]) -> None:
    """Put a list of stems for each term. Most entries have no word of the corpus, and are dropped early."""
    table = edges.translations(shard, languages)
    for place, (lang, vocabulary) in enumerate(zip(languages, vocabularies)):
        terms = pc.unique(table[SIDES[place]])
        stems = pa.array([_stems(lang, term) for term in terms.to_pylist()], pa.list_(pa.string()))
        table = table.set_column(place, SIDES[place], stems.take(pc.index_in(table[SIDES[place]], terms)))
        lists = table[SIDES[place]].combine_chunks()
        is_known = pc.is_in(lists.flatten(), vocabulary.table("types")["stem"])
        table = table.take(pc.unique(pc.list_parent_indices(lists).filter(is_known)))
    pq.write_table(table, output)


def _stems(lang: str, term: str) -> list[str]:
    """Those of its content words. A term of one word counts even if that is a function word."""
    words = term.lower().split()
    if len(words) > 1:
        words = [word for word in words if word not in language(lang).grammar_words]
    return list(map(crude_stem, words)) if len(words) <= _MAX_WORDS else []
