"""Spans as users meet them: one for each sentence, drawn uniformly. A sentence is named by its file and line."""

import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import DATA, Source
from benchmarks.judging import read_rows
from benchmarks.ranking.draws import starter_lines
from ppdb.builders.corpus import starter
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.query.context.gaps import gap_at
from ppdb.query.context.substituter import spans_in

DEVELOPMENT_LABELS = Path(__file__).parents[1] / "labels/contexts_development.tsv"
STARTER = "starter"
_LONGEST = {"ja": 90, "zh": 70}
_LONGEST_OTHERWISE = 220


TRAINING = (
    Source("en", "corpora/news.en-de.tsv.gz", 0, 1500),
    Source("en", "corpora/news.en-zh.tsv.gz", 0, 900),
    Source("en", "tasks/snips.train.tsv.gz", 1, 400),
    Source("en", "tasks/trec.train.tsv.gz", 1, 450),
    Source("en", "tasks/sst2.train.tsv.gz", 1, 450),
    Source("ja", "corpora/kyoto.ja.xz", 0, 2000),
    Source("ja", "corpora/tatoeba.ja.xz", 0, 1900),
    Source("zh", "corpora/news.en-zh.tsv.gz", 1, 185),
    Source("de", "corpora/news.en-de.tsv.gz", 1, 150),
    Source("fr", "corpora/tatoeba.en-fr.tsv.gz", 1, 150),
    Source("es", STARTER, starter.COLUMNS["es"], 150),
)
TEST = (
    Source("en", "corpora/news.en-ja.tsv.gz", 0, 260),
    Source("en", "tasks/snips.test.tsv.gz", 1, 46),
    Source("en", "tasks/trec.test.tsv.gz", 1, 47),
    Source("en", "tasks/sst2.test.tsv.gz", 1, 47),
    Source("ja", "corpora/news.en-ja.tsv.gz", 1, 260),
    Source("ja", "tasks/jrte.test.tsv.gz", 1, 140),
)


class Drawn(NamedTuple):
    lang: str
    file: str
    line: int
    start: int
    end: int

    @classmethod
    def of_row(cls, row):
        return cls(row["lang"], row["file"], *(int(row[name]) for name in ("line", "start", "end")))

    @property
    def sentence(self):
        column = next(one.column for one in (*TRAINING, *TEST) if (one.lang, one.file) == (self.lang, self.file))
        return sentences(self.file, column)[self.line - 1]

    @property
    def gap(self):
        return gap_at(self.sentence, self.start, self.end, language(self.lang))


@cache
def sentences(file, column):
    rows = starter_lines() if file == STARTER else (line.split("\t") for line in read_lines(DATA / file))
    return [row[column] if column < len(row) else "" for row in rows]


@cache
def _judged_before():
    return {line.split("\t")[0] for lang in ("en", "ja") for line in read_lines(DATA / f"judged/contexts_{lang}.tsv")}


def training_spans(db, source):
    """With the spans that have no entry. The news files share some sentences, which are left to the test."""
    tested = {text for one in TEST for text in sentences(one.file, one.column)}
    return _drawn(db, source, _judged_before() | tested, unlisted_too=True)


def test_spans(db, source):
    """From other sentences than those that the design was tried on."""
    tried = {Drawn.of_row(row).sentence for row in read_rows(DEVELOPMENT_LABELS)}
    return _drawn(db, source, _judged_before() | tried, unlisted_too=False)


def _drawn(db, source, barred, unlisted_too):
    """Each with the candidates that `substitute` would score."""
    texts, chance, found = sentences(source.file, source.column), random.Random(f"{source.lang} {source.file}"), []
    for number in chance.sample(range(len(texts)), min(len(texts), 20 * source.size)):
        text = texts[number]
        if text in barred or not 0 < len(text) <= _LONGEST.get(source.lang, _LONGEST_OTHERWISE):
            continue
        spans = spans_in(db, text, source.lang, {}, unlisted_too=unlisted_too)
        if spans := [span for span in spans if span.candidates or unlisted_too]:
            span = chance.choice(spans)
            found.append((Drawn(source.lang, source.file, number + 1, *span.place[:2]), span.candidates))
            if len(found) == source.size:
                break
    return found
