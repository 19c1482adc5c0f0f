"""The dictionaries in the archives that `freedict:` downloads. One that can't be read is left out."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pyarrow.parquet as pq

from ppdb.builders.corpus.downloads import freedict
from ppdb.builders.corpus.downloads.freedict_index import Release
from ppdb.builders.corpus.papers import papers_among, with_papers
from ppdb.builders.dictionary import dictd, tei
from ppdb.builders.dictionary.format import Candidate, Dictionary
from ppdb.builders.dictionary.reading import read_dictionary
from ppdb.builders.dictionary.starter import Planned
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.errors import InputError, cause_of
from ppdb.io.files import Alias, Content, contents, file_name, sha256
from ppdb.records import Source

# By the ending of the main file. An archive has others too, such as a Makefile and schemas.
_FORMATS = {".dict.dz": dictd.FORMAT, ".dict": dictd.FORMAT, ".tei": tei.FORMAT}


def freedict_dictionaries(
    space: Workspace, folder: Path, selection: freedict.Selection, stored: list[str]
) -> list[Planned]:
    """Download them to `folder`, and read their headers."""
    planned = []
    for release, archive in freedict.fetched(space, folder, selection):
        leave_out = partial(_leave_out, space, selection, release)
        try:
            members = list(contents(archive))
            dictionary, size = _recognise(archive, members)
        except InputError as error:
            leave_out(error)
            continue
        # Its title may name a language by another code than the build's, such as `no` for `nb`.
        dictionary = dictionary._replace(languages=release.languages(stored))
        credit = f"{dictionary.credit or release.name}, freedict.org"
        source = Source(release.argument, sha256(archive), credit, dictionary.licence, dictionary.terms)
        read = cache(partial(_read, space, dictionary, source, stored, leave_out))
        planned.append(Planned(with_papers(source, papers_among(members)), size / 1e6, read))
    return planned


def _recognise(archive: Alias, members: list[Content]) -> tuple[Dictionary, float]:
    """The dictionary, and the size of its main file."""
    files = [member.file for member in members]
    for ending, form in _FORMATS.items():
        for file, size, _ in members:
            if file_name(file).endswith(ending) and (dictionary := form.recognise(Candidate(file, files, None))):
                return dictionary, size
    raise InputError(f"{archive.name} holds neither dictd nor TEI files; leave it out")


def _read(
    space: Workspace, dictionary: Dictionary, source: Source, stored: list[str], leave_out: Callable[[InputError], None]
) -> Stage:
    try:
        stage = read_dictionary(space, dictionary, source.sha256, stored)
        if any(pq.read_metadata(shard).num_rows for shard in stage.shards()):
            return stage
        raise InputError(f"{dictionary.name} has no translation in it; leave it out")
    except InputError as error:
        leave_out(error)
    return space.stage("dictionary left out", source.sha256, lambda folder: None)


def _leave_out(space: Workspace, selection: freedict.Selection, release: Release, error: InputError) -> None:
    """The archive is as FreeDict published it, so a reader's remedy, such as to download it again, is of no use."""
    selection.leave_out(space, release, InputError(f"{cause_of(error)}; give another dictionary, or a corpus"))
