"""What a server answers from, kept in step with its files."""

import os
import shlex
import subprocess
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ppdb.errors import Error
from ppdb.io.own_lists import Blocked, read_added, read_blocked
from ppdb.query.serve.model_process import ModelProcess
from ppdb.query.serve.overlay import Contents, CorrectedDatabase
from ppdb.query.serve.turns import Turns


class Served:
    """`db` is replaced whole and never changed, so a request that has it sees one state throughout."""

    def __init__(self, paths: list[Path], add: Path | None, block: Path | None, models: ModelProcess) -> None:
        self.paths = paths
        self.add_file, self.block_file = add, block
        self.models = models
        self.model_turns, self.augment_turns = Turns(), Turns()
        self._changing = threading.Lock()
        self._stamps = self._read_stamps()
        self.db = self._read()
        # Why `db` is out of date, if it is.
        self.warning = ""

    def _read_stamps(self) -> list[tuple[int, ...]]:
        return [_stamp(path) for path in (*self.paths, self.add_file, self.block_file) if path]

    def _read(self) -> CorrectedDatabase:
        add, block = self.add_file, self.block_file
        added = read_added(add) if add and os.path.exists(add) else []
        blocked = read_blocked(block) if block and os.path.exists(block) else Blocked([], [])
        return CorrectedDatabase(Contents(self.paths, added, blocked))

    def refresh(self) -> None:
        """Read the files again if one has changed. If that fails, what was read before goes on answering."""
        with self._changing:
            stamps = self._read_stamps()
            if stamps == self._stamps:
                return
            self._stamps = stamps
            try:
                self.db, self.warning = self._read(), ""
            except Error as error:
                self.warning = f"answers are from before a change, since {error}"
                warnings.warn(self.warning, stacklevel=1)

    @contextmanager
    def saving(self) -> Iterator[Contents]:
        """Gives what the files hold now. Nothing is saved while one of them can't be read."""
        with self._changing:
            yield self._read().contents
            self._stamps = self._read_stamps()
            self.db, self.warning = self._read(), ""

    def amend_command(self) -> str | None:
        files = {"--add": self.add_file, "--block": self.block_file}
        words = [word for flag, path in files.items() if path and path.exists() for word in (flag, str(path))]
        if not words:
            return None
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        return " && ".join(join(["ppdb", "amend", "--db", str(path), *words]) for path in self.paths)

    def close(self) -> None:
        self.models.close()
        self.model_turns.close()
        self.augment_turns.close()


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
