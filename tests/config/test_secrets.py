"""What users entrust to a task turns up nowhere else."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pikepdf
import pytest
from django.apps import apps

from tasks.models import Task
from tests import drawing

SECRETS = re.compile("open-sesame|basic-secret|signed-secret")


@pytest.fixture
def locked_pdf():
    with pikepdf.open(BytesIO(drawing.encoded(drawing.page("Unlocked"), kind="PDF"))) as pdf:
        pdf.save(locked := BytesIO(), encryption=pikepdf.Encryption(user="open-sesame", owner="x"))
    return locked.getvalue()


@pytest.fixture
def urls(locked_pdf):
    """With credentials: one that works, and one for each way of failing."""
    answers = {
        "/good.pdf": b"HTTP/1.0 200 OK\r\n\r\n" + locked_pdf,
        "/missing": b"HTTP/1.0 404 Not Found\r\n\r\n",
        "/busy": b"HTTP/1.0 503 Busy\r\n\r\n",
        "/loop": b"HTTP/1.0 302 Found\r\nLocation: /loop?token=signed-secret\r\n\r\n",
        "/silent": b"",
    }

    class Source(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(answers[self.path.partition("?")[0]])

    with ThreadingHTTPServer(("127.0.0.1", 0), Source) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        place = f"me:basic-secret@127.0.0.1:{server.server_port}"
        yield [
            *(f"http://{place}{path}?token=signed-secret" for path in answers),
            f"ftp://{place}/?token=signed-secret",
        ]
        server.shutdown()


def test_they_stay_out_of_the_log_the_events_the_results_and_admin(site, user, urls):
    task = user.wait(user.post("/ocr/batches", json={"urls": urls, "password": "open-sesame"}))
    assert (task["result"]["completed"], task["result"]["failed"]) == (1, 5)
    batch = f"/ocr/batches/{task['id']}"
    shown = [user.get(path).text for path in ("/events", batch, f"{batch}/export?format=md")]

    file = user.get(batch).json()["files"][0]["id"]
    for page in (
        f"tasks/task/{task['id']}/change/",
        f"ocr/batch/{task['id']}/change/",
        f"ocr/document/{file}/change/",
        "ocr/document/",
    ):
        shown.append(site.admin.get(f"/admin/{page}").raise_for_status().text)
    site.wait_for_output(f"{task['id']}.*completed")
    assert not SECRETS.findall("\n".join([*shown, site.output]))


def test_no_row_holds_them_in_the_clear_and_the_password_goes_with_its_task(
    configure, owner, urls, request
):
    def rows():
        return str([list(model._base_manager.values()) for model in apps.get_models()])

    configure(fetch_allow_hosts="127.0.0.1")
    body, key = {"urls": urls, "password": "open-sesame"}, {"Idempotency-Key": "once"}
    accepted = owner.post("/ocr/batches", body, key)
    assert not SECRETS.findall(rows())
    request.getfixturevalue("workers")
    task = owner.wait(accepted)
    assert not SECRETS.findall(rows())
    assert Task.objects.get(pk=task["id"]).sealed_secret == ""
    export = owner.download(f"/ocr/batches/{task['id']}/export", format="pdf")
    with pikepdf.open(BytesIO(export)) as pdf:
        assert not pdf.is_encrypted
