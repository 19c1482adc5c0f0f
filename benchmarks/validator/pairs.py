"""The pairs that the validator is fitted on, and those that it is scored on. Every sample is seeded."""

import random
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import DATA, GOLD, held_out_pairs, training_rows
from benchmarks.judging import read_rows
from benchmarks.ranking.draws import text_of
from benchmarks.ranking.held_out import is_held_out, scored_pairs, watched_phrases
from benchmarks.ranking.labels import read_labels
from ppdb.io.lines import read_lines
from ppdb.lang import key
from ppdb.query.evaluate import read_gold
from ppdb.query.lookup.database import stores_of
from ppdb.query.validate.examples import TRANSLATION, Sentences

# The labels of the lists that benchmarks/ranking/judged.py drew.
DRAWN_LISTS = Path(__file__).parents[1] / "labels/lists.tsv"
RELATIONS = {
    "E": "same",
    "G": "more general",
    "S": "more specific",
    "O": "opposite",
    "F": "related",
    "R": "related",
    "U": "unrelated",
}
JUDGED_LANGUAGES = ("en", "ja")

# How many pairs of each kind are fitted on. An English pair costs a third of another, since its model is smaller.
LABELLED = {"en": 16000, "ja": 2600, "zh": 100, "de": 100, "fr": 100, "es": 100, "ru": 100}
# More of the rare letters, and phrases with another's candidate.
EXTRA = {"en": {"O": 400, "G": 300, "S": 300}, "ja": {"O": 200}}
SHUFFLED = {"en": 300, "ja": 200}
SHARING_A_TRANSLATION, RATINGS, OPPOSITES = 900, 3000, 800
# How many times a substitute and a random word are drawn for each of CoInCo's rows.
COINCO_DRAWS = 2
# How many are scored on.
SCORED_RATINGS, SCORED_WORDS = 1500, 500


class Pair(NamedTuple):
    """A pair, of one of these kinds.

    labelled   with a letter of benchmarks/ranking/RUBRIC.md
    shuffled   a labelled phrase and another's candidate
    rated      with people's ratings, from 1 to 5
    accepted   one of a CoInCo row's substitutes
    random     a CoInCo row's phrase and another row's substitute
    opposite   from `antonyms_en` for scoring, and from the database for fitting
    """

    kind: str
    lang: str
    phrase: str
    paraphrase: str
    # 1 or 0; for a rated pair, its mean rating scaled to that range.
    goodness: float
    letter: str = ""


def _sample(items, size):
    """A larger sample holds a smaller one, so that the cache of the models' outputs serves both."""
    return random.Random(0).sample(items, len(items))[:size]


def _rows(name):
    return [line.split("\t") for line in read_lines(DATA / name)]


def _labelled(lang, phrase, paraphrase, letter):
    return Pair("labelled", lang, text_of(phrase, lang), text_of(paraphrase, lang), float(letter == "E"), letter)


def _keys(pair):
    return key(pair.phrase, pair.lang), key(pair.paraphrase, pair.lang)


def _rated(rows):
    lines = _rows("lexical/ppdb2-ratings.tsv")[rows == "even" :: 2]
    return [Pair("rated", "en", phrase, other, (float(mean) - 1) / 4) for mean, _, phrase, other, _ in lines]


def _coinco(rows, size, seed=1):
    """For each of some rows, one of its substitutes, and one of another row's."""
    chance = random.Random(seed)
    vocabulary = sorted({text for _, accepted in rows for text in accepted})
    for phrase, accepted in _sample([row for row in rows if row[1]], size):
        yield Pair("accepted", "en", phrase, chance.choice(accepted), 1.0)
        others = [text for text in vocabulary if text != phrase and text not in accepted]
        yield Pair("random", "en", phrase, chance.choice(others), 0.0, "U")


def _stored_opposites(db, phrases):
    stores = stores_of(db)
    for phrase in phrases:
        for text in stores.opposites("en", stores.key(phrase, "en")).texts:
            yield Pair("opposite", "en", phrase, text, 0.0, "O")


def _sharing_a_translation(db, pairs):
    for pair in pairs:
        examples = Sentences(db, pair.lang).corpus_pairs(pair.phrase, pair.paraphrase, 1)
        if examples and examples[0].kind == TRANSLATION:
            yield pair


def _drawn_lists(lang):
    rows = [row for row in read_rows(DRAWN_LISTS) if row["lang"] == lang and row["candidate"]]
    return [_labelled(lang, row["phrase"], row["candidate"], row["label"]) for row in rows]


def judged_lists(lang):
    return [_labelled(lang, phrase, other, letter) for phrase, _, other, letter in _rows(f"judged/lists_{lang}.tsv")]


def scored_words():
    opposites = [Pair("opposite", "en", *row, 0.0, "O") for row in _rows("lexical/antonyms_en.tsv")]
    return [*_coinco(read_gold(GOLD["en"], "even"), SCORED_WORDS), *_sample(opposites, SCORED_WORDS)]


def scored_ratings():
    return _sample(_rated("even"), SCORED_RATINGS)


def scored_sharing_a_translation(db):
    """Such pairs are rare, so the drawn lists add to the judged ones."""
    pairs = [pair for lang in JUDGED_LANGUAGES for pair in _drawn_lists(lang) + judged_lists(lang)]
    return list(_sharing_a_translation(db, {(pair.lang, _keys(pair)): pair for pair in pairs}.values()))


@cache
def _barred(lang):
    """The keys of every pair that could be scored, in both directions, since most features are symmetric."""
    pairs = set(map(_keys, _drawn_lists(lang))) | scored_pairs(lang)
    if lang == "en":
        pairs |= set(map(_keys, _rated("even"))) | held_out_pairs(GOLD["en"], "en")
    return pairs | {pair[::-1] for pair in pairs}


def _allowed(pairs):
    return [
        pair
        for pair in pairs
        if _keys(pair) not in _barred(pair.lang) and watched_phrases(pair.lang).isdisjoint(_keys(pair))
    ]


def training_pairs(db):
    labels = [one for one in read_labels("pairs") if not is_held_out(one.lang, one.phrase, one.candidate)]
    labelled = _allowed(_labelled(one.lang, one.phrase, one.candidate, one.label) for one in labels)
    pairs = []
    for lang, size in LABELLED.items():
        own = _sample([pair for pair in labelled if pair.lang == lang], None)
        pairs += own[:size]
        if lang in JUDGED_LANGUAGES:
            rest = own[::-1][: len(own) - size]
            for letter, count in EXTRA[lang].items():
                pairs += [pair for pair in rest if pair.letter == letter][:count]
            pairs += islice(_sharing_a_translation(db, rest), SHARING_A_TRANSLATION)
            for pair, other in zip(own[: SHUFFLED[lang]], rest):
                pairs.append(Pair("shuffled", lang, pair.phrase, other.paraphrase, 0.0, "U"))
    pairs += _sample(_allowed(_rated("odd")), RATINGS)
    rows = [(row.phrase, row.accepted) for row in training_rows(GOLD["en"], "en")]
    for draw in range(1, COINCO_DRAWS + 1):
        pairs += _coinco(rows, None, draw)
    pairs += _sample(_allowed(_stored_opposites(db, [phrase for phrase, _ in rows])), OPPOSITES)
    return _allowed(dict.fromkeys(pairs))
