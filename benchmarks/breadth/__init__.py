"""Every feature at ten times the usual size, beside the usual size. The slowest come first."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from benchmarks.breadth.tour import Cost, Tour
from benchmarks.frame.peers import program
from benchmarks.frame.run import Run
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row

SCALE = 10
MOST_GROWTH = 1.2 * SCALE  # time that grows exactly with the input would miss 10 by noise alone


def visit(browser: Browser, scale: int) -> dict[str, Cost]:
    """On a fresh server, so the first use of a library is paid for, as it is by a user."""
    with serving() as server, browser.new_context() as tabs, TemporaryDirectory() as folder:
        tour = Tour(server, scale)
        tour.read_files()
        tour.export()
        tour.write()
        tour.look_up()
        tour.browse(tabs.new_page())
        tour.type_commands(Path(folder))
        tour.delete()
    return tour.costs


def rows(run: Run) -> Iterator[Row]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        sides = run.side_by_side(partial(visit, browser, SCALE), partial(visit, browser, 1))
    found = []
    for what in sides[0][0]:
        large, usual = ([costs[what].seconds for costs in side] for side in sides)
        cpu = (f"{median(costs[what].cpu for costs in side):.2f}" for side in sides)
        notes = f"CPU: {' against '.join(cpu)} s"
        found.append(Row(what, "s", large, "usual size", usual, at_most=MOST_GROWTH, notes=notes))
    yield from sorted(found, key=lambda row: median(row.ours), reverse=True)
