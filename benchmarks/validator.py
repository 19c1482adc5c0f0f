"""Fit the validator on the odd rows of the gold files and score it on the even ones, for pairs with no context.

python -m benchmarks.validator DATABASE [--write]

With --write it only fits, and replaces query/validate/weights.tsv. Rows are sampled with a fixed seed, to keep a run
on two cores to minutes. A pair that would give an even row away is left out of the fit, and so is any pair of
`antonyms_en`. The fit sees no list of opposites: its hard wrong pairs are the words that the masked language model
sets against an odd row's word, where that row doesn't accept them.
"""

import random
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import ppdb
from benchmarks import logistic
from benchmarks.data import DATA, GOLD, TrainingRow, held_out_pairs, training_rows
from benchmarks.report import row, table
from ppdb.batching import batches
from ppdb.io.lines import read_lines
from ppdb.lang import key, language
from ppdb.neural.masked import Question, Row
from ppdb.query.context import readings
from ppdb.query.context.gaps import Gap
from ppdb.query.context.weights import logits
from ppdb.query.evaluate import read_gold
from ppdb.query.validate.validator import BARE, EXAMPLES

OUTPUT = Path(__file__).parents[1] / "query/validate/weights.tsv"
# Features with these words may only raise a score.
EVIDENCE = ("cosine", "match", "re-aligned", "equal rather")
# A stored score has another scale in each language, and the weights serve them all.
UNUSED = ("score", "phrase's weight", "span cosine", "span cosine over controls")
WORDS, RATINGS, ANTONYMS = 500, 900, 500


class Item(NamedTuple):
    """A pair, of one of these kinds.

    accepted           any of a row's substitutes
    listed, other      in our top 20, and accepted or not
    random, contrast   another row's word, and the one that the masked language model sets against it
    rating, antonym    from the files of those
    """

    kind: str
    target: float
    phrase: str
    paraphrase: str
    features: dict | None = None
    has_examples: bool = False


def half(items, rows):
    return items[0::2] if rows == "odd" else items[1::2]


def sample(items, size):
    return random.Random(0).sample(items, size)


def keys(phrase, paraphrase):
    return key(phrase, "en"), key(paraphrase, "en")


def both_ways(pairs):
    return pairs | {(paraphrase, phrase) for phrase, paraphrase in pairs}


def ratings(rows):
    """Each phrase, paraphrase and mean rating."""
    lines = [line.split("\t") for line in read_lines(DATA / "lexical/ppdb2-ratings.tsv")]
    return [(phrase, paraphrase, float(rating)) for rating, _, phrase, paraphrase, _ in half(lines, rows)]


def held_out_ratings():
    return {keys(phrase, paraphrase) for phrase, paraphrase, _ in ratings("even")}


def antonyms():
    return [tuple(line.split("\t")) for line in read_lines(DATA / "lexical/antonyms_en.tsv")]


def word_items(db, model, rows):
    """The same models are fitted and scored on these and on the ratings, so the even ratings bar pairs too."""
    if rows == "odd":
        gold = training_rows(GOLD["en"], "en")
        tested = both_ways(held_out_ratings() | set(antonyms()))
    else:
        gold = [TrainingRow(phrase, accepted, set()) for phrase, accepted in read_gold(GOLD["en"], rows)]
        tested = set()
    chance = random.Random(1)
    vocabulary = sorted({text for one in gold for text in one.accepted})
    some = sample(gold, WORDS)
    for (phrase, accepted, barred), against in zip(some, contrasts(model, [one.phrase for one in some], vocabulary)):
        listed = [item.text for item in db.paraphrases(phrase, 20, "en", min_score=0)]
        pools = {
            "accepted": (accepted, 1),
            "listed": ([text for text in listed if text in accepted], 2),
            "random": ([text for text in vocabulary if text not in (phrase, *accepted)], 1),
            "other": ([text for text in listed if text not in accepted], 2),
            "contrast": ([text for text in against if text not in (phrase, *accepted, *listed)], 2),
        }
        for kind, (pool, count) in pools.items():
            allowed = [text for text in pool if key(text, "en") not in barred and keys(phrase, text) not in tested]
            for text in chance.sample(allowed, min(count, len(allowed))):
                yield Item(kind, float(text in accepted), phrase, text)


