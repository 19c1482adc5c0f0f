"""Printing what `ppdb query` found."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ppdb.cli.output import labels, write_json, write_table, write_tsv
from ppdb.query.lookup.senses import by_sense
from ppdb.records import Detail, Validation


class Answer(NamedTuple):
    """A paraphrase with the list's score, and the validator's judgement if it was asked."""

    item: Detail
    judged: Validation | None = None


class Layout(NamedTuple):
    style: str
    # Each row of a table begins with its phrase.
    is_titled: bool
    shows_verdicts: bool
    shows_senses: bool


class _Row(NamedTuple):
    rank: int
    # With the score that is shown.
    item: Detail
    # The fields that options add, by their names in JSON.
    judgement: dict[str, Any]
    sense_pivots: tuple[str, ...]


def write_answers(phrase: str, lang: str, found: list[Answer], layout: Layout) -> None:
    rows = list(_rows(found, layout))
    if layout.style == "table":
        write_table([[phrase] * layout.is_titled + cells for cells in _table(rows, layout)])
        return
    for _, item, judgement, sense_pivots in rows:
        if layout.style == "tsv":
            sense = (item.sense, ", ".join(sense_pivots)) if layout.shows_senses else ()
            write_tsv(phrase, item.text, item.score, *judgement.values(), *sense)
        else:
            fields = item._asdict() | {"lang": lang} | judgement
            if layout.shows_senses:
                fields["sense_pivots"] = sense_pivots
            write_json({"phrase": phrase, "paraphrase": fields.pop("text"), **fields})


def _rows(found: list[Answer], layout: Layout) -> Iterator[_Row]:
    """In a context the score is the context's, unless that has a column of its own beside the list's."""
    rows = {}
    for rank, (item, judged) in enumerate(found, 1):
        judgement: dict[str, Any] = {}
        if judged and layout.shows_verdicts:
            judgement = {"validation": judged.score, "verdict": judged.verdict}
        elif judged:
            item = item._replace(score=judged.score)
        rows[item.text] = _Row(rank, item, judgement, ())
    if not layout.shows_senses:
        yield from rows.values()
        return
    for sense in by_sense([row.item for row in rows.values()]):
        yield from (rows[item.text]._replace(sense_pivots=sense.pivots) for item in sense.paraphrases)


def _table(rows: list[_Row], layout: Layout) -> Iterator[list[str]]:
    """A sense is named in the row of its first paraphrase."""
    last_sense = None
    for rank, item, judgement, sense_pivots in rows:
        cells = [f"{rank:2}", item.text, f"{item.score:.3f}" if not 0 < item.score < 0.001 else f"{item.score:.0e}"]
        cells.append(labels(item))
        if judgement:
            cells.append(f"{judgement['validation']:.2f} {judgement['verdict']}")
        if layout.shows_senses:
            name = ", ".join(sense_pivots) or "(no translation)"
            cells.insert(0, "" if item.sense == last_sense else name)
            last_sense = item.sense
        yield cells
