"""WebSocket and server-sent events, through the real server."""

import json
import signal
from contextlib import ExitStack, contextmanager

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.config.site import Site, problem


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def user(site):
    return site.newcomer()


def work(user):
    return user.wait(user.post("/summaries", json={"text": "Some text."}))["id"]


def blocks(response):
    """The fields of each server-sent event."""
    fields = {}
    for line in response.iter_lines():
        if line:
            fields.update([line.split(": ", 1)])
        else:
            yield fields
            fields = {}


@contextmanager
def by_socket(user, query=""):
    with user.socket(query) as socket:
        yield lambda: json.loads(socket.recv(timeout=60))


@contextmanager
def by_sse(user, query=""):
    with user.stream("GET", f"/events/stream{query}") as response:
        received = blocks(response)
        assert next(received)["event"] == "connected"
        yield lambda: json.loads(next(b for b in received if b["event"] == "task-update")["data"])


either = pytest.mark.parametrize("listen", [by_socket, by_sse])


def test_every_tab_gets_what_polling_gets(user):
    with ExitStack() as stack:
        tabs = [stack.enter_context(listen(user)) for listen in (by_socket, by_sse) * 3]
        work(user)
        events = user.events()
        assert events[-1]["type"] == "task.completed"
        for hear in tabs:
            assert [hear() for _ in events] == events


@either
def test_without_a_cursor_only_news_is_sent(user, listen):
    work(user)
    with listen(user) as hear:
        new = work(user)
        assert hear()["task_id"] == new


@either
def test_from_a_cursor_the_replay_runs_on_into_news(user, listen):
    work(user)
    with listen(user, "?after=1") as hear:
        work(user)
        events = user.events()[1:]
        assert [hear() for _ in events] == events


@either
def test_a_cursor_from_before_a_restore_misses_no_news(user, listen):
    with listen(user, "?after=500") as hear:
        work(user)
        assert hear()["cursor"] == 1


def test_what_was_pushed_is_not_pushed_again_once_its_task_is_deleted(user):
    with by_socket(user) as hear:
        task = work(user)
        assert hear()["message"].endswith("queued.")
        user.delete(f"/tasks/{task}")
        with by_socket(user, "?after=0") as replay:
            assert replay()["message"] == "This task was deleted."


def test_each_stream_speaks_its_own_language(user):
    with by_sse(user) as english:
        user.headers["Accept-Language"] = "zh-CN"
        with by_sse(user) as chinese:
            work(user)
            messages = english()["message"], chinese()["message"]
    assert messages[0].endswith("queued.")
    assert messages[1] == user.events()[0]["message"] != messages[0]


def test_last_event_id_comes_before_the_query(user):
    work(user)
    with user.stream("GET", "/events/stream?after=0", headers={"Last-Event-ID": "2"}) as response:
        assert response.headers["X-Accel-Buffering"] == "no"
        received = blocks(response)
        greeting, first = next(received), next(received)
    assert (greeting["id"], first["id"], json.loads(first["data"])["cursor"]) == ("2", "3", 3)


def test_a_socket_that_asks_for_heartbeats_is_greeted_with_its_cursor(user):
    work(user)
    with by_socket(user, "?heartbeat=1&after=2") as hear:
        assert hear() == {"type": "heartbeat", "cursor": 2}


@pytest.mark.parametrize("after", ["-1", "%ff", "9" * 30])
def test_a_bad_cursor_is_refused(user, after):
    assert problem(user.get(f"/events/stream?after={after}")) == (422, "invalid_cursor")
    with pytest.raises(InvalidStatus), user.socket(f"?after={after}"):
        pass


def test_another_process_is_heard_and_a_stop_closes_streams_in_order(serve, tmp_path):
    server = serve()
    (text := tmp_path / "text.txt").write_text("Some text.")
    with server.api.socket() as socket, server.api.stream("GET", "/events/stream") as stream:
        server.run("summarize", text, "--user", "owner")
        events = server.api.events()
        assert [json.loads(socket.recv(timeout=60)) for _ in events] == events
        server.process.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(timeout=60)
        assert closed.value.rcvd.code == 1000
        assert stream.read().count(b"task-update") == len(events)
