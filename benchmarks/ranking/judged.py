"""How good the lists are, by a judge who isn't told which database gave what.

python -m benchmarks.ranking.judged draw RELEASED...
python -m benchmarks.ranking.judged sheets FOLDER DATABASE...
python -m benchmarks.ranking.judged keep FOLDER
python -m benchmarks.ranking.judged score DATABASE...
python -m benchmarks.ranking.judged cuts DATABASE...

`draw` takes entries of the latest release's databases, once. `sheets` asks for whatever has no label yet, so give it
the release's databases too. A database answers for the languages that it holds. With `--dev` they use a second draw,
from the text that the training set is drawn from, and that is the one on which `cuts` compares thresholds.
"""

import random
from collections import defaultdict
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import wordfreq

import ppdb
from benchmarks.judging import read_rows, share, write_rows
from benchmarks.languages.words import content_words
from benchmarks.ranking import draws
from benchmarks.ranking.held_out import DRAWN, watched_phrases
from benchmarks.ranking.sheets import GOOD, LABELS, Question, read_answers, write_sheets
from benchmarks.report import row, table
from ppdb.lang import key, language
from ppdb.store.cut import Cut

LABELLED = Path(__file__).parents[1] / "labels/lists.tsv"
NEWS_LANGUAGES, OTHER_LANGUAGES = ("en", "ja"), ("zh", "de", "fr", "es", "ru")
TOP = 10
# How many are drawn: entries of a kind, words of another language, entries that may be fragments, sentences, and the
# pairs of each entailment label.
_ENTRIES, _OTHER_WORDS, _MAYBE_FRAGMENTS, _SENTENCES, _OF_A_LABEL = 150, 60, 300, 100, 100
_COMMONEST_WORDS = 20_000
_FRAGMENT, _UNIT = "fragment", "unit"


class Entry(NamedTuple):
    lang: str
    kind: str
    phrase: str


@cache
def counts(lang, sample):
    """Of words, and of runs of several."""
    if sample == "test" and lang in NEWS_LANGUAGES:
        return draws.count_runs(lang, draws.column("news.en-ja.tsv.gz", NEWS_LANGUAGES.index(lang)))
    words = {word: wordfreq.get_frequency_dict(lang)[word] for word in islice(content_words(lang), _COMMONEST_WORDS)}
    return words, draws.runs_in_training_text(lang) if lang in NEWS_LANGUAGES else {}


def _first_entries(db, lang, phrases, count):
    return list(islice((one for one in phrases if db.paraphrases(one, 1, lang, min_score=0)), count))


def entries(db, sample):
    rows = (one for one in read_rows(DRAWN) if one["sample"] == sample and one["lang"] in db.languages)
    return [Entry(one["lang"], one["kind"], one["phrase"]) for one in rows]


def _ranked_here(db):
    return [lang for lang in NEWS_LANGUAGES if lang in db.languages]


def maybe_fragments(db, lang, sample):
    return _first_entries(db, lang, draws.in_drawn_order(counts(lang, sample)[1], "fragments"), _MAYBE_FRAGMENTS)


def sentences(db, lang, sample):
    """Entries that are whole sentences of the starter, of three words or more."""
    names = sorted(draws.starter_sentences(lang).values())
    random.Random(f"{sample} sentences").shuffle(names)
    texts = (draws.text_of(name, lang) for name in names)
    return _first_entries(db, lang, (one for one in texts if len(language(lang).tokenize(one).words) > 2), _SENTENCES)


def labelled_pairs(db, label, sample):
    """Among the pairs of words and phrases that are drawn as the entries were."""
    pairs = []
    for lang, kind in product(_ranked_here(db), range(2)):
        for phrase in draws.in_drawn_order(counts(lang, sample)[kind], "labels")[: 10 * _ENTRIES]:
            pairs += [(lang, phrase, one.text) for one in db.paraphrases(phrase, None, lang, entailment=[label])]
    return random.Random(0).sample(pairs, min(len(pairs), _OF_A_LABEL))


