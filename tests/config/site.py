"""One real server for all of these tests, with small limits. A JWT makes a new user at no cost."""

import re
import socket
import time
from functools import cached_property
from http.client import HTTPResponse
from uuid import uuid4

import httpx
import jwt
import psutil

from tests.server import Client, Server

MIB = 2**20
ISSUER = {"jwt_issuer": "https://id.example", "jwt_audience": "scanwright"}
SHARED_SECRET = "a secret that only the tests share, long enough for every algorithm"
LIMITS = {
    "max_upload_size": 100 * MIB,
    "max_json_size": MIB,
    "max_batch_files": 6,
    "max_text_length": 10_000,
}


def signed(key=SHARED_SECRET, algorithm="HS256", headers=None, **claims):
    """A JWT that is valid unless the arguments spoil it. A claim of None is left out."""
    valid = {
        "iss": ISSUER["jwt_issuer"],
        "aud": ISSUER["jwt_audience"],
        "sub": uuid4().hex,
        "exp": time.time() + 3600,
    }
    claims = {name: value for name, value in (valid | claims).items() if value is not None}
    return jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm, headers)


class Site(Server):
    def __init__(self, home, **options):
        options |= {"fetch_allow_hosts": "127.0.0.1", "retry_delays": "0.01", "log_level": "DEBUG"}
        super().__init__(home, jwt_key=SHARED_SECRET, **ISSUER, **LIMITS, **options)

    def newcomer(self, **claims):
        return Client(self, signed(**claims))

    def browser(self):
        """Nobody, with a jar for cookies. Paths are relative to the site."""
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.Client(base_url=self.url, timeout=60, limits=limits, trust_env=False)

    def sign_in(self, browser, username, password, path="/login/", **options):
        if "csrftoken" not in browser.cookies:
            browser.get(path)
        return submit(browser, path, {"username": username, "password": password}, **options)

    @cached_property
    def admin(self):
        """A browser that is signed in as the first user."""
        browser, password = self.browser(), self.wait_for_output(r"password: (\S+)")[1]
        assert self.sign_in(browser, "admin", password).status_code == 302
        return browser

    def deactivate(self, subject):
        found = self.admin.get("/admin/auth/user/", params={"q": subject}).text
        path, name = re.search(r'"(/admin/auth/user/\d+/change/)[^>]*>(jwt-\w+)', found).groups()
        form = {"username": name, "date_joined_0": "2027-01-01", "date_joined_1": "00:00"}
        assert submit(self.admin, path, form).status_code == 302

    def send(self, *head, method="POST", path="/api/v1/ocr/batches"):
        """A connection on which only a request's head has been sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        lines = [f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *head, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        return connection

    def memory(self):
        return psutil.Process(self.process.pid).memory_info().rss


def submit(browser, path, form, **options):
    form = form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    return browser.post(path, data=form, **options)


def answer(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return httpx.Response(
            response.status, headers=response.getheaders(), content=response.read()
        )


def problem(response):
    """The status and code of what must be an RFC 9457 document."""
    assert response.headers["Content-Type"] == "application/problem+json", response.content
    document = response.json()
    assert document["status"] == response.status_code
    assert document["title"]
    assert document["detail"]
    return response.status_code, document["code"]
