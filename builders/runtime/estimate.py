"""A rough forecast of a build's time and disk, from the size of its input.

The rates are those of the benchmarks' machine, so the time can be out by a factor of two or three.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

# For each megabyte of corpus and of dictionary: seconds that only one core can work on, seconds that all can share.
_CORPUS_SECONDS, _DICTIONARY_SECONDS = (0.3, 5.0), (0.1, 0.8)
# Megabytes of disk at the fullest, for each megabyte of corpus, of dictionary, and of corpus shown to the encoder.
_CORPUS_DISK, _DICTIONARY_DISK, _NEURAL_DISK = 20, 4, 25
# Seconds of one core for the encoder on a megabyte, and for embedding its phrases; a GPU counts as this many cores.
_NEURAL_SECONDS, _EMBEDDING_SECONDS, _GPU_CORES = 200, 50, 400
_START_SECONDS = 15


class Estimate(NamedTuple):
    seconds: float
    gigabytes: float


def estimate(corpus_mb: float, dictionary_mb: float, neural_share: float, device: str | None, workers: int) -> Estimate:
    """`neural_share` of the corpus goes to the encoder. `device` is None if no model runs."""
    seconds = _START_SECONDS + sum(
        size * (alone + shared / workers)
        for size, (alone, shared) in ((corpus_mb, _CORPUS_SECONDS), (dictionary_mb, _DICTIONARY_SECONDS))
    )
    if device:
        cores = workers if device == "cpu" else _GPU_CORES
        seconds += (neural_share * corpus_mb * _NEURAL_SECONDS + min(corpus_mb, 2) * _EMBEDDING_SECONDS) / cores
    disk = corpus_mb * (_CORPUS_DISK + neural_share * _NEURAL_DISK) + dictionary_mb * _DICTIONARY_DISK
    return Estimate(seconds, disk / 1000)


def free_gigabytes(folder: Path) -> float:
    return shutil.disk_usage(folder).free / 1e9
