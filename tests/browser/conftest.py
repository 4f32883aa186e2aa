"""Chromium against the real server. Any error in the console fails the test."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.visitor import DESKTOP, create_user, sign_in
from tests.server import Server

PATIENCE = 60_000  # milliseconds, for a loaded machine


@pytest.fixture(scope="module")
def browser(unavailable):
    """Not for longer: while Playwright's event loop runs, Django refuses queries in this thread."""
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            unavailable("no Chromium: install it, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server for all browser tests, with the user `owner`."""
    with Server(tmp_path_factory.mktemp("site"), fetch_allow_hosts="127.0.0.1") as server:
        create_user(server, "owner")
        yield server


@pytest.fixture
def console_errors():
    """A test that expects errors checks them, and then clears the list."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def visit(browser, console_errors):
    """Open a tab in a new browser profile, as in `visit(server.url, locale="zh-CN")`."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} at {message.location['url']}")

    def open_tab(url, **options):
        context = browser.new_context(base_url=url, **{"viewport": DESKTOP, **options})
        context.set_default_timeout(PATIENCE)
        context.on("console", note)
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        contexts.append(context)
        return context.new_page()

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture(scope="session")
def cookies():
    """Those of the first sign-in, since checking a password is slow by design."""
    return []


@pytest.fixture
def signed_in(visit, site, cookies):
    """Open the start page as `owner`, with the options that `visit` takes."""

    def open_tab(**options):
        tab = visit(site.url, **options)
        if cookies:
            tab.context.add_cookies(cookies)
            tab.goto("/")
        else:
            sign_in(tab, "owner")
            cookies.extend(tab.context.cookies())
        return tab

    return open_tab


@pytest.fixture
def page(signed_in):
    return signed_in()


@pytest.fixture
def slow_file():
    """A URL, and the event that lets its download end."""
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            while not release.wait(1):
                self.wfile.write(b" ")
            self.wfile.write(b"A covering note.")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/note.txt", release
        release.set()
        server.shutdown()
