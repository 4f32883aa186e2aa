import sqlite3
from contextlib import closing

import pytest

from tests.drawing import encoded, page
from tests.server import Client, Server

SHEET = (
    "被抽样单位名称,食品名称,不合格项目,检验结果,标准值\n北岸食品厂,面包,铅,0.9mg/kg,≤0.5mg/kg\n"
)


def views(api, task_ids):
    batch, summary, *_ = task_ids
    paths = ["/tasks", "/events", f"/ocr/batches/{batch}", f"/summaries/{summary}"]
    paths += ["/ocr/search?q=harb", "/ocr/search?q=面粉"]
    return [api.get(path).raise_for_status().json() for path in paths]


def row_counts(database, tables):
    return {t: database.execute(f'SELECT COUNT(*) FROM "{t}"').fetchone()[0] for t in tables}


@pytest.mark.timeout(300)
def test_an_installation_moves_whole_and_its_unfinished_work_goes_on(tmp_path, postgres, store):
    with Server(tmp_path / "old", database_url="") as old:
        accepted = [
            old.api.post("/ocr/batches", files={"files": ("a.png", encoded(page("Harbour 面粉")))}),
            old.api.post("/summaries", json={"text": "The mill opened. It sells flour."}),
            old.api.post("/inspections/imports", files={"file": ("a.csv", SHEET.encode())}),
        ]
        task_ids = [old.api.wait(response)["id"] for response in accepted]
    old.arguments = ["--no-workers"]
    settings = store.bucket("moved") | {"database_url": postgres.database(tmp_path)}
    new = Server(tmp_path / "new", secret_key=(old.home / "secret.key").read_text(), **settings)
    with old:
        waiting = old.api.post("/ocr/batches", files={"files": ("b.txt", b"Still to be read")})
        before = views(old.api, task_ids)
        assert "Stop it first" in new.run("move", "--from", old.home, check=False).stderr
    keyless = Server(tmp_path / "keyless", **settings).run("move", "--from", old.home, check=False)
    assert "SCANWRIGHT_SECRET_KEY" in keyless.stderr

    assert "2 files" in new.run("move", "--from", old.home).stdout

    with (
        closing(sqlite3.connect(old.home / "scanwright.sqlite3.moved")) as source,
        postgres.connect(settings["database_url"].rpartition("/")[2]) as target,
    ):
        listing = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual')"
        tables = [name for (name,) in source.execute(listing) if not name.startswith("sqlite_")]
        assert row_counts(target, tables) == row_counts(source, tables)
    new.arguments = ["--no-workers"]
    with new:
        assert views(Client(new, old.api.token), task_ids) == before
    assert all(search["items"] for search in before[-2:])
    new.arguments = []
    with new:
        api = Client(new, old.api.token)
        assert api.wait(waiting)["status"] == "completed"
        assert api.get(f"/ocr/batches/{task_ids[0]}/export?format=pdf").content.startswith(b"%PDF")
    assert "scanwright move" in old.run("serve", "--port", "0", check=False).stderr
