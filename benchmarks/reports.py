"""How well reports keep a slow model busy, through a real server and a scripted endpoint.

Every call takes L seconds. A report has 8 failed items and an imported history, so it makes 12
calls, of which two must follow one another.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files
from time import perf_counter

from benchmarks.frame.run import Run
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.provider import KEY, MODEL, Provider
from tests.server import Client

SAMPLES = files("config") / "demo" / "samples"
ITEMS = ["过氧化值", "酸价", "铅", "铝的残留量", "山梨酸", "脱氢乙酸", "甜蜜素", "二氧化硫残留量"]
CALLS_PER_REPORT = len(ITEMS) + 4
REQUEST = {
    "input": json.loads((SAMPLES / "report-input.json").read_bytes())
    | {"items": [{"name": name, "result": "0.55g/kg", "limit": "≤0.25g/kg"} for name in ITEMS]}
}
L, REPORTS, THREADS, SUBMITTERS = 1, 100, 20, 8


@contextmanager
def writing(latency: float, threads: int) -> Iterator[tuple[Client, Provider]]:
    with Provider(delay=latency) as provider:
        model = {"llm_url": provider.url, "llm_model": MODEL, "llm_api_key": KEY}
        with serving(ai_threads=threads, **model) as server:
            sheet = ("past.csv", (SAMPLES / "history.csv").read_bytes())
            server.api.wait(server.api.post("/inspections/imports", files={"file": sheet}))
            yield server.api, provider


def write(api: Client, provider: Provider, count: int) -> float:
    """Seconds from the first request until the last report has completed."""
    provider.calls.clear()
    started = perf_counter()
    with ThreadPoolExecutor(SUBMITTERS) as submitters:
        accepted = list(submitters.map(lambda _: api.post("/reports", json=REQUEST), range(count)))
    errors = [task["error"] for task in map(api.wait, accepted) if task["status"] != "completed"]
    elapsed = perf_counter() - started
    if errors or len(provider.calls) != count * CALLS_PER_REPORT:
        raise RuntimeError(f"{len(provider.calls)} calls were made, with the errors {errors}.")
    return elapsed


def rows(run: Run) -> Iterator[Row]:
    with writing(L, THREADS) as (api, provider):
        one = run.repeat(lambda: write(api, provider, 1) / L)
        yield Row("A report with 8 failed items", "L", one, at_most=2.2, notes="In series: 12 L")
        waited = REPORTS * CALLS_PER_REPORT * L / THREADS
        yield Row(
            f"{REPORTS} reports at once: how busy {THREADS} AI threads are",
            "%",
            [100 * waited / write(api, provider, REPORTS)],
            at_least=90,
            notes="One run. Only waiting for the model counts as busy",
        )
    with writing(L / 100, threads=1) as (api, provider):
        alone = [write(api, provider, REPORTS)]
        yield Row(f"{REPORTS} reports on one AI thread", "s", alone, notes="One run, at L / 100")
