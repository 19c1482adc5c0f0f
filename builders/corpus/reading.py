"""The read stage: filtered pairs to shards, with the duplicates taken out and a record of all that is dropped."""

import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.corpus import bitext
from ppdb.builders.corpus.filtering import DUPLICATE, IDENTIFIER, FilteredPair, Findings, PairFilter, warnings_of
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.corpus.parallel import Parallel
from ppdb.builders.corpus.runs import Run, runs_of
from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import read_table, starts_of, write_table
from ppdb.builders.runtime.workspace import Stage, Workspace, shard_path
from ppdb.errors import InputError
from ppdb.io.exchange import tsv_line
from ppdb.io.files import StrPath
from ppdb.outputs import writing

_TYPES = (pa.int32(), pa.int64(), pa.string(), pa.string(), pa.list_(pa.int32()), pa.string(), pa.binary())
_SCHEMA = pa.schema(zip(FilteredPair._fields, _TYPES))


class Dropped(NamedTuple):
    file: str
    line: int
    reason: str
    src: str
    trg: str


class Read(NamedTuple):
    """One language pair's text, raw and tokenised."""

    parallel: Parallel
    raw: Stage
    tokens: Stage

    @property
    def warnings(self) -> list[str]:
        return placed(self.parallel, self.raw.facts["warnings"])

    def dropped(self) -> Iterator[Dropped]:
        early = (row for shard in self.raw.shards("dropped") for row in read_table(shard).to_pylist())
        for row in heapq.merge(early, self._dropped_for_length(), key=lambda row: (row["corpus"], row["line"])):
            file = self.parallel.feeds[row["corpus"]].name
            yield Dropped(file, row["line"], row["reason"], row["src"], row["trg"])

    def _dropped_for_length(self) -> Iterator[dict[str, Any]]:
        for raw, tokens in zip(self.raw.shards(), self.tokens.shards()):
            reasons = bitext.dropped_rows(tokens)
            if reasons:
                rows = read_table(raw).take(list(reasons)).to_pylist()
                yield from ({**row, "reason": reason} for row, reason in zip(rows, reasons.values()))


class Text(NamedTuple):
    """One language pair's text, ready to be aligned."""

    parallel: Parallel
    bitext: bitext.Bitext
    warnings: list[str]


def read_corpora(space: Workspace, parallels: Sequence[Parallel], dropped: StrPath | None = None) -> list[Text]:
    """Read, filter and tokenise every corpus, and number its words. `dropped` is a file for what is left out."""
    corpora = space.each(partial(read, space), parallels)
    for corpus in corpora:
        for warning in corpus.warnings:
            space.say(f"warning: {warning}")
    if dropped:
        write_dropped(dropped, (row for corpus in corpora for row in corpus.dropped()))
    return space.each(partial(_numbered, space), corpora)


def _numbered(space: Workspace, corpus: Read) -> Text:
    numbered = bitext.number(space, "-".join(corpus.parallel.languages), corpus.tokens)
    if not numbered.sizes:
        raise nothing_left(numbered.stage.facts["dropped"])
    return Text(corpus.parallel, numbered, corpus.warnings)


def nothing_left(dropped: Mapping[str, int]) -> InputError:
    reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
    if IDENTIFIER in dropped:
        remedy = "export the translations with the source language's text in place of the messages' keys"
    else:
        remedy = "give one sentence and its translation a line"
    return InputError(f"no usable sentence pair is left ({reasons}); {remedy}")


def placed(parallel: Parallel, warnings: Iterable[Sequence[Any]]) -> list[str]:
    return [f"{parallel.feeds[corpus].name}, line {line}: {message}" for corpus, line, message in warnings]


def read(space: Workspace, parallel: Parallel) -> Read:
    raw = read_pairs(space, parallel)
    return Read(parallel, raw, bitext.tokenize(space, parallel.languages, raw, parallel.tokenized))


def read_pairs(space: Workspace, parallel: Parallel) -> Stage:
    def work(folder: Path) -> dict[str, Any]:
        by_digest = buckets.Ranges.of_hashes(int(parallel.pairs))
        filtered, digests = _filter_runs(space, folder / "all", parallel, by_digest)
        notes = [json.loads(pq.read_schema(shard).metadata[b"notes"]) for shard in filtered]
        repeats = _repeats(space, digests, 0 if parallel.options.keep_duplicates else len(by_digest))
        calls = list(zip(filtered, repeats))
        dropped = Counter[str]()
        for shard in space.fill("read", _write_dropped, folder / "dropped", calls, threads=True):
            reasons = pc.value_counts(read_table(shard, ["reason"])["reason"])
            dropped.update({reason["values"]: reason["counts"] for reason in reasons.to_pylist()})
        kept = starts_of([note["kept"] - len(rows) for note, rows in zip(notes, repeats)])
        space.fill("read", _write_kept, folder, list(_cuts(calls, kept)), threads=True)
        space.discard(folder / "all")
        warnings = warnings_of(Findings(*note["findings"]) for note in notes)
        return {"read": int(kept[-1]) + dropped.total(), "dropped": dropped, "warnings": warnings}

    return space.stage(f"read {'-'.join(parallel.languages)}", parallel.identity, work)


