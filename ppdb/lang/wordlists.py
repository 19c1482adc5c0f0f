"""The lists in a language's folder. A language may have none.

words.tsv has a role and its words on each line. Every language may have these roles:

    article, auxiliary      cut off either end of a word's span
    genitive                cut off its front
    subject                 a span that holds one is a clause
    conjunction             cut off either end
    coordinator             no verbatim phrase begins or ends with one
    pronoun, preposition    ignored when two phrases are compared
    particle                the same, except that it tells phrasal verbs apart
    function                the rest of the closed classes: never replaced, and no search term
    negation, number        reverse or change the meaning
    idiom                   two words, joined by _, whose first is not cut off
    archaic, vulgar, derogatory     registers that no dictionary of the build marks

Any other role is read by the language's own code.

A language with no folder may have its closed classes, without their roles, in function_words.tsv beside this file.

contrasts.tsv has a set of words on each line, with | between its sides. Words on different sides translate alike often
enough to be pivoted together, and never paraphrase each other. A word is on one line at most.
"""

import os
from functools import cache
from typing import NamedTuple

from ppdb.lang.codes import library_code

GRAMMAR_ROLES = ("article", "auxiliary", "subject", "conjunction", "pronoun", "preposition", "genitive", "particle")
# With these, the closed classes.
FUNCTION_ROLES = (
    "negation", "modal", "be", "have", "question", "link", "directional", "adposition", "indefinite", "function",
)  # fmt: skip


class Contrast(NamedTuple):
    line: int
    side: int


@cache
def rows(code: str, name: str) -> list[list[str]]:
    """The rows of a language's table, without its comments."""
    path = os.path.join(os.path.dirname(__file__), code, name)
    if not os.path.isfile(path):
        return []
    with open(path, encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file if not line.startswith("#")]


@cache
def words(code: str, *roles: str) -> frozenset[str]:
    """A language's words in any of these roles."""
    return frozenset(word for role, listed in rows(code, "words.tsv") if role in roles for word in listed.split())


def function_words(code: str) -> frozenset[str]:
    """A language's words in function_words.tsv."""
    return frozenset(word for own, listed in rows("", "function_words.tsv") if own == code for word in listed.split())


def endings(code: str) -> list[list[str]]:
    """The rows of a language's table in endings/, under any of its codes."""
    names = os.listdir(os.path.join(os.path.dirname(__file__), "endings"))
    own = library_code(code, [name.removesuffix(".tsv") for name in names])
    return rows("endings", f"{own}.tsv") if own else []


@cache
def contrasts(code: str) -> dict[str, Contrast]:
    found = {}
    for line, (sides,) in enumerate(rows(code, "contrasts.tsv")):
        for side, listed in enumerate(sides.split("|")):
            found.update(dict.fromkeys(listed.split(), Contrast(line, side)))
    return found
