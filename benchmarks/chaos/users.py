"""A user who submits and listens through every outage, as a well-made client would."""

import json
import threading
import time
from contextlib import suppress
from itertools import cycle
from typing import Any

import httpx
from websockets.exceptions import WebSocketException

from benchmarks.chaos.workload import Request
from tests.server import Client, Server

PAUSE = 0.1


class User:
    def __init__(self, name: str, web_nodes: list[Server]) -> None:
        token = web_nodes[0].client(name).token
        self._clients = [Client(server, token) for server in web_nodes]
        self._turns = cycle(self._clients)
        self.accepted: dict[str, Request] = {}  # by task id
        self.heard: list[dict[str, Any]] = []
        self.gone = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, request: Request) -> None:
        headers = {"Idempotency-Key": request.word}
        task = self._call("POST", request.path, headers=headers, **request.body)
        self.accepted[task["id"]] = request

    def get(self, path: str, **query: object) -> Any:
        return self._call("GET", path, params=query)

    def all(self, path: str) -> list[dict[str, Any]]:
        page = self.get(path, limit=500)
        items = page["items"]
        while page["next"]:
            page = self.get(path, limit=500, after=page["next"])
            items += page["items"]
        return items

    def _call(self, method: str, path: str, **options: Any) -> Any:
        while not self.gone.is_set():
            with suppress(httpx.TransportError):
                response = next(self._turns).request(method, path, **options)
                if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                    return response.raise_for_status().json()
            time.sleep(PAUSE)
        raise RuntimeError("The run is over.")

    def _listen(self) -> None:
        for client in cycle(self._clients):
            after = self.heard[-1]["cursor"] if self.heard else 0
            with suppress(OSError, WebSocketException), client.socket(f"?after={after}") as socket:
                for message in map(json.loads, socket):
                    if message["type"].startswith("task."):
                        self.heard.append(message)
            if self.gone.wait(PAUSE):
                return
