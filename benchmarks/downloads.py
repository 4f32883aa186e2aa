"""URLs that are slow to download, read by an OCR service that is slow to answer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from time import sleep

from benchmarks.frame.batches import newcomer, read
from benchmarks.frame.run import Run, seconds
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.drawing import encoded, page

URLS, DOWNLOAD, RECOGNITION = 50, 1, 2
IN_TURN = URLS * (DOWNLOAD + RECOGNITION)
FILES = {f"/{number}.png": encoded(page(f"Page {number}")) for number in range(URLS)}
LINE = {"rec_txt": "Page", "dt_boxes": [[0, 0], [90, 0], [90, 30], [0, 30]], "score": 0.99}


class SlowHost(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(DOWNLOAD, FILES[self.path])

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(RECOGNITION, json.dumps({"0": LINE}).encode())

    def log_message(self, *message: object) -> None:
        pass

    def _answer(self, delay: float, body: bytes) -> None:
        sleep(delay)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Listener(ThreadingHTTPServer):
    request_queue_size = URLS  # past the default of 5, a connection waits a second to try again


@contextmanager
def slow_host() -> Iterator[str]:
    with Listener(("127.0.0.1", 0), SlowHost) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


def speed_up(host: str, threads: int) -> float:
    settings = {"ocr_url": host, "fetch_allow_hosts": "127.0.0.1", "download_threads": threads}
    with serving(**settings) as server:
        api = newcomer(server)
        return IN_TURN / seconds(lambda: read(api, json={"urls": [host + name for name in FILES]}))


def rows(run: Run) -> Iterator[Row]:
    what = f"{URLS} URLs, each {DOWNLOAD} s to download and {RECOGNITION} s at an OCR service"
    notes = f"against the {IN_TURN} s that the waits take one after another"
    with slow_host() as host:
        ten, more = run.side_by_side(partial(speed_up, host, 10), partial(speed_up, host, 25))
    yield Row(f"{what}, 10 threads", "×", ten, at_least=9, notes=notes)
    yield Row("The same, 25 threads", "×", more, "10 threads", ten, at_least=1.5)
