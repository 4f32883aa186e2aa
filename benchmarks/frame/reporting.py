"""Runs one benchmark and prints its rows."""

import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from time import perf_counter

from benchmarks.frame.run import Run, Unavailable


def report(name: str, run: Run) -> bool:
    """Print a benchmark's rows as they come, and say whether one missed its target."""
    missed = False
    try:
        for row in import_module(f"benchmarks.{name}").rows(run):
            print(row, flush=True)
            missed |= row.missed
    except Unavailable as reason:
        print(f"{name} was skipped: {reason}.", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        return True
    return missed


def report_apart(name: str, run: Run) -> bool:
    """In a fresh process, so that one benchmark's settings and threads cannot touch the next."""
    start = perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        missed = process.submit(report, name, run).result()
    print(f"{name} took {perf_counter() - start:.0f} s", file=sys.stderr)
    return missed
