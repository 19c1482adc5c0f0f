"""A file's records with their rewrites, in batches that never wait for input."""

from collections.abc import Iterator
from typing import NamedTuple

from ppdb.io.arrivals import arriving_batches
from ppdb.query.augment.augmenter import BATCH_SENTENCES, Augmenter, rewrite_passages
from ppdb.query.augment.editing import Rewritten
from ppdb.query.augment.files.reading import read_records
from ppdb.query.augment.files.records import Record, Request, Warn


class RewrittenRecord(NamedTuple):
    """`rewrites` has a list for each of the record's examples."""

    record: Record
    rewrites: list[list[Rewritten]]


def rewrite_file(
    augmenter: Augmenter, request: Request, encoding: str | None, warn: Warn, *, epoch: int, n: int, distinct: bool
) -> Iterator[list[RewrittenRecord]]:
    """The records before a bad one are still answered."""
    records = read_records(request, encoding, warn)
    for batch in arriving_batches(records, request.path, BATCH_SENTENCES, lambda record: record.characters):
        passages = [example.passage for record in batch for example in record.examples]
        results = rewrite_passages(augmenter, passages, epoch, n, distinct)
        yield [RewrittenRecord(record, [next(results) for _ in record.examples]) for record in batch]
