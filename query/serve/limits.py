"""How much a request may ask for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """A text's limit is in code points."""

    phrase: int = 200
    # For the aligner, whose work grows with the product of two lengths.
    sentence: int = 1000
    # A model reads each of such a text's spans.
    substitute_text: int = 2000
    text: int = 10_000
    k: int = 100
    n: int = 20
    # The items of `protect`, and of `keep`.
    items: int = 200
    # The requests that wait for a model or have it, and likewise for `augment`.
    queue: int = 8
    head_bytes: int = 64 * 1024
    # The longest text fits even if JSON spends 12 bytes on each of its code points.
    body_bytes: int = 256 * 1024


LIMITS = Limits()
