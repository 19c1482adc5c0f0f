"""An http(s) URL as a stream, which tries again after a passing failure and goes on from where it broke."""

import hashlib
import io
import re
import time
from typing import Any, NamedTuple

import requests

from ppdb.errors import ResourceError
from ppdb.io.connection import ERRORS, Connection, Failure, Session, failure, refusal

# The seconds before each new try.
PAUSES = (0.5, 1.5, 4.0)
_LONGEST_PAUSE = 60
_BLOCK = 1 << 16
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class DownloadError(ResourceError):
    failure: Failure


class Version(NamedTuple):
    """How a server tells a file from the one that it had before."""

    etag: str | None = None
    modified: str | None = None

    @property
    def exact(self) -> str | None:
        """What vouches for every byte. A weak ETag doesn't."""
        if self.etag and not self.etag.startswith("W/"):
            return self.etag
        return self.modified

    def conditions(self) -> dict[str, str]:
        """The headers that ask for the file only if it is no longer this one."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value}


def _version_of(response: requests.Response) -> Version:
    modified = response.headers.get("Last-Modified")
    if modified == response.headers.get("Date"):
        modified = None  # It may change again within the same second.
    return Version(response.headers.get("ETag"), modified)


class Download(io.RawIOBase):
    """`name` is how messages call it.

    A caller that holds the first `position` bytes of `version` gets the rest, if the server still has that version and
    can send a part. If not, the attribute `position` is 0.
    """

    def __init__(
        self,
        url: str,
        name: str,
        connection: Connection | None = None,
        headers: dict[str, str] | None = None,
        position: int = 0,
        version: Version | None = None,
    ) -> None:
        self._name = name
        self._session = Session(url, connection or Connection())
        self._pauses = iter(PAUSES)
        self.position = position
        self.version = version or Version()
        self.size: int | None = None
        # Of the bytes that were read from this stream.
        self._digest = hashlib.sha256()
        if not self._resume(headers or {}):
            self._start(headers or {})
            self.position = 0
        self._first_position = self.position

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            block = self._read(len(buffer))
            if block:
                buffer[: len(block)] = block
                self.position += len(block)
                self._digest.update(block)
                self._pauses = iter(PAUSES)
                return len(block)
            if block is not None and self.position >= (self.size or 0):
                return 0
            self._reconnect()

    def close(self) -> None:
        self._drop_response()
        self._session.close()
        super().close()

    def _drop_response(self) -> None:
        if hasattr(self, "response"):
            self.response.close()

    def _read(self, most: int) -> bytes | None:
        """None if the connection broke."""
        try:
            return self.response.raw.read(most, decode_content=False)
        except ERRORS:
            return None

    def _reconnect(self) -> None:
        """Get a response that goes on from `position`.

        A server that can't send the rest sends the whole file again. Its start must be what was read before, so that
        two versions are never joined.
        """
        cut = Failure(f"it was cut short after {self.position:,} bytes", passing=True)
        while True:
            self._pause(cut)
            if self._resume({}):
                return
            if self._first_position:  # The caller's own part can't be compared.
                raise self._error(cut)
            self._start({})
            skipped = self._skip_to_position()
            if skipped == self._digest.digest():
                return
            if skipped is not None:
                raise self._error(Failure(f"{cut.cause}, and the file has changed since", "run again", passing=True))

    def _skip_to_position(self) -> bytes | None:
        """Returns the SHA-256 of what was skipped, or None if the response ended first."""
        digest, left = hashlib.sha256(), self.position
        while left:
            block = self._read(min(left, _BLOCK))
            if not block:
                return None
            digest.update(block)
            left -= len(block)
        return digest.digest()

    def _start(self, headers: dict[str, str]) -> None:
        """Ask for the whole file, unless that has just come in answer to a request for the rest."""
        if not self.version.exact or self.response.status_code in (206, 416):
            self._request(headers)
        self.version = _version_of(self.response)
        self.size = self.response.raw.length_remaining

    def _resume(self, headers: dict[str, str]) -> bool:
        """Ask for the rest of the file, and tell whether that is what came."""
        if not self.version.exact:
            return False
        self._request({**headers, "Range": f"bytes={self.position}-", "If-Range": self.version.exact})
        part = _CONTENT_RANGE.fullmatch(self.response.headers.get("Content-Range", ""))
        if self.response.status_code != 206 or not part or int(part[1]) != self.position:
            return False
        # Some servers send a range whatever If-Range says.
        if _version_of(self.response).exact not in (None, self.version.exact):
            return False
        self.size = int(part[2])
        return True

    def _request(self, headers: dict[str, str]) -> None:
        while True:
            self._drop_response()
            asked = ""
            try:
                self.response: requests.Response = self._session.ask(headers)
            except ERRORS as error:
                found = failure(error)
            else:
                if self.response.ok or self.response.status_code == 416 and "Range" in headers:
                    return
                found = refusal(self.response.status_code)
                asked = self.response.headers.get("Retry-After", "")
            self._pause(found, int(asked) if asked.isdecimal() else 0)

    def _pause(self, found: Failure, at_least: int = 0) -> None:
        """Wait for the next try, or fail if there is to be none."""
        seconds = next(self._pauses, None)
        if seconds is None or not found.passing:
            raise self._error(found)
        time.sleep(min(max(seconds, at_least), _LONGEST_PAUSE))

    def _error(self, found: Failure) -> DownloadError:
        self.close()
        error = DownloadError(f"cannot download {self._name} ({found.cause}); {found.remedy}")
        error.failure = found
        return error
