"""The builds that the paraphrase benchmarks and the ranker's fitting share."""

import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from benchmarks.data import GOLD, raw_pairs
from ppdb import catalog
from ppdb.builders import pipeline
from ppdb.builders.align.stages import Alignment
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.corpus.reading import read_corpora
from ppdb.builders.plan import Plan, make_plan
from ppdb.builders.rank import lists
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.builders.settings import Settings, language_pairs, resolve_settings
from ppdb.lang import key

# The encoder's results are kept here, so that a second run takes minutes.
WORK = Path(os.environ.get("PPDB_BENCH", catalog.cache_folder() / "benchmarks"))

# Each build's corpus, its number of pairs (None: all), and its neural budget (None: the default).
BUILDS = {
    "default": ("starter", None, None),
    "tatoeba": ("tatoeba", None, None),
    "tatoeba-30k": ("tatoeba", 30_000, "all"),
    "de-en-30k": ("de-en", 30_000, "all"),
    "hansards": ("hansards", None, 0),
    "kyoto-100k": ("kyoto", 100_000, 0),
}


def workspace() -> Workspace:
    WORK.mkdir(parents=True, exist_ok=True)
    return Workspace(WORK, progress=True)


def corpus_files(name: str) -> list[Path]:
    """None for the starter's own sentences."""
    corpus, size, _ = BUILDS[name]
    if corpus in ("starter", "tatoeba") and not size:
        return []
    files = [WORK / f"{name}.{lang}" for lang in (language_of(name), "en")]
    if not all(file.exists() for file in files):
        for file, side in zip(files, zip(*raw_pairs(corpus, size))):
            file.write_text("".join(f"{line}\n" for line in side), "utf-8")
    return files


def language_of(name: str) -> str:
    return {"de-en": "de", "hansards": "fr"}.get(BUILDS[name][0], "ja")


def plan(space: Workspace, name: str) -> Plan:
    choices = language_pairs(language_of(name), [])
    return make_plan(space, choices, corpus_files(name), [], ReadOptions(), starter_dictionary=name == "default")


def lexicons(
    space: Workspace, name: str, method: str = "best", languages: Collection[str] = GOLD
) -> dict[str, Lexicon]:
    """A build up to its ranking, for the languages that have a gold file."""
    planned = plan(space, name)
    settings = resolve_settings(method, 30, BUILDS[name][2], None)
    edges, alignments = gather_edges(space, planned, settings)
    wanted = [lang for lang in planned.languages if lang in languages]
    return pipeline.pivot(space, wanted, edges, alignments, settings)


def gather_edges(space: Workspace, planned: Plan, settings: Settings) -> tuple[list[Stage], list[Alignment]]:
    """A build, as far as its phrase pairs."""
    edges = [read() for read in planned.dictionaries]
    alignments = [pipeline.align(space, text, edges, settings) for text in read_corpora(space, planned.parallels)]
    return edges + pipeline.extract_phrase_pairs(space, alignments, settings), alignments


def reciprocal_ranks(lexicon: Lexicon, gold: list[tuple[str, list[str]]], scoring: str = lists.RANKER) -> np.ndarray:
    """For each gold row, one over the rank of the first hit in its top 10. There are no inflected entries yet."""
    keys = lexicon.graph.strings("phrases", "key", range(len(lexicon.graph)))
    wanted = {key(phrase, lexicon.lang) for phrase, _ in gold}
    phrases = np.array([n for n, text in enumerate(keys) if text in wanted], np.int32)
    scored, listed = lists.ranked(lexicon, phrases, scoring, 10), defaultdict(list)
    for phrase, other in zip(scored.phrases, scored.others):
        listed[keys[phrase]].append(keys[other])
    found = []
    for phrase, accepted in gold:
        hits = {key(text, lexicon.lang) for text in accepted}
        ranks = [rank for rank, text in enumerate(listed[key(phrase, lexicon.lang)], 1) if text in hits]
        found.append(1 / ranks[0] if ranks else 0)
    return np.array(found)
