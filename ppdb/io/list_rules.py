"""What a line of a synonym list says, whatever its form."""

from collections.abc import Iterator
from typing import NamedTuple

from ppdb.text import printable

# A group of n phrases is n(n-1) pairs, so this allows 200 on a line.
MAX_LINE_PAIRS = 40_000


class Term(NamedTuple):
    """`tag` has the bits of `ppdb.tags`. Only a thesaurus gives one, and few lists give a `score`."""

    text: str
    tag: int = 0
    score: float = 1.0


class Rule(NamedTuple):
    """Each of `phrases` has each of `paraphrases`. A group has the same on both sides, and a lone phrase has none."""

    line: int
    phrases: list[str]
    paraphrases: list[Term]
    # Whether a lone phrase is in a table's row with room for others.
    has_empty_cells: bool = False

    def pairs(self) -> Iterator[tuple[str, Term]]:
        return ((phrase, term) for phrase in self.phrases for term in self.paraphrases if term.text != phrase)

    def texts(self) -> list[str]:
        """Each phrase of the line once, in its order."""
        return list(dict.fromkeys([*self.phrases, *(term.text for term in self.paraphrases)]))


class Malformed(NamedTuple):
    """A line that can't be read. The others still can."""

    line: int
    cause: str
    remedy: str


def tidy(text: str) -> str:
    """With single spaces, and no control characters."""
    return " ".join((text if text.isprintable() else printable(text)).split())


def group(line: int, terms: list[Term]) -> Rule | Malformed:
    return mapping(line, [term.text for term in terms], terms if len(terms) > 1 else [])


def mapping(line: int, phrases: list[str], paraphrases: list[Term]) -> Rule | Malformed:
    rule = Rule(line, phrases, paraphrases)
    if len(phrases) * len(paraphrases) > MAX_LINE_PAIRS:
        return Malformed(
            line,
            f"{len(rule.texts()):,} phrases make over {MAX_LINE_PAIRS:,} pairs",
            "split the line, or write it as one phrase => the others",
        )
    return rule
