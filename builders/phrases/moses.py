"""A phrase table as Moses's `extract`, `score` and `consolidate` write it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders import bitext as bitexts
from ppdb.builders.bitext import SIDES, Bitext
from ppdb.builders.phrases.spans import consistent_spans, spell
from ppdb.builders.ragged import Ragged, from_rows, from_strings, read_ragged, starts_of
from ppdb.builders.workspace import Workspace
from ppdb.errors import InputError
from ppdb.files import StrPath, label, read_in_step
from ppdb.links import parse_links
from ppdb.text import split_tokens

MAX_LENGTH = 7
# A word's links inside a phrase are a set of positions. Moses breaks ties by comparing these as sorted lists,
# so a set is coded by its rank in that order, and a whole alignment by its words' ranks as digits.
_SETS = sorted([i for i in range(MAX_LENGTH) if mask >> i & 1] for mask in range(1 << MAX_LENGTH))
_RANKS = np.argsort([sum(1 << i for i in positions) for positions in _SETS])

_SCORE = """
    WITH spans AS (FROM read_parquet($1)),
    shapes AS (
        SELECT src, trg, trg_links, src_links, count(*) AS n, min(src_weight) AS src_weight,
               min(trg_weight) AS trg_weight
        FROM spans GROUP BY ALL),
    pairs AS (
        SELECT src, trg, sum(n)::BIGINT AS n,
               arg_max(trg_links, n::HUGEINT << 56 | trg_links) AS links,
               arg_max(trg_weight, n::HUGEINT << 56 | trg_links) AS trg_weight,
               arg_max(src_weight, n::HUGEINT << 56 | src_links) AS src_weight
        FROM shapes GROUP BY ALL),
    totals AS (
        SELECT *, sum(n) OVER (PARTITION BY src) AS src_n, sum(n) OVER (PARTITION BY trg) AS trg_n FROM pairs)
    SELECT printf('%s ||| %s ||| %g %g %g %g ||| ', src, trg, n / trg_n, src_weight, n / src_n, trg_weight) AS head,
           links, concat(' ||| ', trg_n, ' ', src_n, ' ', n, ' ||| |||') AS tail
    FROM totals ORDER BY head
"""


def phrase_table(src: StrPath, trg: StrPath, links: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of the unfiltered phrase table of tokenised text and its `0-0 1-2` links."""
    rows: list[np.ndarray] = []

    def pairs() -> Iterator[tuple[list[str], list[str]]]:
        for number, (src_line, trg_line, link_line) in enumerate(read_in_step(src, trg, links, encoding=encoding), 1):
            pair = split_tokens(src_line), split_tokens(trg_line)
            rows.append(_checked_links(link_line, *pair, f"{label(links)}, line {number}"))
            yield pair

    with tempfile.TemporaryDirectory(prefix="ppdb-") as scratch:
        space = Workspace(Path(scratch))
        bitext = bitexts.from_tokens(space, pairs())
        if any(map(len, rows)):
            firsts = starts_of(bitext.sizes)
            yield from _score(space, bitext, [from_rows(rows[a:b]) for a, b in zip(firsts, firsts[1:])])


def _checked_links(line: str, src: list[str], trg: list[str], place: str) -> np.ndarray:
    if "|||" in src or "|||" in trg:
        raise InputError(f"{place}: the text holds the token |||, which separates the table's fields; escape it")
    links = sorted(parse_links(line, place)[1])
    for i, j in links:
        if i >= len(src) or j >= len(trg):
            raise InputError(
                f"{place}: link {i}-{j} is outside a pair of {len(src)} and {len(trg)} tokens; "
                "give the tokenised text that was aligned, source first, with positions from 0"
            )
    return np.array(links, np.int32).ravel()


def _score(space: Workspace, bitext: Bitext, links: list[Ragged]) -> Iterator[str]:
    shards = [read_ragged(shard, *SIDES) for shard in bitext.stage.shards()]
    ends = [_link_ends(sides, part) for sides, part in zip(shards, links)]
    factors = _lexical_factors(shards, ends)
    texts = [from_strings(vocabulary.texts) for vocabulary in bitext.vocabularies]
    calls = [(*shard, texts) for shard in zip(shards, links, ends, factors)]
    stage = space.stage("extract", None, lambda folder: space.fill("extract", _extract, folder, calls, threads=True))
    written: dict[int, str] = {}
    for head, code, tail in space.rows(_SCORE, stage.shards()):
        yield head + (written.get(code) or written.setdefault(code, _decode(code))) + tail


