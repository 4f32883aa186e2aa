"""Who may open a WebSocket or an event stream, and when it is taken from them."""

import json
import time
from contextlib import contextmanager
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from config.accounts import credentials
from config.accounts.credentials import Credential
from tests.config.site import problem

STREAM = "/api/v1/events/stream"


@contextmanager
def both_streams_end(user):
    with user.socket() as socket, user.stream("GET", "/events/stream") as stream:
        assert stream.status_code == 200
        yield
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=30)
        assert b"connected" in stream.read()
    assert user.get("/tasks").status_code == 401


def open_socket(site, cookie="", origin=None):
    url = f"ws://127.0.0.1:{site.port}/ws/notifications"
    return connect(url, origin=origin, additional_headers={"Cookie": cookie}, proxy=None)


def test_nobody_opens_neither(site):
    assert problem(site.browser().get(STREAM)) == (401, "unauthenticated")
    with pytest.raises(InvalidStatus, match="403"), open_socket(site, origin=site.url):
        pass


def test_a_stranger_hears_only_their_own_events_from_any_cursor(site, user):
    user.wait(user.post("/summaries", json={"text": "The owner's text."}))
    stranger = site.newcomer()
    with (
        stranger.socket("?after=0") as socket,
        stranger.stream("GET", "/events/stream?after=0") as sse,
    ):
        user.wait(user.post("/summaries", json={"text": "The owner's other text."}))
        own = stranger.post("/summaries", json={"text": "Some text."}).json()["id"]
        assert json.loads(socket.recv(timeout=30))["task_id"] == own
        assert own in next(line for line in sse.iter_lines() if "task_id" in line)


def test_the_cookie_opens_them_from_this_site_only(site):
    cookie = f"sessionid={site.admin.cookies['sessionid']}"
    with open_socket(site, cookie, site.url) as socket:
        assert socket.ping().wait(30)
    for origin in (None, "null", "http://elsewhere.example", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"), open_socket(site, cookie, origin):
            pass
    with site.admin.stream("GET", STREAM) as stream:
        assert stream.status_code == 200
    foreign = site.admin.get(STREAM, headers={"Origin": "http://elsewhere.example"})
    assert problem(foreign) == (403, "foreign_origin")


def test_revoking_a_token_ends_its_streams_and_no_others(site, user):
    holder = site.client(uuid4().hex)
    (token,) = holder.get("/tokens").json()["items"]
    with user.socket() as untouched:
        with both_streams_end(holder):
            assert holder.delete(f"/tokens/{token['id']}").status_code == 204
        user.post("/summaries", json={"text": "Some text."})
        assert json.loads(untouched.recv(timeout=30))["type"] == "task.requested"


def test_deactivating_a_user_ends_their_streams(site):
    subject = uuid4().hex
    with both_streams_end(site.newcomer(sub=subject)):
        site.deactivate(subject)


def test_a_credential_lapses_with_its_expiry_its_session_or_its_password(owner, client):
    client.force_login(owner.user)
    cookie = Credential(owner.user, session_key=client.session.session_key)
    expired, fresh = (Credential(owner.user, expires=time.time() + left) for left in (-1, 60))
    assert credentials.lapsed([cookie, expired, fresh]) == [expired]
    type(owner.user).objects.update(password="changed")
    assert credentials.lapsed([cookie, fresh]) == [cookie]
    owner.user.refresh_from_db()
    assert credentials.lapsed([cookie]) == []
    Session.objects.all().delete()
    assert credentials.lapsed([cookie]) == [cookie]
