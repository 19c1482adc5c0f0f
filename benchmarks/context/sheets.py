"""Sheets for a judge, who sees the candidates in random order and no score, and the labels that they give.

RUBRIC.md says how to answer. A folder's key.tsv says which span each line of its sheets is.
"""

import random
import re

import click

from benchmarks.context.draws import Drawn
from benchmarks.judging import read_rows, write_rows
from ppdb.io.lines import read_lines

LETTERS = "YMG"
RIGHT, UNGRAMMATICAL = "Y", "G"
_SHEET_CANDIDATES = 2300
_COLUMNS = (*Drawn._fields, "candidate", "label")


def write_sheets(folder, candidates):
    """`candidates` has some for each span. A sheet is of one language, and en-1.txt is answered in en-1.answers."""
    if folder.exists():
        raise click.ClickException(f"{folder} exists and may have been judged; give a new folder")
    folder.mkdir(parents=True)
    chance, key = random.Random(0), []
    for lang in sorted({span.lang for span in candidates}):
        spans = sorted(span for span in candidates if span.lang == lang and candidates[span])
        chance.shuffle(spans)
        count = -(-sum(len(candidates[span]) for span in spans) // _SHEET_CANDIDATES)
        for sheet in range(count):
            name, lines = f"{lang}-{sheet + 1}", []
            for number, span in enumerate(spans[sheet::count], 1):
                text, shuffled = (
                    span.sentence,
                    " | ".join(chance.sample(sorted(candidates[span]), len(candidates[span]))),
                )
                lines.append(
                    f"{number}. {text[: span.start]}⟦{text[span.start : span.end]}⟧{text[span.end :]} :: {shuffled}"
                )
                key.append({"sheet": name, "number": number, **span._asdict(), "candidates": shuffled})
            (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
    write_rows(folder / "key.tsv", ("sheet", "number", *Drawn._fields, "candidates"), key)


def keep_answers(folder, path):
    """Add them to a file of labels. A candidate that the judge miscopied or missed is left out."""
    answers = {}
    for sheet in folder.glob("*.answers"):
        for number, _, items in (line.partition(". ") for line in read_lines(sheet)):
            found = (re.fullmatch(f"(.+?) *= *([{LETTERS}])", item.strip()) for item in items.split("|"))
            answers[sheet.stem, number.strip()] = dict(one.groups() for one in found if one)
    labels = read_labels(path)
    for one in read_rows(folder / "key.tsv"):
        letters = answers.get((one["sheet"], one["number"]), {})
        for text in set(one["candidates"].split(" | ")) & letters.keys():
            labels.setdefault(Drawn.of_row(one), {}).setdefault(text, letters[text])
    rows = [(*span, *item) for span, letters in labels.items() for item in letters.items()]
    write_rows(path, _COLUMNS, [dict(zip(_COLUMNS, row)) for row in sorted(rows)])


def read_labels(path):
    """For each span, its candidates' letters."""
    labels = {}
    for one in read_rows(path) if path.exists() else []:
        labels.setdefault(Drawn.of_row(one), {})[one["candidate"]] = one["label"]
    return labels
