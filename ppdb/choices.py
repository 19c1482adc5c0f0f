"""The named settings, apart from the code that needs heavy imports, so that the command line can list them."""

from collections.abc import Sequence

from ppdb.errors import InputError

METHODS = ("best", "statistical", "paper")
ALIGNERS = ("ibm1", "ibm2", "hmm", "simalign", "pmi", "fused")
SYMMETRIZATIONS = ("posterior", "intersection", "grow-diag-final", "grow-diag-final-and")
MATCHINGS = ("argmax", "itermax", "match")
PRECISIONS = ("auto", "float32", "bfloat16", "int8")
PRESETS = ("best", "paper")
WORD_LINKS = ("hungarian", "grow-diag-final")
ROWS = ("all", "odd", "even")


def check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"unknown {what} {value!r}; use one of {', '.join(choices)}")


def check_count(what: str, value: object, least: int = 0) -> None:
    """Allow None, or a whole number from `least` up."""
    if value is not None and (not hasattr(value, "__index__") or value.__index__() < least):
        raise InputError(f"{what} cannot be {value!r}; give a whole number from {least} up")
