"""The files to read in what the user named, which may be archives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ppdb.builders.corpus.names import language_of_file
from ppdb.builders.corpus.papers import Paper, papers_among
from ppdb.io import archives
from ppdb.io.files import Alias, Content, StrPath, contents, label

# A dry run doesn't unpack a corpus larger than this to see what follows it in its archive.
_QUICK_BYTES = 100_000_000
_NAMED = 10


class Unpacked(NamedTuple):
    # Each with about how many bytes it unpacks to.
    files: list[tuple[StrPath, float]]
    # Of each path that the user gave.
    papers: dict[StrPath, list[Paper]]


def unpack(paths: Sequence[StrPath], languages: list[str], quick: bool, warn: Callable[[str], None]) -> Unpacked:
    """`warn` is told what is passed over."""
    files: list[tuple[StrPath, float]] = []
    papers = {}
    for path in paths:
        passed = []
        for content in contents(path):
            file, size, _ = content
            member = file.member if isinstance(file, Alias) else None
            if member and not archives.is_data(member):
                passed.append(content)
                continue
            if member == archives.WORKBOOK:
                files.append((Alias(path, label(path), member), size))
                continue
            files.append((file, size))
            if member and quick and size > _QUICK_BYTES and not language_of_file(file, languages):
                warn(f"{label(path)}: did not look past {member}, which is large; a build reads what follows it too")
                break
        papers[path] = papers_among(passed)
        if passed:
            warn(f"{label(path)}: passed over {_listed(passed)}, by name; to read one, unpack it and give it")
    return Unpacked(files, papers)


def _listed(members: list[Content]) -> str:
    """Hidden files come last, since nobody misses them."""
    names = [file.member for file, *_ in members if isinstance(file, Alias) and file.member]
    names.sort(key=lambda name: name.rpartition("/")[2].startswith("."))
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + rest
