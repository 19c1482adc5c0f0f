"""The examples stage: a few short corpus sentences for each phrase, for the validator and `explain`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.bitext import SIDES, Bitext
from ppdb.builders.morphology.language import TRIM_LAST
from ppdb.builders.phrases.extract import Side, TightSpans, side_rules, token_flags
from ppdb.builders.phrases.spans import spell
from ppdb.builders.phrases.word2phrase import span_hashes
from ppdb.builders.ragged import Ragged, from_strings, read_ragged
from ppdb.builders.workspace import Stage, Workspace
from ppdb.store import MAX_KEY_BYTES, Occurrence
from ppdb.store_writer import pack_examples, pack_sentence

# A sentence of about this many tokens gives a phrase some context and is still quick to encode.
IDEAL_TOKENS, MAX_TOKENS = 9, 40
# A phrase keeps sentences for this many of its pivots, and for this many phrases that share a translation with it.
BY_PIVOT, BY_TRANSLATION = 4, 6


class Linked(NamedTuple):
    languages: tuple[str, str]
    bitext: Bitext
    links: Stage


_CHOOSE = f"""
    WITH seen AS (
        FROM read_parquet($1) WHERE alone OR key IN (SELECT decode(key) FROM read_parquet($2))),
    per_pivot AS (
        SELECT key, count(*) AS uses, min((cost, translation, sentence, first, last, other)) AS best
        FROM seen GROUP BY key, other
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY best[1] >= 1000, uses DESC, best) <= {BY_PIVOT}),
    shared AS (
        SELECT translation, other FROM seen GROUP BY ALL HAVING min(sentence) != max(sentence) AND count(*) <= 12),
    twins AS (FROM seen SEMI JOIN shared USING (translation, other)),
    per_twin AS (
        SELECT a.key, 0 AS uses,
               arg_min((a.cost, translation, a.sentence, a.first, a.last, other),
                       (a.cost + b.cost, translation, other, a.sentence, a.first, a.last)) AS best
        FROM twins a JOIN twins b USING (translation, other)
        WHERE a.sentence != b.sentence AND NOT contains(a.key, b.key) AND NOT contains(b.key, a.key)
        GROUP BY a.key, b.key
        QUALIFY row_number() OVER (PARTITION BY a.key ORDER BY count(*) DESC, b.key) <= {BY_TRANSLATION})
    SELECT key, best[3] AS sentence, best[4] AS first, best[5] AS last, best[6] AS other, best[2] AS translation,
           best[1] >= 1000 AS inflected, max(uses) AS uses
    FROM (FROM per_pivot UNION ALL FROM per_twin) WHERE strlen(key) <= {MAX_KEY_BYTES} GROUP BY ALL
