"""Cutting a stream into lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """What `itertools.batched` does from Python 3.12."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
