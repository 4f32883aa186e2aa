import base64
import socket
import ssl
import subprocess
import zlib
from threading import Event

import pytest

from ocr.models import Document
from tests.ocr.batches.samples import codes, texts
from tests.ocr.batches.scripted import Site

MODIFIED = "Mon, 04 Mar 2024 10:00:00 GMT"


def statuses(site):
    return [visit.status for visit in site.visits]


def redirect(location):
    return lambda visit: visit.answer(302, Location=location)


def trickle(started, closed):
    def route(visit):
        visit.answer(200, Content_Length=None)
        started.set()
        try:
            while not closed.wait(0.02):
                visit.wfile.write(b"a")
        finally:
            closed.set()

    return route


def test_each_fault_has_its_code(read, site, configure):
    configure(max_download_size=1000)
    bomb = zlib.compress(b"a" * 10**6)
    routes = [
        ("http_error", lambda visit: visit.answer(403)),
        ("empty_file", lambda visit: visit.answer(204)),
        ("web_page", b"<html><input type=password></html>"),
        ("download_too_large", b"a" * 1001),
        ("download_too_large", lambda visit: visit.answer(200, b"a" * 1001, Content_Length=None)),
        ("download_too_large", lambda visit: visit.answer(200, bomb, Content_Encoding="deflate")),
        ("connection_failed", lambda visit: visit.answer(200, b"half", Content_Length=8)),
        ("connection_failed", lambda visit: None),
        ("too_many_redirects", lambda visit: visit.answer(302, Location=visit.path)),
        ("invalid_url", redirect("gopher://127.0.0.1/")),
        ("invalid_url", redirect("http://[/")),
        ("invalid_url", redirect("/\xff")),
    ]
    batch = read(urls=[site.url(f"/{n}", route) for n, (_, route) in enumerate(routes)])
    assert codes(batch) == [code for code, _ in routes]
    assert "403" in batch["files"][0]["error"]["message"]
    assert "login page" in batch["files"][2]["error"]["message"]


def test_only_a_passing_fault_is_tried_again(read, site):
    def busy(visit):
        visit.answer(*((200, b"One") if len(site.visits) > 2 else [503]))

    assert texts(read(urls=site.url("/a", busy))) == ["One"]
    assert codes(read(urls=site.url("/gone"))) == ["http_error"]
    assert statuses(site) == [503, 503, 200, 404]


def test_a_trickle_does_not_outlast_the_deadline_or_pass_for_a_file(read, site, configure):
    configure(fetch_timeout=0.2, retry_delays=())
    assert codes(read(urls=site.url("/a", trickle(Event(), Event())))) == ["timeout"]


def test_cancelling_closes_a_download(owner, workers, site, stored, ended):
    started, closed = Event(), Event()
    task = owner.post("/ocr/batches", {"urls": [site.url("/a", trickle(started, closed))]}).json()
    assert started.wait(60)
    owner.post(f"/tasks/{task['id']}/cancel")
    assert closed.wait(60)
    assert [file["status"] for file in ended(task["id"])["files"]] == ["cancelled"]
    assert stored() == []


def test_a_private_address_is_refused_after_a_redirect_too(read, site):
    with Site() as private:
        secret = private.url("/a", b"Secret")
        batch = read(urls=[secret, site.url("/a", redirect(secret))])
    assert (codes(batch), private.visits) == (["address_not_allowed"] * 2, [])


def test_an_allowed_name_is_reached_at_whichever_address_listens(read, site, configure):
    configure(fetch_allow_hosts=f"localhost:{site.server_port}")
    assert texts(read(urls=site.url("/a", b"One").replace("127.0.0.1", "localhost"))) == ["One"]


