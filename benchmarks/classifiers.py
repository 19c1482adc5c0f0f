"""Whether rewrites help a TF-IDF classifier that has 10 examples a class, against as many plain copies.

python -m benchmarks.classifiers DATABASE [--mode MODE]... [--seeds N]

nlpaug's WordNet augmenter has its own defaults, and is for English alone. It needs NLTK's wordnet and tagger data.
"""

import random

import click
import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ppdb
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.lang import language

TASKS = {"snips": "en", "trec": "en", "sst2": "en", "jrte": "ja"}
EXAMPLES, COPIES = 10, 8
PLAIN, CONTEXTUAL, WORDNET = MODES = "plain", "contextual", "wordnet"


def labelled(name, part):
    return [tuple(line.split("\t", 1)) for line in read_lines(DATA / f"tasks/{name}.{part}.tsv.gz")]


def few(rows, seed):
    by_label = {}
    for label, text in rows:
        by_label.setdefault(label, []).append((label, text))
    chance = random.Random(seed)
    return [one for label in sorted(by_label) for one in chance.sample(by_label[label], EXAMPLES)]


def accuracy(train, test, lang):
    words = TfidfVectorizer(analyzer=lambda text: language(lang).tokenize(text.lower()).words)
    classifier = make_pipeline(words, LogisticRegression(max_iter=1000))
    classifier.fit([text for _, text in train], [label for label, _ in train])
    return 100 * classifier.score([text for _, text in test], [label for label, _ in test])


def augmenter(db, mode):
    """A function from sentences to the rewrites of each."""
    if mode != WORDNET:
        augment = ppdb.Augmenter(db, contextual=mode == CONTEXTUAL)
        return lambda texts: augment(texts, n=COPIES)
    from nlpaug.augmenter.word import SynonymAug

    random.seed(0)
    np.random.seed(0)
    synonyms = SynonymAug("wordnet")
    return lambda texts: [[synonyms.augment(text)[0] for _ in range(COPIES)] for text in texts]


@click.command(help=__doc__)
@click.argument("db", type=ppdb.open)
@click.option("--mode", "modes", type=click.Choice(MODES), multiple=True, default=MODES)
@click.option("--seeds", type=click.IntRange(2), default=10)
def main(db, modes, seeds):
    samples = {task: [few(labelled(task, "train"), seed) for seed in range(seeds)] for task in TASKS}
    tests = {task: labelled(task, "test") for task in TASKS}
    plain = {
        task: np.array([accuracy(train * (1 + COPIES), tests[task], lang) for train in samples[task]])
        for task, lang in TASKS.items()
    }
    table("accuracy", *TASKS, "mean of the English tasks")
    row("plain copies", *(f"{plain[task].mean():.1f}" for task in TASKS), "")
    for mode in modes:
        augment, gains = augmenter(db, mode), {}
        for task, lang in TASKS.items():
            if lang == "en" or mode != WORDNET:
                found = [accuracy(train + rewritten(train, augment), tests[task], lang) for train in samples[task]]
                gains[task] = found - plain[task]
        in_english = np.mean([gains[task] for task, lang in TASKS.items() if lang == "en"], 0)
        row(mode, *(_with_interval(gains[task]) if task in gains else "" for task in TASKS), _with_interval(in_english))


def rewritten(train, augment):
    rewrites = augment([text for _, text in train])
    return [(label, text) for (label, _), texts in zip(train, rewrites) for text in texts]


def _with_interval(gains):
    """Student's 95% interval over the seeds."""
    return f"{np.mean(gains):+.1f} ± {stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains):.1f}"


if __name__ == "__main__":
    main()
