"""Common words have many senses, so a language's swaps.tsv says which of their paraphrases are safe, and next to what.

A row has a kind of word, phrases, their paraphrases (none: the phrases swap with each other), and
conditions. In Japanese a `verbal` is a noun before する, and a `particle` may follow any word.
A condition is a sign and then a word or a <class>:

    +  comes next        ^  comes just before        ~  is in the sentence      (one of each sign must hold)
    -  doesn't come next !  doesn't come just before /  isn't in the sentence   (all must hold)

Most such pairs are still wrong in some sentences. swap_precision.tsv, which `benchmarks/swaps.py` writes from labelled
sentences, has a kind, a phrase, a paraphrase and the estimated share of its uses that are right.
"""

from collections.abc import Iterator, Set
from functools import cache
from typing import NamedTuple

from ppdb.lang import wordlists

PRECISION_TABLE = "swap_precision.tsv"


class Setting(NamedTuple):
    """The words and classes after a phrase, before it, and anywhere in its sentence."""

    after: Set[str]
    before: Set[str]
    sentence: Set[str]


class Swap(NamedTuple):
    kind: str
    phrase: str
    paraphrases: list[str]
    conditions: dict[str, set[str]]

    def fits(self, setting: Setting) -> bool:
        return all(
            (wanted not in self.conditions or self.conditions[wanted] & found)
            and found.isdisjoint(self.conditions.get(barred, ()))
            for (wanted, barred), found in zip((("+", "-"), ("^", "!"), ("~", "/")), setting)
        )


@cache
def swaps(code: str, least: float = 0) -> list[Swap]:
    """The rows, with the paraphrases that have at least this precision. A pair that the precision table lacks has 0."""
    precision = {tuple(pair): float(share) for *pair, share in wordlists.rows(code, PRECISION_TABLE)}
    found = []
    for swap in (swap for row in wordlists.rows(code, "swaps.tsv") for swap in _parse(row)):
        if kept := [text for text in swap.paraphrases if precision.get((swap.kind, swap.phrase, text), 0) >= least]:
            found.append(swap._replace(paraphrases=kept))
    return found


def _parse(row: list[str]) -> Iterator[Swap]:
    kind, phrases, paraphrases, conditions = [*row, "", ""][:4]
    signed: dict[str, set[str]] = {}
    for condition in conditions.split():
        signed.setdefault(condition[0], set()).add(condition[1:])
    for phrase in phrases.split(","):
        yield Swap(kind, phrase, [other for other in (paraphrases or phrases).split(",") if other != phrase], signed)
