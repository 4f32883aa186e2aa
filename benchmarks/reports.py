"""How well reports keep a slow model busy, through a real server and a scripted endpoint.

    python -m benchmarks.reports [--latency 1] [--reports 100] [--threads 20]

Every call takes L seconds. A report has 8 failed items and an imported history, so it makes 12
calls, of which two must follow one another. The exit status is 1 if a target is missed.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files

from tests.provider import KEY, MODEL, Provider
from tests.server import Client, Server

SAMPLES = files("config") / "demo" / "samples"
ITEMS = ["过氧化值", "酸价", "铅", "铝的残留量", "山梨酸", "脱氢乙酸", "甜蜜素", "二氧化硫残留量"]
CALLS_PER_REPORT = len(ITEMS) + 4
REQUEST = {
    "input": json.loads((SAMPLES / "report-input.json").read_bytes())
    | {"items": [{"name": name, "result": "0.55g/kg", "limit": "≤0.25g/kg"} for name in ITEMS]}
}
MOST_LATENCIES = 2.2
LEAST_BUSY = 0.9
SUBMITTERS = 8


@contextmanager
def serving(latency: float, threads: int) -> Iterator[tuple[Client, Provider]]:
    with tempfile.TemporaryDirectory() as home, Provider(delay=latency) as provider:
        model = {"llm_url": provider.url, "llm_model": MODEL, "llm_api_key": KEY}
        with Server(home, ai_threads=threads, **model) as server:
            sheet = (SAMPLES / "history.csv").read_bytes()
            upload = server.api.post("/inspections/imports", files={"file": ("past.csv", sheet)})
            server.api.wait(upload)
            yield server.api, provider


def run(api: Client, provider: Provider, count: int) -> float:
    """Seconds from the first request until the last report has completed."""
    provider.calls.clear()
    started = time.perf_counter()
    with ThreadPoolExecutor(SUBMITTERS) as submitters:
        accepted = list(submitters.map(lambda _: api.post("/reports", json=REQUEST), range(count)))
    errors = [task["error"] for task in map(api.wait, accepted) if task["status"] != "completed"]
    seconds = time.perf_counter() - started
    if errors or len(provider.calls) != count * CALLS_PER_REPORT:
        sys.exit(f"{len(provider.calls)} calls were made, and the errors were {errors}.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=1, help="L, in seconds")
    parser.add_argument("--reports", type=int, default=100)
    parser.add_argument("--threads", type=int, default=20, help="of the AI pool")
    options = parser.parse_args()
    latency, count = options.latency, options.reports

    with serving(latency, options.threads) as (api, provider):
        first, *later = (run(api, provider, 1) / latency for _ in range(6))
        typical = statistics.median(later)
        print(f"One report: {typical:.2f} L, the median of 5 (target: at most {MOST_LATENCIES})")
        print(f"  the slowest: {max(later):.2f} L; the first after a start: {first:.2f} L")
        seconds = run(api, provider, count)
        # Only waiting for the model counts as busy, so the pool's own work counts against it.
        busy = count * CALLS_PER_REPORT * latency / (options.threads * seconds)
        print(f"{count} reports: {seconds:.1f} s, {busy:.1%} busy (target: {LEAST_BUSY:.0%})")

    with serving(latency / 100, threads=1) as (api, provider):
        print(f"{count} reports on one thread, at L / 100: {run(api, provider, count):.1f} s")
    sys.exit(typical > MOST_LATENCIES or busy < LEAST_BUSY)


if __name__ == "__main__":
    main()
