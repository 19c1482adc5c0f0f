"""What a build will read and where it will write, settled and checked before any work starts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ppdb import catalog
from ppdb.builders.corpus import starter
from ppdb.builders.corpus.downloads import freedict, opus
from ppdb.builders.corpus.downloads.streams import saved
from ppdb.builders.corpus.filtering import Feed
from ppdb.builders.corpus.given_links import with_links
from ppdb.builders.corpus.pairs import Corpus, LanguagePair, ReadOptions
from ppdb.builders.corpus.papers import Paper, with_papers
from ppdb.builders.corpus.parallel import Parallel
from ppdb.builders.corpus.recognising import find_corpora
from ppdb.builders.corpus.unpacking import unpack
from ppdb.builders.dictionary.format import Dictionary
from ppdb.builders.dictionary.freedict import freedict_dictionaries
from ppdb.builders.dictionary.reading import files_of, find_dictionaries, read_dictionary
from ppdb.builders.dictionary.starter import Planned, starter_dictionaries
from ppdb.builders.dictionary.table import inspect_tables, read_table
from ppdb.builders.dictionary.termbase import deprecated_terms
from ppdb.builders.publish.claim import claiming
from ppdb.builders.runtime import work_folder
from ppdb.builders.runtime.workspace import Stage, Workspace, fingerprint
from ppdb.builders.settings import Request, require_extras, stored_languages
from ppdb.errors import InputError
from ppdb.io.files import Alias, StrPath, file_name, outermost, sha256
from ppdb.lang.names import in_stored_order
from ppdb.records import Source

JPARACRAWL_CREDIT = "JParaCrawl, by NTT"
JPARACRAWL_LICENCE = "research use only, as is all that is built from it"


class Given(NamedTuple):
    """The user's files, as they were understood."""

    corpora: list[Corpus]
    # Tables of pairs, each with its file, and dictionaries in a published format.
    dictionaries: list[tuple[StrPath, Corpus]]
    published: list[Dictionary]
    options: ReadOptions
    # About how many bytes of a file belong to each corpus or dictionary in it.
    sizes: dict[StrPath, float]
    # What was passed over.
    notes: list[str]
    # The README and the licence of each archive.
    papers: dict[StrPath, list[Paper]]
    # What they leave for FreeDict.
    needs: freedict.Needs


@dataclass(frozen=True)
class Plan:
    languages: list[str]
    parallels: list[Parallel]
    dictionaries: list[Callable[[], Stage]]
    sources: list[Source]
    dictionary_megabytes: float
    inputs: str
    # For each source whose terms come with its download, the stage that notes them.
    downloaded: dict[Source, Callable[[], Stage]] = field(default_factory=dict)
    # With `--with-starter`, the plan of a plain starter build. `parallels` and `dictionaries` are then the user's.
    starter: "Plan | None" = None
    from_freedict: freedict.Selection = field(default_factory=freedict.Selection)

    @property
    def parts(self) -> list["Plan"]:
        return [self.starter, self] if self.starter else [self]

    def sources_with_terms(self) -> list[Source]:
        """For when the dictionaries have been read."""
        return [
            source._replace(terms=self.downloaded[source]().facts["terms"]) if source in self.downloaded else source
            for source in self.sources
            if source.name not in self.from_freedict.left_out
        ]

    def freedict_digests(self) -> list[str]:
        """Of the archives that were read, which `inputs` doesn't tell apart."""
        names = {release.argument for release in self.from_freedict.releases} - self.from_freedict.left_out
        return [source.sha256 for source in self.sources if source.name in names]


@contextmanager
def open_workspace(request: Request, progress: bool) -> Iterator[Workspace]:
    """Hold the database's path and the work folder against other builds, and connect to the cluster if there is one."""
    require_extras(request)
    space = Workspace(request.work_dir, request.workers, progress, request.memory_mb)
    with claiming(request.path), work_folder.holding(space.root), ExitStack() as stack:
        if request.scheduler:
            from ppdb.builders.runtime.cluster import connect

            space.scheduler.cluster = stack.enter_context(connect(request.scheduler, space.scratch, space.say))
        yield space


@contextmanager
def planning(space: Workspace, request: Request) -> Iterator[Plan]:
    """The plan, for as long as its input is being read. Pipes are saved to files that last only so long."""
    with work_folder.temporary(space.root) as streams:
        corpus = opus.fetched(space, streams, request.corpus, request.choices)
        given = [corpus, files_of(request.dictionaries), request.reading.links]
        corpus, dictionaries, links = saved(space, streams, given, urls=True)
        options = request.reading._replace(links=links)
        is_ours = request.method != "paper"
        plan = make_plan(space, request.choices, corpus, dictionaries, options, is_ours, request.with_starter, streams)
        request.check_target(plan.inputs)
        yield plan


def reserve_target(request: Request, plan: Plan) -> Path:
    """Where to write. It is checked again, since something else may have been put there during the build."""
    request.check_target(plan.inputs)
    catalog.reserve(request.path)
    return request.path.resolve()


