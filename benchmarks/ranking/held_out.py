"""What no fit may see, since a benchmark scores it."""

from functools import cache
from pathlib import Path

from benchmarks.data import DATA
from benchmarks.judging import read_rows
from ppdb.io.lines import read_lines
from ppdb.lang import key
from ppdb.query.evaluate import read_gold

# The entries that benchmarks/ranking/judged.py drew.
DRAWN = Path(__file__).parents[1] / "labels/drawn.tsv"
_SCORED_ON_EVEN_ROWS = ("coinco", "coinco-phrases", "sudachi", "matcha", "chnls-news")
_SCORED_PAIRS = ("antonyms", "cohyponyms", "relations", "similarity")


def _rows(path):
    return [line.split("\t") for line in read_lines(path)] if path.exists() else []


@cache
def watched_phrases(lang):
    """The keys that are in no fitted pair, on either side."""
    rows = _rows(DATA / f"judged/lists_{lang}.tsv") + _rows(DATA / f"lexical/common-phrases_{lang}.tsv")
    return {key(row[0], lang) for row in rows}


@cache
def scored_phrases(lang):
    """The keys whose lists are scored."""
    phrases = [row["phrase"] for row in read_rows(DRAWN) if row["lang"] == lang and row["sample"] == "test"]
    for path in (DATA / f"lexical/{name}_{lang}.tsv" for name in _SCORED_ON_EVEN_ROWS):
        phrases += [phrase for phrase, _ in read_gold(path, "even")] if path.exists() else []
    return {key(phrase, lang) for phrase in phrases} | watched_phrases(lang)


@cache
def scored_pairs(lang):
    rows = [row for name in _SCORED_PAIRS for row in _rows(DATA / f"lexical/{name}_{lang}.tsv")]
    pairs = {(key(row[0], lang), key(row[1], lang)) for row in rows}
    return pairs | {pair[::-1] for pair in pairs}


def is_held_out(lang, phrase, candidate):
    own, other = key(phrase, lang), key(candidate, lang)
    return own in scored_phrases(lang) or other in watched_phrases(lang) or (own, other) in scored_pairs(lang)
