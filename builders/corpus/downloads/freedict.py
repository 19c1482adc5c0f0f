"""From `freedict:`, `freedict:CODE` and `freedict:NAME` to the archives of FreeDict's dictionaries."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from ppdb.builders.corpus.downloads import cache
from ppdb.builders.corpus.downloads.freedict_index import PREFIX, Index, Release, own_code, read_index
from ppdb.builders.corpus.downloads.opus_index import corpus_remedy
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import Error, InputError, cause_of
from ppdb.io.connection import refusal
from ppdb.io.download import DownloadError
from ppdb.io.files import Alias, StrPath
from ppdb.units import amount

_CODES = re.compile(r"([a-z]{2,3}(-[a-z]{2,3})?)?")
_SUGGESTED = 5
_COPIES_OF_JMDICT = ("jpn-deu", "jpn-eng", "jpn-fra", "jpn-rus")


class Needs(NamedTuple):
    """What the choice depends on, beside the arguments."""

    # `freedict:` alone is for this language. With the pivots too, English would bring a third of FreeDict.
    lang: str
    stored: list[str]
    # The stored languages that no other input has.
    lacking: list[str]
    has_starter: bool


@dataclass
class Selection:
    """The dictionaries that a build takes from FreeDict."""

    # What each argument stands for. Its spelling here is the same however it was typed, and whatever FreeDict has.
    by_argument: dict[str, list[Release]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The arguments that name those which could not be read.
    left_out: set[str] = field(default_factory=set)

    @property
    def releases(self) -> list[Release]:
        return sorted({release for releases in self.by_argument.values() for release in releases})

    @property
    def summary(self) -> str:
        count = len(self.releases)
        size = download_size(self.releases)
        return f"{count} {'dictionary' if count == 1 else 'dictionaries'}, a download of {size} unless cached"

    def leave_out(self, space: Workspace, release: Release, error: Error) -> None:
        """Go on without a dictionary, unless it is the last that some argument stands for."""
        self.left_out.add(release.argument)
        for releases in self.by_argument.values():
            if release in releases and all(one.argument in self.left_out for one in releases):
                raise error
        space.say(f"warning: {release.argument} is left out: {cause_of(error)}")


def download_size(releases: Sequence[Release]) -> str:
    size = sum(release.bytes for release in releases)
    return amount(size) if size >= 100_000 else "under 0.1 MB"


def split(dictionaries: Sequence[StrPath]) -> tuple[list[StrPath], list[str]]:
    """The files, and the arguments that ask for FreeDict's dictionaries."""
    arguments = [path for path in dictionaries if isinstance(path, str) and path.lower().startswith(PREFIX)]
    return [path for path in dictionaries if path not in arguments], arguments


def select(space: Workspace, arguments: list[str], needs: Needs) -> Selection:
    """What the arguments ask for, and all that FreeDict has for each lacking language that they don't cover."""
    selection = Selection()
    if not arguments and not needs.lacking:
        return selection
    wanted = [_codes(argument) or [needs.lang] for argument in arguments]
    index = read_index(space) if arguments else _index_unasked(space, needs.lacking[0])

    covered: set[str] = set()
    for codes in wanted:
        if len(codes) == 2:
            release = _named(index, "-".join(codes), needs.stored)
            selection.by_argument[release.argument] = [release]
            covered.update(release.languages(needs.stored))
            continue
        lang = own_code(codes[0], needs.stored)
        if lang not in needs.stored:
            raise InputError(f"{codes[0]} is not a language of this build; name it with --lang or --pivot")
        if not index.of_language(lang, needs.stored):
            raise InputError(
                f"FreeDict has no dictionary of {lang!r}; leave out --dictionary {PREFIX}, "
                f"and give one of your own or a corpus from ppdb corpora --lang {lang}"
            )
        _add_language(selection, index, lang, needs)
        covered.add(lang)
    for lang in needs.lacking:
        if lang in covered:
            continue
        if not index.of_language(lang, needs.stored):
            raise InputError(f"neither the starter data nor FreeDict has {lang!r}; {corpus_remedy(lang)}")
        selection.notes.append(f"the starter data has no {lang!r}, so this uses --dictionary {PREFIX}{lang}")
        _add_language(selection, index, lang, needs)
    return selection


