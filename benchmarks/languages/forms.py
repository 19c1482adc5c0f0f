"""Whether an inflected word is answered in its own form, and whether a common word gets a mere form of itself.

python -m benchmarks.languages.forms draw inflected|common SHEET.tsv DATABASE...
python -m benchmarks.languages.forms score benchmarks/labels/inflected.tsv benchmarks/labels/common.tsv

`draw` takes 100 words a language from wordfreq's commonest, and a word with no answer gets the label `none`. A judge
labels the other rows `good` or `bad`. For an inflected word, the first answer is good if it is a paraphrase in the same
form. For a common word, each of the top 3 is bad if it is only a form or a respelling of that word.
"""

import random
from collections import defaultdict
from itertools import islice
from pathlib import Path

import click

import ppdb
from benchmarks.judging import BAD, GOOD, labelled_rows, share, write_sheet
from benchmarks.languages.words import content_words
from benchmarks.report import row, table
from ppdb.lang import language, libraries

DRAWN = 100
# Each sample's languages, how many of their commonest words it is drawn from, and how many answers are judged.
SAMPLES = {"inflected": (("de", "fr", "es", "ru"), 5000, 1), "common": ("zh de fr es ru nl ko tr".split(), 1000, 3)}
NONE = "none"


@click.group(help=__doc__)
def main():
    pass


def _is_inflected(word, lang):
    """The word is a form of another, and no lemma in either case."""
    known = language(lang)
    spellings = (word, word.capitalize()) if known.capitalises_nouns else (word,)
    lemmas = [known.lemma(one) for one in spellings if lang == "ru" or one in libraries.lemma_table(lang)]
    return bool(lemmas) and all(lemma.casefold().replace("ё", "е") != word.replace("ё", "е") for lemma in lemmas)


@main.command()
@click.argument("sample", type=click.Choice(list(SAMPLES)))
@click.argument("sheet", type=Path)
@click.argument("paths", nargs=-1, required=True, type=Path)
def draw(sample, sheet, paths):
    """Write a sample for a judge to label."""
    db, (languages, commonest, answers) = ppdb.Database(paths), SAMPLES[sample]
    rows = []
    for lang in languages:
        words = list(islice(content_words(lang), commonest))
        if sample == "inflected":
            words = [word for word in words if _is_inflected(word, lang)]
        for word in random.Random(f"{sample} {lang}").sample(words, DRAWN):
            texts = [text for text, _ in db.paraphrases(word, answers, lang)]
            rows += [
                {"lang": lang, "word": word, "answer": text, "label": "" if text else NONE} for text in texts or [""]
            ]
    write_sheet(sheet, ("lang", "word", "answer", "label"), rows)


@main.command()
@click.argument("inflected", type=Path)
@click.argument("common", type=Path)
def score(inflected, common):
    """An inflected word with no answer counts as wrong."""
    table("language", "a paraphrase in the same form", "share", "95% interval")
    for lang, rows in _by_language(inflected).items():
        row(lang, *share([one["label"] == GOOD for one in rows]))
    table("language", "answered", "only a form or a respelling", "share", "95% interval")
    for lang, rows in _by_language(common).items():
        answered = [one for one in rows if one["label"] != NONE]
        row(lang, len({one["word"] for one in answered}), *share([one["label"] == BAD for one in answered]))


def _by_language(labels):
    groups = defaultdict(list)
    for one in labelled_rows(labels, (GOOD, BAD, NONE)):
        groups[one["lang"]].append(one)
    return groups


if __name__ == "__main__":
    main()
