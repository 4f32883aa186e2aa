"""Real server processes, stopped in every way."""

import resource
import signal
import sqlite3
from contextlib import closing, suppress

import httpx
import pytest

from tests.provider import Provider, Reply
from tests.services.service import until
from tests.tasks.witness import HELD, OTHER, PLAIN, POISON, Witness


@pytest.fixture
def witness(tmp_path):
    return Witness(tmp_path / "home")


def types(api):
    return [event["type"].removeprefix("task.") for event in api.events()]


def test_after_a_kill_only_the_page_in_flight_is_read_again(serve, witness):
    server = serve(**witness.settings)
    task_id = witness.hold(server.api, PLAIN)
    server.kill()
    witness.release()
    assert server.start().api.wait(task_id)["status"] == "completed"
    assert witness.calls() == [PLAIN, HELD, HELD]
    assert types(server.api).count("completed") == 1


def test_a_kill_does_not_reset_the_count_of_retries(serve):
    with Provider(respond=lambda call: Reply.error(500)) as provider:
        provider.script(Reply.error(500), Reply.error(500), Reply(hold=True))
        server = serve(llm_url=provider.url, llm_model="any", retry_delays="0,0,0")
        accepted = server.api.post("/summaries", json={"text": "One thing. And another."})
        provider.wait_for_calls(3)
        server.kill()
        assert server.start().api.wait(accepted)["status"] == "failed"
    assert (len(provider.calls), types(server.api).count("retrying")) == (5, 3)


def test_a_signal_lets_running_steps_end_and_takes_no_more(serve, witness):
    server = serve(**witness.settings)
    task_id = witness.hold(server.api)
    server.process.terminate()
    server.wait_for_output("Stopping")

    def refused():
        with suppress(httpx.TransportError):
            return not server.api.get("/tasks")
        return True

    until(refused)
    witness.release()
    assert server.process.wait(60) == 0
    assert server.start().api.wait(task_id)["status"] == "completed"
    assert witness.calls() == [HELD]


def test_a_second_signal_exits_at_once(serve, witness):
    server = serve(**witness.settings, shutdown_grace=600)
    witness.hold(server.api)
    server.process.send_signal(signal.SIGINT)
    server.wait_for_output("Stopping")
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 128 + signal.SIGINT


def test_a_second_server_takes_over_only_when_the_first_dies(serve, witness):
    first = serve(**witness.settings)
    task_id = witness.hold(first.api)
    second = serve(**witness.settings)
    assert second.api.wait(witness.submit(second.api, PLAIN))["status"] == "completed"
    assert witness.calls() == [PLAIN, HELD]
    first.kill()
    witness.release()
    assert second.api.wait(task_id)["status"] == "completed"
    assert witness.calls() == [PLAIN, HELD, HELD]


def test_a_file_that_kills_the_process_fails_alone(serve, witness):
    server = serve(**witness.settings)
    task_id = witness.submit(server.api, PLAIN, POISON, OTHER).json()["id"]
    for _ in range(5):
        assert server.process.wait(60) == -signal.SIGKILL
        with suppress(AssertionError):  # it may die before it has said that it listens
            server.start()
    assert server.api.wait(task_id)["partial"]
    files = server.api.get(f"/ocr/batches/{task_id}").json()["files"]
    assert [file["error"] and file["error"]["code"] for file in files] == [None, "crashed", None]
    assert witness.calls().count(POISON) == 5


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process")
def test_work_goes_on_once_a_full_disk_has_room(serve, witness):
    server = serve(**witness.settings)
    task_id = witness.hold(server.api)
    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100, before[1]))
    witness.release()
    refusal = witness.submit(server.api, PLAIN)
    assert (refusal.status_code, refusal.json()["code"]) == (503, "disk_full")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
    for task in (task_id, witness.submit(server.api, PLAIN)):
        assert server.api.wait(task)["status"] == "completed"


def test_an_answer_is_held_while_the_database_is_locked(serve, tmp_path):
    with Provider(respond=lambda call: Reply(hold=True)) as provider:
        server = serve(llm_url=provider.url, llm_model="any", database_url="")
        request = {"text": "One thing. And another.", "style": "detailed"}
        accepted = server.api.post("/summaries", json=request)
        provider.wait_for_calls(1)
        with closing(sqlite3.connect(next(server.home.glob("*.sqlite3")), timeout=30)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            provider.release()
            refusal = server.api.post("/summaries", json=request)
            server.wait_for_output("Work waits for the database")
        assert (refusal.status_code, refusal.json()["code"]) == (503, "database_unavailable")
        assert server.api.wait(accepted)["status"] == "completed"
    assert len(provider.calls) == 1
