"""The scorer of a candidate in a sentence, on CoInCo's contexts. It is fitted on odd sentences and scored on even ones.

python -m benchmarks.context models DATABASE MODEL...
python -m benchmarks.context fit DATABASE
python -m benchmarks.context score DATABASE
python -m benchmarks.context speed DATABASE

No gold file has Japanese in context, so the weights for every model but English's own are fitted on English too.
"""

import random
import time
from pathlib import Path

import click
import numpy as np
import psutil

import ppdb
from benchmarks import logistic
from benchmarks.coinco import contexts
from benchmarks.report import row, table
from ppdb.batching import batches
from ppdb.lang import language
from ppdb.lang.base import MULTILINGUAL_MASKED_MODEL
from ppdb.query.context.scorer import ANY_MODEL, CLOSE, GLANCE, LEAST_CLOSE, Request, Scorer
from ppdb.query.context.weights import logits

OUTPUT = Path(__file__).parents[1] / "query/context/weights.tsv"
# How many of the odd contexts each fit takes, to keep it to minutes on two cores.
FITTED, FITTED_MULTILINGUAL, COMPARED = 1200, 700, 500
SCORED = 1000
# A stored score has another scale in each language, so the weights that serve them all use only its share.
NOT_FOR_ANY = ("score", "phrase's weight")
BATCH, FOLDS = 32, 5

database = click.argument("db", type=ppdb.open)


def sample(rows, size):
    return random.Random(0).sample(contexts(rows), size)


def listed(db, context):
    return [item.text for item in db.paraphrases(context.gap.phrase, None, "en", min_score=0)]


def glances(scorer, some, candidates):
    """The first look at each context that has a candidate, with which of them are right."""
    found = []
    for batch in batches([pair for pair in zip(some, candidates) if pair[1]], BATCH):
        seen = scorer.glance("en", [Request(context.gap, texts, 1) for context, texts in batch])
        found += [(glance, np.array(list(map(one.accepts, texts)), float)) for glance, (one, texts) in zip(seen, batch)]
    return found


def fit_lists(lists, barred=()):
    """`lists` has each context's features and targets."""
    names = [name for name in lists[0][0] if name not in barred]
    matrix = np.concatenate([np.column_stack([features[name] for name in names]) for features, _ in lists])
    numbers = np.repeat(np.arange(len(lists)), [len(targets) for _, targets in lists])
    fitted = logistic.fit(names, matrix.astype(float), np.concatenate([targets for _, targets in lists]), numbers)
    return fitted | dict.fromkeys(barred, 0.0)


def cross_validated(lists, barred=()):
    """How many lists begin with a right candidate."""
    hits = 0
    for fold in range(FOLDS):
        weights = fit_lists([one for n, one in enumerate(lists) if n % FOLDS != fold], barred)
        hits += sum(targets[logits(weights, features).argmax()] for features, targets in lists[fold::FOLDS])
    return float(hits)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@database
@click.argument("names", nargs=-1)
def models(db, names):
    """Precision@1 of the first look alone, cross-validated on odd sentences."""
    some = sample("odd", COMPARED)
    table("model", "precision@1")
    for name in names:
        found = glances(Scorer(db, model=name), some, [listed(db, context) for context in some])
        row(name, cross_validated([(glance.features, targets) for glance, targets in found]) / len(some))


def with_unlisted(db, some):
    """Each list, and then for every other context one more candidate: by turns an accepted one, and another's."""
    chance, lists = random.Random(0), [listed(db, context) for context in some]
    for n, (context, texts) in enumerate(zip(some, lists)):
        # The gold has lemmas, which fit only where the word is one.
        giver = context if n % 2 else chance.choice(some)
        unlisted = sorted(text for text in giver.substitutes if text.isalpha() and text not in texts)
        is_lemma = context.gap.phrase == context.lemma
        yield [*texts, chance.choice(unlisted)] if texts and unlisted and is_lemma else texts


def fit_model(db, name, size, barred):
    scorer, some = Scorer(db, model=name), sample("odd", size)
    found = glances(scorer, some, list(with_unlisted(db, some)))
    only_listed = [(one.of(kept).features, targets[kept]) for one, targets in found for kept in [_listed(one)]]
    first = fit_lists(only_listed, barred)
    lists = []
    for batch in batches(found, BATCH):
        shortlists = []
        for glance, _ in batch:
            kept = _listed(glance)
            best = kept[np.argsort(-logits(first, glance.features)[kept])[:LEAST_CLOSE]]
            shortlists.append([*best, *np.flatnonzero(~glance.features["listed"])])
        looks = scorer.look_closely("en", [glance.of(chosen) for (glance, _), chosen in zip(batch, shortlists)])
        lists += [(features, targets[chosen]) for features, (_, targets), chosen in zip(looks, batch, shortlists)]
    print(f"{name}: cross-validated, a glance gives {cross_validated(only_listed, barred) / size:.3f}")
    return first, fit_lists(lists, barred)


def _listed(glance):
    return np.flatnonzero(glance.features["listed"])


@main.command()
@database
def fit(db):
    """Write query/context/weights.tsv."""
    own = language("en").masked_model
    fitted = {
        own: fit_model(db, own, FITTED, ()),
        ANY_MODEL: fit_model(db, MULTILINGUAL_MASKED_MODEL, FITTED_MULTILINGUAL, NOT_FOR_ANY),
    }
    columns = {f"{name} {look}": one for name, both in fitted.items() for look, one in zip((GLANCE, CLOSE), both)}
    logistic.write_weights(OUTPUT, "benchmarks/context.py", columns)


@main.command()
@database
def score(db):
    """Precision@1 on a sample of the even sentences, where a miss is wrong, and on those that the scorer is sure of."""
    scorer, some, by_list, by_scorer, scores = Scorer(db), sample("even", SCORED), [], [], []
    for batch in batches(some, BATCH):
        requests = [Request(context.gap, listed(db, context), 1) for context in batch]
        for context, request, best in zip(batch, requests, scorer.best("en", requests)):
            by_list.append(bool(best) and context.accepts(request.candidates[0]))
            by_scorer.append(bool(best) and context.accepts(request.candidates[best[0].candidate]))
            scores.append(best[0].score if best else 0)
    table(f"{len(some):,} contexts", "answered", "precision@1")
    row("the list's order", 1.0, float(np.mean(by_list)))
    for floor in (0, 0.5, 0.8):
        is_sure = np.array(scores) >= floor
        row(f"the scorer, from {floor:g}", float(is_sure.mean()), float(np.array(by_scorer)[is_sure].mean()))


@main.command()
@database
def speed(db):
    """One span's top 10, with the model loaded."""
    validator, seconds = ppdb.Validator(db), []
    for context in sample("even", 21):
        start = time.perf_counter()
        validator.rank(context.gap.phrase, context.gap.text)
        seconds.append(time.perf_counter() - start)
    memory = psutil.Process().memory_info().rss / 1e9
    print(f"median {np.median(seconds[1:]):.2f} s, slowest {max(seconds[1:]):.2f} s, in {memory:.1f} GB")


if __name__ == "__main__":
    main()
