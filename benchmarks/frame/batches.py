"""OCR batches through REST."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tests.drawing import encoded, page
from tests.server import Client, Server

Uploads = list[tuple[str, tuple[str, bytes]]]


def uploads(paths: Iterable[Path]) -> Uploads:
    return [("files", (path.name, path.read_bytes())) for path in paths]


def small_upload(text: str) -> Uploads:
    return [("files", ("small.png", encoded(page(text))))]


def read(api: Client, **request: Any) -> dict[str, Any]:
    """Submit a batch and return it with its text. A time means nothing unless all was read."""
    task = api.wait(api.post("/ocr/batches", **request), seconds=900)
    if task["status"] != "completed" or task["partial"]:
        raise RuntimeError(f"A batch was not read in full: {task}")
    return api.get(f"/ocr/batches/{task['id']}?pages=false").raise_for_status().json()


def newcomer(server: Server, name: str = "reader") -> Client:
    """A user for whom nothing is cached, once the models are loaded."""
    api = server.client(name)
    read(api, files=small_upload("Ready"))
    return api
