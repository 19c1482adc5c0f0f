"""A bounded queue for slow work, which keeps it off the thread that answers lookups."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request

from ppdb.query.serve.limits import LIMITS
from ppdb.query.serve.problems import Refusal

Result = TypeVar("Result")


class Turns:
    """One request works at a time, in order of arrival."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self.queued = 0

    async def take(self, request: Request, work: Callable[[], Result]) -> Result:
        """If the client hangs up, its place is free, and work that hasn't begun is dropped."""
        if self.queued >= LIMITS.queue:
            raise Refusal(503, "busy", f"{self.queued} such requests are waiting already", "try again in a moment")
        done = asyncio.wrap_future(self._thread.submit(work))
        # The body has been read, so the next message says that the client is gone.
        gone = asyncio.ensure_future(request.receive())
        either: list[asyncio.Future[Any]] = [done, gone]
        self.queued += 1
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not done.done():
                raise Refusal(503, "unavailable", "the client hung up", "keep the connection open for the answer")
            return done.result()
        finally:
            self.queued -= 1
            done.cancel()
            gone.cancel()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
