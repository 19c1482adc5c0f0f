"""From the files that a user names to corpora: which files belong together, and which side is which language."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

from ppdb.builders.corpus import heads
from ppdb.builders.corpus.formats import readers, xlsx
from ppdb.builders.corpus.heads import Head
from ppdb.builders.corpus.names import language_of_file, stem
from ppdb.builders.corpus.pairs import Corpus, LanguagePair, ReadOptions, as_number
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.lines import read_lines, sample
from ppdb.io.text_forms import SAMPLE_LINES
from ppdb.lang.identify import can_recognise, likeness
from ppdb.lang.names import language_named

# Takes a line about something that is not read.
Warn = Callable[[str], None]
FOR_SYNONYMS = "for synonyms in one language, use ppdb import, or --add"

_SITE = re.compile(r"\S+\.[A-Za-z]\S*")


def find_corpora(
    paths: Sequence[StrPath], choices: Sequence[LanguagePair], options: ReadOptions, warn: Warn
) -> list[Corpus]:
    """Group the files into corpora, each in one of the language pairs in `choices`."""
    languages = list(dict.fromkeys(chain.from_iterable(choices)))
    corpora, halves = [], []
    for path in paths:
        is_half = language_of_file(path, languages) and len(paths) > 1
        form = None if is_half else readers.find_form(path, options.encoding, len(paths) == 1)
        if form:
            corpora += find_tables(Corpus(choices[0], (path,), options.encoding, form), choices, options.columns, warn)
        else:
            halves.append(path)
    stems = [stem(path, languages) for path in halves]
    if all(stems.count(one) == 2 for one in stems):
        # Each file moves up to its partner.
        halves.sort(key=lambda path: stems.index(stem(path, languages)))
    if len(halves) % 2:
        raise InputError(
            f"{label(halves[-1])} has one column and no partner; give a file for each language, "
            f"or one file with the two sides separated by a tab; {FOR_SYNONYMS}"
        )
    corpora += [_pair_up(two, choices, options.encoding) for two in zip(halves[::2], halves[1::2])]
    return sorted(corpora, key=lambda corpus: min(map(paths.index, corpus.paths)))


def find_tables(
    file: Corpus, choices: Sequence[LanguagePair], columns: Sequence[str | int] | None, warn: Warn
) -> list[Corpus]:
    """The corpora in a file that holds both sides, of which only the path, the encoding and the form are known yet."""
    given = [str(name).strip().lower() for name in columns or ()]
    if file.form == readers.XLSX:
        return _sheets(file, choices, given, warn)
    if file.form in readers.LABELLED and not given:
        return _labelled(file, choices)
    return [_table(file, choices, given)]


def _sheets(file: Corpus, choices: Sequence[LanguagePair], given: list[str], warn: Warn) -> list[Corpus]:
    """A workbook often has a sheet of instructions too, so it is refused only if no sheet can be read."""
    tables, errors = [], []
    for sheet in xlsx.sheet_names(file.paths[0]):
        try:
            tables.append(_table(file._replace(sheet=sheet), choices, given))
        except InputError as error:
            errors.append(error)
    if not tables:
        raise errors[0] if errors else _no_text(file)
    for skipped in errors:
        warn(f"passed over {skipped}")
    return tables


def _labelled(file: Corpus, choices: Sequence[LanguagePair]) -> list[Corpus]:
    """A corpus for each of the language pairs that a translator's file has."""
    found = {pair: heads.head_of_units(file, pair) for pair in choices}
    found = {pair: head for pair, head in found.items() if head.rows}
    if not found:
        raise _lacks_languages(file, choices)
    for head in found.values():
        if any(name in readers.UNLABELLED_SIDES for name in head.headings):
            # Its two sides are one pair, and the text must tell which.
            return [_with_columns(file, head, list(found), [])]
    return [_with_columns(file, head, [pair], []) for pair, head in found.items()]


def _lacks_languages(file: Corpus, choices: Sequence[LanguagePair]) -> InputError:
    names = heads.field_names(file)
    stated = [name for name in names if name and name not in readers.UNLABELLED_SIDES]
    if all(language_named(name, chain.from_iterable(choices)) for name in stated):
        wanted = " or ".join("-".join(pair) for pair in choices)
        return InputError(f"{file.name} has no finished {wanted} translation; give a file that has been translated")
    return InputError(f"{file.name} holds {', '.join(stated[:10])}; name its two languages with --lang and --pivot")


def _table(file: Corpus, choices: Sequence[LanguagePair], given: list[str]) -> Corpus:
    if file.form in readers.TABLES:
        head = heads.head_of_table(file, set(chain.from_iterable(choices)), given)
    else:
        head = heads.head_of_records(file)
    return _with_columns(file, head, choices, given)


def _no_text(file: Corpus) -> InputError:
    return InputError(f"{file.name} has no rows of text; give a file with a pair on each line")


def _with_columns(file: Corpus, head: Head, choices: Sequence[LanguagePair], given: list[str]) -> Corpus:
    """Choose the language pair and its two columns."""
    if not any(map(any, head.rows)):
        raise _no_text(file)
    headings, samples = head.headings, head.columns()
    is_jparacrawl = not any(headings) and _is_jparacrawl(samples)
    if given:
        columns = tuple(_column(file.name, name, headings) for name in given)
        if len(set(columns)) != 2 or len(columns) != 2:
            raise InputError("--columns takes two different columns, such as 1,2 or ja,en")
        # The choices put the language before its pivot.
        pair = max(choices, key=lambda pair: sum(likeness(samples[n], lang) for n, lang in zip(columns, pair)))
    elif is_jparacrawl:
        pair, columns = _choose(file, head, choices, range(len(headings) - 2, len(headings)))
    else:
        pair, columns = _choose_by_layout(file, head, choices)
    score = headings.index("score") if "score" in headings else None
    return file._replace(
        languages=pair,
        swapped=columns[0] > columns[1],
        columns=columns,
        headings=tuple(headings),
        start=head.start,
        score=len(headings) - 3 if is_jparacrawl else score,
        is_jparacrawl=is_jparacrawl,
    )


