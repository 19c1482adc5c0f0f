"""Files that are given as a list of synonyms, and are something else."""

import re
import unicodedata
from collections.abc import Sequence

from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label
from ppdb.io.list_rules import Rule
from ppdb.text import fold

LIST_REMEDY = "give a text file with a pair or a group of synonyms on each line, between tabs or commas"
GLOSSARY_REMEDY = (
    "give translations to ppdb build --dictionary; if these are synonyms, head the columns term and synonym"
)

_WORKBOOKS = (".xlsx", ".xls", ".ods")
_OTHER_KINDS = {
    "JSON": re.compile(r'\s*(\{\s*("|$)|\[\s*(["{\[]|$))'),
    "XML": re.compile(r"\s*<(\?xml|!DOCTYPE)"),
    "a file of ||| fields": re.compile(r".* \|\|\| "),
}
_LANGUAGE = re.compile(
    r"(en|ja|jp|de|fr|es|it|pt|nl|ru|zh|ko)([-_][a-z]{2})?|english|japanese|german|french|spanish|italian|portuguese"
    r"|dutch|russian|chinese|korean|deutsch|français|español|英語|日本語|中文"
)
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH", "IDEOGRAPHIC")
# Fewer lines in two scripts may be loanwords beside their originals.
_GLOSSARY_LINES = 3
_GLOSSARY_SHARE = 0.8


def check_not_workbook(path: StrPath) -> None:
    if file_name(path).lower().endswith(_WORKBOOKS):
        raise InputError(f"{label(path)} is a workbook; save its sheet as CSV, and give that")


def check_not_structured(path: StrPath, first_line: str) -> None:
    for kind, start in _OTHER_KINDS.items():
        if start.match(first_line):
            raise InputError(f"{label(path)} is {kind}; {LIST_REMEDY}")


def translation_in(rules: Sequence[Rule]) -> Rule | None:
    """The line that shows a list to be a bilingual glossary: a header of languages, or the first in two scripts."""
    paired = [rule for rule in rules if len(rule.texts()) > 1]
    if paired and sum(bool(_LANGUAGE.fullmatch(fold(text))) for text in paired[0].texts()) > 1:
        return paired[0]
    mixed = [rule for rule in paired if _is_in_two_scripts(*rule.texts()[:2])]
    return mixed[0] if len(mixed) >= max(_GLOSSARY_LINES, _GLOSSARY_SHARE * len(paired)) else None


def _is_in_two_scripts(one: str, other: str) -> bool:
    scripts = _scripts(one), _scripts(other)
    return all(scripts) and scripts[0].isdisjoint(scripts[1])


def _scripts(text: str) -> set[str]:
    """An acronym has none, since any language may use it: PC for パソコン."""
    if text.isupper():
        return set()
    names = (unicodedata.name(char, "") for char in fold(text[:50]) if char.isalpha())
    return {"CJK" if name.startswith(_EAST_ASIAN) else name.partition(" ")[0] for name in names}
