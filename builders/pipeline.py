"""The build, stage by stage: read, align, extract, pivot, rank, examples, publish, amend."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.builders import report
from ppdb.builders.align.stages import Alignment, align_corpus
from ppdb.builders.amend.amending import AmendReport, write_amended
from ppdb.builders.amend.given import Given
from ppdb.builders.corpus.reading import Text, read_corpora, read_pairs
from ppdb.builders.dictionary.table import glossaries
from ppdb.builders.phrases.extract import extract
from ppdb.builders.phrases.sentences import extract_sentences
from ppdb.builders.phrases.verbatim import extract_verbatim
from ppdb.builders.pivot.gathering import build_graph
from ppdb.builders.plan import Plan, open_workspace, planning, reserve_target
from ppdb.builders.publish.database import publish
from ppdb.builders.publish.examples import Linked, collect_examples
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.lists import rank
from ppdb.builders.rank.merging import merge_rankings
from ppdb.builders.rank.neighbours import sides_in
from ppdb.builders.rank.reach import find_reach
from ppdb.builders.rank.stages import full_lexicon, plain_lexicon, with_units, with_vectors
from ppdb.builders.report import BuildReport as BuildReport
from ppdb.builders.runtime import work_folder
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.builders.settings import PAPER_SURPLUS, Request, Settings, check_request, resolve_settings
from ppdb.io.files import StrPath
from ppdb.records import EncoderSettings
from ppdb.store.reader import open_store


class Ranked(NamedTuple):
    """Some data, taken through every stage up to its lists. `lexicons` and `lists` are by language."""

    texts: list[Text]
    alignments: list[Alignment]
    edges: list[Stage]
    lexicons: dict[str, Lexicon]
    lists: dict[str, Stage]
    corpora: list[report.CorpusReport]


def build(
    lang: str,
    corpus: StrPath | Sequence[StrPath] = (),
    *,
    pivots: str | Sequence[str] = (),
    dictionaries: StrPath | Sequence[StrPath] = (),
    method: str = "best",
    neural_pairs: int | str | None = None,
    encoder: EncoderSettings | None = None,
    keep: int = 30,
    db: StrPath | None = None,
    force: bool = False,
    work_dir: StrPath | None = None,
    workers: int | None = None,
    encoding: str | None = None,
    columns: Sequence[str | int] | None = None,
    progress: bool = False,
    memory: str | None = None,
    scheduler: str | None = None,
    tokenized: bool = False,
    links: StrPath | Sequence[StrPath] = (),
    min_score: float | None = None,
    keep_duplicates: bool = False,
    dropped: StrPath | None = None,
    with_starter: bool = False,
    add: StrPath | Sequence[StrPath] = (),
    block: StrPath | Sequence[StrPath] = (),
) -> BuildReport:
    """Build a database of a language and its pivot languages from parallel text.

    Args:
        lang: The language's code, such as "ja".
        corpus: Files with both sides, or a file for each language. Each may be compressed, an archive, a URL, or
            "opus:NAME". With none, the starter data is used.
        pivots: The corpora's other languages. The default is English, or Japanese for English.
        dictionaries: Glossaries and dictionaries, whose translations are pivots too. "freedict:" downloads all of
            FreeDict's that have `lang`, as is done anyway for a language that no other input has.
        method: "best", "statistical" (which needs no model) or "paper".
        neural_pairs: How many sentence pairs the encoder aligns: a number, or "all".
        encoder: Which model to use, and on which device.
        keep: How many paraphrases are stored for a phrase.
        db: Where to write. The default is $PPDB_PATH, else the user's data folder.
        force: Replace a database that was built from other inputs.
        work_dir: Where finished stages are kept for the next run. The default is in the user's cache folder.
        workers: How many cores to use. The default is all.
        encoding: The files' encoding, if it is neither UTF-8 nor UTF-16 with a BOM.
        columns: A table's language and pivot columns, as headings or as positions from 1.
        progress: Show progress on standard error.
        memory: The limit for all workers together, such as "4G".
        scheduler: The address of a Dask cluster to run on, which must see `work_dir`.
        tokenized: The corpus is already split on spaces.
        links: Word links for a tokenised corpus, a file for each corpus.
        min_score: Drop the pairs whose score, such as JParaCrawl's, is lower.
        keep_duplicates: Count a sentence pair each time that it occurs.
        dropped: A file for the dropped pairs, with their lines and reasons.
        with_starter: Use the starter data as well as the corpora and dictionaries given.
        add: Synonym lists of the pairs to put in, as `amend` takes them.
        block: Lists of the pairs or phrases to take out, as `amend` takes them.

    >>> report = ppdb.build("ja", ["corpus.ja", "corpus.en"], method="statistical", db="mine.ppdb", workers=1)
    >>> list(report.languages)
    ['ja', 'en']
    """
    request = check_request(locals())
    with open_workspace(request, progress) as space, space.scheduler.keeping_workers():
        with planning(space, request) as plan:
            settings = settings_of(space, request, plan)
            report.forecast(space, plan, settings)
            inputs = read_inputs(space, plan, dropped)

        if plan.starter:
            built = rank_with_starter(space, request, plan.starter, *inputs, settings)
        else:
            built = rank_inputs(space, plan.languages, *inputs, settings)
        report.refuse_empty(request.path, list(built.lists.values()), built.corpora)
        space.scheduler.dismiss_workers()
        aligned = with_examples(built)
        examples = collect_examples(space, [sentences(space, one, settings) for one in aligned], built.lists)

        path, meta = reserve_target(request, plan), report.metadata(plan, settings, built.corpora)
        if request.corrections:
            stored, amended = publish_amended(space, path, meta, built.lists, examples, request.corrections)
        else:
            stored, amended = publish(space, path, meta, built.lists, examples), None
        space.prune()
        return report.build_report(space, request.path, stored, built.corpora, amended)


def settings_of(space: Workspace, request: Request, plan: Plan) -> Settings:
    """The device is chosen where the tasks run."""
    corpora = sum(not parallel.is_starter for parallel in plan.parallels)
    return space.call(resolve_settings, request.method, request.keep, request.neural_pairs, request.encoder, corpora)


def rank_inputs(
    space: Workspace,
    languages: list[str],
    texts: list[Text],
    dictionaries: list[Stage],
    settings: Settings,
    earlier: Sequence[Lexicon] = (),
) -> Ranked:
    """Align, extract, pivot and rank. The `earlier` lexicons lend the traits and vectors that they have."""
    if settings.aligns_neurally:
        space.scheduler.dismiss_workers()
    alignments = space.each(lambda text: align(space, text, dictionaries, settings), texts)
    edges = dictionaries + extract_phrase_pairs(space, alignments, dictionaries, settings)
    lexicons = apply_models(space, pivot(space, languages, edges, alignments, settings, earlier), settings, earlier)
    lists = space.each(lambda lang: rank(space, lexicons[lang], settings.scoring, settings.keep), languages)
    corpora = report.corpus_reports(texts, alignments)
    return Ranked(texts, alignments, edges, lexicons, dict(zip(languages, lists)), corpora)


def rank_with_starter(
    space: Workspace, request: Request, plan: Plan, texts: list[Text], dictionaries: list[Stage], settings: Settings
) -> Ranked:
    """Rank the starter of this `plan`, the user's data, and both pooled, and merge the three.

    No stage of the first depends on the user's data. The second keeps a small corpus from being drowned. The third
    joins the user's terms to the starter's words, and ranks only the phrases that the user's data reaches.
    """
    languages = plan.languages
    space.say("the starter data:")
    starter = rank_inputs(space, languages, *read_inputs(space, plan, None), settings_of(space, request, plan))
    space.say("your data:")
    own = rank_inputs(space, languages, texts, dictionaries, settings, [*starter.lexicons.values()])
    space.say("both together:")
    edges, alignments = starter.edges + own.edges, starter.alignments + own.alignments
    earlier = [*starter.lexicons.values(), *own.lexicons.values()]
    pooled = apply_models(space, pivot(space, languages, edges, alignments, settings, earlier), settings, earlier)

    def merged(lang: str) -> Stage:
        reach = find_reach(space, pooled[lang], starter.lexicons[lang], own.edges)
        together = rank(space, pooled[lang], settings.scoring, settings.keep, reach)
        apart = [own.lists[lang]] if reach.facts["bars_terms"] else [starter.lists[lang], own.lists[lang]]
        return merge_rankings(space, lang, [together, *apart], settings.keep)

    lists = dict(zip(languages, space.each(merged, languages)))
    corpora = [corpus._replace(is_starter=True) for corpus in starter.corpora] + own.corpora
    return Ranked(starter.texts + own.texts, alignments, edges, pooled, lists, corpora)


def read_inputs(space: Workspace, plan: Plan, dropped: StrPath | None) -> tuple[list[Text], list[Stage]]:
    """The corpora and the dictionaries. Whatever may have to be downloaded is read where Ctrl-C can stop it."""
    if plan.parallels:
        read_pairs(space, plan.parallels[0])
    dictionaries, texts = space.together(
        lambda: [read() for read in plan.dictionaries], lambda: read_corpora(space, plan.parallels, dropped)
    )
    return texts, dictionaries


def align(space: Workspace, text: Text, dictionaries: Sequence[Stage], settings: Settings) -> Alignment:
    """Link the words of each sentence to those of its translation."""
    if text.parallel.is_extra:
        return align_corpus(space, text, settings.follows_paper, None, settings.budget)
    encoder = settings.encoder if settings.aligns_neurally else None
    return align_corpus(space, text, settings.follows_paper, encoder, settings.budget, dictionaries)


def extract_phrase_pairs(
    space: Workspace, alignments: Sequence[Alignment], dictionaries: Sequence[Stage], settings: Settings
) -> list[Stage]:
    """Count the phrases that translate each other: trimmed, as they were written, and whole sentences."""
    terms = glossaries(dictionaries)

    def of_corpus(one: Alignment) -> list[Stage]:
        tight = not settings.follows_paper
        edges = [
            extract(space, one.languages, one.bitext, links.stage, links.column, links.origin, tight, terms)
            for links in one.by_aligner
        ]
        if tight:
            edges.append(extract_verbatim(space, one.languages, one.bitext, one.best))
            edges.append(extract_sentences(space, one.languages, one.bitext))
        return edges

    return list(chain.from_iterable(space.each(of_corpus, alignments)))


def pivot(
    space: Workspace,
    languages: Sequence[str],
    edges: list[Stage],
    alignments: Sequence[Alignment],
    settings: Settings,
    earlier: Sequence[Lexicon] = (),
) -> dict[str, Lexicon]:
    """Pair the phrases of each language that share a translation."""

    def lexicon_of(lang: str) -> Lexicon:
        graph = build_graph(space, lang, edges, settings.aligners_pooled, pooled=not settings.follows_paper)
        if settings.follows_paper:
            return plain_lexicon(space, lang, graph, PAPER_SURPLUS * settings.keep)
        sides = sides_in(space, lang, [(one.languages, one.bitext) for one in alignments])
        return full_lexicon(space, lang, graph, sides, [one for one in earlier if one.lang == lang])

    return dict(zip(languages, space.each(lexicon_of, languages)))


def apply_models(
    space: Workspace, lexicons: dict[str, Lexicon], settings: Settings, earlier: Sequence[Lexicon] = ()
) -> dict[str, Lexicon]:
    """Find the fragments, and embed the other phrases."""
    if settings.follows_paper:
        return lexicons
    found = space.each(lambda lexicon: with_units(space, lexicon), lexicons.values())
    if settings.encoder:
        found = with_vectors(space, found, settings.encoder, settings.embedded_phrases, earlier)
    return dict(zip(lexicons, found))


def with_examples(built: Ranked) -> list[Alignment]:
    """The corpora that examples come from. A further pivot's serves only a language that is in no other."""
    chosen = [one for one, text in zip(built.alignments, built.texts) if not text.parallel.is_extra]
    for lang in built.lists:
        if not any(lang in one.languages for one in chosen):
            chosen += [one for one in built.alignments if lang in one.languages][:1]
    return chosen


def sentences(space: Workspace, aligned: Alignment, settings: Settings) -> Linked:
    """Where the examples of a corpus's phrases are found."""
    if settings.follows_paper:
        return Linked(aligned.languages, aligned.bitext, aligned.best)
    verbatim = extract_verbatim(space, aligned.languages, aligned.bitext, aligned.best)
    return Linked(aligned.languages, aligned.bitext, aligned.best, verbatim)


def publish_amended(
    space: Workspace, path: Path, meta: dict[str, Any], ranked: dict[str, Stage], examples: Stage, corrections: Given
) -> tuple[dict[str, Any], AmendReport]:
    """The uncorrected database stays in the work folder, so that no reader of `path` ever sees it."""
    with work_folder.temporary(space.root) as folder:
        publish(space, folder / path.name, meta, ranked, examples)
        with space.timed("amend"):
            amended = write_amended(folder / path.name, path, corrections, flag="--db")
    return open_store(path).meta, amended
