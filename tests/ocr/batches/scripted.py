"""An engine and a web site that do as a test tells them."""

import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from ocr.recognition.engine import Recognition
from tests.drawing import encoded
from tests.ocr.fields.paper import typed


class Engine:
    """A user's own class. It knows each blank page that `scan` made by its width."""

    remote = False
    fingerprint = "scripted"

    def __init__(self):
        self.texts, self.calls, self.threads = [], Counter(), set()
        self.before = lambda text: None

    def scan(self, *texts):
        """A TIFF with a page for each text, in which `|` ends a line."""
        self.texts += [text for text in texts if text not in self.texts]
        pages = (Image.new("1", (700 + self.texts.index(text), 400), 1) for text in texts)
        return encoded(*pages, kind="TIFF")

    def recognise(self, image):
        text = self.texts[image.width - 700]
        self.calls[text] += 1
        self.threads.add(threading.current_thread().name)
        self.before(text)
        return Recognition(typed(*text.split("|")).lines)


class Visit(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self)
        route = self.server.routes.get(self.path.partition("?")[0])
        with suppress(ConnectionError):
            route(self) if callable(route) else self.answer(200 if route else 404, route or b"")

    do_POST = do_GET  # noqa: N815

    def answer(self, status, body=b"", **headers):
        self.status = status
        self.send_response_only(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Visit)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.visits = {}, []
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path, route=None):
        """`route` is a body, or a function of the `Visit`. Without one, the answer is 404."""
        if route is not None:
            self.routes[path] = route
        return f"http://{self.host}{path}"

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
