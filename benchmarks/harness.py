"""What every benchmark shares: how a job is timed and how its result is stated."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """One measured figure beside its target."""

    job: str
    measured: str
    target: str = ""
    met: bool | None = None


def speedup(job: str, ours_s: float, peer: str, peer_s: float, at_least: float) -> Result:
    ratio = peer_s / ours_s
    measured = f"{duration(ours_s)}; {peer} {duration(peer_s)}: {ratio:,.{0 if ratio >= 100 else 2}f}×"
    return Result(job, measured, f"≥ {at_least:,g}×", ratio >= at_least)


def at_most(job: str, value: float, limit: float, unit: str) -> Result:
    return Result(job, f"{value:.3g} {unit}", f"≤ {limit:,g} {unit}", value <= limit)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def best_seconds(job: Callable[[], object], budget_s: float = 1.0) -> float:
    """The shortest of as many runs as fit in the budget, after one run to warm up."""
    job()
    times: list[float] = []
    while sum(times) < budget_s:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def data_dir() -> Path:
    if "DOGBONE_DATA_DIR" not in os.environ:
        raise SystemExit("This benchmark reads the public data: set DOGBONE_DATA_DIR (see docs/data.md).")
    return Path(os.environ["DOGBONE_DATA_DIR"])


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]] = ()) -> None:
    """In Markdown, for the docs."""
    names = list(header)
    print(f"\n{title}\n" if title else "")
    for row in chain([names, ["---"] * len(names)], rows):
        print_row(*row)
