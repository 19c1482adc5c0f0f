"""Whether first answers are good, by a judge, for the languages that have no thesaurus."""

import random
from itertools import islice
from pathlib import Path

from benchmarks.judging import read_rows, write_rows
from benchmarks.ranking.sheets import GOOD, Question, read_answers

LABELLED = Path(__file__).parents[1] / "labels/first_answers.tsv"
DRAWN = 60
# The judge sees this many answers in random order, so that most labels outlast a refit.
_SHOWN = 3
_COLUMNS = ("lang", "word", "answer", "label")


def _labels():
    rows = read_rows(LABELLED) if LABELLED.exists() else []
    return {(one["lang"], one["word"], one["answer"]): one["label"] for one in rows}


def judge(db, lang, words):
    """Of `DRAWN` words that have an answer: whether each labelled first answer is good, and questions for the rest."""
    drawn = (word for word in random.Random(lang).sample(words, len(words)) if db.paraphrases(word, 1, lang))
    labels, verdicts, questions = _labels(), [], []
    for word in islice(drawn, DRAWN):
        answers = [one.text for one in db.paraphrases(word, _SHOWN, lang, min_score=0)]
        if label := labels.get((lang, word, answers[0])):
            verdicts.append(label == GOOD)
        else:
            questions.append(Question(lang, word, [text for text in answers if (lang, word, text) not in labels]))
    return verdicts, questions


def keep(folder):
    """A pair keeps its first label."""
    judged = read_answers(folder)
    new = {(*asked, text): letter for asked, one in judged.items() for text, letter in one.letters.items()}
    rows = sorted((*pair, label) for pair, label in (new | _labels()).items())
    write_rows(LABELLED, _COLUMNS, [dict(zip(_COLUMNS, one)) for one in rows])
