"""One line of each paraphrase format to a pair. A malformed line raises ValueError with what is wrong."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ppdb import tags
from ppdb.io import exchange
from ppdb.io.quoting import unquote
from ppdb.io.text_forms import sample_cells
from ppdb.lang import language
from ppdb.text import clean, language_code
from ppdb.units import counted

SEPARATOR = " ||| "
COLUMNS = ("language", "phrase", "paraphrase", "score")

_OTHER_HEADINGS = {"lang": "language", "probability": "score"}
_RULE = re.compile(r"\[[^\s\]]+,\d+\]")
_PPDB_SCORE = re.compile(r"(?:^| )PPDB2\.0Score=(?!NA\b)(\S+)")
_PPDB_PROBABILITY = re.compile(r"(?:^| )(?:-logp\(e2\|e1\)|p\(e\|f\))=(?!NA\b)(\S+)")
_CODE = re.compile(r"[a-z]{2,3}([-_][a-z]{2,4})?", re.IGNORECASE)
_SCORE = re.compile(r"[01]|\+?\d*[.,]\d*(e[-+]?\d+)?|\de[-+]?\d+", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*\{\s*"\w*"\s*:')
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_POS = {penn: bit for bit, penn in exchange.PENN.items()} | {"NP": tags.NOUN, "VP": tags.VERB}
_POS |= {"ADJP": tags.ADJECTIVE, "ADVP": tags.ADVERB}


class Pair(NamedTuple):
    """Texts are as the file has them. A score may pass 1; it orders the list before it is cut down to 1."""

    phrase: str
    paraphrase: str
    score: float
    tag: int = 0
    # Separated by ", ".
    pivots: str = ""
    lang: str = ""
    # What only a full export has, as `full.pack_stored` gives it.
    stored: bytes = b""


def _fields(line: str, *counts: int) -> list[str]:
    fields = (line + " ").split(SEPARATOR)
    if len(fields) not in counts:
        raise ValueError(f"{counted(len(fields), 'field')} where {' or '.join(map(str, counts))} belong")
    return fields


def _number(text: str, most: float = math.inf) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or most < math.inf and not 0 <= value <= most:
        raise ValueError(f"{text.strip()[:30]!r} is not a {'probability' if most < math.inf else 'number'}")
    return value


def _probability(text: str) -> float:
    # Sums of rounded probabilities can pass 1 by a little.
    return _number(text, 1.01)


def parse_ppdb(line: str) -> Pair | None:
    """PPDB 1.0 and 2.0. None for a rule with a gap in it, which is no phrase."""
    label, phrase, paraphrase, features, _, *entailment = _fields(line, 5, 6)
    if "[" in phrase + paraphrase and _RULE.search(f"{phrase} {paraphrase}"):
        return None
    if match := _PPDB_SCORE.search(features):
        score = _number(match[1]) / exchange.PPDB_SCALE
    elif match := _PPDB_PROBABILITY.search(features):
        score = math.exp(-max(_number(match[1]), 0))
    else:
        raise ValueError("neither PPDB2.0Score nor a paraphrase probability is among its features")
    return Pair(phrase, paraphrase, score, _ppdb_tag(label, "".join(entailment).strip()))


@lru_cache(1 << 12)
def _ppdb_tag(label: str, entailment: str) -> int:
    if entailment not in ("", "NA", *tags.ENTAILMENTS):
        raise ValueError(f"{entailment[:30]!r} is not an entailment label")
    name = label.strip("[] ")
    pos = 0 if name == "X" else _POS.get(name if len(name) > 3 else name[:2], tags.OTHER)
    return pos | tags.ENTAILMENTS.get(entailment, 0)


def parse_ehimer(line: str) -> Pair:
    phrase, paraphrase, probability, *pivots = _fields(line, 3, 4)
    return Pair(
        phrase, paraphrase, _probability(probability), pivots=", ".join("".join(pivots).strip().split(", ")[:3])
    )


def parse_jppdb(line: str) -> Pair:
    phrase, paraphrase, probabilities, *_ = _fields(line, 3, 4)
    return Pair(phrase, paraphrase, _probability(probabilities.strip().partition(" ")[0]))


def parse_cells(cells: list[str]) -> Pair:
    """A row of a table."""
    while cells and not cells[-1]:
        cells = cells[:-1]
    if len(cells) != len(COLUMNS):
        raise ValueError(f"{len(cells)} columns where language, phrase, paraphrase and score belong")
    lang, phrase, paraphrase, score = cells
    # A score is at most 1, so a comma in it can only be a decimal one.
    probability = _probability(score.replace(",", "."))
    return Pair(exchange.from_cell(phrase), exchange.from_cell(paraphrase), probability, lang=_code(lang.strip()))


def column_order(cells: list[str]) -> list[int] | None:
    """Where a header puts each of COLUMNS; None if the row is no header. Unknown headings keep the usual order."""
    headings = [unquote(cell.strip()).lower() for cell in cells]
    headings = [_OTHER_HEADINGS.get(heading, heading) for heading in headings]
    if set(COLUMNS) <= set(headings):
        return [headings.index(name) for name in COLUMNS]
    filled = [heading for heading in headings if heading]
    if len(filled) != len(COLUMNS) or not filled[-1][0].isalpha():
        return None
    if any(heading in COLUMNS and heading != name for heading, name in zip(filled, COLUMNS)):
        return None
    try:
        _code(filled[0])
    except ValueError:
        return [headings.index(filled[0]) + n for n in range(len(COLUMNS))]
    return None


def is_scored_table(first: list[str]) -> bool:
    """Whether these lines have rows of COLUMNS, and so no list of synonyms. One such row, or header, is enough."""
    for separator in "\t,;":
        rows = [line.split(separator) for line in first] + sample_cells(first, separator)
        for cells in rows:
            filled = [unquote(cell.strip()) for cell in cells if cell.strip()]
            if set(COLUMNS) <= {_OTHER_HEADINGS.get(cell.lower(), cell.lower()) for cell in filled}:
                return True
            if len(filled) == len(COLUMNS) and _CODE.fullmatch(filled[0]) and _SCORE.fullmatch(filled[-1]):
                return True
    return False


def is_header(line: str) -> bool:
    """Whether a line of a ||| format names its fields."""
    headings = {field.strip().lower() for field in line.split(SEPARATOR)}
    return {"phrase", "paraphrase"} <= headings or {"source", "target"} <= headings


_code = lru_cache(64)(language_code)


def parse_moses(line: str) -> Pair:
    """A translation, not yet a paraphrase. Its score is its count, or failing that its two probabilities' mean."""
    src, trg, scores, *rest = _fields(line, 3, 4, 5, 6, 7, 8)
    values = scores.split()
    # The links come between the scores and the counts.
    counts = rest[1].split() if len(rest) > 1 else []
    if len(values) < 4:
        raise ValueError(f"{len(values)} scores where a phrase table has 4")
    backward, forward = _probability(values[0]), _probability(values[2])
    if len(counts) < 2:
        return Pair(src, trg, 1000 * math.sqrt(backward * forward))
    count = _number(counts[2]) if len(counts) > 2 else forward * _number(counts[1])
    if not 0 <= count < 1e12:
        raise ValueError(f"{count:g} is not a count")
    return Pair(src, trg, count)


# The formats whose fields lie between ||| marks.
PARSERS: dict[str, Callable[[str], Pair | None]] = {
    "ppdb": parse_ppdb,
    "ehimer": parse_ehimer,
    "jppdb": parse_jppdb,
    "moses": parse_moses,
}


def detect(line: str) -> str:
    """The format that a line looks like."""
    if _JSON_OBJECT.match(line):
        return "jsonl"
    fields = line.split(SEPARATOR)
    if len(fields) < 3 or line.count("\t") == 3:
        return "tsv"
    if re.fullmatch(r"\[\S+\]", fields[0]) and len(fields) > 3 and "=" in fields[3]:
        return "ppdb"
    return {1: "ehimer", 2: "jppdb"}.get(len(fields[2].split()), "moses")


@lru_cache(1 << 16)
def detokenized(text: str, lang: str) -> str:
    """A tokenised phrase as people write it: don't, 執筆者."""
    text = clean(text)
    if " " not in text and text not in _BRACKETS:
        return text
    return language(lang).detokenize([_BRACKETS.get(token, token) for token in text.split(" ")])