def _choose_by_layout(
    file: Corpus, head: Head, choices: Sequence[LanguagePair]
) -> tuple[LanguagePair, tuple[int, ...]]:
    """A note in prose looks more like its language than a term does, so the likely columns are tried alone first."""
    named = [language_named(heading, chain.from_iterable(choices)) for heading in head.headings]
    likely = []
    if any({*pair} <= {*named} for pair in choices):
        likely = [n for n, lang in enumerate(named) if lang]
    elif file.is_dictionary and _has_notes(head):
        likely = [0, 1]
    if likely:
        with suppress(InputError):
            return _choose(file, head, choices, likely)
    return _choose(file, head, choices, range(len(named)))


def _has_notes(head: Head) -> bool:
    """Whether what follows the first two columns is headed as a note, or is often left out."""
    if len(head.headings) > 2 and head.headings[2].startswith(("note", "comment", "definition")):
        return True
    filled = [sum(bool(text.strip()) for text in column) for column in head.columns()]
    return len(filled) > 2 and max(filled[2:]) <= 0.9 * min(filled[:2])


def _choose(
    file: Corpus, head: Head, choices: Sequence[LanguagePair], among: Sequence[int]
) -> tuple[LanguagePair, tuple[int, ...]]:
    samples = [texts if n in among else [] for n, texts in enumerate(head.columns())]
    named = [language_named(heading, chain.from_iterable(choices)) for heading in head.headings]
    return _match_languages(samples, named, choices, file.name, _remedy(file, choices[0]))


def _remedy(file: Corpus, pair: LanguagePair) -> str:
    """For doubt about the sides. --columns applies only to corpora."""
    if file.form in readers.LABELLED:
        return "check --lang and --pivot, and have the file state its languages"
    if not file.is_dictionary:
        return "name the language's column and the pivot's with --columns, such as --columns 1,2"
    if file.form in readers.TABLES:
        return f"check --lang and --pivot, and add a first row that heads the two sides' columns {' and '.join(pair)}"
    return f"check --lang and --pivot, and name the two sides' fields {' and '.join(pair)}"


def _is_jparacrawl(samples: list[list[str]]) -> bool:
    """One or two sites, a score, and two texts."""
    return (
        len(samples) in (4, 5)
        and all("." in text and as_number(text) is not None for text in samples[-3][:1])
        and all(as_number(text) is not None for text in samples[-3][:10])
        and any(_SITE.fullmatch(text[:200]) for text in samples[0])
    )


def _column(where: str, name: str, headings: list[str]) -> int:
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(headings):
        return int(name) - 1
    if not name or name not in headings:
        raise InputError(f"{where} has no column {name!r}; give headings, or positions from 1 to {len(headings)}")
    return headings.index(name)


def _pair_up(paths: tuple[StrPath, StrPath], choices: Sequence[LanguagePair], encoding: str | None) -> Corpus:
    samples = [sample(filter(str.strip, read_lines(path, encoding)), SAMPLE_LINES) for path in paths]
    named = [language_of_file(path, chain.from_iterable(choices)) for path in paths]
    remedy = f"check --lang and --pivot, and end the files' names in their languages, such as x.{choices[0][0]}"
    pair, order = _match_languages(samples, named, choices, " and ".join(map(label, paths)), remedy)
    return Corpus(pair, tuple(paths[n] for n in order), encoding, swapped=order[0] > order[1])


class _Reading(NamedTuple):
    """One way to take two of the samples for a pair of languages. The likeliest sorts first."""

    misfit: float
    languages: LanguagePair
    columns: tuple[int, int]


def _match_languages(
    samples: list[list[str]], named: Sequence[str | None], choices: Sequence[LanguagePair], where: str, remedy: str
) -> tuple[LanguagePair, tuple[int, ...]]:
    """The language pair, and the samples that are its two sides. A name decides unless the text belies it."""
    if sum(any(map(str.strip, texts)) for texts in samples) < 2:
        raise InputError(f"{where}: one side is empty; give a sentence and its translation on each line")

    def likeliest(lang: str) -> list[tuple[float, int]]:
        found = []
        for n, texts in enumerate(samples):
            fit = likeness(texts, lang)
            is_named = named[n] == lang
            if fit > 0.1 or (is_named and any(texts) and not can_recognise(lang)):
                found.append((fit + 0.5 * is_named, n))
        return sorted(found, reverse=True)[:3]

    ranked = sorted(
        _Reading(-src_fit - trg_fit, pair, (src, trg))
        for pair in choices
        for (src_fit, src), (trg_fit, trg) in product(*map(likeliest, pair))
        if src != trg
    )
    wanted = " or ".join("-".join(pair) for pair in choices)
    if not ranked:
        if any(len(likeliest(lang)) > 1 for lang in chain.from_iterable(choices)):
            remedy += f"; {FOR_SYNONYMS}"
        raise InputError(f"{where}: the text doesn't look like {wanted}; {remedy}")
    if len(ranked) > 1 and ranked[1].misfit - ranked[0].misfit < 0.1:
        raise InputError(f"{where}: cannot tell which side is which of {wanted}; {remedy}")
    return ranked[0].languages, ranked[0].columns