def _decode(code: int) -> str:
    digits = (code >> MAX_LENGTH * (MAX_LENGTH - 1 - j) & (1 << MAX_LENGTH) - 1 for j in range(MAX_LENGTH))
    return " ".join(f"{i}-{j}" for j, digit in enumerate(digits) for i in _SETS[digit])


def _link_ends(sides: list[Ragged], links: Ragged) -> np.ndarray:
    """Each link's two tokens, as positions in the shard's flat arrays."""
    counts = links.lengths // 2
    return np.stack([np.repeat(s.starts[:-1], counts) + links.values[n::2] for n, s in enumerate(sides)])


def _lexical_factors(shards: list[list[Ragged]], ends: list[np.ndarray]) -> list[list[np.ndarray]]:
    """Each token's factor in a lexical weight: the mean of w(word | linked word), or w(word | NULL).

    A consistent phrase holds all of a token's links, so the factor is the same in every phrase.
    """
    tokens = [np.concatenate([sides[n].values for sides in shards]).astype(np.int64) for n in range(2)]
    firsts = np.stack([starts_of([len(sides[n].values) for sides in shards]) for n in range(2)])
    links = np.concatenate([part + firsts[:, [number]] for number, part in enumerate(ends)], axis=1)
    words = [tokens[n][links[n]] for n in range(2)]
    _, pair_of_link, pair_counts = np.unique(words[0] << 32 | words[1], return_inverse=True, return_counts=True)
    degrees = [np.bincount(links[n], minlength=len(tokens[n])) for n in range(2)]
    totals = [np.bincount(tokens[n], np.maximum(degrees[n], 1)) for n in range(2)]
    factors = []
    for n in range(2):
        sums = np.bincount(links[n], pair_counts[pair_of_link] / totals[1 - n][words[1 - n]], len(tokens[n]))
        unlinked = np.bincount(tokens[n], degrees[n] == 0)
        factor = np.where(degrees[n], sums / np.maximum(degrees[n], 1), unlinked[tokens[n]] / max(unlinked.sum(), 1))
        factors.append(np.split(factor, firsts[n, 1:-1]))
    return [list(shard) for shard in zip(*factors)]


def _extract(
    output: Path, sides: list[Ragged], links: Ragged, ends: np.ndarray, factors: list[np.ndarray], texts: list[Ragged]
) -> None:
    spans, columns = consistent_spans(sides[0], sides[1], links, MAX_LENGTH, loose=True), {}
    for n, (name, side) in enumerate(zip(SIDES, sides)):
        forms, glue = np.repeat(side.values[:, None], 4, 1), np.zeros(len(side.values), np.uint8)
        columns[name] = spell(spans.starts[n], spans.ends[n], forms, glue, texts[n])
        order = np.argsort(ends[n], kind="stable")
        partners = Ragged(ends[1 - n][order], starts_of(np.bincount(ends[n], minlength=len(side.values))))
        described = _describe(spans.starts[n], spans.ends[n], spans.starts[1 - n], partners, factors[n], _RANKS)
        columns[f"{name}_links"], columns[f"{name}_weight"] = described
    pq.write_table(pa.table(columns), output)


@numba.njit(cache=True, nogil=True)
def _describe(
    starts: np.ndarray, ends: np.ndarray, origins: np.ndarray, partners: Ragged, factors: np.ndarray, ranks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each span's coded alignment and lexical weight. `origins` are the starts of the other side's spans."""
    codes, weights = np.zeros(len(starts), np.int64), np.ones(len(starts))
    for n in range(len(starts)):
        for token in range(starts[n], ends[n]):
            mask = 0
            for at in range(partners.starts[token], partners.starts[token + 1]):
                mask |= 1 << partners.values[at] - origins[n]
            codes[n] |= ranks[mask] << MAX_LENGTH * (MAX_LENGTH - 1 - token + starts[n])
            weights[n] *= factors[token]
    return codes, weights
