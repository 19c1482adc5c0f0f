"""`ppdb build --dry-run`: what a build would make of its input, from the start of it."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.builders.corpus import bitext, reading
from ppdb.builders.corpus.downloads import freedict, opus
from ppdb.builders.corpus.downloads.streams import saved
from ppdb.builders.corpus.filtering import DUPLICATE, Feed, PairFilter
from ppdb.builders.corpus.formats import readers
from ppdb.builders.corpus.pairs import FILES, Corpus
from ppdb.builders.corpus.parallel import Parallel
from ppdb.builders.corpus.reading import Dropped
from ppdb.builders.dictionary.format import Dictionary
from ppdb.builders.dictionary.reading import files_of
from ppdb.builders.pivot import edges
from ppdb.builders.plan import Given, build_digest, inspect_inputs, parallels_of
from ppdb.builders.runtime.workspace import Workspace
from ppdb.builders.settings import Request, check_request, require_extras, stored_languages
from ppdb.errors import Error
from ppdb.io.files import StrPath, label, sha256
from ppdb.io.lines import open_text

# A few seconds' reading, shared between the corpora. Tokenising is slower, so fewer pairs get the rules on tokens.
_CHARACTERS, _TOKENISED_PAIRS = 20_000_000, 2000
# What a row costs beyond its text, so that a file of blank lines is not read to its end.
_ROW_CHARACTERS = 10
_SHOWN_PAIRS, _SHOWN_CHARACTERS = 3, 70

# Rows of a heading and its text.
Section = list[tuple[str, str]]


class Preview(NamedTuple):
    """A section for each file, and what needs the user's attention."""

    sections: list[Section]
    warnings: list[str]


@dataclass
class _Sample:
    """What became of the start of one corpus."""

    corpus: Corpus
    count: int = 0
    is_whole: bool = False
    kept: list[tuple[str, str]] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)

    def rows(self, feed: Feed, characters: int) -> Iterator[tuple[Any, ...]]:
        for row in feed.rows():
            characters -= len(row[0]) + len(row[1]) + _ROW_CHARACTERS
            if characters < 0:
                return
            yield row
        self.is_whole = True


