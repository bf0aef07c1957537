"""Take a request in, or refuse it at once, and do its work on a thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Semaphore
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from clinspan.errors import InputError

Answer = TypeVar("Answer")


@dataclass(frozen=True, kw_only=True)
class Limits:
    body_bytes: int
    requests: int  # Being uploaded, waiting or being tagged.
    workers: int
    upload_seconds: float = 30


class Intake:
    """A request holds its place from its first byte, so bodies never take more than `requests` times `body_bytes`."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._places = limits, Semaphore(limits.requests)
        self._threads = ThreadPoolExecutor(limits.workers)

    async def run(self, request: Request, work: Callable[[bytes], Answer]) -> Answer:
        self._check_size(int(request.headers.get("content-length", 0)))
        if not self._places.acquire(blocking=False):
            raise HTTPException(503, "The server is busy. Try again in a second.", {"Retry-After": "1"})
        try:
            body = await self._body(request)
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, body)
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        finally:
            self._places.release()

    async def _body(self, request: Request) -> bytes:
        body, seconds = bytearray(), self._limits.upload_seconds
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))  # A chunked body states no length.
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"The body did not arrive within {seconds:g} seconds. Send it again.") from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.body_bytes:
            raise HTTPException(
                413,
                f"The body is past the limit of {self._limits.body_bytes:,} bytes. Send less at a time, or start the "
                "server with a larger --max-body.",
            )
