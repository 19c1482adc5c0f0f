"""How good the lists are beyond English and Japanese. Each database is scored on the languages that it holds.

python -m benchmarks.languages gold DATABASE...
python -m benchmarks.languages draw inflected|common SHEET.tsv DATABASE...
python -m benchmarks.languages score benchmarks/labels/inflected.tsv benchmarks/labels/common.tsv

`gold` needs Debian's mythes-de, mythes-fr, mythes-es and mythes-ru. `draw` takes 100 words a language from wordfreq's
commonest, and a word with no answer gets the label `none`. A judge labels the other rows `good` or `bad`. For an
inflected word, the first answer is good if it is a paraphrase in the same form. For a common word, each of the top 3 is
bad if it is only a form or a respelling of that word.
"""

import random
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

import click
import wordfreq

import ppdb
from benchmarks.data import DICTIONARY_GOLD
from benchmarks.judging import BAD, GOOD, labelled_rows, share, write_sheet
from benchmarks.report import row, table
from ppdb.lang import language, libraries, scripts
from ppdb.query.evaluate import read_gold, score_lists

THESAURI = {"de": "de_DE", "fr": "fr_FR", "es": "es_ES", "ru": "ru_RU"}
SCORED, DRAWN = 2000, 100
# Each sample's languages, how many of their commonest words it is drawn from, and how many answers are judged.
SAMPLES = {"inflected": (("de", "fr", "es", "ru"), 5000, 1), "common": ("zh de fr es ru nl ko tr".split(), 1000, 3)}
NONE = "none"

databases = click.argument("paths", nargs=-1, required=True, type=Path)


def content_words(lang):
    """The commonest first, without the stop words."""
    words = (word for word in wordfreq.iter_wordlist(lang) if word.isalpha() and word not in libraries.stop_words(lang))
    return (word for word in words if not (scripts.needs_own_script(lang) and word.isascii()) and len(word) > 1)


def thesaurus(lang):
    """Each headword's synonyms. A synonym with a note that says it is a broader term or an opposite is left out."""
    encoding, _, text = Path(f"/usr/share/mythes/th_{THESAURI[lang]}_v2.dat").read_bytes().partition(b"\n")
    synonyms, headword = defaultdict(list), ""
    for line in text.decode(encoding.decode("utf-8-sig").strip()).splitlines():
        first, *others = line.split("|")
        if len(others) == 1 and others[0].isdigit():
            headword = first
        elif "антоним" not in first:
            kept = (other for other in others if not re.search(r"\((Oberbegriff|Antonym|Antónimo)", other))
            synonyms[headword].extend(re.sub(r"\s*\([^()]*\)\s*", " ", other).strip() for other in kept)
    return synonyms


def gold_rows(lang, skipped=0):
    """The words after the `SCORED` commonest are for development."""
    if lang not in THESAURI:
        return read_gold(DICTIONARY_GOLD[lang], "even")
    by_word = defaultdict(lambda: ("", []))
    for headword, synonyms in thesaurus(lang).items():
        by_word[headword.casefold()] = headword, by_word[headword.casefold()][1] + synonyms
    rows = (by_word[word] for word in content_words(lang) if by_word[word][1])
    return list(islice(rows, skipped, skipped + SCORED))


@click.group(help=__doc__)
def main():
    pass


@main.command()
@databases
def gold(paths):
    """MRR@10, and the share of words with an entry."""
    table("database", "language", "MRR@10", "answered")
    for path in paths:
        db = ppdb.open(path)
        for lang in (lang for lang in ("zh", *THESAURI) if lang in db.languages):
            rows = gold_rows(lang)
            measures = score_lists(
                ([text for text, _ in db.paraphrases(word, 10, lang, min_score=0)] for word, _ in rows), rows, lang
            )
            value, low, high = measures["mrr"]
            row(path.stem, lang, f"{value:.3f} ± {(high - low) / 2:.3f}", f"{measures['coverage'].value:.2f}")


def _is_inflected(word, lang):
    """The word is a form of another, and no lemma in either case."""
    known = language(lang)
    spellings = (word, word.capitalize()) if known.capitalises_nouns else (word,)
    lemmas = [known.lemma(one) for one in spellings if lang == "ru" or one in libraries.lemma_table(lang)]
    return bool(lemmas) and all(lemma.casefold().replace("ё", "е") != word.replace("ё", "е") for lemma in lemmas)


@main.command()
@click.argument("sample", type=click.Choice(list(SAMPLES)))
@click.argument("sheet", type=Path)
@databases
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
