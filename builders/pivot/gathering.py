"""The graph stage: the sources' edges are grouped by pivot, then by phrase, then by pivot again."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ppdb.builders.pivot import numbering
from ppdb.builders.pivot.graph import RELATIONS, Graph
from ppdb.builders.pivot.mentions import Pooling, deal_mentions, sample_mentions
from ppdb.builders.runtime.arrays import Appender, load_named
from ppdb.builders.runtime.buckets import Ranges, gather, regroup
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import read_table, write_table
from ppdb.builders.runtime.workspace import Stage, Workspace

# A pivot proposes only this many of its phrases, the strongest, so that "the" or "の" can't blow up a shard.
PROPOSALS = 100
_TASK_MEGABYTES = 300


def build_graph(
    space: Workspace, lang: str, sources: Sequence[Stage], aligners: int, pooled: bool, proposals: int = PROPOSALS
) -> Stage:
    """Gather the edges that touch `lang`. Unless `pooled`, the statistical weights alone choose candidates."""
    shards = [shard for source in sources for shard in source.shards()]
    pooling = Pooling(aligners, pooled)

    def work(folder: Path) -> dict[str, int]:
        samples = list(space.map("graph", sample_mentions, [(shard, lang) for shard in shards], threads=True))
        by_pivot = Ranges.from_samples([pivots for pivots, _ in samples])
        by_key = Ranges.from_samples([keys for _, keys in samples])
        graph = Graph(folder)
        keyed, proposing = _numbered(folder / "keyed", len(by_pivot)), _numbered(folder / "proposing", len(by_key))

        if not space.has(folder / "pivots.arrow"):
            calls: list[tuple[Any, ...]] = [(shard, lang, by_pivot) for shard in shards]
            dealt = regroup(space, space.fill("graph", deal_mentions, folder / "mentions", calls, threads=True))
            write_table(folder / RELATIONS, gather(dealt, len(by_pivot)).select(["key", "other", "channel", "weight"]))
            space.keep(folder / RELATIONS)
            calls = [(output, dealt, bucket, pooling, by_key) for bucket, output in enumerate(keyed)]
            _number(space, folder, "pivots", numbering.number_pivots, calls)
        space.discard(folder / "mentions")

        if not space.has(folder / "phrases.arrow"):
            firsts = np.array(graph["first_pivots"])
            dealt = regroup(space, keyed)
            calls = [(output, dealt, bucket, lang, pooling, firsts) for bucket, output in enumerate(proposing)]
            _number(space, folder, "phrases", numbering.number_phrases, calls)
        space.discard(folder / "keyed")

        if not space.has(folder / "proposal_starts.npy"):
            firsts = np.array(graph["first_phrases"])
            pivots = (range(*ends) for ends in pairwise(graph["first_pivots"]))
            dealt = regroup(space, proposing)
            calls = [(dealt, bucket, some, firsts, proposals) for bucket, some in enumerate(pivots)]
            make_and_join(space, "graph", numbering.choose_proposals, folder, calls, threads=True)
            space.keep(*folder.glob("proposal_*"))
        space.discard(folder / "proposing")
        return {"phrases": len(graph)}

    return space.stage(f"graph {lang}", ([source.id for source in sources], aligners, pooled, proposals), work)


def _numbered(folder: Path, count: int) -> list[Path]:
    folder.mkdir(exist_ok=True)
    return [folder / str(number) for number in range(count)]


def _number(
    space: Workspace, folder: Path, table: str, task: Callable[..., None], calls: Sequence[tuple[Any, ...]]
) -> None:
    """Each task writes a bucket's arrays and its rows of `table`, which are joined, and its call's first file."""
    arrays, texts = (_numbered(folder / f"{table}-{kind}", len(calls)) for kind in ("arrays", "texts"))
    calls = [(*outputs, *call) for *outputs, call in zip(arrays, texts, calls)]
    space.make("graph", task, calls, outputs=3, threads=True, megabytes=_TASK_MEGABYTES)
    with Appender(folder) as files:
        for part, text in zip(arrays, texts):
            rows = read_table(text)
            files.add_starts(f"first_{table}", np.array([len(rows)]))
            files.add_rows(table, rows)
            _append(files, part)
    space.keep(*files.paths)
    space.discard(arrays[0].parent, texts[0].parent)


def _append(files: Appender, part: Path) -> None:
    arrays = load_named(part)
    if "edge_kinds" in arrays:
        arrays["edge_kinds"] = arrays["edge_kinds"] + files.rows("kind_weights")
    files.add_part(arrays)
