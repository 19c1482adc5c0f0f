"""The bits of a stored paraphrase's tag. They are part of the file format."""

from collections.abc import Collection, Mapping

from ppdb.choices import check_choice

NOUN, VERB, ADJECTIVE, ADVERB, OTHER = 1, 2, 4, 8, 16
ARCHAIC, VULGAR, DEROGATORY = 32, 64, 128
# Set on a marked paraphrase of a phrase that isn't marked so itself. No higher bit may be used.
ON_REQUEST = 1 << 15
# Set on a paraphrase that is listed as a lemma, though its phrase is inflected.
LEMMA = 1 << 11
# Until an entry is written, these bits hold a conjugation class instead, which the phrase's language numbers. One is
# common to them: a noun that a light verb makes a verb.
CONJUGATION_SHIFT = 11
CONJUGATION, VERBAL_NOUN = 15 << CONJUGATION_SHIFT, 6 << CONJUGATION_SHIFT

PARTS_OF_SPEECH = {"noun": NOUN, "verb": VERB, "adjective": ADJECTIVE, "adverb": ADVERB, "other": OTHER}
REGISTERS = {"archaic": ARCHAIC, "vulgar": VULGAR, "derogatory": DEROGATORY}
# PPDB 2.0's entailment labels are a number in three bits.
_LABELS = ("Equivalence", "ForwardEntailment", "ReverseEntailment", "Exclusion", "OtherRelated", "Independent")
ENTAILMENTS = {name: number << 8 for number, name in enumerate(_LABELS, 1)}
ENTAILMENT, EQUIVALENCE, EXCLUSION = 7 << 8, ENTAILMENTS["Equivalence"], ENTAILMENTS["Exclusion"]
# The relation that each label names, in plain words.
RELATIONS = dict(zip(_LABELS, ("same", "more general", "more specific", "opposite", "related", "unrelated")))
ANY_POS, ANY_REGISTER = sum(PARTS_OF_SPEECH.values()), sum(REGISTERS.values())


def names(tag: int, bits: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(name for name, bit in bits.items() if tag & bit)


def entailment(tag: int) -> str:
    return next((name for name, bits in ENTAILMENTS.items() if tag & ENTAILMENT == bits), "")


def entailment_bits(labels: Collection[str]) -> set[int]:
    labels = [labels] if isinstance(labels, str) else labels
    for name in labels:
        check_choice("entailment label", name, list(ENTAILMENTS))
    return {ENTAILMENTS[name] for name in labels}


def pos_bit(name: str) -> int:
    check_choice("part of speech", name, list(PARTS_OF_SPEECH))
    return PARTS_OF_SPEECH[name]
