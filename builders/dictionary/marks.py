"""The marks that Ding and FreeDict put around a term: `{m}`, `<n, masc>`, `[vulg.]`, `/pronunciation/`."""

import re

from ppdb import tags
from ppdb.builders.dictionary.senses import Term

_NAMES = {
    tags.NOUN: "n noun pn m f pl masc fem neut",
    tags.VERB: "v verb vt vi vr vti",
    tags.ADJECTIVE: "adj adjective",
    tags.ADVERB: "adv adverb",
    tags.OTHER: "prep prp preposition conj conjunction pron pronoun ppron interj int interjection art num "
    "article numeral particle postposition",
}
_PARTS_OF_SPEECH = {name: bit for bit, names in _NAMES.items() for name in names.split()}
_REGISTERS = {"vulg": tags.VULGAR, "vulgar": tags.VULGAR, "pej": tags.DEROGATORY, "derog": tags.DEROGATORY,
              "obs": tags.ARCHAIC, "archaic": tags.ARCHAIC, "veraltet": tags.ARCHAIC}  # fmt: skip

_GRAMMAR = re.compile(r"[{<](\w+)[,}>]")
_USAGE = re.compile(r"\[(\w+)\.?\]")
_BRACKETED = r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>"
_ANGLED = re.compile(r"<[^<>]*>")
# A pronunciation or an abbreviation. WikDict doubles the slashes, and has HTML's `</sup>` between them.
SLASHED = re.compile(r"(?<!\S)//?[^/\s](?:</|[^/])*+//?(?![^\s,;])")


def part_of_speech(name: str) -> int:
    return _PARTS_OF_SPEECH.get(name.strip(" .").lower(), 0)


def register(name: str) -> int:
    return _REGISTERS.get(name.strip(" .").lower(), 0)


def marked_part_of_speech(text: str) -> int:
    """That of the first mark that gives one."""
    return next(filter(None, map(part_of_speech, _GRAMMAR.findall(text))), 0)


def split(text: str, separators: str) -> list[str]:
    """At those of the characters that aren't inside brackets or a number."""
    return re.findall(rf"(?:{_BRACKETED}|\d,(?=\d)|[^{separators}])+", SLASHED.sub("", text))


def term(wording: str, pos: int) -> Term:
    tag = pos
    for usage in _USAGE.findall(wording):
        tag |= register(usage)
    return Term(_ANGLED.sub("", wording).strip(), tag)
