"""Sheets of lists for a judge, who sees the candidates in random order and no score. RUBRIC.md says how to answer.

A sheet's line is `7. phrase :: candidate | candidate`. Its answer is `7. phrase :: candidate =E | candidate =R`, with
`FRAGMENT` before the `::` if the phrase is one.
"""

import random
import re
from typing import NamedTuple

import click

from ppdb.io.lines import read_lines

LETTERS = "EGSFROU"
GOOD = "E"
# PPDB 2.0's label for each letter that has one.
LABELS = {
    "E": "Equivalence",
    "G": "ForwardEntailment",
    "S": "ReverseEntailment",
    "R": "OtherRelated",
    "O": "Exclusion",
    "U": "Independent",
}
_SHEET_PAIRS = 2300
_FRAGMENT = "FRAGMENT"


class Question(NamedTuple):
    lang: str
    phrase: str
    # There are none if only the phrase is judged.
    candidates: list[str]


class Judged(NamedTuple):
    is_fragment: bool
    letters: dict[str, str]


def write_sheets(folder, questions):
    """Sheets of one language each, such as en-1.txt, whose answers go into en-1.answers."""
    folder.mkdir(parents=True, exist_ok=True)
    chance, merged = random.Random(0), {}
    for lang, phrase, candidates in questions:
        merged.setdefault(lang, {}).setdefault(phrase, set()).update(candidates)
    for lang, lists in merged.items():
        phrases = chance.sample(sorted(lists), len(lists))
        count = -(-sum(max(len(one), 1) for one in lists.values()) // _SHEET_PAIRS)
        for sheet in range(count):
            path = folder / f"{lang}-{sheet + 1}.txt"
            if path.exists():
                raise click.ClickException(f"{path} exists and may have been judged; give a new folder")
            lines = []
            for number, phrase in enumerate(phrases[sheet::count], 1):
                shuffled = chance.sample(sorted(lists[phrase]), len(lists[phrase]))
                lines.append(f"{number}. {phrase} :: {' | '.join(shuffled)}".strip())
            path.write_text("\n".join(lines) + "\n", "utf-8")


def read_answers(folder):
    """What was answered for each language and phrase. A candidate that the judge miscopied or missed is left out."""
    judged = {}
    for sheet in sorted(folder.glob("*.txt")):
        answers = {number: rest for number, *rest in map(_parts, read_lines(sheet.with_suffix(".answers")))}
        for number, phrase, candidates in map(_parts, read_lines(sheet)):
            if number not in answers:
                continue
            head, items = answers[number]
            letters = dict(
                found.groups() for item in items if (found := re.fullmatch(f"(.+?) *= *([{LETTERS}])", item))
            )
            kept = {text: letters[text] for text in candidates if text in letters}
            judged[sheet.stem.rpartition("-")[0], phrase] = Judged(head.endswith(_FRAGMENT), kept)
    return judged


def _parts(line):
    number, _, rest = line.partition(". ")
    head, _, items = rest.partition("::")
    return number.strip(), head.strip(), [item.strip() for item in items.split("|") if item.strip()]
