"""What FreeDict offers, from its index. The fields are those that `fd_api` of FreeDict's tools writes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ppdb.builders.corpus.downloads.services import read_json, service_address
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import ResourceError
from ppdb.io.files import is_url, label
from ppdb.lang.codes import standard_code

ADDRESS_VARIABLE = "PPDB_FREEDICT_INDEX"
_ADDRESS = "https://freedict.org/freedict-database.json"
PREFIX = "freedict:"

# In order of preference. `dict-bz2` and `dict-tgz` are older dictd archives, and `src` has the TEI.
_PLATFORMS = ("dictd", "dict-bz2", "dict-tgz", "src")
_NAME = re.compile(r"[a-z]{3}-[a-z]{3}")
_SHA512 = re.compile(r"[0-9a-fA-F]{128}")
# eng-rom is English-Romanian, though ISO 639 gives that code to Romani.
_MISNAMED = {"eng-rom": "eng-ron"}


class Release(NamedTuple):
    """The archive of one dictionary. `name` is two ISO 639-3 codes, such as por-eng."""

    name: str
    version: str
    url: str
    sha512: str
    bytes: int

    @property
    def argument(self) -> str:
        return PREFIX + self.name

    def languages(self, stored: Sequence[str]) -> LanguagePair:
        src, trg = _MISNAMED.get(self.name, self.name).split("-")
        return own_code(src, stored), own_code(trg, stored)


class Index(NamedTuple):
    releases: list[Release]
    # The dictionaries that have no archive in a format that is read, or none with a checksum.
    unusable: list[Release]

    def of_language(self, lang: str, stored: Sequence[str]) -> list[Release]:
        return [release for release in self.releases if lang in release.languages(stored)]


def own_code(code: str, stored: Sequence[str]) -> str:
    """The code that this build has for the language: `nb` for `nor` if it stores `nb`, and otherwise `no`."""
    standard = standard_code(code)
    return next((lang for lang in stored if standard_code(lang) == standard), standard)


def read_index(space: Workspace) -> Index:
    address = service_address(ADDRESS_VARIABLE, _ADDRESS)
    try:
        # Its last entry describes FreeDict's own software, and has no name.
        entries = [entry for entry in read_json(space, address) if _NAME.fullmatch(entry.get("name", ""))]
        found = {entry["name"]: _preferred(entry) for entry in entries}
    except (AttributeError, KeyError, TypeError, ValueError):
        found = {}
    if not found:
        raise ResourceError(
            f"{label(address)} is not FreeDict's index; "
            f"check {ADDRESS_VARIABLE}, or give the URL or a copy of each dictionary in place of its name"
        )
    releases = sorted(found.values())
    return Index([one for one in releases if one.url], [one for one in releases if not one.url])


def _preferred(entry: Mapping[str, Any]) -> Release:
    """Its `url` is empty if no archive will do."""
    usable = [
        row
        for row in entry.get("releases") or ()
        if row.get("platform") in _PLATFORMS and is_url(row.get("URL")) and _SHA512.fullmatch(str(row.get("checksum")))
    ]
    if not usable:
        return Release(entry["name"], "", "", "", 0)
    row = max(usable, key=lambda row: (-_PLATFORMS.index(row["platform"]), str(row.get("date"))))
    # Numbers come as strings.
    size = str(row.get("size"))
    version = str(row.get("version", ""))
    return Release(entry["name"], version, row["URL"], row["checksum"].lower(), int(size) if size.isdecimal() else 0)
