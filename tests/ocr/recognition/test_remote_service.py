import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from PIL import Image

from ocr.recognition.remote import MAX_ANSWER, RemoteEngine
from tasks.events import Problem
from tests.drawing import page

BLANK = Image.new("L", (200, 200), "white")
LINE = {"rec_txt": "Paid", "dt_boxes": [[0, 0], [9, 0], [9, 4], [0, 4]], "score": 0.9}


@pytest.fixture(scope="module")
def rapidocr_api():
    """The real server. Its socket listens already, so the first request waits for its start."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "rapidocr_api.main:app", "--log-level=error"]
        server = subprocess.Popen(
            [*command, f"--fd={listener.fileno()}"],
            pass_fds=[listener.fileno()],
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with server:
        yield url
        server.kill()


class Script(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        with suppress(ConnectionError):
            self.server.script(self)

    def answer(self, status, body=b"", **headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def failure():
    """Runs a script as the service, and gives the problem that it causes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Script) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://name:hunter2@127.0.0.1:{server.server_port}/ocr?key=hunter2"

        def run(script, timeout=30):
            server.script = script
            with pytest.raises(Problem) as caught:
                RemoteEngine(url=url, timeout=timeout).recognise(BLANK)
            assert "hunter2" not in str(caught.value)
            return caught.value

        yield run
        server.shutdown()


def test_the_real_server_gives_text_and_boxes(rapidocr_api):
    engine = RemoteEngine(url=rapidocr_api, timeout=100)

    first, second = engine.recognise(page("食品经营许可证", "Receipt", width=300)).lines

    assert (first.text, second.text) == ("食品经营许可证", "Receipt")
    assert first.box[0] == pytest.approx((28, 34), abs=10)
    assert 0.9 < first.confidence <= 1


def test_the_real_server_finds_nothing_on_a_blank_page(rapidocr_api):
    assert RemoteEngine(url=f"{rapidocr_api}/ocr", timeout=100).recognise(BLANK).lines == ()


@pytest.mark.parametrize(
    ("status", "retryable"),
    [(500, True), (503, True), (429, True), (401, False), (404, False), (302, False)],
)
def test_only_passing_refusals_are_retried(failure, status, retryable):
    problem = failure(lambda service: service.answer(status, Retry_After="7"))

    assert (problem.code, problem.failure.retryable) == ("ocr_service_error", retryable)
    assert f"HTTP {status}" in str(problem)
    assert problem.retry_after == 7


@pytest.mark.parametrize("start", [b"", b"HTTP/1.0 200 OK\r\n", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_trickle_of_bytes_does_not_outlast_the_deadline(failure, start):
    ended = Event()

    def trickle(service):
        service.wfile.write(start)
        while not ended.wait(0.02):
            service.wfile.write(b"X-Wait: 1\r\n" if start else b"")

    problem = failure(trickle, timeout=0.3)
    ended.set()

    assert (problem.code, problem.failure.retryable) == ("ocr_service_timeout", True)


def test_an_answer_cut_short_is_retried(failure):
    problem = failure(lambda service: service.answer(200, b"{", Content_Length="100"))

    assert (problem.code, problem.failure.retryable) == ("ocr_service_unreachable", True)


def test_a_service_that_is_down_is_retried():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        engine = RemoteEngine(url=f"http://127.0.0.1:{closed.getsockname()[1]}", timeout=30)
        with pytest.raises(Problem, match="could not be reached") as caught:
            engine.recognise(BLANK)

    assert caught.value.failure.retryable


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"<html>Sign in</html>", id="page"),
        pytest.param(b'{"detail": "busy"}', id="error"),
        pytest.param(json.dumps({"0": LINE | {"dt_boxes": [[0, 0]]}}).encode(), id="one corner"),
        pytest.param(b"{}" + b" " * MAX_ANSWER, id="too long"),
    ],
)
def test_another_protocol_is_never_taken_for_a_blank_page(failure, body):
    problem = failure(lambda service: service.answer(200, body))

    assert (problem.code, problem.failure.retryable) == ("ocr_service_bad_answer", False)


def test_the_fingerprint_follows_the_service_and_not_its_password():
    def fingerprint(url):
        return RemoteEngine(url=url, timeout=1).fingerprint

    assert fingerprint("http://a:old@ocr.test") == fingerprint("http://a:new@ocr.test/ocr")
    assert fingerprint("http://ocr.test:1") != fingerprint("http://ocr.test:2")
