"""A small database with the entries that a language's default build has for some words.

It runs the build's own stages, less those that only English needs, and ranks only the phrases behind those entries.
"""

import hashlib
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

from benchmarks.lexicons import WORK, gather_edges, settings_of
from ppdb.builders import pipeline, report
from ppdb.builders.corpus import starter
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.dictionary.starter import starter_dictionaries
from ppdb.builders.plan import make_plan
from ppdb.builders.publish.database import publish
from ppdb.builders.rank import vectors
from ppdb.builders.rank.lists import rank
from ppdb.builders.rank.stages import with_units
from ppdb.builders.rank.traits import traits_of
from ppdb.builders.runtime import workspace
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.work_folder import temporary
from ppdb.builders.settings import language_pairs
from ppdb.lang import language
from ppdb.own_files import source_files

# One pass over JMdict serves them all.
_IN_JMDICT = [lang for lang in (*starter.COLUMNS, *starter.WITHOUT_SENTENCES) if lang not in ("ja", "en", "zh")]


def open_space(workers):
    (WORK / "languages").mkdir(parents=True, exist_ok=True)
    return workspace.Workspace(WORK / "languages", workers)


def build(space, lang, words, with_freedict, method):
    """The path of a database that answers for these words."""
    settings = settings_of("default", method)
    with temporary(space.root) as downloads, mock.patch.object(workspace, "code_digest", _digest_before_ranking):
        plan = _plan(space, lang, with_freedict, downloads)
        edges, alignments = gather_edges(space, plan, settings)
    lexicon = with_units(space, pipeline.pivot(space, [lang], edges, alignments, settings)[lang])
    phrases = _phrases_behind(lexicon, words)
    if settings.encoder:
        embedded = vectors.embed(space, lexicon, settings.encoder, settings.embedded_phrases, phrases)
        lexicon = lexicon._replace(vectors=Arrays(embedded.folder))
    reach = space.stage("reach", phrases.tolist(), lambda folder: np.save(folder / "phrases.npy", phrases))
    lists = rank(space, lexicon, settings.scoring, settings.keep, reach)
    path = space.root / f"{lang}{'-freedict' * with_freedict}.ppdb"
    publish(space, path, report.metadata(replace(plan, downloaded={}), settings, []), {lang: lists}, None)
    return path


def _plan(space, lang, with_freedict, downloads):
    """The default build's, without the corpora and dictionaries that lack the language."""
    asked = ["freedict:"] if with_freedict else []
    whole = make_plan(space, language_pairs(lang, []), [], asked, ReadOptions(), True, downloads=downloads)
    archive = starter.Starter(space)
    if lang in _IN_JMDICT:
        own = starter_dictionaries(space, archive, _IN_JMDICT, {"JMdict"})
    else:
        own = starter_dictionaries(space, archive, whole.languages, {"CC-CEDICT"} if lang == "zh" else ())
    # The starter's come first.
    given = whole.dictionaries[len(whole.downloaded) :]
    parallels = [one for one in whole.parallels if lang in one.languages]
    return replace(whole, parallels=parallels, dictionaries=[one.read for one in own] + given)


@cache
def _digest_before_ranking():
    """So that the parsed dictionaries and the aligned corpora outlast a refit."""
    files = (file for file in source_files() if file.parent.name not in ("rank", "weights", "publish"))
    return workspace.fingerprint([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


def _phrases_behind(lexicon, words):
    """Those with the stem of one of the words, or of its lemma. The words' entries are theirs or their forms'."""
    known = language(lexicon.lang)
    spellings = [*words, *map(known.capitalised, words)] if known.capitalises_nouns else words
    lemmas = list(map(known.lemma, spellings)) if known.lists_lemmas else []
    keys = list({known.key(text) for text in (*words, *lemmas)})
    is_word = lexicon.traits["length"] == 1 if known.space else True
    has_stem = np.isin(lexicon.traits["core"], traits_of(keys, keys, lexicon.lang)["core"])
    return np.flatnonzero(is_word & has_stem).astype(np.int32)
