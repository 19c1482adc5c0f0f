"""The process that runs the models, as the server sees it.

In a thread, a model's Python code would hold the interpreter's lock against every lookup, a download could not be
interrupted, and running out of memory would end the server.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from ppdb import extras
from ppdb.errors import ResourceError
from ppdb.query.serve import models
from ppdb.query.serve.models import Job, Models
from ppdb.query.serve.overlay import Contents

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ModelProcess:
    """It starts at the first call, and again if it has died. Only one thread may call at a time."""

    def __init__(self, device: str, model: str | None) -> None:
        self._settings = device, model
        self._process: subprocess.Popen[bytes] | None = None
        self._sent: Contents | None = None
        self._starting = threading.Lock()
        self._is_closed = False
        self.has_answered = False

    def call(
        self,
        contents: Contents,
        method: Callable[Concatenate[Models, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Run a method of `Models` there, on the database and corrections of `contents`."""
        process = self._running()
        assert process.stdin and process.stdout
        job = Job(method, arguments, options, None if contents is self._sent else contents, *self._settings)
        self._sent = contents
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            _end(process)
            self._check_open()
            raise ResourceError(
                "the models' process ended, perhaps for lack of memory; try again, which starts a new one"
            ) from None
        if isinstance(result, Exception):
            raise result
        self.has_answered = True
        return result

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            self._check_open()
            if self._process and self._process.poll() is None:
                return self._process
            if self._process:
                _end(self._process)
            extras.require("neural", "a model")
            self._sent, self.has_answered = None, False
            # In a session of its own, it doesn't get the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {models.__name__} as models; models.work()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,
            )
            return self._process

    def _check_open(self) -> None:
        if self._is_closed:
            raise ResourceError("the server is stopping; start it again")

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if self._process:
                _end(self._process)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    # Leaving this block closes its pipes and waits for it.
    with suppress(OSError), process:
        pass