def inputs_digest(languages: Iterable[str], file_digests: Iterable[str]) -> str:
    """Equal for two builds from the same files in the same languages, whatever their settings."""
    return fingerprint(sorted(languages), sorted(set(file_digests)))


def build_digest(
    languages: Iterable[str], file_digests: Iterable[str], has_starter: bool, from_freedict: freedict.Selection
) -> str:
    """One hash stands for the starter data, and its arguments for FreeDict's, so a build may replace an older one."""
    fixed = [starter.ARCHIVE.sha256] if has_starter else []
    return inputs_digest(languages, [*file_digests, *from_freedict.by_argument, *fixed])


def inspect_inputs(
    choices: Sequence[LanguagePair],
    corpus: Sequence[StrPath],
    dictionaries: Sequence[StrPath],
    options: ReadOptions,
    starter_dictionary: bool = True,
    quick: bool = False,
    with_starter: bool = False,
) -> Given:
    languages = stored_languages(choices)
    notes: list[str] = []
    texts, text_papers = unpack(corpus, languages, quick, notes.append)
    words, word_papers = unpack(dictionaries, languages, quick, notes.append)
    corpora = find_corpora([file for file, _ in texts], choices, options, notes.append)
    if not corpora and (options.links or options.tokenized):
        raise InputError("--links and --tokenized describe a corpus, and there is none; give its files")
    if options.links and len(options.links) != len(corpora):
        raise InputError(f"there are {len(options.links)} --links for {len(corpora)} corpora; give one each, in order")
    if options.min_score is not None and all(one.score is None for one in corpora):
        raise InputError("--min-score needs JParaCrawl or a column headed score, and no corpus has one; leave it out")

    published, others = find_dictionaries([file for file, _ in words], languages, options.encoding, notes.append)
    tables = []
    for file in others:
        tables += [(file, table) for table in inspect_tables(file, choices, options.encoding, notes.append)]
    published += deprecated_terms([*corpora, *(table for _, table in tables)])
    if with_starter:
        starter.check_any_language(languages)
    has_starter = with_starter or not corpora
    lacking = []
    if has_starter:
        in_files = [lang for one in published for lang in one.languages]
        in_files += [lang for one in (*corpora, *(table for _, table in tables)) for lang in one.languages]
        lacking = starter.lacking_languages(languages, starter_dictionary, in_files)

    # A file of several languages or sheets is shared between the corpora or tables in it.
    uses = Counter(path for one in corpora for path in one.paths)
    uses.update(file for file, _ in tables)
    sizes = {file: size / max(uses[file], 1) for file, size in texts + words}
    needs = freedict.Needs(choices[0][0], languages, lacking, has_starter)
    return Given(corpora, tables, published, options, sizes, notes, text_papers | word_papers, needs)


def make_plan(
    space: Workspace,
    choices: Sequence[LanguagePair],
    corpus: Sequence[StrPath],
    dictionaries: Sequence[StrPath],
    options: ReadOptions,
    starter_dictionary: bool,
    with_starter: bool = False,
    downloads: Path | None = None,
) -> Plan:
    """With `starter_dictionary`, a build from the starter data reads `starter.ADDITIONS` too.

    FreeDict's archives are put in the folder `downloads`, or else in the work folder.
    """
    languages = stored_languages(choices)
    files, arguments = freedict.split(dictionaries)
    given = inspect_inputs(choices, corpus, files, options, starter_dictionary, with_starter=with_starter)
    selection = freedict.select(space, arguments, given.needs)
    for note in given.notes + selection.notes:
        space.say(note)
    if selection.releases:
        space.say(f"from FreeDict: {selection.summary}")
    fetched = freedict_dictionaries(space, downloads or space.root, selection, languages)
    digests = {path: sha256(path) for path in (*corpus, *files, *options.links)}

    planned = _given_dictionaries(space, given, digests, languages)
    inputs = build_digest(languages, [digests[path] for path in (*corpus, *files)], given.needs.has_starter, selection)
    additions = starter.ADDITIONS if starter_dictionary else frozenset()
    if not corpus and not (with_starter and files):
        plan = _starter_plan(space, choices, options, additions, fetched + planned, inputs)
        return replace(plan, from_freedict=selection)
    parallels, sources = parallels_of(given, choices, digests, with_starter), _corpus_sources(corpus, given, digests)
    if not with_starter:
        return replace(_plan(languages, parallels, sources, fetched + planned, inputs), from_freedict=selection)
    # The options describe the user's files. Without them, the starter's stages are those of a plain build.
    # FreeDict goes with the starter, since it too is general, and large enough to drown the user's own data.
    base = _starter_plan(space, choices, ReadOptions(), additions, fetched, inputs)
    own = _plan(languages, parallels, sources, planned, inputs)
    sources = base.sources + own.sources
    return replace(own, sources=sources, downloaded=base.downloaded, starter=base, from_freedict=selection)


