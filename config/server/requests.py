"""Keeps request bodies out of memory, and refuses oversized ones while they arrive."""

import asyncio
from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import IO, Any

from daphne.http_protocol import WebRequest
from django.conf import settings

from config import problems
from tasks import faults
from tasks.events import Problem
from tasks.http import problem_response

CHUNK = 256 * 1024
LINGER = 10  # seconds of discarding, so that a client that is still sending can read the refusal


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Twisted spools the body to a temporary file. daphne alone would then load it, twice."""

    content: IO[bytes]
    body: IO[bytes] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)
        self._received = 0
        self._refused = False

    @property
    def in_flight(self) -> bool:
        return not self._refused and "disconnected" not in self.server.connections[self]

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        super().gotLength(length)
        is_upload = (self.getHeader("content-type") or "").lower().startswith("multipart/")
        limits = settings.SCANWRIGHT
        self._limit = limits.max_upload_size if is_upload else limits.max_json_size
        if length is not None and length > self._limit:
            self.requestHeaders.removeHeader("expect")
            self._refuse(problems.too_large(self._limit.human_readable()))

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        if self._refused:
            return
        self._received += len(data)
        if self._received > self._limit:
            self._refuse(problems.too_large(self._limit.human_readable()))
            return
        try:
            self.content.write(data)
            self.content.flush()
        except OSError as error:
            self._refuse(faults.explain(error))

    def process(self) -> Any:
        if self._refused:
            return self.transport.loseConnection()
        if self._received:
            self.body, self.content = self.content, BytesIO()  # see `with_body`
        return super().process()

    def _refuse(self, problem: Problem) -> None:
        self._refused = True
        response = problem_response(problem)
        response["Content-Length"], response["Connection"] = len(response.content), "close"
        status = f"HTTP/1.1 {response.status_code} {response.reason_phrase}\r\n"
        self.transport.write(status.encode() + response.serialize())
        asyncio.get_running_loop().call_later(LINGER, self.transport.abortConnection)


def with_body(application: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """Feeds the application the spooled body, a chunk at a time, ahead of daphne's empty one."""

    async def wrapper(scope: dict[str, Any], receive: Any, send: Any) -> None:
        body: IO[bytes] = scope.pop("spooled_body") or BytesIO()

        async def receive_body() -> Any:
            if not body.closed and (chunk := body.read(CHUNK)):
                return {"type": "http.request", "body": chunk, "more_body": True}
            body.close()
            return await receive()

        with body:
            await application(scope, receive_body, send)

    return wrapper