def _index_unasked(space: Workspace, lang: str) -> Index:
    """The user didn't name FreeDict, so an error says why it is needed, and how to do without."""
    try:
        return read_index(space)
    except Error as error:
        # Not a ResourceError, since programs catch an InputError for a language that the starter lacks.
        raise InputError(
            f"the starter data has no {lang!r}, and asking FreeDict failed: {cause_of(error)}; "
            f"run again when FreeDict can be reached, {corpus_remedy(lang)}"
        ) from None


def _codes(argument: str) -> list[str]:
    codes = argument[len(PREFIX) :].lower()
    if not _CODES.fullmatch(codes):
        raise InputError(f"{argument!r} names no dictionary; give {PREFIX} alone, or a name such as {PREFIX}por-eng")
    return codes.split("-") if codes else []


def _add_language(selection: Selection, index: Index, lang: str, needs: Needs) -> None:
    releases = index.of_language(lang, needs.stored)
    copies = [release for release in releases if needs.has_starter and release.name in _COPIES_OF_JMDICT]
    if copies:
        names = ", ".join(release.argument for release in copies)
        selection.notes.append(f"passed over what FreeDict made from JMdict, which the starter data has: {names}")
    selection.by_argument[PREFIX + lang] = [release for release in releases if release not in copies]
    for release in index.unusable:
        if lang in release.languages(needs.stored):
            selection.notes.append(f"warning: {release.argument} is left out: {_no_archive(release)}")


def _no_archive(release: Release) -> str:
    return f"FreeDict's index has no dictd or TEI archive of {release.name} with a checksum"


def _named(index: Index, name: str, stored: list[str]) -> Release:
    """Our own codes serve too, as in pt-en."""
    listed = index.releases + index.unusable
    pair = tuple(own_code(code, stored) for code in name.split("-"))
    fitting = [one for one in listed if one.name == name] or [one for one in listed if one.languages(stored) == pair]
    if not fitting:
        raise _unknown(index, name, pair, stored)
    release = fitting[0]
    if set(release.languages(stored)).isdisjoint(stored):
        raise InputError(
            f"{release.argument} is a dictionary of {', '.join(release.languages(stored))}, and this build stores "
            f"{', '.join(stored)}; leave it out, or give one of its languages as --lang or --pivot"
        )
    if not release.url:
        raise InputError(f"{_no_archive(release)}; leave it out, or give a copy of the dictionary")
    return release


def _unknown(index: Index, name: str, pair: tuple[str, ...], stored: list[str]) -> InputError:
    useful = [one for one in index.releases if not set(one.languages(stored)).isdisjoint(stored)]
    reverse = [one.name for one in useful if one.languages(stored) == pair[::-1]]
    near = list(dict.fromkeys(reverse + difflib.get_close_matches(name, [one.name for one in useful], _SUGGESTED)))
    remedy = f"see what there is with --dictionary {PREFIX} --dry-run"
    if near:
        remedy = f"try {', '.join(PREFIX + other for other in near[:_SUGGESTED])}, or {remedy}"
    return InputError(f"FreeDict has no dictionary {name!r}; {remedy}")


def fetched(space: Workspace, folder: Path, selection: Selection) -> Iterator[tuple[Release, Alias]]:
    """Each archive, in `folder`. A failure that another run may mend stops the build."""
    for release in selection.releases:
        copy = folder / f"{release.name}.archive"
        copy.unlink(missing_ok=True)
        try:
            cache.save_checked(space, release.url, release.argument, release.sha512, copy)
        except DownloadError as error:
            if error.failure != refusal(HTTPStatus.NOT_FOUND):
                raise
            selection.leave_out(space, release, error)
        else:
            yield release, Alias(copy, release.argument)
