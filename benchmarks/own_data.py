"""`--with-starter` on a corpus of the size of a user's own: what it keeps of each side, and how long it takes again.

python -m benchmarks.own_data --help
"""

import resource
import shutil
import subprocess
import sys
import time
from functools import cache
from itertools import islice
from pathlib import Path

import click
import numpy as np

import ppdb
from benchmarks.data import DATA, GOLD
from benchmarks.lexicons import WORK
from benchmarks.ranking import draws, sheets
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.query.evaluate import read_gold
from ppdb.text import CLOSING_MARKS, OPENING_MARKS

CORPUS = "business.en-ja.tsv.gz"
LANGUAGES = ("en", "ja")
LABELS = Path(__file__).parent / "labels/own_data.tsv"
# Each draw's places in the drawn order of a language's words, and in that of its phrases. Designs are chosen on the
# development draw alone.
DRAWS = {"test": slice(0, 25), "development": slice(25, 75)}
ADDED_PAIRS = 1000
_SENTENCE = "line:"
_FILE = click.Path(path_type=Path)


@click.group()
def main():
    pass


def sentences(lang):
    return draws.column(CORPUS, LANGUAGES.index(lang))


@cache
def _sentence_names(lang):
    known = language(lang)
    bare = (text.rstrip(CLOSING_MARKS).lstrip(OPENING_MARKS) for text in sentences(lang))
    return {known.key(text): f"{_SENTENCE}{number}" for number, text in enumerate(bare, 1)}


def name_of(text, lang):
    """What the labels call a phrase. One that is a whole sentence of the corpus has its line's number."""
    key = language(lang).key(text)
    return _sentence_names(lang).get(key, key)


def shown(db, phrase, lang):
    return [item.text for item in db.paraphrases(phrase, lang=lang)]


@cache
def _in_drawn_order(lang):
    return [draws.in_drawn_order(counts, 0) for counts in draws.count_runs(lang, sentences(lang))]


def drawn(alone, draw):
    """The language and the key of each of a draw's entries, among those that show an answer."""
    for lang in LANGUAGES:
        for ordered in _in_drawn_order(lang):
            entries = (phrase for phrase in ordered if shown(alone, phrase, lang))
            yield from ((lang, phrase) for phrase in islice(entries, DRAWS[draw].start, DRAWS[draw].stop))


def read_labels():
    lines = read_lines(LABELS) if LABELS.exists() else ()
    return {(lang, phrase, text): letter for lang, phrase, text, letter in (line.split("\t") for line in lines)}


def _label_key(lang, phrase, text):
    return lang, name_of(phrase, lang), name_of(text, lang)


@main.command()
@click.argument("alone", type=_FILE)
@click.argument("folder", type=_FILE)
@click.option("--draw", type=click.Choice(list(DRAWS)), default="test")
def ask(alone, folder, draw):
    """Write sheets of the answers of the corpus's own build that have no label yet."""
    db, labels, questions = ppdb.open(alone), read_labels(), []
    for lang, phrase in drawn(db, draw):
        if new := [text for text in shown(db, phrase, lang) if _label_key(lang, phrase, text) not in labels]:
            questions.append(sheets.Question(lang, phrase, new))
    sheets.write_sheets(folder, questions)


@main.command()
@click.argument("folder", type=_FILE)
def record(folder):
    """Add a folder's answered sheets to the labels."""
    labels = read_labels()
    for (lang, phrase), judged in sheets.read_answers(folder).items():
        labels |= {_label_key(lang, phrase, text): letter for text, letter in judged.letters.items()}
    LABELS.write_text("".join("\t".join([*key, letter]) + "\n" for key, letter in sorted(labels.items())), "utf-8")


def _reciprocal_ranks(db, lang):
    known, found = language(lang), []
    for phrase, accepted in read_gold(GOLD[lang], "even"):
        wanted = set(map(known.key, accepted))
        listed = db.paraphrases(phrase, 10, lang, min_score=0)
        found.append(next((1 / rank for rank, item in enumerate(listed, 1) if known.key(item.text) in wanted), 0))
    return np.array(found)


def score_gold(starter, combined):
    table("MRR@10, even rows", "the starter", "with the corpus", "paired difference")
    for lang, path in GOLD.items():
        before, after = (_reciprocal_ranks(db, lang) for db in (starter, combined))
        gains = after - before
        half = 1.96 * gains.std(ddof=1) / np.sqrt(len(gains))
        row(path.stem, before.mean(), after.mean(), f"{gains.mean():+.4f} ± {half:.4f}")


def score_kept(alone, others, draw):
    labels, answers = read_labels(), []
    for lang, phrase in drawn(alone, draw):
        answers += [(lang, phrase, text) for text in shown(alone, phrase, lang)]
    letters = [labels.get(_label_key(*answer)) for answer in answers]
    if None in letters:
        raise click.ClickException(f"{letters.count(None)} answers have no label; run ask, judge them, and record")
    table(f"still shown, {draw} draw", "of the good answers", "of the others")
    is_good = np.array(letters) == sheets.GOOD
    for name, db in others.items():
        is_kept = np.array([_shows(db, *answer) for answer in answers])
        row(
            name, *(f"{some.sum()} of {len(some)}, {some.mean():.0%}" for some in (is_kept[is_good], is_kept[~is_good]))
        )


def _shows(db, lang, phrase, text):
    key = language(lang).key
    return key(text) in map(key, shown(db, phrase, lang))


@main.command()
@click.argument("starter", type=_FILE)
@click.argument("alone", type=_FILE)
@click.argument("combined", type=_FILE)
@click.option("--draw", type=click.Choice(list(DRAWS)), default="test")
def quality(starter, alone, combined, draw):
    """Score the default builds of the STARTER, of the corpus ALONE, and of both."""
    starter, alone, combined = map(ppdb.open, (starter, alone, combined))
    score_gold(starter, combined)
    score_kept(alone, {"the starter": starter, "with the corpus": combined}, draw)


def _cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


@main.command()
@click.option("--folder", type=_FILE, default=WORK / "own_data", help="Gets first.ppdb and again.ppdb.")
@click.option("--workers", type=int, default=2)
def again(folder, workers):
    """Time a cold build that lacks 1,000 of the corpus's pairs, and then one of them all in the same work folder."""
    shutil.rmtree(folder / "work", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    lines = list(read_lines(DATA / "corpora" / CORPUS))
    fewer = folder / "fewer.tsv"
    fewer.write_text("\n".join(lines[:-ADDED_PAIRS]) + "\n", "utf-8")
    costs = []
    for name, corpus in (("first", fewer), ("again", DATA / "corpora" / CORPUS)):
        command = [sys.executable, "-m", "ppdb", "build", "--lang", "ja", "--with-starter", corpus, "--force"]
        command += ["--db", folder / f"{name}.ppdb", "--work-dir", folder / "work", "--workers", str(workers)]
        start = np.array([time.perf_counter(), _cpu_seconds()])
        subprocess.run(command, check=True)
        costs.append(np.array([time.perf_counter(), _cpu_seconds()]) - start)
    table("build", "seconds", "CPU seconds")
    row("first", *(f"{cost:.0f}" for cost in costs[0]))
    row(f"with {ADDED_PAIRS:,} more pairs", *(f"{cost:.0f}" for cost in costs[1]))
    row("ratio", *(f"{share:.2f}" for share in costs[1] / costs[0]))


if __name__ == "__main__":
    main()
