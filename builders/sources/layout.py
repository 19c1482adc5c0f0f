"""From the files that a user names to corpora: which files belong together, and which side is which language."""

import re
from collections.abc import Sequence
from itertools import chain, product

from ppdb.builders.sources import forms
from ppdb.builders.sources.corpus import Corpus, LanguagePair, ReadOptions, as_number
from ppdb.builders.sources.detect import likeness
from ppdb.builders.sources.forms import SAMPLE_LINES
from ppdb.builders.sources.names import language_named, language_of_file, stem
from ppdb.errors import InputError
from ppdb.files import StrPath, label
from ppdb.lines import read_lines, sample

_PLAIN_HEADINGS = {"id", "source", "src", "target", "trg", "tgt", "word", "term", "translation", "gloss", "score"}
_SITE = re.compile(r"\S+\.[A-Za-z]\S*")


def find_corpora(paths: Sequence[StrPath], choices: Sequence[LanguagePair], options: ReadOptions) -> list[Corpus]:
    """Group the files into corpora, each in one of the language pairs in `choices`."""
    languages = list(dict.fromkeys(chain.from_iterable(choices)))
    corpora, halves = [], []
    for path in paths:
        is_side = language_of_file(path, languages) and len(paths) > 1
        if form := not is_side and forms.find_form(path, options.encoding, len(paths) == 1):
            corpora.append(find_table(path, choices, options, form))
        else:
            halves.append(path)
    stems = [stem(path, languages) for path in halves]
    if all(stems.count(one) == 2 for one in stems):
        halves = [path for _, path in sorted(zip(map(stems.index, stems), halves), key=lambda item: item[0])]
    if len(halves) % 2:
        raise InputError(
            f"{label(halves[-1])} has one column and no partner; give a file for each language, "
            "or one file with the two sides separated by a tab"
        )
    corpora += [_pair_up(two, choices, options.encoding) for two in zip(halves[::2], halves[1::2])]
    return sorted(corpora, key=lambda corpus: min(map(paths.index, corpus.paths)))


def find_table(
    path: StrPath,
    choices: Sequence[LanguagePair],
    options: ReadOptions,
    form: str | None = None,
    remedy: str = "name the language's column and the pivot's with --columns, such as --columns 1,2",
) -> Corpus:
    """Settle the header and the two columns of a file that holds both sides. `remedy` is advice for when in doubt."""
    if not (form := form or forms.find_form(path, options.encoding, alone=True)):
        raise InputError(f"{label(path)} doesn't have two columns; separate the two languages by a tab")
    languages, given = set(chain.from_iterable(choices)), [str(name).strip().lower() for name in options.columns or ()]
    if form in forms.SEPARATORS:
        headings, start, rows = _head_of_table(path, forms.SEPARATORS[form], options.encoding, languages, given)
    else:
        (headings, rows), start = _head_of_records(path, form, options.encoding), 1
    if not any(map(any, rows)):
        raise InputError(f"{label(path)} has no rows of text; give a file with a pair on each line")
    samples = [[row[n] for row in rows if n < len(row)] for n in range(len(headings))]
    named = [language_named(heading, languages) for heading in headings]
    is_jparacrawl = not any(headings) and _is_jparacrawl(samples)
    if given:
        columns = tuple(_column(path, name, headings) for name in given)
        if len(set(columns)) != 2 or len(columns) != 2:
            raise InputError("--columns takes two different columns, such as 1,2 or ja,en")
        # The choices put the language before its pivot.
        pair = max(choices, key=lambda pair: sum(likeness(samples[n], lang) for n, lang in zip(columns, pair)))
    elif form == forms.TMX and not any({*pair} <= {*named} for pair in choices):
        raise InputError(f"{label(path)} holds {', '.join(headings[:10])}; name two of them with --lang and --pivot")
    else:
        texts = [[] if is_jparacrawl and n < len(samples) - 2 else one for n, one in enumerate(samples)]
        pair, columns = _assign(texts, named, choices, label(path), remedy)
    score = len(headings) - 3 if is_jparacrawl else headings.index("score") if "score" in headings else None
    layout = columns, tuple(headings), start, score, is_jparacrawl
    return Corpus(pair, (path,), options.encoding, form, columns[0] > columns[1], *layout)


