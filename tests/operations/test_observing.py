"""Probes, metrics and logs of a running server."""

import json
import re
import subprocess
import sys

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.provider import INPUT_TOKENS, Provider, Reply
from tests.server import ROOT, Server
from tests.services.service import free_port, until

TOKEN = "a-token-for-prometheus"


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    settings = {"llm_url": provider.url, "llm_model": "scripted", "retry_delays": "0.01"}
    settings |= {"metrics_token": TOKEN, "log_format": "json"}
    pools = ["--pools", "ai,files,ocr"]
    with Server(tmp_path_factory.mktemp("home"), arguments=pools, **settings) as server:
        yield server


@pytest.fixture
def metric(server):
    """Gives a function that sums a metric's samples with these labels."""

    def sample(name, **labels):
        text = httpx.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        named = (s for s in samples if s.name == f"scanwright_{name}")
        return sum(s.value for s in named if labels.items() <= s.labels.items())

    return sample


@pytest.mark.parametrize("path", ["healthz", "readyz"])
def test_a_probe_is_answered_under_any_host_name(server, path):
    assert httpx.get(f"{server.url}/{path}", headers={"Host": "node-3"}).status_code == 200
    assert httpx.get(f"{server.url}/login/", headers={"Host": "node-3"}).status_code == 400


def test_metrics_need_their_own_token(server):
    for headers in ({}, {"Authorization": "Bearer " + server.api.token}):
        assert httpx.get(f"{server.url}/metrics", headers=headers).status_code == 401


def test_metrics_are_off_until_a_token_is_set(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_failures_retries_tokens_and_times_are_counted(server, provider, metric):
    tokens, runs = metric("tokens_total", direction="input"), metric("step_run_seconds_count")
    provider.script(Reply.error(503))
    task = server.api.wait(server.api.post("/summaries", json={"text": "The mill opened."}))
    [retry] = [event for event in server.api.events() if event["type"] == "task.retrying"]
    until(lambda: metric("tokens_total", direction="input") == tokens + INPUT_TOKENS)
    assert metric("step_failures_total", code=retry["error"]["code"]) == 1
    assert metric("step_retries_total", kind=task["kind"]) == 1
    assert metric("step_run_seconds_count") >= runs + 2
    assert metric("step_wait_seconds_count", pool="ai") >= 2
    until(lambda: metric("tasks_ended_total", kind=task["kind"], status="completed"))


def test_cache_hits_are_counted(server, metric):
    for _ in range(3):
        server.api.wait(server.api.post("/ocr/batches", files={"files": ("a.txt", b"The same")}))
    until(lambda: metric("files_read_total") == 3)
    assert metric("files_read_total", cache="hit") == 2


def test_the_backlog_of_a_pool_without_workers_shows(server, metric):
    server.api.post("/ocr/batches", json={"urls": [f"{server.url}/a.png", f"{server.url}/b.png"]})
    assert metric("steps", pool="downloads", state="ready") == 2
    assert metric("oldest_ready_step_seconds", pool="downloads") > 0
    assert (metric("threads", pool="downloads"), metric("threads", pool="ai")) == (0, 20)


def test_open_streams_are_counted(server, metric):
    with server.api.socket(), server.api.socket():
        until(lambda: metric("open_streams") == 2)
    until(lambda: metric("open_streams") == 0)


def test_a_json_log_leads_from_the_request_to_its_task(server):
    headers = {"X-Request-ID": "order-17"}
    accepted = server.api.post(
        "/inspections/imports", files={"file": ("a.csv", b"x")}, headers=headers
    )
    task = server.api.wait(accepted)
    server.wait_for_output(f"task.failed.*{task['id']}")
    lines = [json.loads(line) for line in server.output.splitlines() if task["id"] in line]
    assert accepted.headers["X-Request-ID"] == lines[0]["request_id"] == "order-17"
    assert {line["task_id"] for line in lines} == {task["id"]}
    assert {"time", "level", "logger", "thread", "message"} <= lines[0].keys()
    assert any(line["level"] == "WARNING" and not line["request_id"] for line in lines)


def test_an_odd_request_id_is_replaced(server):
    answered = server.api.get("/tasks", headers={"X-Request-ID": "two words"})
    assert answered.headers["X-Request-ID"].isalnum()


def test_the_health_check_of_the_dockerfile_tells_a_live_server_from_none(server):
    [command] = re.findall(r"^ +CMD (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.M)
    *_, code = json.loads(command)

    def status(port):
        check = [sys.executable, "-c", code.replace("8000", str(port))]
        return subprocess.run(check, capture_output=True).returncode

    assert (status(server.port), status(free_port())) == (0, 1)
