"""The plain records that cross between the layers."""

from typing import NamedTuple

Link = tuple[int, int]


class Paraphrase(NamedTuple):
    """A paraphrase as people write it, and its score between 0 and 1."""

    text: str
    score: float


class Detail(NamedTuple):
    """A paraphrase with what the sources say about it.

    `statistical`, `neural` and `dictionary` are p(paraphrase | phrase) under that source alone.
    """

    text: str
    score: float
    pos: tuple[str, ...]
    register: tuple[str, ...]
    statistical: float
    neural: float
    dictionary: float
    pivots: tuple[str, ...]


class Source(NamedTuple):
    """A file that a database was built from. Credit and licence are empty where they aren't known."""

    name: str
    sha256: str
    credit: str = ""
    licence: str = ""


class EncoderSettings(NamedTuple):
    """Which encoder to run and how. `layer=None` is two thirds of the way up: layer 8 of 12."""

    model: str = "mbert"
    layer: int | None = None
    device: str = "auto"
    precision: str = "auto"
