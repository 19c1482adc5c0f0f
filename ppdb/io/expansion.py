"""Refusing a small file that unpacks to enough to fill the disk or the memory."""

import io
import os
from typing import Any

from ppdb.errors import InputError
from ppdb.io.archives import is_on_disk
from ppdb.units import amount

# Text and databases unpack to under 20 times their size. A run of one byte reaches 1,000 in gzip and 30,000 in zstd.
_LARGEST_RATIO = 100
# Up to so many bytes do no harm, whatever the ratio.
_ALWAYS_ALLOWED = 1 << 28


def limited(unpacked: io.BufferedReader, packed: io.BufferedReader, name: str) -> io.BufferedReader:
    """`unpacked`, which fails once it has outgrown the file that it comes from. A pipe has no size, and so no limit."""
    if unpacked is packed or not is_on_disk(packed):
        return unpacked
    return io.BufferedReader(_Limited(unpacked, os.fstat(packed.fileno()).st_size, name), 1 << 16)


class _Limited(io.RawIOBase):
    def __init__(self, stream: io.BufferedReader, packed_size: int, name: str) -> None:
        self._stream = stream
        self._packed_size = packed_size
        self._name = name
        self._limit = max(_ALWAYS_ALLOWED, _LARGEST_RATIO * packed_size)
        self._done = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._done += count
        if self._done > self._limit:
            raise InputError(
                f"{self._name} unpacks from {amount(self._packed_size)} to over {amount(self._limit)}, "
                "far more than real data does; if you trust it, unpack it and give the result"
            )
        return count
