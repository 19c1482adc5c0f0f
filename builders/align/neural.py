"""The neural alignment stage.

Pairs go to the model in fixed chunks of the budget's order. A chunk's result is kept under a digest of its
text and the encoder's settings, so another method or a larger budget repeats none of the model's work.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from ppdb.batching import batches
from ppdb.builders.align import similarity
from ppdb.builders.align.budget import Budget, Chosen, chosen_rows
from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.runtime.ragged import read_ragged, read_table
from ppdb.builders.runtime.workspace import CHUNKS, Stage, Workspace, fingerprint
from ppdb.neural import devices
from ppdb.neural.encoder import ALIASES, Encoder, halving, one_thread_each, shared_encoder
from ppdb.records import EncoderSettings

# A chunk is some seconds' work.
CHUNK_PAIRS = {"cpu": 100, "mps": 500, "cuda": 5000}
# Padded subwords of one side that are matched at once.
_MATCHED_SUBWORDS = {"cpu": 2048, "mps": 16_384, "cuda": 65_536}
# Raise these when a chunk's result would change, to retire the chunks in users' work folders: those of the models that
# have an alias, and those of the others.
_REVISION = 3
_OTHERS_REVISION = 4
_SCHEMA = pa.schema({"pmi": pa.list_(pa.int32()), "simalign": pa.list_(pa.int32()), "matrix": pa.list_(pa.float32())})

TokenPair = tuple[tuple[str, ...], ...]
# A chunk, the first of its rows that a shard has, and those rows' places in the shard.
Segment = tuple[Path, int, np.ndarray]


def align_pairs(encoder: Encoder, pairs: Sequence[TokenPair], matching: str = "argmax") -> pa.Table:
    """For each pair, both aligners' links as flat `i, j, i, j, ...` lists, and its word-level PMI matrix."""
    with devices.using(encoder.settings.device):
        return _align_pairs(encoder, pairs, matching)


