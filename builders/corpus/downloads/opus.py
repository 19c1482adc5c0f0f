"""From `opus:NAME` to a corpus's Moses zip, with its credit and licence."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ppdb.builders.corpus.downloads.opus_index import PREFIX, Index, language_of, latest, variants
from ppdb.builders.corpus.downloads.streams import saved
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.corpus.papers import licence_line, papers_among
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import InputError
from ppdb.io.files import Alias, StrPath, contents
from ppdb.lang.codes import is_in_usual_script
from ppdb.records import OpusCorpus
from ppdb.units import amount

_ARGUMENT = re.compile(r"(?P<name>[^@:]+) (@(?P<version>[^@:]+))? (:(?P<codes>\w+(-\w+)?))?", re.VERBOSE)


class Wanted(NamedTuple):
    """The parts of `opus:NAME@VERSION:CODES`. The codes are in lower case."""

    name: str
    version: str | None
    codes: list[str]


def fetched(space: Workspace, folder: Path, paths: Sequence[StrPath], choices: Sequence[LanguagePair]) -> list[StrPath]:
    """The same files, with a zip in `folder` for each language pair in place of each `opus:NAME`."""
    names = [path for path in paths if isinstance(path, str) and path.lower().startswith(PREFIX)]
    if not names:
        return list(paths)
    # A wrong name is refused before any corpus is downloaded.
    index = Index(space)
    resolved = {name: _resolve(space, index, _parse(name), choices) for name in names}
    files: list[StrPath] = []
    for path in paths:
        if isinstance(path, str) and path in resolved:
            files += [_download(space, folder, corpus) for corpus in resolved[path]]
        else:
            files.append(path)
    return files


def _parse(argument: str) -> Wanted:
    parts = _ARGUMENT.fullmatch(argument[len(PREFIX) :])
    if not parts:
        raise InputError(f"{argument!r} names no corpus; give opus:NAME or opus:NAME@VERSION, as ppdb corpora lists")
    codes = parts["codes"].lower().split("-") if parts["codes"] else []
    return Wanted(parts["name"], parts["version"], codes)


def _resolve(space: Workspace, index: Index, wanted: Wanted, choices: Sequence[LanguagePair]) -> list[OpusCorpus]:
    """The corpus in each of the language pairs that it has."""
    languages = {lang for pair in choices for lang in pair}
    for code in wanted.codes:
        if not language_of(code, languages):
            raise InputError(f"{code} is not a language of this build; name it with --lang or --pivot")
    found = []
    lacking = []
    for pair in choices:
        versions = [corpus for corpus in index.corpora(pair) if corpus.name.lower() == wanted.name.lower()]
        if versions:
            found.append(_choose(space, versions, wanted, pair))
        else:
            lacking.append(pair)
    if not found:
        raise _unknown(index, wanted.name, choices)
    for pair in lacking:
        space.say(f"warning: OPUS has no {found[0].name} in {'-'.join(pair)}")
    return found


def _unknown(index: Index, name: str, choices: Sequence[LanguagePair]) -> InputError:
    known = {corpus.name.lower(): corpus.name for pair in choices for corpus in index.corpora(pair)}
    near = difflib.get_close_matches(name.lower(), known)
    near += [other for other in known if name.lower() in other and other not in near]
    lang, pivot = choices[0]
    remedy = f"see what there is with: ppdb corpora --lang {lang} --pivot {pivot}"
    if near:
        remedy = f"try {', '.join(PREFIX + known[other] for other in near[:5])}, or {remedy}"
    pairs = " or ".join("-".join(pair) for pair in choices)
    return InputError(f"OPUS has no corpus {name!r} in {pairs}; {remedy}")


def _choose(space: Workspace, versions: list[OpusCorpus], wanted: Wanted, pair: LanguagePair) -> OpusCorpus:
    """The version and the codes that were asked for, or else the latest version's largest text in the usual script."""
    where = f"{versions[0].name} in {'-'.join(pair)}"
    codes = {code for code in wanted.codes if language_of(code, pair)}
    fitting = [corpus for corpus in versions if codes <= {code.lower() for code in corpus.languages}]
    if not fitting:
        raise InputError(f"OPUS has {where}, but not in {'-'.join(sorted(codes))}; give {_either(versions)}")
    if wanted.version:
        known = ", ".join(sorted({corpus.version for corpus in fitting}))
        fitting = [corpus for corpus in fitting if _bare(corpus.version) == _bare(wanted.version)]
        if not fitting:
            raise InputError(f"OPUS has no version {wanted.version!r} of {where}; give one of {known}")
    texts = latest(fitting)
    if codes:
        # The other side is then wanted in its plain code.
        fewest = min(len(variants(text.languages, pair)) for text in texts)
        texts = [text for text in texts if len(variants(text.languages, pair)) == fewest]
    are_counted = all(text.pairs for text in texts)

    def preference(text: OpusCorpus) -> tuple[bool, bool, int]:
        size = text.pairs if are_counted and text.pairs else text.bytes
        return text.is_latest, all(map(is_in_usual_script, text.languages)), size

    largest, *others = sorted(texts, key=preference, reverse=True)
    if others:
        rest = ", ".join(map(_with_size, others))
        space.say(f"OPUS has several texts of {where}: taking {_with_size(largest)}, and not {rest}")
    return largest


def _with_size(corpus: OpusCorpus) -> str:
    size = f"{corpus.pairs:,} pairs" if corpus.pairs else amount(corpus.bytes)
    return f"{corpus.argument} ({size}{'' if corpus.is_latest else ', in an earlier version'})"


def _bare(version: str) -> str:
    return version.lower().removeprefix("v")


def _either(corpora: Sequence[OpusCorpus]) -> str:
    return " or ".join(sorted({corpus.argument for corpus in corpora}))


def _download(space: Workspace, folder: Path, corpus: OpusCorpus) -> Alias:
    name = f"{PREFIX}{corpus.name}@{corpus.version}:{'-'.join(corpus.languages)}"
    space.say(f"{name} is a download of {amount(corpus.bytes)}, unless it is cached")
    [[copy]] = saved(space, folder, [[corpus.url]], urls=True)
    file = Alias(Path(copy), name)
    members = list(contents(file))
    if members[0].file == file:
        raise InputError(f"{name} did not come as a zip; run again later, or give a copy of the corpus")
    licence = licence_line(papers_among(members)) or "not stated, so see its page at OPUS"
    space.say(f"{name} has this licence: {licence}")
    credit = f"the makers of {corpus.name}, through OPUS (Tiedemann 2012), opus.nlpl.eu"
    return file._replace(credit=credit, licence=licence)
