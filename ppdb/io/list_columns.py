"""Which columns of a table of synonyms hold what, by its header or else by its cells."""

import locale
import re
from collections.abc import Sequence
from typing import NamedTuple

from ppdb.io.exchange import from_cell
from ppdb.io.list_rules import Malformed, Rule, Term, group, mapping, tidy
from ppdb.io.solr_rules import group_line, split_terms
from ppdb.text import fold

Row = tuple[int, list[str]]

# A header may have a title above it, of at most this many rows.
_TITLE_ROWS = 5
_PHRASE = re.compile(
    r"(preferred |main |head ?)?(phrase|term|word)s?|keyword|lemma|entry|original|source|from|canonical"
    r"|wort|begriff|mot|terme|palabra|término|単語|用語|語句|見出し語?|词|词语"
)
_SYNONYM = re.compile(r"s[yi]n[oó]n[yi]m(e?s?|os?)|alias(es)?|variants?|alternatives?|同義語|類義語|類語|同义词")
# Under one of these, a row goes one way.
_PARAPHRASE = re.compile(r"paraphrases?|replacements?|substitutes?|target|to|言い換え")
_SCORE = re.compile(r"score|probability|weight")
_ASIDE = re.compile(r"#|id|no\.?|lang(uage)?|notes?|comments?|pos|part of speech|category|date|備考|メモ|品詞")
_NUMBERED = re.compile(r"(.+?)(?:[ _-]?\d+|[ _-][a-c])")
_PLURAL = re.compile(r".*(s|nyme|語)")
_FRACTION = re.compile(r"0?[.,]\d+(e-\d+)?|1([.,]0+)?|0|\d(\.\d+)?e-\d+")


class Columns(NamedTuple):
    """Every column but `phrase` and those `aside` holds a paraphrase."""

    phrase: int = 0
    aside: frozenset[int] = frozenset()
    score: int | None = None
    # The columns whose cells may each list several paraphrases.
    listing: frozenset[int] = frozenset()
    is_one_way: bool = False
    header: Row | None = None
    # The headings that say nothing known, whose columns are among those `aside`.
    unknown: tuple[str, ...] = ()

    def rule(self, number: int, cells: list[str]) -> Rule | Malformed | None:
        """None for a row with no phrase in it."""
        phrase = _text(cells[self.phrase]) if self.phrase < len(cells) else ""
        given = cells[self.score].strip() if self.score is not None and self.score < len(cells) else ""
        if given and not _FRACTION.fullmatch(given):
            return Malformed(number, f"{given[:30]!r} is not a score", "give one from 0 to 1")
        score = float(given.replace(",", ".") or 1)
        others = [Term(text, score=score) for text in self._paraphrases(cells) if text]
        if not phrase:
            return Malformed(number, "the phrase is missing", "give it in every row") if others else None
        if not others:
            return Rule(number, [phrase], [], has_empty_cells=len(cells) > 1)
        if self.is_one_way:
            return mapping(number, [phrase], others)
        return group(number, [Term(phrase, score=score), *others])

    def _paraphrases(self, cells: list[str]) -> list[str]:
        texts = []
        for column, cell in enumerate(cells):
            if column in self.listing and column != self.phrase:
                texts += [term.text for line in cell.split("\n") for term in split_terms(_text(line))]
            elif column != self.phrase and column not in self.aside:
                texts.append(_text(cell))
        return texts

    def cells(self, phrases: Sequence[str]) -> list[str]:
        """The row that holds these phrases."""
        width = max([self.phrase, *self.aside]) + len(phrases) + 1
        free = [column for column in range(width) if column != self.phrase and column not in self.aside]
        placed = dict(zip([self.phrase, *free], phrases))
        placed |= {column: group_line([placed[column]]) for column in self.listing & placed.keys() - {self.phrase}}
        return [placed.get(column, "") for column in range(max(placed) + 1)]


def _text(cell: str) -> str:
    return from_cell(tidy(cell))


def find_columns(rows: Sequence[Row]) -> Columns:
    """`rows` are a table's first that aren't blank."""
    for row in rows[: _TITLE_ROWS + 1]:
        if columns := _headed(row):
            return columns
        if sum(bool(cell.strip()) for cell in row[1]) > 1:
            break
    return _headless([cells for _, cells in rows if len(cells) > 1])


def _headed(row: Row) -> Columns | None:
    """A row such as "word, term" is a pair of synonyms. A header names both sides, or numbers its columns."""
    headings = [fold(cell[:100]) for cell in row[1]]
    names = [found[1] if (found := _NUMBERED.fullmatch(heading)) else heading for heading in headings]

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [column for column, name in enumerate(names) if pattern.fullmatch(name)]

    phrases, others = named(_PHRASE), named(_SYNONYM) + named(_PARAPHRASE)
    numbered = [column for column in phrases + others if names[column] != headings[column]]
    if not (phrases and others) and len(numbered) < 2:
        return None
    # Beside a "phrase", a "source" says where the row came from.
    first = min(phrases or others, key=lambda column: (names[column] == "source", column))
    used = {first, *others, *numbered}
    aside = {column for column, name in enumerate(names) if column not in used and (name or column < min(used))}
    known = {*named(_ASIDE), *named(_SCORE)}
    return Columns(
        first,
        frozenset(aside),
        next(iter(named(_SCORE)), None),
        frozenset(column for column in others if _PLURAL.fullmatch(headings[column])),
        bool(named(_PARAPHRASE)),
        row,
        tuple(row[1][column].strip() for column in sorted(aside - known) if names[column]),
    )


def _headless(rows: Sequence[list[str]]) -> Columns:
    """Empty columns, row numbers, a language's code and a score are no phrases, where a pair is left without them."""
    if not rows:
        return Columns()
    columns = [[cell.strip() for cell in column] for column in zip(*rows)]
    filled = [number for number, column in enumerate(columns) if any(column)]
    first = filled[0] if filled else 0
    score, is_export = None, False
    if len(filled) > 2 and _are_scores(columns[filled[-1]]):
        score = filled.pop()
    if len(filled) > 2 and (len(rows) > 1 or score is not None):
        is_export = all(len(cell) == 2 and cell in locale.locale_alias for cell in columns[first])
        if is_export or all(cell.isdecimal() for cell in columns[first]) and _count_up(columns[first]):
            first = filled[1]
    aside = {*range(first), *([] if score is None else [score])}
    return Columns(first, frozenset(aside), score, is_one_way=is_export or score is not None)


def _are_scores(cells: Sequence[str]) -> bool:
    return all(_FRACTION.fullmatch(cell) for cell in cells if cell) and not all(len(cell) < 2 for cell in cells)


def _count_up(numbers: Sequence[str]) -> bool:
    return [number.lstrip("0") for number in numbers] in (
        [str(start + place).lstrip("0") for place in range(len(numbers))] for start in (0, 1)
    )
