"""Fit the validator on the odd rows of the gold files and score it on the even ones.

python -m benchmarks.validator DATABASE [--write]

With --write the fitted weights replace query/validator.tsv. Rows are sampled with a fixed seed, to keep a run
on two cores to about ten minutes.
"""

import random
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import ppdb
from benchmarks.data import DATA, GOLD
from benchmarks.report import row, table
from ppdb.builders.morphology.english import lemmas
from ppdb.files import read_lines
from ppdb.query.evaluate import read_gold
from ppdb.query.validate import BARE, CONTEXT, EXAMPLES, RERANKED, apply

OUTPUT = Path(__file__).parents[1] / "query/validator.tsv"
WORDS, RATINGS, CONTEXTS = 400, 2500, 600


class Row(NamedTuple):
    """`kind` is accepted, random, other (a listed paraphrase that the gold lacks) or rating."""

    kind: str
    target: float
    group: int
    model: str = ""
    features: dict | None = None


def half(items, rows, size):
    return random.Random(0).sample(items[rows == "even" :: 2], size)


def word_items(db, rows):
    gold, chance = read_gold(GOLD["en"]), random.Random(1)
    vocabulary = sorted({text for _, accepted in gold[rows == "even" :: 2] for text in accepted})
    for group, (phrase, accepted) in enumerate(half(gold, rows, WORDS)):
        listed = [item.text for item in db.paraphrases(phrase, 20, "en")]
        pools = {"accepted": accepted, "random": vocabulary, "other": listed}
        for kind, pool in pools.items():
            pool = pool if kind == "accepted" else [text for text in pool if text not in (phrase, *accepted)]
            for text in chance.sample(pool, min(2, len(pool))):
                yield (phrase, text), Row(kind, float(kind == "accepted"), group)


def rating_items(rows):
    lines = [line.split("\t") for line in read_lines(DATA / "lexical/ppdb2-ratings.tsv")]
    for rating, _, phrase, paraphrase, _ in half(lines, rows, RATINGS):
        yield (phrase, paraphrase), Row("rating", (float(rating) - 1) / 4, 0)


def context_items(db, rows):
    """Each context's listed paraphrases in rank order. A paraphrase is right if one of its lemmas is in the gold."""
    gold = {}
    for line in read_lines(DATA / "lexical/coinco-contexts.gold", "latin-1"):
        head, _, substitutes = line.partition(" :: ")
        gold[head.split(" ")[-1]] = {item.rpartition(" ")[0] for item in substitutes.split(";") if item}
    lines = [line.split("\t") for line in read_lines(DATA / "lexical/coinco-contexts.tsv", "latin-1")]
    for group, (_, number, position, sentence) in enumerate(half(lines, rows, CONTEXTS)):
        words, position = sentence.split(" "), int(position)
        # Cutting the sentence after any earlier use of the word makes the query find this one.
        start = max((n + 1 for n in range(position) if words[n] == words[position]), default=0)
        for item in db.paraphrases(words[position], RERANKED, "en"):
            head, space, rest = item.text.lower().partition(" ")
            forms = {head, *(lemma for found in lemmas(head).values() for lemma in found)}
            right = any(form + space + rest in gold[number] for form in forms)
            yield (words[position], item.text, " ".join(words[start:])), Row("context", float(right), group)


def measured(validator, db, rows):
    items, labels = zip(*word_items(db, rows), *rating_items(rows), *context_items(db, rows))
    found = validator._measured(items, "en")
    return [label._replace(model=model, features=features) for label, (_, model, features, _) in zip(labels, found)]


def fit(rows, barred=()):
    """A logistic regression for each model. Ratings are soft labels; right and wrong weigh the same in all."""
    general = [one for one in rows if one.model != CONTEXT]
    bare = set(next(one for one in general if one.model == BARE).features)
    models = {}
    for model, some in (
        (BARE, general),
        (EXAMPLES, [one for one in general if one.model == EXAMPLES]),
        (CONTEXT, [one for one in rows if one.model == CONTEXT]),
    ):
        names = [
            name for name in dict.fromkeys(n for one in some for n in one.features) if model != BARE or name in bare
        ]
        names = [name for name in names if not any(word in name for word in barred)]
        matrix = np.array([[one.features.get(name, 0) for name in names] for one in some])
        targets = np.array([one.target for one in some])
        weights = np.concatenate([targets / targets.mean(), (1 - targets) / (1 - targets.mean())])
        fitted = LogisticRegression(C=3, max_iter=2000).fit(
            np.vstack([matrix] * 2), np.repeat([1, 0], len(some)), weights
        )
        models[model] = {"bias": fitted.intercept_[0], **dict(zip(names, fitted.coef_[0]))}
    return models


def figures(rows, score):
    scores, kinds = np.array(list(map(score, rows))), np.array([one.kind for one in rows])
    targets, groups = np.array([one.target for one in rows]), np.array([one.group for one in rows])
    for against in ("random", "other"):
        chosen = np.isin(kinds, ["accepted", against])
        yield roc_auc_score(targets[chosen], scores[chosen])
    yield spearmanr(scores[kinds == "rating"], targets[kinds == "rating"]).statistic
    lists = [np.flatnonzero((kinds == "context") & (groups == group)) for group in range(CONTEXTS)]
    yield sum(targets[found[scores[found].argmax()]] for found in lists if len(found)) / CONTEXTS


def report(train, test):
    table("score", "AUC, random", "AUC, other top 20", "Spearman", "precision@1 in context")
    for name, barred in (("the validator", ()), ("without the re-alignment", ("re-aligned",))):
        models = fit(train, barred)
        row(name, *map(float, figures(test, lambda one, models=models: apply(models[one.model], one.features))))
    cosine = figures(test, lambda one: one.features.get("span cosine", one.features["phrase cosine"]))
    row("the span cosine alone", *map(float, cosine))
    row(
        "the list with no context",
        "",
        "",
        "",
        float([*figures(test, lambda one: -one.features.get("log rank", one.group))][-1]),
    )


def write(models):
    lines = ["# Written by benchmarks/validator.py. A score is the logistic function of the sum of weight x feature."]
    lines.append("\t".join(["feature", *models]))
    for name in dict.fromkeys(name for model in models.values() for name in model):
        lines.append("\t".join([name, *(f"{model[name]:.3f}" if name in model else "" for model in models.values())]))
    OUTPUT.write_text("\n".join(lines) + "\n", "utf-8")


def speed(validator, db):
    times = []
    for phrase, _ in half(read_gold(GOLD["en"]), "even", 20):
        start = time.perf_counter()
        list(validator.validate_many((phrase, item.text) for item in db.paraphrases(phrase, 10)))
        times.append(time.perf_counter() - start)
    print(f"\nValidating a top 10: median {np.median(times):.2f} s, slowest {max(times):.2f} s")


def main(path, *flags):
    db = ppdb.open(path)
    validator = ppdb.Validator(db)
    train, test = (measured(validator, db, rows) for rows in ("odd", "even"))
    if "--write" in flags:
        write(fit(train))
    report(train, test)
    speed(validator, db)


if __name__ == "__main__":
    main(*sys.argv[1:])
