"""ICU's messages, whose wording depends on an argument: `{n, plural, one {# book} other {# books}}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ppdb.builders.corpus.formats.inline import GAP

_CHOICE = re.compile(
    r"\{\s*+(?P<argument>[\w.]++)\s*+,\s*+(?P<kind>plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+[0-9]++)?"
)
_BRANCH = re.compile(r"\s*+(?P<selector>[^\s{}]++)\s*+\{")
_END_OF_CHOICE = re.compile(r"\s*+\}")
# An apostrophe quotes ICU's own signs, or another apostrophe.
_TEXT = re.compile(r"'(?P<quoted>[{}#]++)'|'(?P<apostrophe>')|[^{}#']++|.", re.DOTALL)
_OTHER = "other"
# Each branch is written out with the text around it, so the work grows with the square of a message's length.
_MAX_CHARACTERS, _MAX_DEPTH = 10_000, 10


class _Choice(NamedTuple):
    argument: str
    branches: dict[str, "_Message"]


_Message = list[str | _Choice]
# The arguments and selectors that lead to a branch. An argument that isn't there selects `other`.
_Selection = frozenset[tuple[str, str]]


def shared_branches(source: str, target: str) -> list[tuple[str, str]]:
    """The whole message, in both languages, for each branch that both sides have.

    A side with no choice has only the branch `other`. If they share none, or either is malformed, the source counts
    as untranslated.
    """
    if not _CHOICE.search(source) and not _CHOICE.search(target):
        return [(source, target)]
    try:
        sources, targets = _wordings(source), _wordings(target)
    except ValueError:
        return [(source, "")]
    shared = [(text, targets[selection]) for selection, text in sources.items() if selection in targets]
    return shared or [(next(iter(sources.values())), "")]


def _wordings(text: str) -> dict[_Selection, str]:
    if len(text) > _MAX_CHARACTERS:
        raise ValueError("too long")
    message, end = _parse_message(text, 0, depth=0, is_counted=False)
    if end < len(text):
        raise ValueError("a brace closes nothing")
    return {selection: _wording(message, dict(selection)) for selection in _selections(message)}


def _selections(message: _Message) -> Iterator[_Selection]:
    choices = [part for part in message if isinstance(part, _Choice)]
    if not choices:
        yield frozenset()
    for choice in choices:
        for selector, branch in choice.branches.items():
            for inner in _selections(branch):
                yield inner if selector == _OTHER else inner | {(choice.argument, selector)}


def _wording(message: _Message, selectors: dict[str, str]) -> str:
    pieces = []
    for part in message:
        if isinstance(part, str):
            pieces.append(part)
        else:
            # Angular doesn't require an `other`.
            present = (name for name in (selectors.get(part.argument), _OTHER, *part.branches) if name in part.branches)
            pieces.append(_wording(part.branches[next(present)], selectors))
    return "".join(pieces)


def _parse_message(text: str, at: int, depth: int, is_counted: bool) -> tuple[_Message, int]:
    """Up to the brace that closes it, and that brace's place. Where a number `is_counted`, `#` stands for it."""
    message: _Message = []
    open_placeholders = 0
    while piece := _TEXT.match(text, at):
        if opening := _CHOICE.match(text, at):
            choice, at = _parse_choice(text, opening, depth + 1, is_counted)
            message.append(choice)
            continue
        if piece[0] == "}" and not open_placeholders:
            break
        open_placeholders += (piece[0] == "{") - (piece[0] == "}")
        is_number = piece[0] == "#" and is_counted and not open_placeholders
        message.append(GAP if is_number else piece["quoted"] or piece["apostrophe"] or piece[0])
        at = piece.end()
    return message, at


def _parse_choice(text: str, opening: re.Match[str], depth: int, is_counted: bool) -> tuple[_Choice, int]:
    """The choice, and the place after it."""
    if depth > _MAX_DEPTH:
        raise ValueError("nested too deep")
    is_counted = is_counted or opening["kind"] != "select"
    branches, at = {}, opening.end()
    while branch := _BRANCH.match(text, at):
        branches[branch["selector"]], end = _parse_message(text, branch.end(), depth, is_counted)
        at = end + 1
    closing = _END_OF_CHOICE.match(text, at)
    if not closing or not branches:
        raise ValueError("a choice has no branch, or isn't closed")
    return _Choice(opening["argument"], branches), closing.end()