def preview(arguments: Mapping[str, Any]) -> Preview:
    """Make a build's checks, and read the start of each input. `arguments` are those of `ppdb.build`, by name."""
    request = check_request(arguments)
    choices = request.choices
    found = Preview([], [])
    dropped: list[Dropped] = []
    with tempfile.TemporaryDirectory(prefix="ppdb-") as scratch:
        # A corpus that is given by name is downloaded whole, which is too long a wait to pass in silence.
        space = Workspace(Path(), progress=True)
        corpus = opus.fetched(space, Path(scratch), request.corpus, choices)
        files, by_name = freedict.split(request.dictionaries)
        inputs = [corpus, files_of(files), request.reading.links]
        corpus, dictionaries, links = saved(Workspace(Path()), Path(scratch), inputs, urls=False)
        options = request.reading._replace(links=links)
        is_ours, with_starter = request.method != "paper", request.with_starter
        given = inspect_inputs(choices, corpus, dictionaries, options, is_ours, quick=True, with_starter=with_starter)
        selection = freedict.select(space, by_name, given.needs)
        if with_starter or not given.corpora:
            found.sections.append([("corpus", "the starter data, which a build downloads once")])
        if given.corpora:
            for parallel in parallels_of(given, choices, {}, with_starter):
                samples, warnings = _sample_corpora(given, parallel)
                found.warnings.extend(warnings)
                for sample in samples:
                    found.sections.append(_corpus_section(sample))
                    dropped += sample.dropped
        if selection.releases:
            found.sections.append(_freedict_section(selection))
        for dictionary in given.published:
            found.sections.append(_dictionary_section(dictionary, stored_languages(choices)))
        for _, table in given.dictionaries:
            found.sections.append(_table_section(table, _CHARACTERS // len(given.dictionaries)))
        if request.corrections:
            found.sections.append([(file["action"], file["name"]) for file in request.corrections.files])
        if notes := given.notes + selection.notes:
            found.sections.append([("note", note) for note in notes])
        found.warnings.extend(_obstacles(request, corpus, dictionaries, selection))
    if request.dropped:
        reading.write_dropped(request.dropped, dropped)
    return found


def _obstacles(
    request: Request, corpus: Sequence[StrPath], dictionaries: Sequence[StrPath], selection: freedict.Selection
) -> Iterator[str]:
    """What would stop a build here, though neither its settings nor its input is at fault."""
    try:
        require_extras(request)
    except Error as error:
        yield f"a build would stop: {error}"
    if request.force or not request.path.exists():
        return
    digests = [sha256(path) for path in (*corpus, *dictionaries)]
    inputs = build_digest(stored_languages(request.choices), digests, request.with_starter or not corpus, selection)
    try:
        request.check_target(inputs)
    except Error as error:
        yield f"a build would stop: {error}"


def _freedict_section(selection: freedict.Selection) -> Section:
    """From the index alone."""
    rows = [(one.argument, f"version {one.version}, {freedict.download_size([one])}") for one in selection.releases]
    return [("FreeDict", selection.summary), *rows]


def _table_section(table: Corpus, characters: int) -> Section:
    shown: list[tuple[str, str]] = []
    count, extent = 0, "all"
    for src, trg, *_ in table.rows():
        characters -= len(src) + len(trg) + _ROW_CHARACTERS
        if characters < 0:
            extent = "the first"
            break
        if src.strip() and trg.strip():
            count += 1
            if len(shown) < _SHOWN_PAIRS:
                shown.append((src, trg))
    return [("dictionary", table.name), *_described(table), *_shown(shown), ("read", f"{extent} {count:,} pairs")]


def _dictionary_section(dictionary: Dictionary, stored: list[str]) -> Section:
    """Only its first part is converted. Reading on to the end finds a file that is cut short."""
    pairs: list[tuple[str, str]] = []
    for call in dictionary.format.calls(dictionary, stored):
        if not pairs:
            pairs = list(_pairs(dictionary.format.find_edges(*call)))
    section = [("dictionary", dictionary.name), ("format", dictionary.format.name)]
    section.append(("stored", ", ".join(lang for lang in dictionary.languages if lang in stored)))
    if pivots := [lang for lang in dictionary.languages if lang not in stored]:
        section.append(("pivots only", ", ".join(pivots)))
    # The very first entries are signs and numbers, so the pairs are taken from along the way.
    step = max(len(pairs) // _SHOWN_PAIRS, 1)
    return section + _shown(pairs[step // 2 :: step][:_SHOWN_PAIRS])


def _pairs(found: Iterable[edges.Edge]) -> Iterator[tuple[str, str]]:
    """Translations, and a thesaurus's synonyms."""
    first_of_synset: dict[str, str] = {}
    for _, src, _, _, trg, _, channel, _ in found:
        if channel in (edges.DICTIONARY, edges.FOREIGN):
            yield src, trg
        elif channel == edges.THESAURUS and first_of_synset.setdefault(trg, src) != src:
            yield first_of_synset[trg], src


def _sample_corpora(given: Given, parallel: Parallel) -> tuple[list[_Sample], list[str]]:
    """The start of each corpus of a language pair, and the warnings about their text."""
    samples = [_Sample(one) for one in given.corpora if set(one.languages) == set(parallel.languages)]
    characters = _CHARACTERS // len(given.corpora)
    feeds = [Feed(feed.name, partial(sample.rows, feed, characters)) for sample, feed in zip(samples, parallel.feeds)]
    pair_filter = PairFilter(parallel.languages, parallel.options.min_score)
    seen: set[bytes] = set()
    tokenised = []
    for row in pair_filter.rows(feeds):
        sample, reason = samples[row.corpus], row.reason
        sample.count += 1
        if not reason and not parallel.options.keep_duplicates:
            if row.digest in seen:
                reason = DUPLICATE
            seen.add(row.digest)
        if not reason and sample.count <= _TOKENISED_PAIRS:
            tokenised.append((row.src, row.trg))
            *_, reason = bitext.tokenize_pair((row.src, row.trg), parallel.languages, [], parallel.tokenized)
        if reason:
            sample.dropped.append(Dropped(sample.corpus.name, row.line, reason, row.src, row.trg))
        elif len(sample.kept) < _SHOWN_PAIRS:
            sample.kept.append((row.src, row.trg))
    bitext.check_spacing(tokenised, parallel.languages, parallel.tokenized)
    if all(sample.is_whole and not sample.kept for sample in samples):
        raise reading.nothing_left(Counter(row.reason for sample in samples for row in sample.dropped))
    return samples, reading.placed(parallel, pair_filter.warnings)


def _corpus_section(sample: _Sample) -> Section:
    return [("corpus", sample.corpus.name), *_described(sample.corpus), *_shown(sample.kept), *_tally(sample)]


def _described(corpus: Corpus) -> Section:
    if corpus.is_jparacrawl:
        version = 3 if len(corpus.headings) == 5 else 2
        rows = [("format", f"JParaCrawl v{version}")]
    else:
        rows = [("format", corpus.form)]
    if corpus.form not in (readers.PARQUET, readers.XLSX):
        encodings = dict.fromkeys(_encoding(path, corpus) for path in corpus.paths)
        rows.append(("encoding", ", ".join(encodings)))
    for side, lang in enumerate(corpus.languages):
        if corpus.form == FILES:
            rows.append((lang, label(corpus.paths[side])))
        elif heading := corpus.headings[corpus.columns[side]]:
            rows.append((lang, f"the field {heading!r}"))
        else:
            rows.append((lang, f"column {corpus.columns[side] + 1}"))
    if corpus.start > 1:
        rows.append(("starts", f"on line {corpus.start}"))
    return rows


def _encoding(path: StrPath, corpus: Corpus) -> str:
    declared = readers.declared_encoding(path, corpus.form)
    with open_text(path, corpus.encoding or declared) as text:
        return text.encoding.upper()


def _shown(pairs: Sequence[tuple[str, str]]) -> Section:
    return [("pair", f"{_shortened(src)}  |  {_shortened(trg)}") for src, trg in pairs]


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


def _tally(sample: _Sample) -> Section:
    extent = "all" if sample.is_whole else "the first"
    read = f"{extent} {sample.count:,} pairs"
    if sample.count > _TOKENISED_PAIRS:
        read += f"; tokens counted in the first {_TOKENISED_PAIRS:,}"
    rows = [("read", read)]

    lines_by_reason: dict[str, list[int]] = defaultdict(list)
    for row in sample.dropped:
        lines_by_reason[row.reason].append(row.line)
    for reason, lines in sorted(lines_by_reason.items()):
        rows.append(("would drop", f"{len(lines):,} {reason}, first on line {lines[0]}"))
    if not sample.dropped:
        rows.append(("would drop", "none"))
    return rows
