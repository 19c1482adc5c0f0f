"""Measure how often each pair of the swap tables is right in real sentences, and write swap_precision.tsv.

python -m benchmarks.swaps gaps DATABASE > PHRASES.txt
python -m benchmarks.swaps draw DATABASE LANG SHEET.txt --uses 4
python -m benchmarks.swaps keep SHEET.txt
python -m benchmarks.swaps fit

`gaps` lists the phrases from which new rows of the English table are chosen.

A line of a sheet is a number, a pair, and some sentences with the edit marked. A judge answers in SHEET.answers with
the number and a letter for each sentence, as in `7 YYNY`: Y as in context/RUBRIC.md, and N for its M or G.
Drawing again with more uses adds sentences for the pairs that may still be precise enough. A fifth of the sentences are
held out. A pair with no label gets the prior's mean. Run `fit` after any change to a swaps.tsv.
"""

import random
import re
import zlib
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import click
from scipy.optimize import minimize
from scipy.stats import betabinom

import ppdb
from benchmarks.context.draws import TEST, TRAINING, sentences
from benchmarks.judging import read_rows, write_rows
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.lang.en import swap_forms, vetted
from ppdb.lang.ja import places
from ppdb.lang.swaps import PRECISION_TABLE, swaps
from ppdb.query.augment.protection import Protection

LABELS = Path(__file__).parent / "labels/training/swaps.tsv"
RIGHT = "Y"
_FINDERS = {"en": vetted, "ja": places}
# How many lines of a file are searched, and how many of those with the phrase are tokenised for each use wanted.
_LINES = 60_000
_TRIES = 40
# How many characters a sheet shows on each side of an edit.
_SHOWN = {"en": 30, "ja": 11}


class Pair(NamedTuple):
    lang: str
    kind: str
    phrase: str
    paraphrase: str


class Use(NamedTuple):
    file: str
    line: int
    start: int
    end: int
    new: str


COLUMNS = (*Pair._fields, *Use._fields, "label")


@cache
def texts(lang, held_out=False):
    """For each file, a shuffled sample of its sentences by line number. A sentence is in one file and one side only."""
    taken = {text for one in TEST for text in sentences(one.file, one.column) if "news" in one.file}
    found = {}
    for source in (one for one in TRAINING if one.lang == lang):
        lines = sentences(source.file, source.column)
        numbers = random.Random(source.file).sample(range(len(lines)), min(len(lines), _LINES))
        first = {lines[n]: n + 1 for n in numbers if lines[n] not in taken}
        taken.update(first)
        found[source.file] = {n: text for text, n in first.items() if (zlib.crc32(text.encode()) % 5 == 0) == held_out}
    return found


@cache
def _joined(lang, file):
    return "".join(f"\n{number}\t{text.lower()}" for number, text in texts(lang)[file].items()) + "\n"


def _lines_with(lang, file, stem):
    joined, at = _joined(lang, file), 0
    while (at := joined.find(stem, at)) >= 0:
        start, at = joined.rfind("\n", 0, at), joined.find("\n", at)
        yield file, int(joined[start : joined.find("\t", start)])


def _pairs(lang):
    return dict.fromkeys(Pair(lang, swap.kind, swap.phrase, text) for swap in swaps(lang) for text in swap.paraphrases)


def _stems(pair):
    """A sentence with the phrase, in any form, has one of these."""
    if pair.lang == "ja":
        return [re.sub("する$|.$", "", pair.phrase) if pair.kind == "verb" else pair.phrase]
    return sorted(set(swap_forms.forms(pair.phrase.lower(), pair.kind)) - {"--"})


def uses(db, pair, tries):
    """The augmenter's edits with this pair, one a sentence, from each file in turn."""
    finder, known = _FINDERS[pair.lang], language(pair.lang)
    rows = [swap for swap in swaps(pair.lang) if swap[:2] == pair[1:3] and pair.paraphrase in swap.paraphrases]
    index = finder.index_of(swap._replace(paraphrases=[pair.paraphrase]) for swap in rows)
    found = (_lines_with(pair.lang, file, stem) for stem in _stems(pair) for file in texts(pair.lang))
    for file, line in dict.fromkeys(islice(filter(None, chain.from_iterable(zip_longest(*found))), tries)):
        text = texts(pair.lang)[file][line]
        for place in islice(finder.places_of(text, index), 1):
            listed = db.paraphrases(text[place.start : place.end], None, pair.lang, min_score=0)
            new = next((one.text for one in listed if re.fullmatch(place.pattern, one.text)), None)
            if new and place.start not in Protection([]).offsets(text, known):
                yield Use(file, line, place.start, place.end, new)


def read_labels():
    labels = defaultdict(dict)
    for one in read_rows(LABELS) if LABELS.exists() else []:
        use = Use(one["file"], int(one["line"]), int(one["start"]), int(one["end"]), one["new"])
        labels[Pair(*(one[name] for name in Pair._fields))][use] = one["label"]
    return labels


def _shown(lang, use):
    text, width = texts(lang)[use.file][use.line], _SHOWN[lang]
    return f"{text[max(use.start - width, 0) : use.start]}[{use.new}]{text[use.end : use.end + width]}"


