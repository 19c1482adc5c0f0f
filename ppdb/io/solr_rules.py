"""A line of the synonym files of Solr and Elasticsearch: `a, b, c` or `a => b, c`, with backslashes for escapes."""

import math
import re

from ppdb.io.list_rules import Malformed, Rule, Term, group, mapping, tidy
from ppdb.io.quoting import unquote

ARROW = "=>"
# Solr has only the first. People who type a group use the others too, and a line is cut at the first that it has.
_SEPARATORS = (",", ";", "、", "，", "|")
_ESCAPE = re.compile(r"\\(.)")
_SPECIAL = re.compile(r'[\\,;、，|=#"]')
_BOOST = re.compile(r"(?<!\\)\|(\d+\.\d+)\s*$")


def parse_rule(number: int, line: str) -> Rule | Malformed:
    sides = [split_terms(side) for side in _split(_split(line, " # ")[0], ARROW)]
    if len(sides) == 1:
        return group(number, sides[0])
    if len(sides) > 2:
        return Malformed(number, "more than one =>", r"give one rule a line, and write \=> inside a phrase")
    if not all(sides):
        return Malformed(number, "a side of => is empty", "write a phrase => its paraphrases")
    return mapping(number, [term.text for term in sides[0]], sides[1])


def group_line(phrases: list[str]) -> str:
    return ", ".join(_SPECIAL.sub(r"\\\g<0>", phrase) for phrase in phrases)


def split_terms(side: str) -> list[Term]:
    """The terms of a group, or of one side of a rule."""
    cuts = (_split(side, separator) for separator in _SEPARATORS if separator != "|" or not _BOOST.search(side))
    parts = next((parts for parts in cuts if len(parts) > 1), [side])
    return [term for term in map(_term, parts) if term.text]


def _term(part: str) -> Term:
    score = 1.0
    if boost := _BOOST.search(part):
        # `export --weights` writes the score's square.
        part, score = part[: boost.start()], math.sqrt(min(float(boost[1]), 1))
    return Term(tidy(_ESCAPE.sub(r"\1", unquote(part.strip()))), score=score)


def _split(text: str, separator: str) -> list[str]:
    """Cut at each separator that isn't escaped. The escapes stay."""
    if "\\" not in text:
        return text.split(separator)
    parts, start = [], 0
    for found in re.finditer(rf"\\.|({re.escape(separator)})", text):
        if found[1]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]
