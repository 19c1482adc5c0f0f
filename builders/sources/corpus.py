"""From the files that a user names to streams of sentence pairs, with each side's language settled."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations
from pathlib import Path
from typing import NamedTuple

from ppdb.builders.sources.detect import likeness
from ppdb.errors import InputError
from ppdb.files import COMPRESSORS, StrPath, label, read_in_step, read_lines
from ppdb.tables import read_rows

SAMPLE_LINES = 300
_NAMES = {"ja": ("jp", "jpn", "japanese", "日本語"), "en": ("eng", "english", "英語"), "de": ("deu", "ger", "german"),
          "fr": ("fra", "fre", "french"), "es": ("spa", "spanish")}  # fmt: skip
_PLAIN_HEADINGS = {"id", "source", "src", "target", "trg", "tgt", "word", "term", "translation", "gloss", "score"}

LanguagePair = tuple[str, str]


class ReadOptions(NamedTuple):
    """`columns` gives the positions (from 1) or headings of the language's column and then the pivot's."""

    encoding: str | None = None
    columns: Sequence[str | int] | None = None
    tokenized: bool = False
    # A file of word links for each corpus.
    links: Sequence[StrPath] = ()


class Corpus(NamedTuple):
    """Two files in step, or two `columns` of one file whose first `skip` rows are not data."""

    languages: LanguagePair
    paths: tuple[StrPath, ...]
    encoding: str | None
    separator: str = "\t"
    columns: tuple[int, ...] = ()
    skip: int = 0
    width: int = 0
    # Whether the user gave the second language first.
    swapped: bool = False

    def pairs(self) -> Iterator[tuple[str, str]]:
        if not self.columns:
            yield from ((src, trg) for src, trg in read_in_step(*self.paths, encoding=self.encoding))
            return
        for number, row in islice(read_rows(self.paths[0], self.encoding, self.separator), self.skip, None):
            is_short = len(row) == 1 or len(row) <= max(self.columns) and self.separator != "\t"
            if any(row[self.width :]) or is_short and "".join(row).strip():
                raise _wrong_width(self.paths[0], number, len(row), self.width)
            src, trg = (row[column] if column < len(row) else "" for column in self.columns)
            yield src, trg


def _wrong_width(path: StrPath, number: int, width: int, expected: int) -> InputError:
    return InputError(
        f"{label(path)}, line {number}: {width} column{'s' * (width > 1)} where the first row has {expected}; "
        "mend or delete that line"
    )


def find_corpora(paths: Sequence[StrPath], choices: Sequence[LanguagePair], options: ReadOptions) -> list[Corpus]:
    """Group the files into corpora, each in one of the language pairs in `choices`."""
    languages = list(dict.fromkeys(chain.from_iterable(choices)))
    corpora, halves = [], []
    for path in paths:
        separator = None if _named_language(path, languages) else _separator(path, options.encoding)
        if separator:
            corpora.append(find_table(path, choices, options))
        else:
            halves.append(path)
    stems = [_name_parts(path, languages) for path in halves]
    if all(stems.count(stem) == 2 for stem in stems):
        halves = [path for _, path in sorted(zip(map(stems.index, stems), halves), key=lambda item: item[0])]
    if len(halves) % 2:
        raise InputError(
            f"{label(halves[-1])} has one column and no partner; give a file for each language, "
            "or one file with the two sides separated by a tab"
        )
    corpora += [_pair_up(two, choices, options.encoding) for two in zip(halves[::2], halves[1::2])]
    return sorted(corpora, key=lambda corpus: min(map(paths.index, corpus.paths)))


def find_table(path: StrPath, choices: Sequence[LanguagePair], options: ReadOptions) -> Corpus:
    """Settle the separator, the header and the two columns of a TSV or CSV file."""
    separator = _separator(path, options.encoding)
    if not separator:
        raise InputError(f"{label(path)} doesn't have two columns; separate the two languages by a tab")
    rows = [row for _, row in islice(read_rows(path, options.encoding, separator), SAMPLE_LINES)]
    top = next(n for n, row in enumerate(rows) if sum(map(bool, row)) > 1)
    headings = [heading.strip().lower() for heading in rows[top]]
    languages = set(chain.from_iterable(choices))
    named = [next((lang for lang in languages if _is_name(heading, lang)), None) for heading in headings]
    given = [str(column).lower() for column in options.columns or ()]
    is_header = len({*named} - {None}) > 1 or _PLAIN_HEADINGS.issuperset(headings) or bool({*given} & {*headings})
    skip = top + is_header
    if not any(map(any, rows[skip:])):
        raise InputError(f"{label(path)} has a header and no rows; give a file with a pair on each line")
    samples = [[row[n] for row in rows[skip:] if n < len(row)] for n in range(len(headings))]
    if given:
        columns = tuple(_column(path, name, headings) for name in given)
        if len(set(columns)) != 2:
            raise InputError("--columns takes two different columns, such as 1,2 or ja,en")
        # The choices put the language before its pivot.
        pair = max(choices, key=lambda pair: sum(likeness(samples[n], lang) for n, lang in zip(columns, pair)))
    else:
        remedy = "name the language's column and the pivot's with --columns, such as --columns 1,2"
        pair, columns = _assign(samples, named if is_header else [], choices, label(path), remedy)
    return Corpus(pair, (path,), options.encoding, separator, columns, skip, len(headings), columns[0] > columns[1])


def _column(path: StrPath, name: str, headings: list[str]) -> int:
    if name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    if name not in headings:
        raise InputError(f"{label(path)} has no column {name!r}; give headings, or positions from 1 to {len(headings)}")
    return headings.index(name)


def _pair_up(paths: tuple[StrPath, StrPath], choices: Sequence[LanguagePair], encoding: str | None) -> Corpus:
    samples = [list(islice(read_lines(path, encoding), SAMPLE_LINES)) for path in paths]
    named = [_named_language(path, list(chain.from_iterable(choices))) for path in paths]
    remedy = f"check --lang and --pivot, and end the files' names in their languages, such as x.{choices[0][0]}"
    pair, order = _assign(samples, named, choices, " and ".join(map(label, paths)), remedy)
    return Corpus(pair, tuple(paths[n] for n in order), encoding, swapped=order[0] > order[1])


def _assign(
    samples: list[list[str]], named: Sequence[str | None], choices: Sequence[LanguagePair], where: str, remedy: str
) -> tuple[LanguagePair, tuple[int, ...]]:
    """The language pair, and the samples that are its two sides. A name decides unless the text belies it."""
    if sum(any(map(str.strip, sample)) for sample in samples) < 2:
        raise InputError(f"{where}: one side is empty; give a sentence and its translation on each line")
    fits = {
        (n, lang): (fit := likeness(sample, lang)) + (fit > 0.1 and list(named[n : n + 1]) == [lang])
        for n, sample in enumerate(samples)
        for lang in set(chain.from_iterable(choices))
    }
    ranked = sorted(
        (-fits[src, pair[0]] - fits[trg, pair[1]], pair, (src, trg))
        for pair in choices
        for src, trg in permutations(range(len(samples)), 2)
        if min(fits[src, pair[0]], fits[trg, pair[1]]) > 0.1
    )
    wanted = " or ".join("-".join(pair) for pair in choices)
    if not ranked:
        raise InputError(f"{where}: the text doesn't look like {wanted}; {remedy}")
    if len(ranked) > 1 and ranked[1][0] - ranked[0][0] < 0.1:
        raise InputError(f"{where}: cannot tell which side is which of {wanted}; {remedy}")
    return ranked[0][1:]


def _separator(path: StrPath, encoding: str | None) -> str | None:
    lines = [line for line in islice(read_lines(path, encoding), SAMPLE_LINES) if line.strip()]
    if not lines:
        raise InputError(f"{label(path)} is empty; give a file with a sentence or a pair on each line")
    marks = "\t,;" if "csv" in _name_parts(path, []) else "\t"
    shares = {mark: sum(mark in line.strip() for line in lines) / len(lines) for mark in marks}
    best = max(marks, key=lambda mark: (round(shares[mark], 1), mark != ","))
    return best if shares[best] >= 0.5 else None


def _is_name(word: str, lang: str) -> bool:
    return word == lang or word in _NAMES.get(lang, ())


def _name_parts(path: StrPath, languages: Sequence[str]) -> list[str]:
    """The path's folder and the dotted parts of its name, less any language's."""
    parts = Path(path).name.lower().split(".")
    return [os.path.dirname(path), *(part for part in parts if not any(_is_name(part, lang) for lang in languages))]


def _named_language(path: StrPath, languages: Sequence[str]) -> str | None:
    """The language in a name such as `x.ja`, `train.en.gz` or `en.txt`."""
    parts = [part for part in Path(path).name.lower().split(".") if f".{part}" not in COMPRESSORS]
    parts = [part for part in parts if part not in ("txt", "tok")] or [""]
    return next((lang for lang in languages if _is_name(parts[-1], lang)), None)