def questions(db, sample):
    for lang, _, phrase in entries(db, sample):
        yield Question(lang, phrase, [one.text for one in db.paraphrases(phrase, TOP, lang, min_score=0)])
    for lang in _ranked_here(db):
        yield from (Question(lang, phrase, []) for phrase in maybe_fragments(db, lang, sample))
        if "cut" in db.info():
            for text in sentences(db, lang, sample):
                yield Question(lang, text, [one.text for one in db.paraphrases(text, 1, lang)])
    for label in LABELS.values():
        yield from (Question(lang, phrase, [text]) for lang, phrase, text in labelled_pairs(db, label, sample))


def _name(lang, text):
    """A whole sentence of the starter is named by its line."""
    is_long = len(language(lang).tokenize(text).words) > 2
    return draws.starter_sentences(lang).get(key(text, lang), text) if is_long and lang in NEWS_LANGUAGES else text


@cache
def labels():
    """By the keys of the phrase and the candidate. A phrase's own label has no candidate."""
    found = {}
    for one in read_rows(LABELLED) if LABELLED.exists() else []:
        texts = (key(draws.text_of(one[side], one["lang"]), one["lang"]) for side in ("phrase", "candidate"))
        found[one["lang"], *texts] = one["label"]
    return found


def label_of(lang, phrase, candidate=""):
    return labels().get((lang, key(phrase, lang), key(candidate, lang)))


class Judged(NamedTuple):
    """The top of an entry's long list."""

    is_fragment: bool
    scores: list[float]
    is_good: list[bool]


def judged_lists(db, sample):
    groups = defaultdict(list)
    for lang, kind, phrase in entries(db, sample):
        listed = db.paraphrases(phrase, TOP, lang, min_score=0)
        letters = [label_of(lang, phrase, one.text) for one in listed]
        if None in letters:
            raise click.ClickException(f"a pair of {phrase!r} has no label; run sheets and keep")
        is_fragment = label_of(lang, phrase) == _FRAGMENT
        groups[lang, kind].append(Judged(is_fragment, [one.score for one in listed], [one == GOOD for one in letters]))
    return groups


def quality(lists, cut):
    """The share of good first answers, that of good answers, and their number. A fragment needs no answer."""
    shown = [one.is_good[: cut.length(one.scores) if cut else TOP] for one in lists]
    firsts = [bool(answers) and answers[0] for answers, one in zip(shown, lists) if answers or not one.is_fragment]
    return float(np.mean(firsts)), sum(map(sum, shown)) / sum(map(len, shown)), sum(map(sum, shown))


def _calibration(groups):
    table("score", "words: good", "pairs", "phrases: good", "pairs")
    for fifth in range(5):
        cells = []
        for kind in ("word", "phrase"):
            lists = [one for (lang, its_kind), some in groups.items() if its_kind == kind for one in some]
            found = [
                pair for one in lists for pair in zip(one.scores, one.is_good) if min(int(5 * pair[0]), 4) == fifth
            ]
            cells += ["{1:.2f} at {0:.2f}".format(*np.mean(found, 0)) if found else "", len(found)]
        row(f"{fifth / 5:g} to {(fifth + 1) / 5:g}", *cells)


def _shares(db, sample):
    table("what", "count", "share", "95% interval")
    for lang in _ranked_here(db):
        row(
            f"{lang}: fragments",
            *share([label_of(lang, one) == _FRAGMENT for one in maybe_fragments(db, lang, sample)]),
        )
        if "cut" in db.info():
            firsts = ((text, db.paraphrases(text, 1, lang)) for text in sentences(db, lang, sample))
            verdicts = [bool(first) and label_of(lang, text, first[0].text) == GOOD for text, first in firsts]
            row(f"{lang}: a sentence's first answer is good", *share(verdicts))
    for letter, label in LABELS.items():
        if pairs := labelled_pairs(db, label, sample):
            row(f"{label} is right", *share([label_of(*pair) == letter for pair in pairs]))


