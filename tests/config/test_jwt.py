"""Signing in with another system's tokens."""

import base64
import hashlib
import hmac
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from jwt.algorithms import ECAlgorithm

from config.accounts import issuer
from tests.config.site import ISSUER, SHARED_SECRET, problem, signed

KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
PEM = serialization.Encoding.PEM


def public(key):
    return (
        key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
    )


@pytest.fixture
def ask(client, db):
    return lambda token: client.get("/api/v1/tasks", headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def key_server(configure):
    """The issuer's JWKS address. It answers with its `body`."""

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self):
            server.visits += 1
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + server.body)

    def publish(**keys):
        listed = [ECAlgorithm.to_jwk(k.public_key(), True) | {"kid": n} for n, k in keys.items()]
        server.body = json.dumps({"keys": listed}).encode()

    with HTTPServer(("127.0.0.1", 0), Keys) as server:
        server.visits, server.publish = 0, publish
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        configure(**ISSUER, jwt_jwks_url=f"http://127.0.0.1:{server.server_port}/{time.time()}")
        yield server
        server.shutdown()


def test_a_subject_keeps_its_work_from_one_token_to_the_next(site):
    task = site.newcomer(sub="ada").post("/summaries", json={"text": "Some text."}).json()
    assert site.newcomer(sub="ada").get(f"/tasks/{task['id']}").status_code == 200
    assert site.newcomer(sub="Ada").get(f"/tasks/{task['id']}").status_code == 404


def test_a_subjects_first_requests_may_come_together(site):
    user = site.newcomer()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: user.post("/summaries", json={"text": "Some text."}), range(6)))
    assert len(user.get("/tasks").json()["items"]) == 6


def test_a_subject_never_becomes_the_local_account_of_that_name(configure, owner, ask):
    configure(**ISSUER, jwt_key=SHARED_SECRET)
    owner.post("/summaries", {"text": "Some text."})
    for subject in ("owner", str(owner.id), "admin"):
        assert ask(signed(sub=subject)).json()["items"] == []
    made = User.objects.exclude(pk=owner.id)
    assert [(user.is_staff, user.has_usable_password()) for user in made] == [(False, False)] * 3


@pytest.mark.parametrize(
    "spoiled",
    [
        {"aud": "another-service"},
        {"aud": None},
        {"iss": "https://id.example.org"},
        {"iss": None},
        {"exp": None},
        {"exp": "soon"},
        {"exp": 10**400},
        {"exp": float("nan")},
        {"nbf": 2**40},
        {"sub": None},
        {"sub": ""},
        {"sub": "a\0b"},
        {"sub": "a" * 256},
        {"key": "another secret, which is just as long as the real one"},
        {"key": None, "algorithm": "none"},
        {"key": KEY, "algorithm": "ES256"},
    ],
    ids=lambda spoiled: str(spoiled)[:20],
)
def test_a_spoiled_token_is_refused(configure, ask, spoiled):
    configure(**ISSUER, jwt_key=SHARED_SECRET)
    assert problem(ask(signed(**spoiled))) == (401, "unauthenticated")
    assert not User.objects.exists()


def test_a_fast_clock_at_the_issuer_is_forgiven_but_expiry_is_not(configure, ask):
    configure(**ISSUER, jwt_key=SHARED_SECRET)
    assert ask(signed(nbf=time.time() + 10, iat=time.time() + 10)).status_code == 200
    assert ask(signed(exp=time.time() - 1)).status_code == 401


def test_without_an_issuer_no_jwt_is_accepted(ask):
    assert ask(signed()).status_code == 401


@pytest.mark.parametrize(
    ("algorithm", "make"),
    [
        ("RS256", lambda: rsa.generate_private_key(65537, 2048)),
        ("ES256", lambda: KEY),
        ("EdDSA", ed25519.Ed25519PrivateKey.generate),
    ],
)
def test_a_public_key_checks_its_own_signatures_only(configure, ask, algorithm, make):
    key = make()
    configure(**ISSUER, jwt_key=public(key).replace("\n", "\\n"))
    assert ask(signed(key, algorithm)).status_code == 200
    assert ask(signed(OTHER_KEY, "ES256")).status_code == 401


def test_a_public_key_is_not_taken_for_a_shared_secret(configure, ask):
    configure(**ISSUER, jwt_key=public(KEY))
    content = signed().rpartition(".")[0]
    signature = hmac.digest(public(KEY).encode(), content.encode(), hashlib.sha256)
    assert (
        ask(f"{content}.{base64.urlsafe_b64encode(signature).decode().rstrip('=')}").status_code
        == 401
    )


def test_published_keys_are_fetched_once_and_again_when_they_rotate(key_server, ask, monkeypatch):
    def status(key, name):
        return ask(signed(key, "ES256", {"kid": name})).status_code

    key_server.publish(old=KEY)
    assert [status(KEY, "old"), status(OTHER_KEY, "old"), status(KEY, "old")] == [200, 401, 200]
    assert key_server.visits == 1
    key_server.publish(new=OTHER_KEY)
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 10)
    assert [status(OTHER_KEY, "new"), status(KEY, "old")] == [200, 401]


def test_a_secret_that_the_issuer_publishes_signs_nobody_in(key_server, ask):
    secret = base64.urlsafe_b64encode(SHARED_SECRET.encode()).decode().rstrip("=")
    key_server.body = json.dumps({"keys": [{"kty": "oct", "kid": "a", "k": secret}]}).encode()
    assert ask(signed(headers={"kid": "a"})).status_code == 401


def test_the_same_subject_of_another_issuer_is_another_user(configure, ask):
    for name in ("https://one.example", "https://another.example"):
        configure(**ISSUER | {"jwt_issuer": name}, jwt_key=SHARED_SECRET)
        assert ask(signed(iss=name, sub="ada")).status_code == 200
    assert User.objects.count() == 2


@pytest.mark.parametrize(("others", "status"), [({}, 200), ({"other": OTHER_KEY}, 401)])
def test_a_token_need_not_name_the_issuers_only_key(key_server, ask, others, status):
    key_server.publish(first=KEY, **others)
    assert [ask(signed(key, "ES256")).status_code for key in (KEY, OTHER_KEY)] == [status, 401]


@pytest.mark.parametrize("body", [b"<html>", b"[]", b'{"keys": []}'])
def test_a_broken_issuer_is_not_the_callers_fault(key_server, ask, body):
    key_server.body = body
    response = ask(signed(KEY, "ES256", {"kid": "any"}))
    assert problem(response) == (503, "issuer_unavailable")
    assert response["Retry-After"]


PRIVATE = KEY.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"jwt_key": SHARED_SECRET}, "JWT_ISSUER"),
        ({"jwt_key": SHARED_SECRET, "jwt_issuer": "https://id.example"}, "JWT_AUDIENCE"),
        (ISSUER, "JWT_JWKS_URL"),
        (ISSUER | {"jwt_key": SHARED_SECRET, "jwt_jwks_url": "https://id.example"}, "either"),
        (ISSUER | {"jwt_key": "short"}, "32 bytes"),
        (ISSUER | {"jwt_key": public(KEY)[:90]}, "PEM"),
        (ISSUER | {"jwt_key": PRIVATE.decode()}, "public key"),
        (ISSUER | {"jwt_key": ECAlgorithm.to_jwk(KEY.public_key())}, "PEM"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_half_a_configuration_is_refused(configure, options, named):
    configure(**options)
    with pytest.raises(ImproperlyConfigured, match=named):
        issuer.check_settings()
