"""`ppdb amend`: copy a database, with the user's corrections in place of any earlier ones."""

import hashlib
import re
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from ppdb import catalog, extras
from ppdb.builders.amend.expanding import Expanded
from ppdb.builders.amend.given import Given, Paths, listed
from ppdb.builders.amend.given import read_given as read_given
from ppdb.builders.amend.lists import Corrected
from ppdb.builders.publish.claim import claiming
from ppdb.errors import DatabaseError, InputError
from ppdb.io.files import StrPath
from ppdb.outputs import Output, check_apart
from ppdb.public import public
from ppdb.store.corrections import ADD, BLOCK, Correction, summary
from ppdb.store.finding import Finder
from ppdb.store.original import Original
from ppdb.store.reader import CORRECTIONS, FORMAT, open_store
from ppdb.store.target import check_target
from ppdb.store.writer import whole_or_nothing, write_file
from ppdb.text import language_code

_AMENDED = re.compile(r"\|amended:\w+$")
_UNMATCHED_SHOWN = 20


@public
class AmendReport(NamedTuple):
    """What `ppdb.amend` did.

    `languages` has each language's numbers of `phrases` and `pairs` now. `corrections` has, for each language that has
    any, how many pairs were `added` (each way counts) and `blocked`, how many `blocked_phrases` there are, and how many
    `entries` changed. `unmatched` describes each line to block that took nothing out.
    """

    path: Path
    languages: dict[str, dict[str, int]]
    corrections: dict[str, dict[str, int]]
    unmatched: list[str]

    @property
    def warnings(self) -> list[str]:
        """The first few lines that matched nothing, as messages."""
        shown = [f"{line} is in no list, so blocking it changed none" for line in self.unmatched[:_UNMATCHED_SHOWN]]
        more = len(self.unmatched) - len(shown)
        return [*shown, f"{more:,} more lines to block matched nothing"] if more else shown

    def changes(self) -> Iterator[str]:
        """The warnings, and a line for each language that has corrections."""
        yield from (f"warning: {message}" for message in self.warnings)
        yield from (f"{lang}: {summary(counts)}" for lang, counts in self.corrections.items())

    def lines(self) -> Iterator[str]:
        """As the command prints it."""
        yield from self.changes()
        yield f"wrote {self.path}" + ("" if self.corrections else ", with no corrections")


