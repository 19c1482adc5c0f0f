"""A synonym list in any form, as a stream of rules. The form is told from its name and its first lines."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ppdb.errors import InputError
from ppdb.io import list_mistakes, solr_rules, thesaurus
from ppdb.io.exchange import GROUPS, MYTHES, PAIRS, SOLR
from ppdb.io.files import StrPath, label
from ppdb.io.lines import sample
from ppdb.io.list_columns import Columns, Row, find_columns
from ppdb.io.list_rules import Malformed, Rule
from ppdb.io.quoting import QUOTED
from ppdb.io.tables import split_rows
from ppdb.io.text_forms import CSV, SAMPLE_LINES, named_form, sample_cells

_SEPARATORS = "\t;,"
_SPACING_TAB = re.compile(r"(?<=,)\t+|(?<==>)\t+|\t(?==>|# )")
_QUOTED_CELL = re.compile(r'(^|[,;]) *"[^",;]*+[,;][^"]*+" *([,;]|$)')


class ListReader:
    """Iterate over it once. `skipped` counts what was no paraphrase.

    `form` is one of LIST_FORMATS, or None to recognise it. With `replacing`, a row of a TSV or of a file
    named .csv goes one way whatever its header says, as `augment` has always read it.
    """

    def __init__(self, path: StrPath, lines: Iterable[str], form: str | None = None, replacing: bool = False) -> None:
        self._path = path
        self._replacing = replacing
        self.skipped = Counter[str]()
        self.columns = Columns()
        # The first rules, if neither a header nor `form` says that they are synonyms.
        self.unheaded: list[Rule] = []
        # What parts a table's cells. Where it is a tab, a line that has none is one of Solr's.
        self.separator = "\t"
        rest = iter(lines)
        top = sample(rest, SAMPLE_LINES)
        filled = [line for line in top if line.strip()]
        if form == MYTHES or form is None and thesaurus.is_thesaurus(filled):
            self.form = MYTHES
            self._rules = thesaurus.thesaurus_rules(chain(top, rest), self.skipped)
            return
        list_mistakes.check_not_structured(path, filled[0] if filled else "")
        if form == SOLR:
            rows = self._rows(line.replace("\t", " ") for line in chain(top, rest))
        else:
            self.separator = _separator(path, [line for line in filled if not self._is_comment(line)], form)
            rows = self._rows(chain(top, rest))
        first = sample(rows, SAMPLE_LINES, lambda row: sum(map(len, row[1])))
        self._settle_columns(first, form)
        if form is None and self.columns.header is None:
            self.unheaded = [rule for rule in map(self._rule, first) if isinstance(rule, Rule)]
            self._check_one_language(self.unheaded)
        self._rules = (rule for rule in map(self._rule, chain(first, rows)) if rule is not None)

    def __iter__(self) -> Iterator[Rule | Malformed]:
        return self._rules

    def paired(self) -> Iterator[Rule | Malformed]:
        """The rules where a lone phrase means nothing. A table's row whose other cells are still empty is no fault."""
        for rule in self:
            if isinstance(rule, Malformed) or rule.paraphrases:
                yield rule
            elif rule.has_empty_cells:
                self.skipped["rows with one phrase"] += 1
            else:
                remedy = "give a phrase and its paraphrases, between tabs or commas"
                yield Malformed(rule.line, f"{rule.phrases[0][:40]!r} is not a pair", remedy)

    def _is_comment(self, line: str) -> bool:
        """To `augment`, "#1<TAB>number one" is a pair."""
        if self._replacing and re.match(r"#[^\s#]", line) and self.separator in line:
            return False
        return line.lstrip(" ").startswith("#") and not re.match(r"#[\t,;]", line)

    def _rows(self, lines: Iterable[str]) -> Iterator[Row]:
        kept = ("" if self._is_comment(line) else line for line in lines)
        if self.separator == "\t":
            kept = (_SPACING_TAB.sub(" ", line) for line in kept)
        return (row for row in split_rows(kept, self.separator, self._path) if "".join(row[1]).strip())

    def _settle_columns(self, first: Sequence[Row], form: str | None) -> None:
        columns = find_columns(first)
        if self.separator == "\t" and all(len(cells) == 1 for _, cells in first):
            self.form = SOLR
        elif form:
            self.form = form
        elif columns.is_one_way or self._replacing and (self.separator == "\t" or named_form(self._path) == CSV):
            self.form = PAIRS
        else:
            self.form = GROUPS
        self.columns = columns._replace(is_one_way=self.form == PAIRS)
        if columns.unknown:
            warnings.warn(
                f"{label(self._path)}: nothing under {', '.join(map(repr, columns.unknown))} is read; "
                "head a column synonym if it holds phrases",
                stacklevel=2,
            )

    def _check_one_language(self, rules: Sequence[Rule]) -> None:
        if rule := list_mistakes.translation_in(rules):
            one, other = (text[:40] for text in rule.texts()[:2])
            message = (
                f"{label(self._path)}, line {rule.line}: {one!r} and {other!r} look like a glossary of two languages; "
                f"{list_mistakes.GLOSSARY_REMEDY}"
            )
            if not self._replacing:
                raise InputError(message)
            warnings.warn(message, stacklevel=2)

    def _rule(self, row: Row) -> Rule | Malformed | None:
        number, cells = row
        header = self.columns.header
        if header and (number <= header[0] or cells == header[1]):
            self.skipped["header"] += 1
            return None
        if self.separator == "\t" and len(cells) == 1:
            rule = solr_rules.parse_rule(number, cells[0])
            return rule if isinstance(rule, Malformed) or rule.phrases else None
        return self.columns.rule(number, cells)


def _separator(path: StrPath, lines: Sequence[str], form: str | None) -> str:
    """A comma only if the file is plainly a CSV, since Solr's rules have commas too, and other escapes."""
    for separator in _SEPARATORS:
        if find_columns(list(enumerate(sample_cells(lines, separator)))).header:
            return separator
    unquoted = [QUOTED.sub("", line) for line in lines]
    counts = Counter({separator: sum(separator in line for line in unquoted) for separator in _SEPARATORS})
    commonest, count = counts.most_common(1)[0]
    has_arrows = any(solr_rules.ARROW in line for line in unquoted)
    if not has_arrows and (named_form(path) == CSV or form == PAIRS):
        return commonest if count else ","
    if has_arrows or counts["\t"] or any("\\" in line for line in lines):
        return "\t"
    is_table = counts[";"] > counts[","] or count and any(map(_QUOTED_CELL.search, lines))
    return commonest if is_table else "\t"
