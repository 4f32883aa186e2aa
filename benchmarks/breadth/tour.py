"""One new user's way through every feature."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import psutil
from playwright.sync_api import Page

from benchmarks.breadth import inputs
from benchmarks.frame.batches import newcomer, read
from tests.server import Server

USER = "tourist"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float


class Tour:
    def __init__(self, server: Server, scale: int) -> None:
        self.server, self.scale, self.api = server, scale, newcomer(server, USER)
        self.costs: dict[str, Cost] = {}
        self.results: dict[str, str] = {}  # task ids, by what the task made

    def read_files(self) -> None:
        for what, content in inputs.files(self.scale):
            with self._timing(f"REST: read {what}"):
                self.results[what] = read(self.api, files={"files": ("file", content)})["task"][
                    "id"
                ]
        receipts = [("files", file) for file in inputs.receipts(self.scale).items()]
        with self._timing("REST: fields and merge of receipts"):
            batch = read(self.api, files=receipts, data={"doc_type": "auto"})
        self.results["receipts"] = batch["task"]["id"]

    def export(self) -> None:
        for what in "receipts", "a scanned PDF", "a PDF with a long table", "a DOCX":
            batch = f"/ocr/batches/{self.results[what]}"
            self._get(f"the batch of {what}", batch)
            for kind in "txt", "md", "json", "csv", "xlsx", "pdf":
                self._get(f"export {what} as {kind}", f"{batch}/export?format={kind}")

    def write(self) -> None:
        for kind in "CSV", "XLSX":
            sheet = {"file": (f"sheet.{kind}", inputs.inspections(self.scale, kind))}
            self._run(f"an import of {kind}", "/inspections/imports", files=sheet)
        for style in "brief", "detailed", "bullet_points":
            asked = {"text": inputs.prose(self.scale), "style": style}
            self._run(f"a {style} summary", "/summaries", json=asked)
        self._run("a summary of a batch", "/summaries", json={"batch_id": self.results["a ZIP"]})
        self._run("a help report", "/reports", json={"input": inputs.report(self.scale)})
        asked = {"template": "digest", "batch_id": self.results["receipts"]}
        self._run("a digest", "/reports", json=asked)
        for what in "a help report", "a digest":
            for kind in "md", "html", "docx", "pdf":
                path = f"/reports/{self.results[what]}/export?format={kind}"
                self._get(f"export {what} as {kind}", path)

    def look_up(self) -> None:
        for path in "/tasks", "/events", "/inbox", "/ocr/search?q=仓库", "/ocr/search?q=carton":
            self._get(f"`{path}`", path)

    def browse(self, page: Page) -> None:
        password = self.server.run("user", "--admin", USER).stdout.split()[-1]
        page.goto(f"{self.server.url}/login/")
        page.fill("[name=username]", USER)
        page.fill("[name=password]", password)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")
        shown = ("receipts", "a PDF with a text layer", "a PDF with a long table", "a scanned PDF")
        written = ("a detailed summary", "a help report", "a digest", "an import of CSV")
        paths = {what: f"/tasks/{self.results[what]}/" for what in shown + written}
        paths["a task's steps"] = f"/tasks/{self.results['receipts']}/steps/"
        paths["a task in admin"] = f"/admin/tasks/task/{self.results['receipts']}/change/"
        lists = ("/", "/tasks/", "/inbox/", "/search/?q=carton", "/inspections/records/")
        paths |= {f"`{path}`": path for path in (*lists, "/admin/tasks/task/")}
        for what, path in paths.items():
            with self._timing(f"Browser: {what}"):
                response = page.goto(self.server.url + path)
            if not (response and response.ok) or "login" in page.url:
                raise RuntimeError(f"{path} could not be shown.")

    def type_commands(self, folder: Path) -> None:
        (folder / "receipts").mkdir()
        for name, text in inputs.receipts(self.scale).items():
            (folder / "receipts" / name).write_text(text, "utf-8")
        (folder / "prose.txt").write_text(inputs.prose(self.scale), "utf-8")
        (folder / "input.json").write_text(json.dumps(inputs.report(self.scale)))
        (folder / "sheet.csv").write_bytes(inputs.inspections(self.scale, "CSV"))
        commands = {"ocr": "receipts", "summarize": "prose.txt", "import": "sheet.csv"}
        for command, name in (commands | {"report": "input.json"}).items():
            with self._timing(f"Command line: `{command}`"):
                self.server.run(command, folder / name)

    def delete(self) -> None:
        with self._timing("REST: delete a batch"):
            self.api.delete(f"/tasks/{self.results['receipts']}").raise_for_status()

    def _get(self, what: str, path: str) -> None:
        with self._timing(f"REST: {what}"):
            self.api.get(path).raise_for_status()

    def _run(self, what: str, path: str, **request: Any) -> None:
        with self._timing(f"REST: {what}"):
            task = self.api.wait(self.api.post(path, **request), seconds=600)
        if task["error"]:
            raise RuntimeError(f"{what} failed: {task['error']}")
        self.results[what] = task["id"]

    @contextmanager
    def _timing(self, what: str) -> Iterator[None]:
        cpu, start = _cpu_of_descendants(), perf_counter()
        yield
        self.costs[what] = Cost(perf_counter() - start, _cpu_of_descendants() - cpu)


def _cpu_of_descendants() -> float:
    """The server, the browser, and commands that have ended."""
    total = os.times().children_user + os.times().children_system
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
