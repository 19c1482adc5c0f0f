"""Scoring paraphrase lists and word links against gold files."""

import random
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ppdb.choices import ROWS, check_choice, check_count
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.lines import read_in_step
from ppdb.io.links import parse_links
from ppdb.io.text_forms import read_table
from ppdb.lang import key
from ppdb.public import public
from ppdb.query.lookup.database import Database
from ppdb.records import Link
from ppdb.text import fold
from ppdb.version import VERSION

RESAMPLES = 1000

_PHRASE_HEADING = re.compile(r"#? ?(phrase|word|term|query|source|src|input|text|headword|lemma|original)", re.I)
_PARAPHRASE_HEADING = re.compile(
    r"(accepted[ _]|gold[ _])?(paraphrase|synonym|substitute|gold|target|tgt|trg|alternative|candidate)s?[ _]?\d*", re.I
)
# A comma between two digits is part of a number.
_LIST = re.compile(r"\D[,;、，]\s*\w")

Counts = Sequence[float]


class Measure(NamedTuple):
    """A figure and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@public
class Evaluation(NamedTuple):
    """Measures by name, how many rows they cover, and the settings that made them."""

    measures: dict[str, Measure]
    rows: int
    signature: str


def read_gold(
    path: StrPath, rows: str = "all", encoding: str | None = None, warn: Callable[[str], object] | None = None
) -> list[tuple[str, list[str]]]:
    """Each phrase and its accepted paraphrases, from all the lines that begin with it.

    `odd` rows are lines 1, 3, ..., not counting a header or a line that repeats a phrase.
    """
    check_choice("--rows", rows, ROWS)
    accepted: dict[str, list[str]] = {}
    gold = []
    uncounted = 0
    # The lines that have a cell which looks like several paraphrases, and the first such cell of each.
    lists: dict[int, str] = {}
    for number, row in read_table(path, encoding):
        fields = [field for field in row if field.strip()]
        if not fields:
            continue
        if len(fields) == 1:
            raise InputError(
                f"{label(path)}, line {number}: no paraphrase; give a phrase and its paraphrases, with tabs"
            )
        phrase, *paraphrases = fields
        if not accepted and _is_header(phrase, paraphrases):
            uncounted += 1
            continue
        if not accepted and _is_header(paraphrases[-1], [phrase]):
            raise InputError(f"{label(path)}, line {number}: the phrase is in the last column; put it in the first")
        for cell in filter(_LIST.search, paraphrases):
            lists.setdefault(number, cell)
        same = fold(phrase)
        if same in accepted:
            accepted[same].extend(paraphrases)
            uncounted += 1
            continue
        accepted[same] = paraphrases
        if rows in ("all", "odd" if (number - uncounted) % 2 else "even"):
            gold.append((phrase, paraphrases))
    if not gold:
        raise InputError(f"{label(path)} has no rows to score; give a phrase and its paraphrases on each line")
    if lists and warn:
        number = min(lists)
        others = f" and {len(lists) - 1:,} more" if len(lists) > 1 else ""
        warn(
            f"{label(path)}, line {number}{others}: {lists[number][:40]!r} counts as one paraphrase; "
            "if it is several, put tabs between them"
        )
    return gold


def _is_header(phrase: str, paraphrases: list[str]) -> bool:
    """Both ends must be headings, since "word" and "term" are also a good pair."""
    return bool(_PHRASE_HEADING.fullmatch(phrase.strip()) and _PARAPHRASE_HEADING.fullmatch(paraphrases[0].strip()))


def evaluate_paraphrases(
    db: Database,
    gold: StrPath,
    k: int = 10,
    *,
    lang: str | None = None,
    rows: str = "all",
    min_score: float = 0.0,
    encoding: str | None = None,
) -> Evaluation:
    """MRR, precision, recall and F1 of a database's lists, and `coverage`, the share of phrases that get any answer.

    A miss scores 0. Precision and recall count pairs over the whole file.

    Args:
        db: An open database.
        gold: A file with a phrase and its accepted paraphrases on each line. A cell that looks like a list of
            paraphrases gives a `UserWarning`.
        k: How many of each list are scored.
        lang: The phrases' language. The default is that of most of them.
        rows: "all", "odd" or "even".
        min_score: Leave out the paraphrases whose score is lower.
        encoding: The file's encoding, if it is neither UTF-8 nor UTF-16 with a BOM.

    >>> _ = Path("gold.tsv").write_text("creepy\\tspooky\\teerie\\n")
    >>> ppdb.evaluate_paraphrases(db, "gold.tsv").measures["mrr"].value
    0.5
    """
    check_count("-k", k, 1)
    items = read_gold(gold, rows, encoding, lambda message: warnings.warn(message, stacklevel=4))
    if lang is None:
        votes = [db.language_of(phrase) for phrase, _ in items]
        lang = max(db.languages, key=votes.count)
    listed = ([found.text for found in db.paraphrases(phrase, k, lang, min_score=min_score)] for phrase, _ in items)
    signature = f"{db.info(lang)['signature']}|lang:{lang}|k:{k}|rows:{rows}|min-score:{min_score:g}"
    return Evaluation(score_lists(listed, items, lang), len(items), signature)


def score_lists(
    lists: Iterable[Sequence[str]], gold: Sequence[tuple[str, Sequence[str]]], lang: str
) -> dict[str, Measure]:
    counts = []
    for listed, (phrase, accepted) in zip(lists, gold):
        wanted = {key(text, lang) for text in accepted} - {key(phrase, lang)}
        ranks = [rank for rank, text in enumerate(listed, 1) if key(text, lang) in wanted]
        counts.append((1 / ranks[0] if ranks else 0, len(ranks), len(listed), len(wanted), bool(listed), 1))

    def measures(totals: Counts) -> dict[str, float]:
        reciprocal, hits, listed, wanted, answered, rows = totals
        return {
            "mrr": reciprocal / rows,
            **_f1(_ratio(hits, listed), _ratio(hits, wanted)),
            "coverage": answered / rows,
        }

    return bootstrap(counts, measures)


def evaluate_links(predicted: StrPath, gold: StrPath, *, encoding: str | None = None) -> Evaluation:
    """AER, precision, recall and F1 (Och and Ney 2003).

    Args:
        predicted: A file with a line such as `0-0 1-2` for each sentence pair.
        gold: The right links, line for line. `1?2` or `1p2` is a possible link.
        encoding: The files' encoding, if it is neither UTF-8 nor UTF-16 with a BOM.

    >>> _ = Path("ours.links").write_text("0-0 1-1"), Path("gold.links").write_text("0-0 1-2")
    >>> ppdb.evaluate_links("ours.links", "gold.links").measures["aer"].value
    0.5
    """
    rows = [
        (
            parse_links(ours, f"{label(predicted)}, line {number}")[1],
            *parse_links(theirs, f"{label(gold)}, line {number}"),
        )
        for number, (ours, theirs) in enumerate(read_in_step(predicted, gold, encoding=encoding), 1)
    ]
    if not any(sure for _, sure, _ in rows):
        raise InputError(f"{label(gold)} has no sure link; give the gold links second, written as 0-0 1-2")
    return Evaluation(score_links(rows), len(rows), f"v:{VERSION}|links:{sum(len(row[0]) for row in rows)}")


def score_links(rows: Iterable[tuple[set[Link], set[Link], set[Link]]]) -> dict[str, Measure]:
    """Each row has the predicted links, the sure ones, and the possible ones with the sure among them."""
    counts = [(len(links & sure), len(links & possible), len(links), len(sure)) for links, sure, possible in rows]

    def measures(totals: Counts) -> dict[str, float]:
        sure_hits, possible_hits, links, sure = totals
        error = 1 - _ratio(sure_hits + possible_hits, links + sure)
        return {"aer": error, **_f1(_ratio(possible_hits, links), _ratio(sure_hits, sure))}

    return bootstrap(counts, measures)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _f1(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f1": _ratio(2 * precision * recall, precision + recall)}


def bootstrap(rows: Sequence[Counts], measures: Callable[[Counts], Mapping[str, float]]) -> dict[str, Measure]:
    """Percentile intervals from resampling the rows, with a fixed seed."""

    def of(sample: Sequence[Counts]) -> Mapping[str, float]:
        return measures(list(map(sum, zip(*sample))))

    chance = random.Random(0)
    samples = [of(chance.choices(rows, k=len(rows))) for _ in range(RESAMPLES)]
    spread = {name: sorted(sample[name] for sample in samples) for name in samples[0]}
    tail = RESAMPLES // 40
    return {name: Measure(value, spread[name][tail], spread[name][-1 - tail]) for name, value in of(rows).items()}
