"""The builds that the paraphrase benchmarks and the ranker's fitting share."""

import atexit
import os
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from benchmarks import freedict_mirror
from benchmarks.data import raw_pairs
from ppdb import catalog
from ppdb.builders import pipeline
from ppdb.builders.align.stages import Alignment
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.corpus.starter import Starter
from ppdb.builders.dictionary.starter import starter_dictionaries
from ppdb.builders.pivot.edges import DICTIONARY, UNIT
from ppdb.builders.plan import Plan, make_plan
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.scoring import RANKER
from ppdb.builders.rank.selection import final_lists
from ppdb.builders.runtime.ragged import read_table
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.builders.settings import Settings, language_pairs, resolve_settings
from ppdb.lang import key

# The encoder's results are kept here, so that a second run takes minutes.
WORK = Path(os.environ.get("PPDB_BENCH", catalog.cache_folder() / "benchmarks"))
KEEP = 30
# The weight in JMdict of the third gloss of a common word's first sense.
_FIRST_GLOSSES = 4.8


class Build(NamedTuple):
    # "starter", "dictionaries" for the starter's without WordNet or sentences, "freedict" for Debian's copies of
    # FreeDict's alone, or a corpus of `raw_pairs`.
    corpus: str
    # The languages that are ranked. English is stored beside them in any case.
    languages: tuple[str, ...] = ("ja", "en")
    # None is all of the corpus's pairs, and the default budget of the neural aligner.
    pairs: int | None = None
    neural_pairs: int | str | None = 0
    has_glossary: bool = False


BUILDS = {
    "default": Build("starter", neural_pairs=None),
    "languages": Build("starter", ("de", "fr", "es", "zh", "ru")),
    "dictionaries": Build("dictionaries"),
    "freedict": Build("freedict", ("it", "pt")),
    "hansards-120k": Build("hansards", ("fr", "en"), 120_000),
    "kyoto-30k": Build("kyoto", pairs=30_000),
    "tatoeba-8k": Build("tatoeba", pairs=8_000),
    "glossary": Build("tatoeba", pairs=2_000, has_glossary=True),
    "tatoeba-30k": Build("tatoeba", pairs=30_000, neural_pairs="all"),
    "de-en-30k": Build("de-en", ("de", "en"), 30_000, "all"),
}


def workspace() -> Workspace:
    WORK.mkdir(parents=True, exist_ok=True)
    return Workspace(WORK, progress=True)


def corpus_files(name: str) -> list[Path]:
    """None for the starter data."""
    build = BUILDS[name]
    if build.pairs is None:
        return []
    files = [WORK / f"{name}.{lang}" for lang in build.languages]
    if not all(file.exists() for file in files):
        for file, side in zip(files, zip(*raw_pairs(build.corpus, build.pairs))):
            file.write_text("".join(f"{line}\n" for line in side), "utf-8")
    return files


def glossary_file(space: Workspace) -> Path:
    """Two columns with no tags, as a user would keep: a third of the first glosses of JMdict's common words."""
    path = WORK / "glossary.tsv"
    if not path.exists():
        is_first_gloss = (pc.field("channel") == DICTIONARY) & (pc.field("weight") >= _FIRST_GLOSSES * UNIT)
        tables = (
            read_table(shard).filter(is_first_gloss) for shard in plan(space, "dictionaries").dictionaries[0]().shards()
        )
        pairs = sorted({pair for one in tables for pair in zip(one["src"].to_pylist(), one["trg"].to_pylist())})
        path.write_text("".join(f"{ja}\t{en}\n" for ja, en in random.Random(0).sample(pairs, len(pairs) // 3)), "utf-8")
    return path


def plan(space: Workspace, name: str) -> Plan:
    build = BUILDS[name]
    if build.corpus == "dictionaries":
        planned = starter_dictionaries(space, Starter(space), list(build.languages), ("JMdict", "CC-CEDICT"))
        return Plan(list(build.languages), [], [one.read for one in planned], [], 0, "")
    if build.corpus == "freedict":
        downloads = Path(tempfile.mkdtemp(dir=space.root))
        atexit.register(shutil.rmtree, downloads)
        choices = language_pairs(build.languages[0], build.languages[1:])
        with freedict_mirror.serving():
            whole = make_plan(space, choices, [], [], ReadOptions(), True, downloads=downloads)
        # The starter's dictionaries come first.
        return replace(whole, dictionaries=whole.dictionaries[len(whole.downloaded) :])
    choices = language_pairs(build.languages[0], ["en", *build.languages[1:]])
    glossaries = [glossary_file(space)] if build.has_glossary else []
    whole = make_plan(space, choices, corpus_files(name), glossaries, ReadOptions(), build.corpus == "starter")
    return replace(whole, parallels=[one for one in whole.parallels if set(one.languages) & set(build.languages)])


def settings_of(name: str, method: str = "best") -> Settings:
    return resolve_settings(method, KEEP, BUILDS[name].neural_pairs, None)


def pivoted(space: Workspace, name: str, settings: Settings, languages: Sequence[str] = ()) -> dict[str, Lexicon]:
    """A build as far as no fitted model has a part in it."""
    edges, alignments = gather_edges(space, plan(space, name), settings)
    return pipeline.pivot(space, languages or BUILDS[name].languages, edges, alignments, settings)


def lexicons(space: Workspace, name: str, method: str = "best", languages: Sequence[str] = ()) -> dict[str, Lexicon]:
    """A build up to its ranking."""
    settings = settings_of(name, method)
    return pipeline.apply_models(space, pivoted(space, name, settings, languages), settings)


def gather_edges(space: Workspace, planned: Plan, settings: Settings) -> tuple[list[Stage], list[Alignment]]:
    """A build, as far as its phrase pairs."""
    texts, edges = pipeline.read_inputs(space, planned, None)
    alignments = space.each(lambda text: pipeline.align(space, text, edges, settings), texts)
    return edges + pipeline.extract_phrase_pairs(space, alignments, edges, settings), alignments


def reciprocal_ranks(lexicon: Lexicon, gold: list[tuple[str, list[str]]], scoring: str = RANKER) -> np.ndarray:
    """For each gold row, one over the rank of the first hit in its top 10. There are no inflected entries yet."""
    keys = lexicon.graph.strings("phrases", "key", range(len(lexicon.graph)))
    wanted = {key(phrase, lexicon.lang) for phrase, _ in gold}
    phrases = np.array([n for n, text in enumerate(keys) if text in wanted], np.int32)
    pairs, listed = final_lists(lexicon, phrases, scoring, KEEP)[0].scored.pairs, defaultdict(list)
    for phrase, other in zip(pairs.phrases, pairs.others):
        listed[keys[phrase]].append(keys[other])
    found = []
    for phrase, accepted in gold:
        hits = {key(text, lexicon.lang) for text in accepted}
        ranks = [rank for rank, text in enumerate(listed[key(phrase, lexicon.lang)][:10], 1) if text in hits]
        found.append(1 / ranks[0] if ranks else 0)
    return np.array(found)