def _head_of_table(
    path: StrPath, separator: str, encoding: str | None, languages: set[str], given: list[str]
) -> tuple[list[str], int, list[list[str]]]:
    """The headings, the first line of data, and some rows. Only a header can have a title above it."""
    rows = forms.sample_rows(path, encoding, separator)
    full = [n for n, (_, row) in enumerate(rows) if sum(map(bool, row)) > 1]
    if not full:
        raise InputError(f"{label(path)}: one side is empty; give a sentence and its translation on each line")
    number, headings = rows[full[0]][0], [heading.strip().lower() for heading in rows[full[0]][1]]
    named = {language_named(heading, languages) for heading in headings} - {None}
    is_given = any(name in headings for name in given if not name.isdecimal())
    if len(named) > 1 or _PLAIN_HEADINGS.issuperset(filter(None, headings)) or is_given:
        return headings, number + 1, [row for _, row in rows[full[0] + 1 :]]
    titles = [line for line, row in rows[: full[0]] if len(row) == 1]
    return [""] * len(headings), max(titles, default=0) + 1, [row for _, row in rows[full[0] :]]


def _head_of_records(path: StrPath, form: str, encoding: str | None) -> tuple[list[str], list[list[str]]]:
    records = (record for _, record in forms.read_records(path, form, encoding) if record)
    texts = ({name: forms.as_text(value) or "" for name, value in record.items()} for record in records)
    first = sample(texts, SAMPLE_LINES, lambda record: sum(map(len, record.values())) + 100 * len(record))
    headings = list(dict.fromkeys(name for record in first for name, text in record.items() if text))
    return headings, [[record.get(name, "") for name in headings] for record in first]


def _is_jparacrawl(samples: list[list[str]]) -> bool:
    """One or two sites, a score, and two texts."""
    return (
        len(samples) in (4, 5)
        and all("." in text and as_number(text) is not None for text in samples[-3][:1])
        and all(as_number(text) is not None for text in samples[-3][:10])
        and any(_SITE.fullmatch(text[:200]) for text in samples[0])
    )


def _column(path: StrPath, name: str, headings: list[str]) -> int:
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(headings):
        return int(name) - 1
    if not name or name not in headings:
        raise InputError(f"{label(path)} has no column {name!r}; give headings, or positions from 1 to {len(headings)}")
    return headings.index(name)


def _pair_up(paths: tuple[StrPath, StrPath], choices: Sequence[LanguagePair], encoding: str | None) -> Corpus:
    samples = [sample(filter(str.strip, read_lines(path, encoding)), SAMPLE_LINES) for path in paths]
    named = [language_of_file(path, chain.from_iterable(choices)) for path in paths]
    remedy = f"check --lang and --pivot, and end the files' names in their languages, such as x.{choices[0][0]}"
    pair, order = _assign(samples, named, choices, " and ".join(map(label, paths)), remedy)
    return Corpus(pair, tuple(paths[n] for n in order), encoding, swapped=order[0] > order[1])


def _assign(
    samples: list[list[str]], named: Sequence[str | None], choices: Sequence[LanguagePair], where: str, remedy: str
) -> tuple[LanguagePair, tuple[int, ...]]:
    """The language pair, and the samples that are its two sides. A name decides unless the text belies it."""
    if sum(any(map(str.strip, texts)) for texts in samples) < 2:
        raise InputError(f"{where}: one side is empty; give a sentence and its translation on each line")

    def likeliest(lang: str) -> list[tuple[float, int]]:
        fits = ((likeness(texts, lang), n) for n, texts in enumerate(samples))
        return sorted(((fit + 0.5 * (named[n] == lang), n) for fit, n in fits if fit > 0.1), reverse=True)[:3]

    ranked = sorted(
        (-first - second, pair, (src, trg))
        for pair in choices
        for (first, src), (second, trg) in product(*map(likeliest, pair))
        if src != trg
    )
    wanted = " or ".join("-".join(pair) for pair in choices)
    if not ranked:
        raise InputError(f"{where}: the text doesn't look like {wanted}; {remedy}")
    if len(ranked) > 1 and ranked[1][0] - ranked[0][0] < 0.1:
        raise InputError(f"{where}: cannot tell which side is which of {wanted}; {remedy}")
    return ranked[0][1:]
