"""The neural alignment stage.

Pairs go to the model in fixed chunks of the priority order. A chunk's result is kept under a digest of its
text and the encoder's settings, so another method or a larger budget repeats none of the model's work.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from ppdb.builders.align import similarity
from ppdb.builders.align.budget import priority_order
from ppdb.builders.bitext import SIDES, Bitext
from ppdb.builders.ragged import read_ragged, starts_of
from ppdb.builders.workspace import Stage, Workspace, fingerprint, shard_path
from ppdb.encoder import Encoder, shared_encoder
from ppdb.files import replacing
from ppdb.records import EncoderSettings

CHUNK_PAIRS = 1000
# Raise this when a chunk's result would change, to retire the chunks in users' work folders.
_REVISION = 1
_SCHEMA = pa.schema({"pmi": pa.list_(pa.int32()), "simalign": pa.list_(pa.int32()), "matrix": pa.list_(pa.float32())})

TokenPair = tuple[tuple[str, ...], ...]


def align_pairs(encoder: Encoder, pairs: Sequence[TokenPair], matching: str = "argmax") -> pa.Table:
    """For each pair, both aligners' links as flat `i, j, i, j, ...` lists, and its word-level PMI matrix."""
    distinct = list(dict.fromkeys(chain.from_iterable(pairs)))
    encoded = dict(zip(distinct, encoder.encode(distinct)))
    columns: dict[str, list[Any]] = {name: [] for name in _SCHEMA.names}
    # These products are tiny; waking numpy's threads for them only takes the cores from torch's.
    with threadpool_limits(1, "blas"):
        for src, trg in pairs:
            (src_vectors, src_words), (trg_vectors, trg_words) = encoded[src], encoded[trg]
            pmi_links, simalign_links, matrix = [], [], np.zeros((len(src), len(trg)), np.float32)
            if len(src_words) and len(trg_words):
                cosines = src_vectors @ trg_vectors.T
                pmi = similarity.pmi_matrix(cosines)
                pmi_links = similarity.pmi_links(pmi, src_words, trg_words)
                simalign_links = similarity.simalign_links(cosines, src_words, trg_words, matching)
                matrix = similarity.word_matrix(pmi, src_words, trg_words, (len(src), len(trg)))
            columns["pmi"].append(list(chain.from_iterable(pmi_links)))
            columns["simalign"].append(list(chain.from_iterable(simalign_links)))
            columns["matrix"].append(matrix.ravel())
    return pa.table(columns, _SCHEMA)


def align_neurally(
    space: Workspace,
    name: str,
    bitext: Bitext,
    settings: EncoderSettings,
    budget: int | None,
    matching: str = "argmax",
    eligible: int | None = None,
) -> Stage:
    """Align `budget` pairs (None: all) among the first `eligible`.

    The output has a row for every pair, in the bitext's shards; the rows of pairs not chosen are null.
    """

    def work(folder: Path) -> dict[str, Any]:
        order = priority_order(bitext)
        chosen = (order if eligible is None else order[order < eligible])[:budget]
        identity = (_REVISION, settings, _model_stamp(settings.model), matching)
        chunks = []
        with space.bar(None, "neural", total=len(chosen), unit=" pairs") as bar:
            for pairs in _chunks(bitext, chosen):
                chunks.append(space.root / "neural" / f"{fingerprint(identity, pairs)}.parquet")
                if not chunks[-1].exists():
                    _align_chunk(chunks[-1], shared_encoder(settings), pairs, matching)
                bar.update(len(pairs))
        _scatter(folder, chunks, chosen, bitext.sizes)
        spent = [pq.read_schema(chunk).metadata for chunk in chunks]
        seconds, tokens = (sum(float(notes[field]) for notes in spent) for field in (b"seconds", b"tokens"))
        all_tokens = sum(int(vocabulary.counts.sum()) for vocabulary in bitext.vocabularies)
        return {"pairs": len(chosen), "seconds_for_all": seconds / max(tokens, 1) * all_tokens}

    inputs = (bitext.stage.id, settings, _model_stamp(settings.model), budget, matching, eligible)
    return space.stage(f"neural {name}", inputs, work)


def _model_stamp(model: str) -> list[tuple[str, int]]:
    """Tells a local model from the one that was in its folder before."""
    return sorted((file.name, file.stat().st_mtime_ns) for file in Path(model).glob("*"))


def _chunks(bitext: Bitext, chosen: np.ndarray) -> Iterator[list[TokenPair]]:
    shards = [read_ragged(shard, *SIDES) for shard in bitext.stage.shards()]
    firsts = starts_of(bitext.sizes)

    def pair(number: int) -> TokenPair:
        shard = int(np.searchsorted(firsts, number, "right")) - 1
        return tuple(
            tuple(vocabulary.texts[token] for token in side.row(number - firsts[shard]))
            for side, vocabulary in zip(shards[shard], bitext.vocabularies)
        )

    for start in range(0, len(chosen), CHUNK_PAIRS):
        yield [pair(number) for number in chosen[start : start + CHUNK_PAIRS]]


def _align_chunk(output: Path, encoder: Encoder, pairs: list[TokenPair], matching: str) -> None:
    start = time.perf_counter()
    table = align_pairs(encoder, pairs, matching)
    notes = {"seconds": time.perf_counter() - start, "tokens": sum(len(src) + len(trg) for src, trg in pairs)}
    output.parent.mkdir(exist_ok=True)
    with replacing(output) as scratch:
        pq.write_table(table.replace_schema_metadata({k: str(v) for k, v in notes.items()}), scratch)


def _scatter(folder: Path, chunks: list[Path], chosen: np.ndarray, sizes: list[int]) -> None:
    """Put the chunks' rows back in corpus order."""
    table = pa.concat_tables([pq.read_table(chunk) for chunk in chunks] or [_SCHEMA.empty_table()])
    table = table.cast(pa.schema({field.name: pa.large_list(field.type.value_type) for field in _SCHEMA}))
    table = table.combine_chunks()
    row_of_pair = np.full(sum(sizes), -1)
    row_of_pair[chosen] = np.arange(len(chosen))
    for number, rows in enumerate(np.split(row_of_pair, np.cumsum(sizes)[:-1])):
        pq.write_table(table.take(pa.array(rows, mask=rows < 0)), shard_path(folder, number))