def test_https_needs_a_certificate_that_is_trusted(read, configure, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *options.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Site(tls) as site:
        configure(fetch_allow_hosts=site.host)
        url = site.url("/a", b"One").replace("http:", "https:")
        assert codes(read(urls=url)) == ["tls_error"]
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert texts(read(urls=url)) == ["One"]


def test_a_port_that_does_not_listen_fails_alone(read, configure):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        configure(fetch_allow_hosts=host)
        assert codes(read({"a": b"One"}, urls=f"http://{host}/")) == [None, "connection_failed"]


def test_an_unchanged_url_is_not_downloaded_again_and_a_changed_one_is(read, site, stranger):
    def versioned(body):
        def route(visit):
            unchanged = visit.headers["If-None-Match"] == f'"{body}"'
            visit.answer(*([304] if unchanged else [200, body.encode()]), ETag=f'"{body}"')

        return site.url("/a", route) + "?signature=1"

    assert [texts(read(urls=versioned(v)))[0] for v in ("Old", "Old", "New")] == [
        "Old",
        "Old",
        "New",
    ]
    read(urls=versioned("New"), by=stranger)
    assert statuses(site) == [200, 304, 200, 200]


@pytest.mark.parametrize(
    ("headers", "trusted"),
    [
        ({"Last_Modified": MODIFIED, "Date": MODIFIED.replace("10:", "11:")}, True),
        ({"Last_Modified": MODIFIED, "Date": MODIFIED}, False),
        ({"ETag": 'W/"1"'}, False),
    ],
)
def test_only_a_validator_that_shows_every_change_is_used(read, site, headers, trusted):
    url = site.url("/a", lambda visit: visit.answer(200, b"One", **headers))
    read(urls=url), read(urls=url)
    assert any(name.startswith("If-") for name in site.visits[1].headers) == trusted


def test_a_validator_does_not_hold_where_a_redirect_now_leads(read, site):
    def tagged(body):
        return lambda v: v.answer(
            *([304] if v.headers["If-None-Match"] else [200, body]), ETag='"1"'
        )

    read(urls=site.url("/latest", redirect(site.url("/old", tagged(b"Old")))))
    assert texts(read(urls=site.url("/latest", redirect(site.url("/new", tagged(b"New")))))) == [
        "New"
    ]


def test_a_url_that_is_repeated_in_a_batch_is_asked_once(read, site):
    assert texts(read(urls=[site.url("/a", b"One")] * 3)) == ["One"] * 3
    assert len(site.visits) == 1


def test_a_retry_fetches_only_the_urls_that_gave_no_document(read, retry, site):
    login = site.url("/b", b"<html>Sign in</html>") + "?signature=1"
    batch = read(urls=[site.url("/a", b"One"), login, site.url("/c")])
    assert codes(batch := retry(batch)) == [None, "web_page", "http_error"]
    site.visits.clear()
    site.routes |= {"/b": b"Two", "/c": b"Three"}
    assert texts(retry(batch)) == ["One", "Two", "Three"]
    assert sorted(visit.path for visit in site.visits) == ["/b?signature=1", "/c"]


def test_credentials_are_used_but_neither_shown_nor_kept(read, owner, site, caplog):
    site.url("/a", b"One")
    places = ("u:hunter2@{}/a?key=hunter2", "u:hunter2@{}/b;hunter2?hunter2", "u:hunter2#@{}/c")
    batch = read(urls=["http://" + place.format(site.host) for place in places])
    assert [file["name"] for file in batch["files"]] == ["a", "b", "c"]
    assert site.visits[0].headers["Authorization"][6:] == base64.b64encode(b"u:hunter2").decode()
    assert "hunter2" not in f"{batch} {owner.events()} {caplog.text}"
    assert "hunter2" not in str(list(Document.objects.values()))
    assert Document.objects.get(name="a").sealed_url == ""


@pytest.mark.parametrize(
    "offer",
    ["filename*=UTF-8''%E6%8A%A5%E5%91%8A.txt", 'filename="报告.txt"'.encode().decode("latin-1")],
)
def test_the_name_that_a_server_offers_is_used(read, site, offer):
    url = site.url(
        "/get", lambda v: v.answer(200, b"One", Content_Disposition=f"attachment; {offer}")
    )
    assert read(urls=url)["files"][0]["name"] == "报告.txt"