def amend(
    db: StrPath | None = None,
    *,
    add: Paths = (),
    block: Paths = (),
    output: StrPath | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> AmendReport:
    """Put a user's pairs into a database and take others out, with their inflected forms.

    The files replace all earlier corrections, so with none the original lists come back. Whatever fails, no database
    is changed.

    Args:
        db: The database. The default is $PPDB_PATH, else the one in the user's data folder.
        add: A synonym list of the pairs or groups to put in, or several.
        block: A list of the pairs to take out, or several. A line with one phrase takes it out of every list.
        output: Where to write. The default is in place of `db`.
        lang: The language of every line. By default each line's is found as a lookup would.
        encoding: The files' encoding, if it is neither UTF-8 nor UTF-16 with a BOM.
        force: Replace an `output` that was built from other inputs.

    >>> _ = Path("add.txt").write_text("car => ride\\n")
    >>> report = ppdb.amend("small.ppdb", add="add.txt", output="amended.ppdb")
    >>> [item.text for item in ppdb.open(report.path).paraphrases("car")]
    ['ride', 'automobile']
    """
    source = Path(db).expanduser() if db else _default_database(lang)
    target = Path(output).expanduser() if output else source
    flag = "--output" if output else "--db"
    check_apart([Output(target, flag)], [*listed(add), *listed(block)])
    inputs = open_store(source).meta.get("inputs")
    given = read_given(add, block, encoding)
    check_target(target, inputs, force, replaces_corrections=True, flag="--output")
    with claiming(target):
        catalog.reserve(target)
        return write_amended(source, target.resolve(), given, lang)._replace(path=target)


def _default_database(lang: str | None) -> Path:
    paths = [configured] if (configured := catalog.configured_path()) else catalog.databases()
    if not paths:
        raise DatabaseError(f"there is no database in {catalog.data_folder()} yet; give --db, or build one")
    if lang:
        # The oldest that holds the language answers for it.
        holding = (path for path in paths if language_code(lang) in open_store(path).meta["languages"])
        return next(holding, paths[0])
    if len(paths) > 1:
        names = ", ".join(path.name for path in paths)
        raise InputError(f"{catalog.data_folder()} has several databases ({names}); choose one with --db or --lang")
    return paths[0]


class _Unbuilt:
    """A database that has no entries yet."""

    meta: dict[str, Any] = {"format": FORMAT}

    def get(self, kind: str, lang: str, key: str) -> None:
        return None


def check_given(given: Given, languages: Sequence[str]) -> None:
    """Before a build, refuse what `write_amended` would, as far as that is known without the lists."""
    with warnings.catch_warnings(action="ignore"):
        _expanded(Finder(dict.fromkeys(languages, _Unbuilt())), given, None)


def _expanded(finder: Finder[Any], given: Given, lang: str | None) -> dict[str, Expanded]:
    by_language: dict[str, list[Correction]] = {code: [] for code in finder.by_language}
    if given.lines:
        extras.require("build", "inflecting your phrases")
        from ppdb.builders.amend import languages

        by_language = languages.by_language(finder, given.lines, lang and finder.held(lang))
    return {code: Expanded(finder, code, lines) for code, lines in by_language.items()}


def write_amended(
    source: Path, target: Path, given: Given, lang: str | None = None, flag: str = "--output"
) -> AmendReport:
    """`target`, which `flag` chose, appears whole or not at all. It may be `source`. The caller has claimed it."""
    # The source is closed before the rename, which Windows would otherwise refuse.
    with whole_or_nothing(target, flag) as scratch, closing(Original(source)) as original:
        if original.meta.get(CORRECTIONS, {}).get("is_permanent"):
            warnings.warn(
                f"{source} was imported from an amended database, and those corrections stay in its lists; "
                "to undo them, amend the database that was exported",
                stacklevel=3,
            )
        finder = Finder(dict.fromkeys(original.meta["languages"], original))
        expanded = _expanded(finder, given, lang)
        corrected = {code: Corrected(finder, code, one) for code, one in expanded.items()}
        counts = {
            code: _counts(records, len(corrected[code].changed))
            for code, one in expanded.items()
            if (records := one.records())
        }
        written = {code: one.batches() for code, one in corrected.items()}
        meta = _described(original.meta, given, lang, counts)
        sizes = write_file(scratch, meta, written, original.meta["format"])["languages"]
        with suppress(FileNotFoundError):
            shutil.copymode(target, scratch)
    matched = {one for lists in corrected.values() for one in lists.matched}
    unmatched = [line[0] for line in given.lines if line[0].action == BLOCK and matched.isdisjoint(line)]
    return AmendReport(target, sizes, counts, [f"{one.place}: {one}" for one in unmatched])


def _counts(records: dict[str, list[Correction]], entries: int) -> dict[str, int]:
    given = {one[:3] for found in records.values() for one in found if not one.is_form and one.is_first_side}
    return {
        "added": sum(action == ADD for action, _, _ in given),
        "blocked": sum(action == BLOCK and bool(paraphrase) for action, _, paraphrase in given),
        "blocked_phrases": sum(not paraphrase for _, _, paraphrase in given),
        "entries": entries,
    }


def _described(meta: dict[str, Any], given: Given, lang: str | None, counts: dict[str, Any]) -> dict[str, Any]:
    """The signature tells caches that the lists have changed. `inputs` stays, so a build knows its own file."""
    meta = {name: value for name, value in meta.items() if name != CORRECTIONS}
    meta["signature"] = _AMENDED.sub("", meta["signature"])
    if counts:
        digest = hashlib.sha256(msgpack.packb([given.lines, lang])).hexdigest()
        meta["signature"] += f"|amended:{digest[:8]}"
        meta[CORRECTIONS] = {"files": given.files, "languages": counts}
    return meta
