"""What a build says: the forecast before it, the reports after it, and what the database says about itself."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.builders.align.stages import Alignment
from ppdb.builders.amend.amending import AmendReport
from ppdb.builders.corpus.pairs import ReadOptions
from ppdb.builders.corpus.parallel import Parallel
from ppdb.builders.corpus.reading import Text
from ppdb.builders.plan import JPARACRAWL_CREDIT, Plan
from ppdb.builders.rank.selection import CUT
from ppdb.builders.runtime import work_folder
from ppdb.builders.runtime.estimate import estimate, free_gigabytes
from ppdb.builders.runtime.workspace import Stage, Workspace, fingerprint
from ppdb.builders.settings import Settings
from ppdb.errors import InputError
from ppdb.lang.credits import library_sources
from ppdb.public import public
from ppdb.units import amount, duration
from ppdb.version import VERSION

_TOKENS_IN_A_MEGABYTE = 200_000


class CorpusReport(NamedTuple):
    """What became of one language pair's sentences. `dropped` counts them by reason."""

    languages: tuple[str, str]
    read: int
    dropped: dict[str, int]
    neural_pairs: int
    # An estimate of the neural aligner's time on every pair.
    neural_seconds_for_all: float
    # Where the sides are swapped, out of step or in the wrong language.
    warnings: tuple[str, ...] = ()
    # It is the starter's text, in a build that has the user's too.
    is_starter: bool = False


@public
class BuildReport(NamedTuple):
    """What `ppdb.build` did. `languages` gives each one's number of `phrases` and of `pairs`.

    `amended` says what `add` and `block` did, if they were given.
    """

    path: Path
    signature: str
    corpora: list[CorpusReport]
    languages: dict[str, dict[str, int]]
    seconds: dict[str, float]
    work_dir: Path = Path()
    work_bytes: int = 0
    amended: AmendReport | None = None


def forecast(space: Workspace, plan: Plan, settings: Settings) -> None:
    """Say what the build will take, and on what terms its result may be used."""
    parallels = [parallel for part in plan.parts for parallel in part.parallels]
    megabytes = sum(parallel.megabytes for parallel in parallels)
    in_dictionaries = sum(part.dictionary_megabytes for part in plan.parts)
    device = settings.encoder.device if settings.encoder else None
    workers = cluster.threads() if (cluster := space.scheduler.cluster) else space.workers
    seconds, disk = estimate(megabytes, in_dictionaries, _neural_share(parallels, settings), device, workers)
    space.say(
        f"estimated from scratch: about {duration(seconds)} and {amount(disk * 1e9)} of disk in {space.root}, "
        f"within {amount(space.memory.limit * 1e6)} of memory"
    )
    for source in plan.sources:
        if source.credit == JPARACRAWL_CREDIT:
            space.say(f"{source.name} is {source.credit}: {source.licence}")
        elif source.licence and not source.credit:
            space.say(f"{source.name} has this licence: {source.licence}")
    free = free_gigabytes(space.root)
    if disk > free:
        space.say(f"warning: only {amount(free * 1e9)} of that disk is free; a larger one can be given with --work-dir")


def _neural_share(parallels: Sequence[Parallel], settings: Settings) -> float:
    """How much of the text the encoder sees. Beside the user's budget, the starter's is too small to count."""
    if settings.encoder is None or not parallels:
        return 0
    pairs, tokens = settings.budget
    encoded = 0.0
    for parallel in parallels:
        if parallel.is_extra or (parallel.is_starter and tokens):
            continue
        share = 1.0 if pairs is None else min(pairs / parallel.pairs, 1)
        encoded += min(share * parallel.megabytes, math.inf if tokens is None else tokens / _TOKENS_IN_A_MEGABYTE)
    return encoded / (sum(parallel.megabytes for parallel in parallels) or 1)


def corpus_reports(texts: Sequence[Text], alignments: Sequence[Alignment]) -> list[CorpusReport]:
    return [
        CorpusReport(
            languages=text.parallel.languages,
            read=text.bitext.stage.facts["read"],
            dropped=text.bitext.stage.facts["dropped"],
            neural_pairs=int(alignment.neural.facts["pairs"]) if alignment.neural else 0,
            neural_seconds_for_all=alignment.neural.facts["seconds_for_all"] if alignment.neural else 0.0,
            warnings=tuple(text.warnings),
        )
        for text, alignment in zip(texts, alignments)
        if not text.parallel.is_extra
    ]


