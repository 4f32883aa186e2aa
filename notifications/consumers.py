"""Pushes the owner's log over WebSocket and server-sent events. Neither holds a thread."""

import asyncio
import logging
from contextlib import aclosing
from typing import Any
from urllib.parse import parse_qs

from channels.consumer import AsyncConsumer
from channels.db import database_sync_to_async
from channels.exceptions import StopConsumer

from notifications.messages import as_json
from tasks import bus
from tasks.events import Problem
from tasks.http import problem_response

logger = logging.getLogger(__name__)

HEARTBEAT_EVERY = 15

Message = dict[str, Any]


class _LogConsumer(AsyncConsumer):  # type: ignore[misc]
    """Sends the log until the client leaves, its credential lapses or the server stops."""

    channel_layer_alias = None
    cursor = 0
    _relay: asyncio.Task[None] | None = None

    async def open(self) -> None:
        raise NotImplementedError

    def frame(self, event: str) -> Message:
        raise NotImplementedError

    async def send_heartbeat(self) -> None:
        raise NotImplementedError

    async def end(self) -> None:
        raise NotImplementedError

    def parameter(self, name: str) -> str:
        return str(parse_qs(self.scope["query_string"].decode("latin-1")).get(name, [""])[0])

    async def seek(self, given: str) -> None:
        """Without a cursor, only what happens from now on is sent."""
        if given and not (given.isdecimal() and len(given) < 19):
            raise Problem("invalid_cursor", "A cursor is a whole number.")
        last_cursor = database_sync_to_async(bus.last_cursor, thread_sensitive=False)
        last: int = await last_cursor(self.scope["user"].pk)
        self.cursor = min(int(given or last), last)  # a restored backup may be behind its clients

    def start_relay(self) -> None:
        self._relay = asyncio.create_task(self._relay_until_lapsed())

    async def dispatch(self, message: Message) -> None:
        # Channels' own first visits its one database thread, for every message of every client.
        if message["type"].endswith(".disconnect"):
            if self._relay:
                self._relay.cancel()
            raise StopConsumer
        if message["type"] in ("websocket.connect", "http.request") and not self._relay:
            await self.open()

    async def _relay_until_lapsed(self) -> None:
        rivals = [asyncio.create_task(c) for c in (self._send_log(), self.scope["lapsed"].wait())]
        try:
            await asyncio.wait(rivals, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for rival in rivals:
                rival.cancel()
        await self.end()

    async def _send_log(self) -> None:
        following = bus.follow(self.scope["user"].pk, self.cursor, HEARTBEAT_EVERY)
        try:
            async with aclosing(following) as log:
                async for events in log:
                    for event in events:
                        self.cursor = event.cursor
                        await self.base_send(self.frame(as_json(event, self.scope["language"])))
                    if not events:
                        await self.send_heartbeat()
        except Exception:
            logger.exception("A stream ends early; its client resumes by cursor")


class EventSocket(_LogConsumer):
    async def open(self) -> None:
        try:
            await self.seek(self.parameter("after"))
        except Problem:
            await self.end()
            return
        await self.send({"type": "websocket.accept"})
        await self.send_heartbeat()
        self.start_relay()

    def frame(self, event: str) -> Message:
        return {"type": "websocket.send", "text": event}

    async def send_heartbeat(self) -> None:
        """daphne pings every client, but scripts in a browser cannot see pings, so they ask."""
        if self.parameter("heartbeat"):
            await self.send(self.frame(f'{{"type":"heartbeat","cursor":{self.cursor}}}'))

    async def end(self) -> None:
        await self.send({"type": "websocket.close"})


class EventStream(_LogConsumer):
    async def open(self) -> None:
        last_seen = dict(self.scope["headers"]).get(b"last-event-id", b"").decode("latin-1")
        try:
            await self.seek(last_seen or self.parameter("after"))
        except Problem as problem:
            response = problem_response(problem)
            await self._begin(response.status_code, response["Content-Type"])
            await self.send({"type": "http.response.body", "body": response.content})
            return
        await self._begin(200, "text/event-stream")
        await self.send(self._block("connected", f'{{"cursor":{self.cursor}}}\nretry: 1000'))
        self.start_relay()

    def frame(self, event: str) -> Message:
        return self._block("task-update", event)

    async def send_heartbeat(self) -> None:
        await self.send(self._block("heartbeat", f'{{"cursor":{self.cursor}}}'))

    async def end(self) -> None:
        await self.send({"type": "http.response.body"})

    async def _begin(self, status: int, content_type: str) -> None:
        headers = [
            (b"Content-Type", content_type.encode()),
            (b"Cache-Control", b"no-store"),
            (b"X-Accel-Buffering", b"no"),
        ]
        await self.send({"type": "http.response.start", "status": status, "headers": headers})

    def _block(self, name: str, data: str) -> Message:
        body = f"id: {self.cursor}\nevent: {name}\ndata: {data}\n\n".encode()
        return {"type": "http.response.body", "body": body, "more_body": True}