"""


def collect_examples(space: Workspace, lang: str, corpora: Sequence[Linked], ranked: Stage) -> Stage:
    """Choose examples for the phrases that have an entry, and for every single word."""

    def work(folder: Path) -> None:
        calls = []
        for languages, bitext, links in corpora:
            if lang in languages:
                sides = [side_rules(code, words, True) for code, words in zip(languages, bitext.vocabularies)]
                n = languages.index(lang)
                texts = from_strings(bitext.vocabularies[n].texts)
                calls += [(*shards, sides, n, texts) for shards in zip(bitext.stage.shards(), links.shards())]
        space.fill("examples", _find, folder, calls, threads=True)
        found = [str(shard) for shard in sorted(folder.glob("part-*"))]
        if not ranked.shards():
            return
        with space.sql() as sql:
            sql.sql(_CHOOSE, params=[found, list(map(str, ranked.shards()))]).to_table("chosen")
            sql.sql("FROM chosen").write_parquet(str(folder / "chosen.parquet"))
            sql.read_parquet(found).create_view("seen")
            sentences = "SELECT sentence, min(text) AS text FROM seen SEMI JOIN chosen USING (sentence) GROUP BY ALL"
            sql.sql(sentences).write_parquet(str(folder / "sentences.parquet"))
        for shard in found:
            Path(shard).unlink()

    return space.stage(f"examples {lang}", ([corpus.links.id for corpus in corpora], ranked.id), work)


def _find(output: Path, shard: Path, links: Path, sides: list[Side], n: int, texts: Ragged) -> None:
    """Every occurrence of a phrase on side `n`, under the ways that a user might type it."""
    tokens = read_ragged(shard, *SIDES)
    spans, _ = TightSpans(sides)(tokens, read_ragged(links, "links")[0])
    spans = spans.where(tokens[n].lengths[spans.sentences] <= MAX_TOKENS)
    own, other, side = tokens[n], tokens[1 - n], sides[n]
    sentence_hashes, translations = (
        span_hashes(rules.words[part.values], part.starts[:-1], part.starts[1:]) >> np.uint64(16)
        for rules, part in ((side, own), (sides[1 - n], other))
    )
    written = np.repeat(own.values[:, None], 4, 1)
    sentences = spell(own.starts[:-1], own.starts[1:], written, np.zeros(len(written), np.uint8), texts)
    pivots = sides[1 - n].spell(spans.starts[1 - n], spans.ends[1 - n], other.values)
    parts = []
    for rows, ends, keys, penalty in _spellings(side, own, spans.starts[n], spans.ends[n], spans.sentences):
        numbers, starts = spans.sentences[rows], spans.starts[n][rows]
        columns = {
            "key": keys,
            "alone": ends - starts == 1,
            "cost": np.abs(own.lengths[numbers] - IDEAL_TOKENS) + penalty,
            "sentence": sentence_hashes[numbers],
            "text": sentences.take(numbers),
            "first": starts - own.starts[numbers],
            "last": ends - own.starts[numbers],
            "other": pivots.take(rows),
            "translation": translations[numbers] & np.uint64(0xFFFFFFFF),
        }
        parts.append(pa.table(columns))
    pq.write_table(pa.concat_tables(parts, promote_options="permissive"), output)


def _spellings(
    side: Side, tokens: Ragged, starts: np.ndarray, ends: np.ndarray, sentences: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, pa.Array, int]]:
    """Rows, ends, keys and a cost: as written, as the base form if that differs, and with Japanese endings."""
    rows, as_written = np.arange(len(starts)), side._replace(forms=side.forms[:, [0, 0, 0, 0]])
    written, base = (pc.utf8_lower(rules.spell(starts, ends, tokens.values)) for rules in (as_written, side))
    yield rows, ends, written, 0
    differing = np.flatnonzero(pc.not_equal(written, base).to_numpy(zero_copy_only=False))
    yield differing, ends[differing], base.take(differing), 1000
    flags = np.append(token_flags(side, tokens.values), 0)
    for more in (1, 2) if side.lang == "ja" else ():
        last = ends[rows] + more - 1
        rows = rows[(last < tokens.starts[sentences[rows] + 1]) & (flags[last] & TRIM_LAST > 0)]
        yield (
            rows,
            ends[rows] + more,
            pc.utf8_lower(as_written.spell(starts[rows], ends[rows] + more, tokens.values)),
            0,
        )


def example_records(space: Workspace, stage: Stage) -> Iterator[tuple[bytes, bytes]]:
    query = """SELECT key, list((sentence, first, last, other, translation, inflected)
                                ORDER BY inflected, uses DESC, sentence, first, last, other, translation)
               FROM read_parquet($1) GROUP BY key ORDER BY key"""
    for key, rows in _rows(space, stage.folder / "chosen.parquet", query):
        yield pack_examples(key, list(map(Occurrence._make, rows)))


def sentence_records(space: Workspace, stage: Stage) -> Iterator[tuple[bytes, bytes]]:
    for row in _rows(space, stage.folder / "sentences.parquet", "FROM read_parquet($1) ORDER BY sentence"):
        yield pack_sentence(*row)


def _rows(space: Workspace, file: Path, query: str) -> Iterator[tuple[Any, ...]]:
    return space.rows(query, [file]) if file.exists() else iter(())