def signature(plan: Plan, settings: Settings) -> str:
    """One line that names all that a result depends on."""
    parts = {"v": VERSION, "method": settings.method, "langs": "-".join(plan.languages), "keep": settings.keep}
    if settings.encoder:
        model, layer, device, precision = settings.encoder
        parts |= {"encoder": Path(model).name, "layer": layer or "auto", "device": device, "precision": precision}
        parts["neural"] = str(settings.budget)
    if any(parallel.tokenized for parallel in plan.parallels):
        parts["given"] = fingerprint([one.identity for one in plan.parallels if one.linked])[:8]
    options = plan.parallels[0].options if plan.parallels else ReadOptions()
    if options.min_score is not None or options.keep_duplicates or options.columns:
        parts["read"] = fingerprint(options.min_score, options.keep_duplicates, options.columns)[:8]
    if plan.starter:
        parts["starter"] = "merged"
    if archives := plan.freedict_digests():
        parts["freedict"] = fingerprint(archives)[:8]
    parts["inputs"] = plan.inputs[:8]
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def refuse_empty(path: Path, ranked: Sequence[Stage], corpora: Sequence[CorpusReport]) -> None:
    """A database with no entry is of no use, and must not take the place of one that has some."""
    if not any(stage.facts["entries"] for stage in ranked):
        read = sum(corpus.read for corpus in corpora)
        kept = read - sum(sum(corpus.dropped.values()) for corpus in corpora)
        raise InputError(
            f"no paraphrase was found, so {path} is not written: {kept:,} of {read:,} sentence pairs were kept; "
            "give more text or a --dictionary, or a lower --min-score if that dropped the rest"
        )


def metadata(plan: Plan, settings: Settings, reports: list[CorpusReport]) -> dict[str, Any]:
    """What the file says about itself. It holds no time or path, so equal builds give equal files."""
    # The paper's method stores neither forms nor anything that rests on a word's frequency.
    libraries = [] if settings.follows_paper else library_sources(plan.languages)
    return {
        "signature": signature(plan, settings),
        "inputs": plan.inputs,
        "method": settings.method,
        **({} if settings.follows_paper else {"cut": CUT._asdict()}),
        "sources": [source._asdict() for source in plan.sources_with_terms() + libraries],
        "corpora": [
            {
                "languages": report.languages,
                "read": report.read,
                "dropped": dict(sorted(report.dropped.items())),
                "neural_pairs": report.neural_pairs,
            }
            for report in reports
        ],
    }


def build_report(
    space: Workspace, path: Path, stored: dict[str, Any], corpora: list[CorpusReport], amended: AmendReport | None
) -> BuildReport:
    return BuildReport(
        path=path,
        signature=stored["signature"],
        corpora=corpora,
        languages=stored["languages"],
        seconds=space.seconds,
        work_dir=space.root,
        work_bytes=work_folder.size_of(space.root),
        amended=amended and amended._replace(path=path),
    )


def corpus_summary(corpus: CorpusReport) -> Iterator[str]:
    """A report in lines for the user."""
    name = ("the starter's " if corpus.is_starter else "") + "-".join(corpus.languages)
    dropped = sum(corpus.dropped.values())
    counts = f"{name}: {corpus.read:,} pairs read, {dropped:,} dropped"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(corpus.dropped.items()))
    yield f"{counts} ({reasons})" if dropped else counts

    if corpus.warnings:
        noun = "warning" if len(corpus.warnings) == 1 else "warnings"
        yield f"{name}: see the {len(corpus.warnings)} {noun} above about its text"
    if corpus.neural_pairs == corpus.read - dropped:
        yield f"{name}: the encoder saw all {corpus.neural_pairs:,} pairs"
    elif corpus.neural_pairs:
        yield (
            f"{name}: the encoder saw {corpus.neural_pairs:,} pairs; "
            f"--neural-pairs all would take about {duration(corpus.neural_seconds_for_all)}"
        )