def contrasts(model, phrases, vocabulary):
    """For each phrase, the two words of the vocabulary that best fill each sentence about its opposite."""
    found = [[] for _ in phrases]
    for frame in language("en").frames:
        before, after = frame.opposite.split("_")
        cuts = {word: readings.cut(model, Gap(before, word, after)).span for word in vocabulary}
        words = [word for word in vocabulary if len(cuts[word]) == 1]
        subwords, rows = [cuts[word][0] for word in words], []
        for phrase in phrases:
            cut = readings.cut(model, Gap(before.replace("{}", phrase), "x", after))
            question = Question(len(model.opening) + len(cut.before), subwords)
            rows.append(Row([*model.opening, *cut.before, model.mask, *cut.after, *model.closing], [question]))
        for own, answer in zip(found, model.answer(rows)):
            own += [words[n] for n in np.argsort(-answer.log_probabilities[0])[:2] if words[n] not in own]
    return found


def rating_items(rows):
    barred = set()
    if rows == "odd":
        barred = both_ways(held_out_ratings() | held_out_pairs(GOLD["en"], "en") | set(antonyms()))
    allowed = [rated for rated in ratings(rows) if keys(*rated[:2]) not in barred]
    for phrase, paraphrase, rating in sample(allowed, RATINGS):
        yield Item("rating", (rating - 1) / 4, phrase, paraphrase)


def measured(validator, db, rows):
    items = [*word_items(db, validator._scorer.model("en"), rows), *rating_items(rows)]
    if rows == "even":
        items += [Item("antonym", 0.0, *pair) for pair in sample(antonyms(), ANTONYMS)]
    found = []
    for batch in batches(items, 200):
        cases = [validator._case((item.phrase, item.paraphrase), "en") for item in batch]
        for item, (features, examples) in zip(batch, validator._measured(cases)):
            found.append(item._replace(features=features, has_examples=bool(examples)))
    return found


def fit(items, barred=()):
    """A logistic model of each kind. Ratings are soft labels."""
    models = {}
    for model in (BARE, EXAMPLES):
        some = items if model == BARE else [item for item in items if item.has_examples]
        showing = [item for item in items if item.has_examples == (model == EXAMPLES)]
        every = dict.fromkeys((name for item in showing for name in item.features), 0.0)
        names = [name for name in every if name not in UNUSED and not any(word in name for word in barred)]
        matrix = np.array([[item.features.get(name, 0) for name in names] for item in some], float)
        rising = [name for name in names if any(word in name for word in EVIDENCE)]
        models[model] = every | logistic.fit(names, matrix, np.array([item.target for item in some]), rising=rising)
    return models


# What each AUC tells apart.
CONTESTS = [
    ("listed", "other"),
    ("accepted", "random"),
    ("listed", "antonym"),
    ("accepted", "antonym"),
]


def figures(items, score):
    scores, kinds = np.array(list(map(score, items))), np.array([item.kind for item in items])
    targets = np.array([item.target for item in items])
    for contest in CONTESTS:
        chosen = np.isin(kinds, contest)
        yield float(roc_auc_score(targets[chosen], scores[chosen]))
    yield float(spearmanr(scores[kinds == "rating"], targets[kinds == "rating"]).statistic)


def scorer_of(models):
    return lambda item: logits(models[EXAMPLES if item.has_examples else BARE], item.features)


def report(train, test):
    table("score", *(" / ".join(contest) for contest in CONTESTS), "Spearman with ratings")
    for name, barred in (
        ("the validator", ()),
        ("without the re-alignment", ["re-aligned"]),
        ("without the database's lists", ["listed", "score", "rank"]),
    ):
        row(name, *figures(test, scorer_of(fit(train, barred))))
    row("the list's order alone", *figures(test, lambda item: item.features["share of the best score"]))
    score = scorer_of(fit(train))
    for kind in ("accepted", "listed", "other", "antonym", "random"):
        print(f"supported, of {kind}: {np.mean([score(item) >= 0 for item in test if item.kind == kind]):.2f}")


def speed(validator, db):
    times = []
    for phrase, _ in sample(read_gold(GOLD["en"], "even"), 20):
        start = time.perf_counter()
        list(validator.validate_many((phrase, item.text) for item in db.paraphrases(phrase, 10)))
        times.append(time.perf_counter() - start)
    print(f"\nValidating a top 10: median {np.median(times):.2f} s, slowest {max(times):.2f} s")


def main(path, *flags):
    db = ppdb.open(path)
    validator = ppdb.Validator(db)
    train = measured(validator, db, "odd")
    if "--write" in flags:
        logistic.write_weights(OUTPUT, "benchmarks/validator.py", fit(train))
        return
    report(train, measured(validator, db, "even"))
    speed(validator, db)


if __name__ == "__main__":
    main(*sys.argv[1:])