databases = click.argument("paths", nargs=-1, required=True, type=Path)
dev = click.option("--dev", "sample", flag_value="dev", default="test", help="Use the second draw.")


@click.group(help=__doc__)
def main():
    pass


@main.command()
@databases
def draw(paths):
    """Write benchmarks/labels/drawn.tsv. Delete the training labels of its test entries afterwards."""
    db, rows = ppdb.Database(paths), []
    for sample, lang in product(("test", "dev"), NEWS_LANGUAGES + OTHER_LANGUAGES):
        barred = watched_phrases(lang) | {one["phrase"] for one in rows if one["lang"] == lang}
        for kind, found in zip(("word", "phrase"), counts(lang, sample)):
            seed = f"{lang} {kind}" if sample == "test" else "dev"
            phrases = (one for one in draws.in_drawn_order(found, seed) if one not in barred)
            for phrase in _first_entries(db, lang, phrases, _ENTRIES if lang in NEWS_LANGUAGES else _OTHER_WORDS):
                rows.append({"sample": sample, "lang": lang, "kind": kind, "phrase": phrase})
    write_rows(DRAWN, ("sample", "lang", "kind", "phrase"), rows)


@main.command()
@click.argument("folder", type=Path)
@databases
@dev
def sheets(folder, paths, sample):
    """Write sheets for a judge."""
    unlabelled = []
    for lang, phrase, candidates in (one for path in paths for one in questions(ppdb.open(path), sample)):
        missing = [text for text in candidates if not label_of(lang, phrase, text)]
        if missing or not label_of(lang, phrase):
            unlabelled.append(Question(lang, _as_written(lang, phrase, candidates), missing))
    write_sheets(folder, unlabelled)


def _as_written(lang, phrase, candidates):
    """A key has lost a noun's capital, without which the judge could take it for another word."""
    known, capitals = language(lang), sum(text[0].isupper() for text in candidates)
    is_noun = known.capitalises_nouns and capitals > len(candidates) / 2
    return known.capitalised(phrase) if is_noun else phrase


@main.command()
@click.argument("folder", type=Path)
def keep(folder):
    """Add the answers to benchmarks/labels/lists.tsv."""
    rows = [tuple(one.values()) for one in read_rows(LABELLED)] if LABELLED.exists() else []
    for (lang, phrase), (is_fragment, letters) in read_answers(folder).items():
        for text, label in [("", _FRAGMENT if is_fragment else _UNIT), *letters.items()]:
            if not label_of(lang, phrase, text):
                rows.append((lang, _name(lang, phrase), _name(lang, text), label))
    columns = ("lang", "phrase", "candidate", "label")
    write_rows(LABELLED, columns, [dict(zip(columns, one)) for one in sorted(rows)])


@main.command()
@databases
@dev
def score(paths, sample):
    """Each database's default lists, and how true its scores and labels are."""
    for path in paths:
        db = ppdb.open(path)
        groups, cut = judged_lists(db, sample), db.info().get("cut")
        table(path.stem, "first answer good", "top 10 good", "good answers")
        for name, lists in groups.items():
            row(" ".join(name), *quality(lists, cut and Cut(**cut)))
        _calibration(groups)
        _shares(db, sample)


@main.command()
@databases
def cuts(paths):
    """What each cut would give on the second draw: good first answers, good answers, and their number."""
    groups = {name: lists for path in paths for name, lists in judged_lists(ppdb.open(path), "dev").items()}
    table("floor", "margin", *map(" ".join, groups))
    for cut in map(Cut._make, product((0.2, 0.25, 0.3, 0.35), (0.3, 0.35, 0.4, 0.45, 0.5))):
        row(*map(str, cut), *("{:.2f} {:.2f} {}".format(*quality(lists, cut)) for lists in groups.values()))


if __name__ == "__main__":
    main()