@click.group(help=__doc__)
def main():
    pass


def _phrases(text):
    """Its runs of one to three words, with no capital but the sentence's first."""
    words = (text[:1].lower() + text[1:]).replace(",", " ,").replace(".", " .").split()
    runs = (" ".join(words[n : n + length]) for length in (1, 2, 3) for n in range(len(words)))
    return {run for run in runs if re.fullmatch("[a-z' -]+", run)}


@main.command()
@click.argument("db", type=ppdb.open)
@click.option("--sentences", "size", default=2000, help="How many sentences of each file to rewrite.")
@click.option("--phrases", "wanted", default=1500, help="How many phrases to list.")
def gaps(db, size, wanted):
    """List the commonest phrases of the English sentences that get no edit, with their counts and paraphrases."""
    counts, augmenter = Counter(), ppdb.Augmenter(db, lang="en")
    for file, found in texts("en").items():
        rewrites = [first for first, *_ in augmenter.rewrite_many(list(found.values())[:size])]
        unchanged = [one.text for one in rewrites if not one.edits]
        click.echo(f"{file}: {1 - len(unchanged) / len(rewrites):.0%} changed", err=True)
        counts.update(phrase for text in unchanged for phrase in sorted(_phrases(text)))
    lists = ((phrase, count, db.paraphrases(phrase, 4, "en")) for phrase, count in counts.most_common())
    for phrase, count, listed in islice((one for one in lists if one[2]), wanted):
        click.echo(f"{phrase}\t{count}\t{','.join(one.text for one in listed)}")


@main.command()
@click.argument("db", type=ppdb.open)
@click.argument("lang", type=click.Choice(list(_FINDERS)))
@click.argument("sheet", type=Path)
@click.option("--uses", "wanted", default=4, help="How many labelled sentences each pair is to have.")
@click.option("--wrong", default=0, help="Leave out a pair that has been wrong more often than this.")
@click.option("--pairs", "only", type=Path, help="Draw only these: a kind, a phrase and a paraphrase on each line.")
def draw(db, lang, sheet, wanted, wrong, only):
    """Write a sheet for a judge."""
    if sheet.exists():
        raise click.ClickException(f"{sheet} exists and may have been judged; give a new name")
    labels, lines, key = read_labels(), [], []
    for pair in [Pair(lang, *line.split("\t")) for line in read_lines(only)] if only else _pairs(lang):
        judged = labels[pair]
        if sum(label != RIGHT for label in judged.values()) > wrong:
            continue
        fresh = (use for use in uses(db, pair, _TRIES * wanted) if use not in judged)
        if drawn := list(islice(fresh, max(wanted - len(judged), 0))):
            lines.append(f"{len(lines) + 1} {pair.phrase}: {' ¦ '.join(_shown(lang, use) for use in drawn)}")
            key += [{"number": len(lines), **pair._asdict(), **use._asdict()} for use in drawn]
    sheet.write_text("\n".join(lines) + "\n", "utf-8")
    write_rows(sheet.with_suffix(".key"), ("number", *COLUMNS[:-1]), key)


@main.command()
@click.argument("sheet", type=Path)
def keep(sheet):
    """Add a sheet's answers to the labels. A line with too many or too few letters is left out."""
    answers = dict(re.findall(r"(\d+) ?([YN]+)", sheet.with_suffix(".answers").read_text("utf-8")))
    lines = defaultdict(list)
    for one in read_rows(sheet.with_suffix(".key")):
        lines[one.pop("number")].append(one)
    rows = read_rows(LABELS) if LABELS.exists() else []
    for number, drawn in lines.items():
        if len(answers.get(number, "")) == len(drawn):
            rows += [one | {"label": letter} for one, letter in zip(drawn, answers[number])]
        else:
            click.echo(f"line {number} needs {len(drawn)} letters", err=True)
    write_rows(LABELS, COLUMNS, sorted(rows, key=lambda one: [one[name] for name in COLUMNS]))


def precisions(lang):
    """Each pair's posterior mean, under the beta prior that makes the language's labels likeliest."""
    labels = {pair: list(found.values()) for pair, found in read_labels().items() if pair.lang == lang}
    counts = {pair: (found.count(RIGHT), len(found)) for pair, found in labels.items()}
    right, judged = zip(*counts.values())
    a, b = minimize(lambda prior: -betabinom.logpmf(right, judged, *prior).sum(), (1, 1), bounds=[(0.01, 100)] * 2).x
    listed = {pair: counts.get(pair, (0, 0)) for pair in _pairs(lang)}
    return {pair: (k + a) / (n + a + b) for pair, (k, n) in listed.items()}


def table_lines(lang):
    rows = ((*pair[1:], f"{share:.2f}") for pair, share in sorted(precisions(lang).items()))
    return ["# Written by benchmarks/swaps.py, from model-labelled sentences.", *map("\t".join, rows)]


@main.command()
def fit():
    """Write each language's table from the labels."""
    for lang in _FINDERS:
        path = Path(ppdb.__file__).parent / "lang" / lang / PRECISION_TABLE
        path.write_text("\n".join(table_lines(lang)) + "\n", "utf-8")


if __name__ == "__main__":
    main()