@torch.inference_mode()
def _align_pairs(encoder: Encoder, pairs: Sequence[TokenPair], matching: str) -> pa.Table:
    distinct = list(dict.fromkeys(chain.from_iterable(pairs)))
    encoded = dict(zip(distinct, encoder.encode_on_device(distinct)))
    sizes = [[len(encoded[side][1]) for side in pair] for pair in pairs]
    rows: list[Sequence[Any]] = [([], [], np.zeros(len(src) * len(trg), np.float32)) for src, trg in pairs]

    def match(batch: list[int]) -> None:
        src, trg = ([pairs[n][side] for n in batch] for side in range(2))
        shape = max(map(len, src)), max(map(len, trg))
        found = similarity.match([encoded[words] for words in src], [encoded[words] for words in trg], shape, matching)
        for n, pmi, simalign, matrix in zip(batch, *found):
            rows[n] = (
                np.argwhere(pmi).ravel(),
                np.argwhere(simalign).ravel(),
                matrix[: len(pairs[n][0]), : len(pairs[n][1])].ravel(),
            )

    order = sorted((n for n in range(len(pairs)) if all(sizes[n])), key=lambda n: -max(sizes[n]))
    while order:
        count = max(1, _MATCHED_SUBWORDS.get(encoder.model.device.type, 2048) // max(sizes[order[0]]))
        halving(match, order[:count])
        order = order[count:]
    return pa.table(dict(zip(_SCHEMA.names, map(list, zip(*rows)))), _SCHEMA)


def align_neurally(
    space: Workspace,
    name: str,
    bitext: Bitext,
    settings: EncoderSettings,
    budget: Budget,
    matching: str = "argmax",
    shards: int | None = None,
    lone: Stage | None = None,
) -> Stage:
    """Align the pairs of the first `shards` shards that the budget pays for, chosen by their `lone` links if given.

    The output has a row for every pair, in the bitext's shards; the rows of pairs not chosen are null.
    """
    revision = _REVISION if settings.model in ALIASES.values() else _OTHERS_REVISION
    identity = revision, settings, _model_stamp(settings.model), matching
    device = devices.kind(settings.device)

    def work(folder: Path) -> dict[str, Any]:
        segments, chunks = defaultdict[int, list[Segment]](list), list[Path]()
        chosen = list(chosen_rows(space, bitext, shards or len(bitext.sizes), budget, folder, lone))
        total = sum(len(some.rows) for some in chosen)

        def calls() -> Iterator[tuple[Any, ...]]:
            for rows in _chunks(bitext, chosen, CHUNK_PAIRS.get(device, CHUNK_PAIRS["cpu"])):
                pairs, first = [pair for *_, pair in rows], 0
                chunks.append(space.root / CHUNKS / f"{fingerprint(identity, pairs)}.parquet")
                for shard, some in groupby(rows, itemgetter(0)):
                    segments[shard].append((chunks[-1], first, np.array([row[1] for row in some], np.uint16)))
                    first += len(segments[shard][-1][2])
                yield chunks[-1], settings, pairs, matching

        (space.root / CHUNKS).mkdir(exist_ok=True)
        # With two tasks on a GPU, one tokenises while the other computes.
        at_once = space.workers if device == "cpu" else 2
        if device in devices.ONE_THREAD_DEVICES:
            at_once = 1
        with one_thread_each():
            space.make(
                "neural", _align_chunk, _counted(space, calls(), total), threads=True, megabytes=_TASK, most=at_once
            )
        space.fill(
            "neural", _gather, folder, [(segments[n], size) for n, size in enumerate(bitext.sizes)], threads=True
        )
        spent = [pq.read_schema(chunk).metadata for chunk in chunks]
        seconds, tokens = (sum(float(notes[field]) for notes in spent) for field in (b"seconds", b"tokens"))
        all_tokens = sum(int(vocabulary["words_counts"].sum()) for vocabulary in bitext.vocabularies)
        seconds_for_all = seconds / at_once / max(tokens, 1) * all_tokens
        return {"pairs": total, "seconds_for_all": seconds_for_all, "model": settings.model}

    return space.stage(f"neural {name}", (bitext.stage.id, identity, budget, shards, lone and lone.id), work)


# A task's megabytes, with its share of the model, which is loaded only after the tasks are counted.
_TASK = 400


def _counted(space: Workspace, calls: Iterable[tuple[Any, ...]], total: int) -> Iterator[tuple[Any, ...]]:
    with space.bar(None, "encoder", total=total, unit=" pairs") as bar:
        for call in calls:
            yield call
            bar.update(len(call[2]))


def _model_stamp(model: str) -> list[tuple[str, int]]:
    """Tells a local model from the one that was in its folder before."""
    return sorted((file.name, file.stat().st_mtime_ns) for file in Path(model).glob("*"))


def _chunks(bitext: Bitext, chosen: Iterable[Chosen], size: int) -> Iterator[list[tuple[int, int, TokenPair]]]:
    """Lists of (shard, row, pair). A chunk stays inside its band."""
    files = bitext.stage.shards()

    def pairs(shard: int, rows: np.ndarray) -> Iterator[tuple[int, int, TokenPair]]:
        sides = []
        for side, vocabulary in zip(read_ragged(files[shard], *SIDES), bitext.vocabularies):
            texts = iter(vocabulary.strings("types", "text", np.concatenate([side.row(row) for row in rows])))
            sides.append([tuple(islice(texts, length)) for length in side.lengths[rows]])
        return ((shard, row, pair) for row, pair in zip(rows, zip(*sides)))

    for _, band in groupby(chosen, itemgetter(0)):
        yield from batches(chain.from_iterable(pairs(shard, rows) for _, shard, rows in band), size)


def _align_chunk(output: Path, settings: EncoderSettings, pairs: list[TokenPair], matching: str) -> None:
    torch.set_num_threads(1)
    encoder, start = shared_encoder(settings), time.perf_counter()
    table = align_pairs(encoder, pairs, matching)
    notes = {"seconds": time.perf_counter() - start, "tokens": sum(len(src) + len(trg) for src, trg in pairs)}
    pq.write_table(table.replace_schema_metadata({k: str(v) for k, v in notes.items()}), output)


def _gather(output: Path, segments: list[Segment], size: int) -> None:
    """Put the chunks' rows back in a shard's order."""
    parts, order, done = [_SCHEMA.empty_table()], np.full(size, -1), 0
    for chunk, first, rows in segments:
        parts.append(read_table(chunk).take(np.arange(first, first + len(rows))).cast(_SCHEMA))
        order[rows] = np.arange(done, done := done + len(rows))
    pq.write_table(pa.concat_tables(parts).take(pa.array(order, mask=order < 0)), output)
