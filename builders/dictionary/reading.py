"""The dictionary stage: telling which published format a file is in, and converting it to edges."""

import os
from collections.abc import Sequence
from pathlib import Path

from ppdb.builders.corpus.recognising import Warn
from ppdb.builders.dictionary import cedict, dictd, ding, jmdict, tei, wordnet
from ppdb.builders.dictionary.format import Candidate, Dictionary, convert
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label, outermost
from ppdb.lang.codes import standard_code

# In the order in which they are tried. A file in none of them is read as a table.
FORMATS = [
    wordnet.FORMAT,
    dictd.FORMAT,
    tei.FORMAT,
    jmdict.FORMAT,
    cedict.FORMAT,
    ding.FORMAT,
]


def files_of(paths: Sequence[StrPath]) -> list[StrPath]:
    """The paths, with all the files of a dictionary that has several in place of its folder or of one of them."""
    files: list[StrPath] = []
    for path in paths:
        expanded = Path(os.path.expanduser(path))
        several = [file for form in FORMATS for file in form.files_for(expanded)]
        if several:
            files += [file for file in several if file not in files]
        else:
            files.append(path)
    return files


def find_dictionaries(
    files: Sequence[StrPath], stored: list[str], encoding: str | None, warn: Warn
) -> tuple[list[Dictionary], list[StrPath]]:
    """Those in a published format, and the files that are left."""
    found: list[Dictionary] = []
    candidates = {path: Candidate(path, files, encoding) for path in files}
    own_archives: set[StrPath] = set()
    taken: set[StrPath] = set()
    for form in FORMATS:
        for path, candidate in candidates.items():
            if path in taken or outermost(path) in own_archives:
                continue
            if dictionary := form.recognise(candidate):
                found.append(_in_stored_codes(dictionary, stored))
                _check_languages(found[-1], stored)
                taken.update(dictionary.files)
        own_archives = {outermost(one.files[0]) for one in found if one.format.has_own_archive}

    left = [path for path in files if path not in taken]
    for archive in dict.fromkeys(outermost(path) for path in left if outermost(path) in own_archives):
        read = ", ".join(file_name(path) for path in files if path in taken and outermost(path) == archive)
        warn(f"{label(archive)}: read {read}, and passed over the rest; to read another, unpack it and give it")
    return found, [path for path in left if outermost(path) not in own_archives]


def _in_stored_codes(dictionary: Dictionary, stored: list[str]) -> Dictionary:
    """FreeDict's Norwegian serves a build of `nb`."""
    by_standard = {standard_code(lang): lang for lang in stored}
    codes = (lang if lang in stored else by_standard.get(standard_code(lang), lang) for lang in dictionary.languages)
    return dictionary._replace(languages=tuple(codes))


def _check_languages(dictionary: Dictionary, stored: list[str]) -> None:
    if set(dictionary.languages).isdisjoint(stored):
        raise InputError(
            f"{dictionary.name} is a dictionary of {', '.join(dictionary.languages)}, and this build stores "
            f"{', '.join(stored)}; leave it out, or give one of its languages as --lang or --pivot"
        )


def read_dictionary(space: Workspace, dictionary: Dictionary, identity: object, stored: list[str]) -> Stage:
    def work(folder: Path) -> None:
        form = dictionary.format
        space.fill("dictionary", convert, folder, ((form.find_edges, *call) for call in form.calls(dictionary, stored)))

    inputs = identity, dictionary.encoding, dictionary.languages, sorted(stored)
    return space.stage(f"dictionary {file_name(dictionary.files[0])}", inputs, work)
