"""What one page costs each part of a cluster, from which docs/deployment.md sizes a large one."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.chaos.cluster import Cluster, required
from benchmarks.frame.batches import newcomer, read, uploads
from benchmarks.frame.run import Run
from benchmarks.frame.table import Row
from tests.server import Worker

BATCH = 10  # files of one page each, for which the work around recognition weighs most
CPU = "CPU ms"
COUNTERS = {
    ("steps", "steps"): "SELECT COUNT(*) FROM tasks_step",
    ("events", "events"): "SELECT COUNT(*) FROM tasks_logentry",
    ("rows and indexes", "kB"): "SELECT pg_database_size(current_database()) / 1000.0",
    ("write-ahead log", "kB"): "SELECT (pg_current_wal_lsn() - '0/0') / 1000",
}

Costs = dict[tuple[str, str], float]  # by what and unit


def cpu_time(pid: int) -> float:
    """In milliseconds, with children living and dead."""
    parent, total = psutil.Process(pid), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total * 1000


def used(cluster: Cluster) -> Costs:
    parts = {
        "the `ocr` pool": cluster.workers[0],
        "the other pools": cluster.workers[1],
        "the web node": cluster.web_nodes[0],
        "PostgreSQL": cluster.postgres,
        "Redis": cluster.redis,
    }
    times = {(name, CPU): cpu_time(part.process.pid) for name, part in parts.items()}
    return times | {name: float(cluster.query(sql)[0][0]) for name, sql in COUNTERS.items()}


def per_page(cluster: Cluster, paths: list[Path], user: str) -> Costs:
    """The processes' regular rounds are counted too, so at a high rate a page costs less."""
    api = newcomer(cluster.web_nodes[0], user)
    before = used(cluster)
    for start in range(0, len(paths), BATCH):
        read(api, files=uploads(paths[start : start + BATCH]))
    return {key: (after - before[key]) / len(paths) for key, after in used(cluster).items()}


def rows(run: Run) -> Iterator[Row]:
    paths = sorted(p for p in run.folder("pages").iterdir() if p.suffix in (".png", ".jpg"))
    with required(), TemporaryDirectory() as folder, ExitStack() as stack:
        cluster = Cluster(Path(folder), web_nodes=1, workers=0)
        stack.callback(cluster.stop)
        cluster.start({})
        for pools in ("ocr", "downloads,files,ai,notifications"):
            cluster.workers.append(cluster.machine(Worker, "--pools", pools).start())
        rounds = [per_page(cluster, paths, f"reader{number}") for number in range(run.rounds)]
    for what, unit in rounds[0]:
        yield Row(f"One page: {what}", unit, [costs[what, unit] for costs in rounds])
    yield Row(
        "One page: its file", "kB", [sum(p.stat().st_size for p in paths) / len(paths) / 1000]
    )
