"""The bits of a stored paraphrase's tag. They are part of the file format."""

from collections.abc import Mapping

from ppdb.errors import InputError

NOUN, VERB, ADJECTIVE, ADVERB, OTHER = 1, 2, 4, 8, 16
ARCHAIC, VULGAR, DEROGATORY = 32, 64, 128
# Set on a marked paraphrase of a phrase that isn't marked so itself. No higher bit may be used.
ON_REQUEST = 1 << 15

PARTS_OF_SPEECH = {"noun": NOUN, "verb": VERB, "adjective": ADJECTIVE, "adverb": ADVERB, "other": OTHER}
REGISTERS = {"archaic": ARCHAIC, "vulgar": VULGAR, "derogatory": DEROGATORY}
ANY_POS, ANY_REGISTER = sum(PARTS_OF_SPEECH.values()), sum(REGISTERS.values())


def names(tag: int, bits: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(name for name, bit in bits.items() if tag & bit)


def pos_bit(name: str) -> int:
    if name not in PARTS_OF_SPEECH:
        raise InputError(f"unknown part of speech {name!r}; use one of {', '.join(PARTS_OF_SPEECH)}")
    return PARTS_OF_SPEECH[name]
