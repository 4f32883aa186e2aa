"""Stores a small installation of this version, with what the API said about it.

Run `python -m tests.releases.record` once for a release that adds a migration or changes a stored
value. Those of earlier releases are never made again.
"""

import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.server import ROOT, Server

SAMPLES = ROOT / "config" / "demo" / "samples"


def upload(api, path, field, *names, **extra):
    files = [(field, (name, (SAMPLES / name).read_bytes())) for name in names]
    return api.wait(api.post(path, files=files + [(field, item) for item in extra.items()]))["id"]


def fill(api):
    """Returns the paths that show what was stored."""
    upload(api, "/inspections/imports", "file", "history.csv")
    scan = upload(api, "/ocr/batches", "files", "inspection-report.png")
    partial = upload(api, "/ocr/batches", "files", "receipt.png", empty=b"")
    place = api.get(f"/ocr/batches/{partial}").json()["merged"]["records"][0]["place"]
    correction = {"place": place, "field": "total", "value": "12.50"}
    api.post(f"/ocr/batches/{partial}/corrections", json=correction).raise_for_status()
    summary = api.wait(api.post("/summaries", json={"batch_id": scan}))["id"]
    report = api.wait(api.post("/reports", json={"batch_id": scan}))["id"]
    deleted = upload(api, "/ocr/batches", "files", "recall-notice.png")
    api.delete(f"/tasks/{deleted}").raise_for_status()
    batches = [f"/ocr/batches/{batch}" for batch in (scan, partial)]
    return [*batches, f"/summaries/{summary}", f"/reports/{report}", "/ocr/search?q=检验"]


def main():
    folder = Path(__file__).parent / version("scanwright")
    folder.mkdir()
    with TemporaryDirectory() as temporary:
        with Server(Path(temporary) / "home", database_url="") as server:
            paths = fill(api := server.api)
        server.arguments = ["--no-workers"]
        with server:
            receipt = {"files": (SAMPLES / "receipt.png").read_bytes()}
            queued = api.post("/ocr/batches", files=receipt).json()["id"]
            paths += ["/tasks", "/events?limit=1000", "/inbox"]
            answers = {path: api.get(path).raise_for_status().json() for path in paths}
            server.process.terminate()  # or the backup would name this machine as a worker
            server.process.wait()
            shutil.copyfile(server.run("backup", temporary).stdout.strip(), folder / "backup.zip")
    facts = {"token": api.token, "queued": queued, "answers": answers}
    (folder / "facts.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
