"""The quality of the lists, on the even rows of the gold files.

python -m benchmarks.paraphrases [builds] [methods] [sources]
"""

import sys
from unittest.mock import patch

import ppdb
from benchmarks.data import DATA, GOLD, PHRASE_GOLD
from benchmarks.lexicons import KEEP, WORK, lexicons, plan, reciprocal_ranks, workspace
from benchmarks.report import row, table, with_interval
from ppdb.builders import pipeline
from ppdb.builders.align.budget import Budget
from ppdb.builders.align.neural import align_neurally
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.corpus import starter
from ppdb.builders.corpus.reading import read_corpora
from ppdb.builders.phrases.extract import extract
from ppdb.builders.pivot import edges
from ppdb.builders.publish.database import publish
from ppdb.builders.rank import lists
from ppdb.builders.rank.scoring import PRODUCT, RANKER, UNRANKED
from ppdb.builders.settings import resolve_settings
from ppdb.query.evaluate import read_gold, score_lists

# What each ablation takes out of the default build.
SOURCES = {"CC-CEDICT": {"CC-CEDICT"}, "WordNet": {"WordNet"}, "the other languages": set(starter.COLUMNS)}


def database(space, found, scoring):
    ranked = {lang: lists.rank(space, lexicon, scoring, KEEP) for lang, lexicon in found.items()}
    path = WORK / f"{ranked['en'].id}.ppdb"
    if not path.exists():
        publish(space, path, {}, ranked, None)
    return ppdb.open(path)


def scores(db, lang):
    gold = read_gold(GOLD[lang], "even")
    listed = ([item.text for item in db.paraphrases(phrase, 10, lang, min_score=0)] for phrase, _ in gold)
    return score_lists(listed, gold, lang)


def mrr(db, lang):
    if lang not in db.languages:
        return ""
    value, low, high = scores(db, lang)["mrr"]
    return f"{value:.3f} ± {(high - low) / 2:.3f}"


def builds(space):
    table("`statistical` build", "English MRR@10", "Japanese MRR@10", "unranked, English", "unranked, Japanese")
    for name in ("default", "kyoto-30k", "tatoeba-8k"):
        found = lexicons(space, name, "statistical")
        both = [database(space, found, scoring) for scoring in (RANKER, UNRANKED)]
        row(name, *(mrr(db, lang) for db in both for lang in GOLD))


def papers_rows(space, name):
    """A database for each row of the paper's Table 3."""
    settings = resolve_settings("paper", KEEP, None, None)
    (text,) = read_corpora(space, plan(space, name).parallels)
    parallel, bitext, pair = text.parallel, text.bitext, "-".join(text.parallel.languages)
    neural = align_neurally(space, pair, bitext, settings.encoder, Budget())
    links = {"statistical": (align_statistically(space, pair, bitext, "ibm2"), "links")}
    links |= {"SimAlign": (neural, "simalign"), "PMI-Align": (neural, "pmi")}
    for names in [*([one] for one in links), ["statistical", "SimAlign"], ["statistical", "PMI-Align"]]:
        channels = zip(names, (edges.STATISTICAL, edges.NEURAL))
        sources = [extract(space, parallel.languages, bitext, *links[one], channel, False) for one, channel in channels]
        found = pipeline.pivot(space, [lang for lang in parallel.languages if lang in GOLD], sources, [], settings)
        yield (" × ".join(reversed(names)), database(space, found, PRODUCT if names[1:] else UNRANKED))


def methods(space):
    for name in ("tatoeba-30k", "de-en-30k"):
        languages = ["en"] if name.startswith("de") else ["en", "ja"]
        table(name, *(f"{lang} {measure}" for lang in languages for measure in ("MRR", "recall", "precision", "F1")))
        ours = database(space, lexicons(space, name, "statistical"), RANKER)
        for label, db in [*papers_rows(space, name), ("`--method statistical`", ours)]:
            results = [scores(db, lang) for lang in languages]
            row(
                label,
                *(result[measure].value for result in results for measure in ("mrr", "recall", "precision", "f1")),
            )


def _gold_files(lang):
    """Each file, and the rows that are scored."""
    return [(GOLD[lang], "even"), (PHRASE_GOLD[lang], "even"), (DATA / f"lexical/common-phrases_{lang}.tsv", "all")]


def _gain(with_it, without, path, rows):
    """The difference in MRR@10, with half a 95% interval of the paired differences."""
    gold = read_gold(path, rows)
    return with_interval(reciprocal_ranks(with_it, gold) - reciprocal_ranks(without, gold), "+")


def sources(space):
    """What each source of English pivots adds to the `statistical` build, with no refit."""
    whole = lexicons(space, "default", "statistical", ["en"])["en"]
    table("source", *(path.stem for path, _ in _gold_files("en")))
    for name, left_out in SOURCES.items():
        with patch.object(starter, "ADDITIONS", starter.ADDITIONS - left_out):
            without = lexicons(space, "default", "statistical", ["en"])["en"]
        row(name, *(_gain(whole, without, *gold) for gold in _gold_files("en")))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("builds", "methods", "sources"):
        globals()[part](workspace())
