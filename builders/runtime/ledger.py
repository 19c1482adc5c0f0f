"""What a stage has written, so that a later build trusts those files and no others.

Scratch disks are purged, and files are cut short by crashes. So each finished file is entered in the folder's ledger
with its size and checksum. A line of the ledger is a CRC and then one of:

    {"wrote": {name: [size, crc], ...}}    files that were finished together
    {"deleted": [name, ...]}               files that the stage no longer needs
    {"finished": facts}                    the stage's marker, which comes last
"""

import json
import os
import shutil
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.errors import ResourceError, summary

LEDGER = "ledger"
_BLOCK = 1 << 18


class Checksum(NamedTuple):
    size: int
    crc: int


def checksum(path: Path) -> Checksum:
    size = crc = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_BLOCK):
            size += len(block)
            crc = zlib.crc32(block, crc)
    return Checksum(size, crc)


def lost(error: Exception) -> ResourceError:
    """For a file that went missing after its stage was checked."""
    return ResourceError(
        f"a file of the work folder was lost or changed during the build ({summary(error)}); run again to redo it"
    )


class Ledger:
    """Opening a folder checks it, and deletes whatever can't be trusted.

    A stage's files depend on each other, so one that is lost or changed costs them all. `independent` files are
    only lost one by one.
    """

    def __init__(self, folder: Path, independent: bool = False) -> None:
        self.folder = folder
        self.files: dict[str, Checksum] = {}
        # None until the stage has finished.
        self.facts: dict[str, Any] | None = None
        folder.mkdir(parents=True, exist_ok=True)
        is_readable = self._read()
        present = set(self._names_in([folder]))
        sound = {name: known for name, known in self.files.items() if name in present and self._matches(name, known)}
        self.was_damaged = not is_readable or len(sound) < len(self.files)
        if self.was_damaged:
            self.files, self.facts = sound if independent else {}, None
            (folder / LEDGER).unlink()
            self._append(wrote=self.files)
        for name in present - self.files.keys():
            (folder / name).unlink(missing_ok=True)

    def has(self, path: Path) -> bool:
        return self._name(path) in self.files

    def record(self, written: Mapping[Path, Checksum]) -> None:
        named = {self._name(path): known for path, known in written.items()}
        self._append(wrote=named)
        self.files.update(named)

    def keep(self, paths: Iterable[Path]) -> None:
        """Enter the files at or under these paths that aren't entered yet."""
        new = [self.folder / name for name in self._names_in(paths) if name not in self.files]
        self.record({path: checksum(path) for path in new})

    def discard(self, paths: list[Path]) -> None:
        """Delete files or folders. The entry comes first, so that they are never taken for lost."""
        names = [name for name in self._names_in(paths) if name in self.files]
        self._append(deleted=names)
        for name in names:
            del self.files[name]
        for path in paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def finish(self, facts: dict[str, Any]) -> None:
        self.keep([self.folder])
        self._append(finished=facts)
        # A fresh stage then has the very facts that a reused one would.
        self.facts = json.loads(json.dumps(facts))

    def _read(self) -> bool:
        """Replay the ledger, and say whether every line of it was whole."""
        path = self.folder / LEDGER
        is_readable = True
        for line in path.read_bytes().splitlines(keepends=True) if path.exists() else ():
            text = line.partition(b" ")[2].removesuffix(b"\n")
            if line != _sealed(text):
                is_readable = False
                continue
            entry = json.loads(text)
            for name, known in entry.get("wrote", {}).items():
                self.files[name] = Checksum(*known)
            for name in entry.get("deleted", ()):
                self.files.pop(name, None)
            self.facts = entry.get("finished")
        return is_readable

    def _append(self, **entry: object) -> None:
        with open(self.folder / LEDGER, "ab") as file:
            file.write(_sealed(json.dumps(entry).encode()))

    def _matches(self, name: str, known: Checksum) -> bool:
        return checksum(self.folder / name) == known

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _names_in(self, paths: Iterable[Path]) -> list[str]:
        files = []
        for path in paths:
            if path.is_file():
                files.append(path)
            for folder, _, names in os.walk(path):
                files += [Path(folder, name) for name in names]
        # A name with a dot in front is another program's, such as NFS's for a deleted file that is still open.
        return [self._name(file) for file in files if file != self.folder / LEDGER and not file.name.startswith(".")]


def _sealed(text: bytes) -> bytes:
    return b"%08x %s\n" % (zlib.crc32(text), text)
