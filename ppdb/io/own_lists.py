"""A user's pairs to add or to block, from a synonym list in any form that `list_reader` knows."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

from ppdb import tags
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.lines import read_lines
from ppdb.io.list_editing import append_line as append_line
from ppdb.io.list_editing import remove_line as remove_line
from ppdb.io.list_mistakes import check_not_workbook
from ppdb.io.list_reader import ListReader
from ppdb.io.list_rules import Malformed, Rule


class OwnPair(NamedTuple):
    """It goes one way. The texts are as the file spells them."""

    phrase: str
    paraphrase: str
    line: int


class Blocked(NamedTuple):
    """`pairs` has both directions of each. `phrases` are to be no phrase's paraphrase."""

    pairs: list[OwnPair]
    phrases: list[str]


def read_added(path: StrPath, encoding: str | None = None, *, replacing: bool = False) -> list[OwnPair]:
    """Each pair once, in the file's order. A group gives both directions.

    A table's row is a group, unless its header says "paraphrase" or the like. With `replacing`, which is for `augment`,
    it always goes from its first phrase to the others.
    """
    pairs: dict[tuple[str, str], OwnPair] = {}
    marked = 0
    for rule in _rules(path, encoding, replacing, needs_pairs=True):
        for phrase, term in rule.pairs():
            if term.tag & tags.ON_REQUEST:
                marked += 1
            else:
                pairs.setdefault((phrase, term.text), OwnPair(phrase, term.text, rule.line))
    if marked:
        warnings.warn(
            f"{label(path)}: {marked:,} archaic, vulgar or derogatory terms are left out; ppdb import keeps them",
            stacklevel=2,
        )
    return list(pairs.values())


def read_blocked(path: StrPath, encoding: str | None = None) -> Blocked:
    """A table's row blocks its first phrase with each of the others, and a group every pair in it."""
    pairs: dict[tuple[str, str], OwnPair] = {}
    phrases: dict[str, None] = {}
    for rule in _rules(path, encoding, replacing=True, needs_pairs=False):
        if not rule.paraphrases:
            phrases[rule.phrases[0]] = None
        for phrase, term in rule.pairs():
            pairs.setdefault((phrase, term.text), OwnPair(phrase, term.text, rule.line))
            pairs.setdefault((term.text, phrase), OwnPair(term.text, phrase, rule.line))
    return Blocked(list(pairs.values()), list(phrases))


def _rules(path: StrPath, encoding: str | None, replacing: bool, needs_pairs: bool) -> Iterator[Rule]:
    check_not_workbook(path)
    reader = ListReader(path, read_lines(path, encoding), replacing=replacing)
    for rule in reader.paired() if needs_pairs else reader:
        if isinstance(rule, Malformed):
            raise InputError(f"{label(path)}, line {rule.line}: {rule.cause}; {rule.remedy}")
        yield rule
