"""Two web nodes and two workers, each with a home of its own."""

import json
import signal
from collections import Counter
from datetime import datetime
from uuid import uuid4

import httpx
import pytest
from redis import Redis

from benchmarks.chaos.cluster import Cluster
from tests.drawing import encoded, page
from tests.provider import Provider, Reply
from tests.server import Client, Worker
from tests.services.service import until

pytestmark = pytest.mark.timeout(240)

AN_HOUR_BEHIND = """
from datetime import UTC, datetime, timedelta
from django.utils import timezone
timezone.now = lambda: datetime.now(UTC) - timedelta(hours=1)
"""


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def cluster(provide, provider, tmp_path_factory):
    cluster = provide(Cluster, tmp_path_factory.mktemp("machines"), workers=0)
    try:
        cluster.start({"llm_url": provider.url, "llm_model": "scripted", "metrics_token": "t"})
        for pools in ("downloads,files,ocr,notifications", "ai"):
            cluster.workers.append(cluster.machine(Worker, "--pools", pools).start())
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def api(cluster):
    return cluster.web_nodes[0].api


def summary(api):
    return api.post("/summaries", json={"text": f"The shop {uuid4().hex} sells bread."})


def scan(api, text):
    return api.post("/ocr/batches", files={"files": ("scan.png", encoded(page(text)))})


def heard_until_end(socket, task_id):
    types = []
    while "task.completed" not in types:
        event = json.loads(socket.recv(timeout=60))
        types += [event["type"]] * (event["task_id"] == task_id)
    return types


def attempts_ended_by(server):
    """By pool. Whoever takes back a dead worker's step counts that attempt too."""
    response = httpx.get(f"{server.url}/metrics", headers={"Authorization": "Bearer t"})
    lines = (line for line in response.text.splitlines() if "wait_seconds_count" in line)
    return Counter({line.split('"')[1]: float(line.split()[-1]) for line in lines})


def test_a_scan_sent_to_one_node_is_read_by_a_worker_and_heard_on_the_other(cluster, api):
    other = Client(cluster.web_nodes[1], api.token)
    with other.socket() as socket:
        task_id = scan(api, "Harbour ledger").json()["id"]
        types = heard_until_end(socket, task_id)
    assert types[:2] == ["task.requested", "task.started"]
    assert [hit["batch_id"] for hit in other.get("/ocr/search?q=harb").json()["items"]] == [task_id]
    assert other.get(f"/ocr/batches/{task_id}/export?format=pdf").content.startswith(b"%PDF")
    assert any(task_id in key for key in cluster.store.keys("scans"))
    other.delete(f"/tasks/{task_id}").raise_for_status()
    until(lambda: not any(task_id in key for key in cluster.store.keys("scans")))


def test_each_worker_serves_only_its_pools(cluster, api):
    reader, writer = cluster.workers
    before = {server: attempts_ended_by(server) for server in (reader, writer, *cluster.web_nodes)}

    def pools_run_by(server):
        return set(attempts_ended_by(server) - before[server])

    for accepted in (summary(api), scan(api, "Mill receipt")):
        assert api.wait(accepted)["status"] == "completed"
    assert until(lambda: pools_run_by(writer)) == {"ai"}
    assert "ocr" in pools_run_by(reader)
    assert "ai" not in pools_run_by(reader)
    assert not any(map(pools_run_by, cluster.web_nodes))


def test_work_and_events_go_on_without_redis(cluster, api):
    cluster.redis.kill()
    try:
        with Client(cluster.web_nodes[1], api.token).socket() as socket:
            assert "task.started" in heard_until_end(socket, summary(api).json()["id"])
    finally:
        cluster.redis.start()
    with Redis.from_url(cluster.redis.url) as redis:
        [cursors] = until(lambda: redis.pubsub_channels("*.cursors"))
        until(lambda: redis.pubsub_numsub(cursors) == [(cursors, 2)])
        until(lambda: redis.pubsub_numpat() == 5)  # Celery's, one for each pool


def test_a_step_moves_within_30_seconds_from_a_machine_that_vanishes(
    cluster, api, provider, tmp_path
):
    """Frozen, it later comes back with a stale answer. Its successor has a wrong clock."""
    frozen, spare = cluster.workers[1], cluster.machine(Worker, "--pools", "ai")
    (tmp_path / "sitecustomize.py").write_text(AN_HOUR_BEHIND)
    spare.environment["PYTHONPATH"] += f":{tmp_path}"
    seen = len(provider.calls)
    provider.script(Reply(hold=True, text="A stale answer."))
    accepted = summary(api)
    provider.wait_for_calls(seen + 1)
    spare.start()
    frozen.process.send_signal(signal.SIGSTOP)
    [(vanished,)] = cluster.query("SELECT now()")
    try:
        task = api.wait(accepted)
    finally:
        provider.release()
        frozen.process.send_signal(signal.SIGCONT)
        spare.process.terminate()
    assert 0 < (datetime.fromisoformat(task["completed_at"]) - vanished).total_seconds() < 30
    assert spare.process.wait(60) == 0
    assert api.wait(summary(api))["status"] == "completed"
    assert "stale" not in api.get(f"/summaries/{task['id']}").json()["text"]


def test_a_node_lives_through_a_database_outage_and_says_that_it_is_not_ready(cluster, api):
    url = cluster.web_nodes[0].url
    cluster.postgres.kill()
    try:
        assert httpx.get(f"{url}/healthz").status_code == 200
        assert httpx.get(f"{url}/readyz", timeout=30).json()["code"] == "database_unavailable"
    finally:
        cluster.postgres.start()
    assert httpx.get(f"{url}/readyz", timeout=30).status_code == 200
    assert api.wait(summary(api))["status"] == "completed"


def test_a_worker_with_another_key_is_refused(cluster):
    stray = cluster.machine(Worker, secret_key="another" * 8).run("worker", check=False)
    assert stray.returncode == 1
    assert "SCANWRIGHT_SECRET_KEY" in stray.stderr
