"""The dictionaries in the archives that `freedict:` downloads. One that can't be read is left out."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ppdb.builders.corpus.downloads import freedict
from ppdb.builders.corpus.papers import papers_among, with_papers
from ppdb.builders.dictionary import dictd, tei
from ppdb.builders.dictionary.format import Candidate, Dictionary, convert
from ppdb.builders.dictionary.starter import Facts, Planned
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.errors import InputError, cause_of
from ppdb.io.files import Alias, Content, contents, file_name, sha256
from ppdb.records import Source

# By the ending of the main file. An archive has others too, such as a Makefile and schemas.
_FORMATS = {".dict.dz": dictd.FORMAT, ".dict": dictd.FORMAT, ".tei": tei.FORMAT}
# The median ratio of the two files' sizes, in seven of FreeDict's dictionaries.
_TEI_PER_INDEX = 23
# An archive is as FreeDict published it, so a reader's own remedy, such as to download it again, is of no use.
_REMEDY = "give another dictionary, or a corpus"


def freedict_dictionaries(
    space: Workspace, folder: Path, selection: freedict.Selection, stored: list[str]
) -> list[Planned]:
    """Download them to `folder`, and read their headers."""
    planned = []
    for release, archive in freedict.fetched(space, folder, selection):
        leave_out = partial(selection.leave_out, space, release)
        try:
            members = list(contents(archive))
            dictionary = _recognise(archive, members)
        except InputError as error:
            leave_out(InputError(f"{cause_of(error)}; {_REMEDY}"))
            continue
        # Its title may name a language by another code than the build's, such as `no` for `nb`.
        dictionary = dictionary._replace(languages=release.languages(stored))
        credit = f"{dictionary.credit or release.name}, freedict.org"
        source = Source(release.argument, sha256(archive), credit, dictionary.licence, dictionary.terms)
        read = partial(_read, space, dictionary, source, stored, leave_out)
        megabytes = _megabytes_as_tei(dictionary, members)
        planned.append(Planned(with_papers(source, papers_among(members)), megabytes, read))
    return planned


def _recognise(archive: Alias, members: list[Content]) -> Dictionary:
    files = [member.file for member in members]
    for ending, form in _FORMATS.items():
        for file in files:
            if file_name(file).endswith(ending) and (dictionary := form.recognise(Candidate(file, files, None))):
                return dictionary
    raise InputError(f"{archive.name} holds neither dictd nor TEI files; {_REMEDY}")


def _megabytes_as_tei(dictionary: Dictionary, members: list[Content]) -> float:
    sizes = {member.file: member.size / 1e6 for member in members}
    if dictionary.format is dictd.FORMAT:
        _, index = dictionary.files
        return _TEI_PER_INDEX * sizes[index]
    return sum(sizes[file] for file in dictionary.files)


def _read(
    space: Workspace, dictionary: Dictionary, source: Source, stored: list[str], leave_out: Callable[[InputError], None]
) -> Stage:
    """One that is left out gives a stage with no edges."""
    inputs = source.sha256, dictionary.languages, sorted(stored)
    stage = space.stage(f"dictionary {source.name}", inputs, partial(_convert, space, dictionary, stored))
    if stage.facts["fault"]:
        leave_out(InputError(f"{stage.facts['fault']}; {_REMEDY}"))
    return stage


def _convert(space: Workspace, dictionary: Dictionary, stored: list[str], folder: Path) -> Facts:
    fault = ""

    def calls() -> Iterator[tuple[Any, ...]]:
        # An error that reached the scheduler would stop the workers, which the rest of the build needs.
        nonlocal fault
        try:
            for call in dictionary.format.calls(dictionary, stored):
                yield dictionary.format.find_edges, *call
        except InputError as error:
            fault = cause_of(error)

    shards = space.fill("dictionary", convert, folder, calls())
    if not fault and not any(pq.read_metadata(shard).num_rows for shard in shards):
        fault = f"{dictionary.name} has no translation in it"
    if fault and shards:
        space.discard(*shards)
    return {"fault": fault}