def _starter_plan(
    space: Workspace,
    choices: Sequence[LanguagePair],
    options: ReadOptions,
    additions: Collection[str],
    given: list[Planned],
    inputs: str,
) -> Plan:
    languages, archive = stored_languages(choices), starter.Starter(space)
    parallels = archive.parallels(choices, options, additions)
    planned = starter_dictionaries(space, archive, languages, additions) + given
    return _plan(languages, parallels, [starter.TATOEBA] if parallels else [], planned, inputs)


def _plan(
    languages: list[str], parallels: list[Parallel], sources: list[Source], planned: list[Planned], inputs: str
) -> Plan:
    for dictionary in planned:
        if dictionary.source not in sources:
            sources.append(dictionary.source)
    return Plan(
        languages=languages,
        parallels=parallels,
        dictionaries=[dictionary.read for dictionary in planned],
        sources=sources,
        dictionary_megabytes=sum(dictionary.megabytes for dictionary in planned),
        inputs=inputs,
        downloaded={dictionary.source: dictionary.read for dictionary in planned if dictionary.is_downloaded},
    )


def _corpus_sources(paths: Sequence[StrPath], given: Given, digests: Mapping[StrPath, str]) -> list[Source]:
    crawled = {outermost(one.paths[0]) for one in given.corpora if one.is_jparacrawl}
    sources = []
    for path in paths:
        if isinstance(path, Alias) and path.credit:
            source = Source(path.name, digests[path], path.credit, path.licence)
        elif path in crawled:
            source = Source(file_name(path), digests[path], JPARACRAWL_CREDIT, JPARACRAWL_LICENCE)
        else:
            source = Source(file_name(path), digests[path])
        sources.append(with_papers(source, given.papers[path]))
    return sources


def _given_dictionaries(
    space: Workspace, given: Given, digests: Mapping[StrPath, str], languages: list[str]
) -> list[Planned]:
    planned = []
    for dictionary in given.published:
        path = dictionary.files[0]
        stated = dictionary.credit, dictionary.licence, dictionary.terms
        source = with_papers(Source(file_name(path), digests[outermost(path)], *stated), given.papers[outermost(path)])
        identity = [_identity(file, digests) for file in dictionary.files]
        read = partial(read_dictionary, space, dictionary, identity, languages)
        planned.append(Planned(source, given.sizes[path] / 1e6, read))
    for path, table in given.dictionaries:
        source = with_papers(Source(file_name(path), digests[outermost(path)]), given.papers[outermost(path)])
        read = partial(read_table, space, table, _identity(path, digests))
        planned.append(Planned(source, given.sizes[path] / 1e6, read))
    return planned


def _identity(path: StrPath, digests: Mapping[StrPath, str]) -> str:
    """Equal for the same bytes under any name."""
    return fingerprint(digests.get(outermost(path)), getattr(path, "member", None))


def parallels_of(
    given: Given, choices: Sequence[LanguagePair], digests: Mapping[StrPath, str], with_starter: bool = False
) -> list[Parallel]:
    """Beside the starter, a language pair may go without a corpus of the user's."""
    pairs = {one.languages for one in given.corpora}
    return [_parallel(pair, given, digests) for pair in choices if pair in pairs or not with_starter]


def _parallel(pair: LanguagePair, given: Given, digests: Mapping[StrPath, str]) -> Parallel:
    """All of the user's corpora of one language pair."""
    options = given.options
    corpora, feeds, identities = [], [], []
    for corpus, links in zip_longest(given.corpora, options.links):
        if corpus.languages != pair:
            continue
        corpora.append(corpus)
        feeds.append(Feed(corpus.name, partial(_rows, corpus, links, options), None if links else corpus))
        files = tuple(_identity(path, digests) for path in corpus.paths)
        identities.append((corpus._replace(paths=files), digests.get(links)))
    if not corpora:
        raise InputError(f"none of the corpora is {'-'.join(pair)}; give one, or leave out --pivot {pair[1]}")

    size = sum(given.sizes[path] for corpus in corpora for path in corpus.paths)
    identity = identities, (options.min_score, options.keep_duplicates)
    return Parallel(in_stored_order(pair), identity, feeds, options, size / 1e6, _pairs_in(size, corpora[0]))


def _rows(corpus: Corpus, links: StrPath | None, options: ReadOptions) -> Iterable[tuple[Any, ...]]:
    """With the two sides in the order in which their languages are stored."""
    rows: Iterable[tuple[Any, ...]] = corpus.stored_rows(scored=options.min_score is not None)
    if links:
        # Links follow the order in which the user gave the sides.
        rows = with_links(rows, links, options.encoding, corpus.swapped != corpus.is_reversed)
    return rows


def _pairs_in(size: float, corpus: Corpus) -> float:
    """About how many pairs there are in so many bytes, going by the corpus's first ones."""
    lengths = [len(f"{src} {trg} ".encode()) for src, trg, *_ in islice(corpus.rows(), 100)]
    return max(size * len(lengths) / max(sum(lengths), 1), 1)
