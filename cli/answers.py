"""Printing what `ppdb query` found."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ppdb.cli.output import labels, write_json, write_table, write_tsv
from ppdb.records import Detail, Sense, Validation

PROPOSED = "the model's own"


class Answer(NamedTuple):
    """A paraphrase with the list's score, and the validator's judgement if it was asked."""

    item: Detail
    judged: Validation | None = None


class Layout(NamedTuple):
    style: str
    # Each row of a table begins with its phrase.
    is_titled: bool
    shows_verdicts: bool
    # A phrase's whole answer is on one line, so a program can tell where it ends.
    is_one_line: bool


class _Row(NamedTuple):
    rank: int
    # With the score that is shown.
    item: Detail
    # The fields that options add, by their names in JSON.
    judgement: dict[str, Any]
    sense: Sense | None
    judged: Validation | None


def write_answers(
    phrase: str, lang: str, found: list[Answer], layout: Layout, senses: Sequence[Sense] = (), error: str | None = None
) -> None:
    """`senses` has the answers in groups, if they are shown so. `error` says why a line of input has no answer."""
    rows = list(_rows(found, senses, layout))
    if layout.is_one_line:
        _write_one_line(phrase, lang, rows, layout, error)
    elif layout.style == "table":
        write_table([[phrase] * layout.is_titled + cells for cells in _table(rows)])
    elif layout.style == "tsv":
        for row in rows:
            write_tsv(phrase, *_cells(row))
    else:
        for row in rows:
            write_json({"phrase": phrase, **_fields(row, lang=lang)})


def _write_one_line(phrase: str, lang: str, rows: list[_Row], layout: Layout, error: str | None) -> None:
    if layout.style == "jsonl":
        record = {"phrase": phrase, "lang": lang, "paraphrases": [_fields(row) for row in rows]}
        write_json(record | {"error": error} if error else record)
    elif layout.style == "tsv":
        write_tsv(phrase, *(cell for row in rows for cell in _cells(row)))
    else:
        write_table([[phrase] * layout.is_titled + [", ".join(row.item.text for row in rows)]])


def _cells(row: _Row) -> list[object]:
    sense = (row.item.sense, ", ".join(row.sense.pivots)) if row.sense else ()
    return [row.item.text, row.item.score, *row.judgement.values(), *sense]


def _fields(row: _Row, **more: str) -> dict[str, Any]:
    fields = row.item._asdict() | more | row.judgement
    if row.judged:
        fields |= {"relation": row.judged.relation, "is_proposed": row.judged.is_proposed}
    if row.sense:
        fields |= {"sense_name": row.sense.name, "sense_pivots": row.sense.pivots}
    return {"paraphrase": fields.pop("text"), **fields}


def _rows(found: list[Answer], senses: Sequence[Sense], layout: Layout) -> Iterator[_Row]:
    """In a context the score is the context's, unless that has a column of its own beside the list's."""
    rows = {}
    for rank, (item, judged) in enumerate(found, 1):
        judgement: dict[str, Any] = {}
        if judged and layout.shows_verdicts:
            judgement = {"validation": judged.score, "verdict": judged.verdict}
        elif judged:
            item = item._replace(score=judged.score)
        rows[item.text] = _Row(rank, item, judgement, None, judged)
    if not senses:
        yield from rows.values()
    for sense in senses:
        yield from (rows[item.text]._replace(sense=sense) for item in sense.paraphrases)


def _table(rows: list[_Row]) -> Iterator[list[str]]:
    """The row of a sense's first paraphrase begins with its name, and ends with its pivots."""
    for rank, item, judgement, sense, judged in rows:
        cells = [f"{rank:2}", item.text, f"{item.score:.3f}" if not 0 < item.score < 0.001 else f"{item.score:.0e}"]
        cells.append(PROPOSED if judged and judged.is_proposed else labels(item))
        if judged and judgement:
            cells += [f"{judged.score:.2f} {judged.verdict}", judged.relation]
        if sense:
            is_first = item.text == sense.paraphrases[0].text
            cells = [sense.name, *cells, ", ".join(sense.pivots)] if is_first else ["", *cells, ""]
        yield cells
