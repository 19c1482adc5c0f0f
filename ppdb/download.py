"""An http(s) URL as a stream."""

import io
from http.client import HTTPException
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

from ppdb.errors import ResourceError, summary
from ppdb.version import VERSION

_TIMEOUT_SECONDS = 60


class Download(io.RawIOBase):
    """`name` is how messages call it."""

    def __init__(self, url: str, name: str) -> None:
        self._name = name
        try:
            request = Request(quote(url, "%/:?#[]@!$&'()*+,;="), headers={"User-Agent": f"ppdb/{VERSION}"})
            self._response = urlopen(request, timeout=_TIMEOUT_SECONDS)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", None)
            raise self._failure(summary(cause if isinstance(cause, Exception) else error)) from None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._response.readinto(buffer)
        except (OSError, HTTPException) as error:
            raise self._failure(f"it was cut short: {summary(error)}") from None
        # http.client takes an early end for the real one.
        if not size and self._response.length:
            raise self._failure(f"it was cut short by {self._response.length:,} bytes")
        return size

    def close(self) -> None:
        if hasattr(self, "_response"):
            self._response.close()
        super().close()

    def _failure(self, cause: str) -> ResourceError:
        return ResourceError(
            f"cannot download {self._name} ({cause}); check the address and the network, and run again"
        )