def _filter_runs(
    space: Workspace, folder: Path, parallel: Parallel, by_digest: buckets.Ranges
) -> tuple[list[Path], list[Path]]:
    """For each run, a shard of all its pairs, and a file of the digests of those that it keeps."""
    filtered: list[Path] = []
    digests: list[Path] = []
    min_score = parallel.options.min_score

    def calls() -> Iterator[tuple[Any, ...]]:
        for corpus, feed in enumerate(parallel.feeds):
            for run in runs_of(feed, min_score is not None, bitext.SHARD_PAIRS):
                number = len(filtered)
                filtered.append(shard_path(folder, number))
                digests.append(folder / f"digests-{number}")
                yield filtered[-1], digests[-1], number, parallel.languages, min_score, corpus, run, by_digest

    folder.mkdir(exist_ok=True)
    space.make("read", _filter, calls(), outputs=2)
    return filtered, digests


def _filter(
    output: Path,
    digests: Path,
    number: int,
    languages: LanguagePair,
    min_score: float | None,
    corpus: int,
    run: Run,
    by_digest: buckets.Ranges,
) -> None:
    pair_filter, (before, rows) = PairFilter(languages, min_score), run.parsed()
    columns = list(zip(*pair_filter.run(corpus, rows, before))) or [() for _ in _SCHEMA]
    table = pa.table(columns, schema=_SCHEMA)
    kept = np.flatnonzero(_is_kept(table))
    notes = {"kept": len(kept), "findings": pair_filter.findings[0]}
    write_table(output, table.drop_columns("digest").replace_schema_metadata({"notes": json.dumps(notes)}))
    numbered = pa.table({"digest": table["digest"].take(kept), "number": number << 32 | kept})
    by_digest.deal(digests, numbered, buckets.prefixes(numbered["digest"]))


def _is_kept(table: pa.Table) -> np.ndarray:
    return pc.binary_length(table["reason"]).to_numpy() == 0


def _repeats(space: Workspace, digests: list[Path], count: int) -> list[np.ndarray]:
    """Each run's rows that repeat an earlier one, as found in the first `count` buckets of digests."""
    numbers = np.zeros(0, np.int64)
    if digests and count:
        dealt = buckets.regroup(space, digests)
        found = space.map("read", _repeats_in, [(dealt, bucket) for bucket in range(count)], threads=True)
        numbers = np.sort(np.concatenate(list(found)))
    bounds = np.searchsorted(numbers, np.arange(len(digests) + 1) << 32)
    return [numbers[start:end].astype(np.int32) for start, end in pairwise(bounds)]


def _repeats_in(dealt: buckets.Dealt, bucket: int) -> np.ndarray:
    pairs = buckets.gather(dealt, bucket)
    numbers = pairs["number"].to_numpy()
    return np.delete(numbers, by_equality(pairs["digest"])[0].best_row(-numbers))


def _marked(shard: Path, repeats: np.ndarray) -> pa.Table:
    table = read_table(shard).replace_schema_metadata()
    reasons = pc.if_else(np.isin(np.arange(len(table)), repeats), DUPLICATE, table["reason"])
    return table.set_column(_SCHEMA.get_field_index("reason"), "reason", reasons)


def _write_dropped(output: Path, shard: Path, repeats: np.ndarray) -> None:
    table = _marked(shard, repeats)
    write_table(output, table.filter(~_is_kept(table)))


def _cuts(shards: list[tuple[Path, np.ndarray]], kept: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """The kept pairs are cut afresh, so that their shards are a clean file's. `kept` counts those before each shard."""
    for start in range(0, kept[-1], bitext.SHARD_PAIRS):
        end = start + bitext.SHARD_PAIRS
        first, last = np.searchsorted(kept, start, "right") - 1, np.searchsorted(kept, end)
        yield shards[first:last], slice(start - kept[first], end - kept[first])


def _write_kept(output: Path, shards: list[tuple[Path, np.ndarray]], rows: slice) -> None:
    tables = starmap(_marked, shards)
    write_table(output, pa.concat_tables(table.filter(_is_kept(table)) for table in tables)[rows])


def write_dropped(path: StrPath, rows: Iterable[Dropped]) -> None:
    with writing(path, "--dropped") as scratch, open(scratch, "w", -1, "utf-8", "replace") as file:
        print("file", "line", "reason", "first side", "second side", sep="\t", file=file)
        for row in rows:
            print(tsv_line(row), file=file)
