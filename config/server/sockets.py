"""A WebSocket that is quick to send, and bounds what daphne would queue from its client."""

from functools import lru_cache
from typing import Any

from daphne.ws_protocol import WebSocketProtocol

ALLOWANCE = 256 * 1024  # bytes in all: a day of pings and pongs, which is all that clients need


class BoundedSocket(WebSocketProtocol):  # type: ignore[misc]
    _received = 0

    def dataReceived(self, data: bytes) -> None:  # noqa: N802
        self._received += len(data)
        if self._received > ALLOWANCE:
            self.transport.abortConnection()
        else:
            super().dataReceived(data)

    def serverSend(self, content: Any, binary: bool = False) -> None:  # noqa: N802
        """Straight to an idle socket: autobahn and Twisted take longer than the system call."""
        line = self.transport
        if binary or self.state != self.STATE_OPEN or line.dataBuffer or line._tempDataLen:
            super().serverSend(content, binary)
        elif line.connected:
            frame = _text_frame(self.factory, content)
            sent = line.writeSomeData(frame)  # an error instead of a count, if the peer has left
            line.write(frame[sent:] if isinstance(sent, int) else frame)


@lru_cache(maxsize=256)
def _text_frame(factory: Any, text: str) -> bytes:
    frame: bytes = factory.prepareMessage(text.encode()).payloadHybi
    return frame
